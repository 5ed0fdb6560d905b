package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinKey;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ValueOrder;
import java.util.List;

/**
 * Brings the keys of a few rows down to the scans under many. DuckDB prunes a scan by an inner or a semi join on {@code =}
 * with a stored column, but not by an anti join, an expression or a Nullable key. So a semi join comes before an anti
 * join, and for the other keys a probe finds literal ranges.
 */
final class PushKeys {
    private PushKeys() {}

    /** Those of the rows whose keys are among the touched ones. NULL matches NULL. */
    static Plan touchedOnly(Plan rows, List<Column> keys, Plan touched, List<Column> touchedKeys, Evaluator evaluator) {
        Plan near = rows;
        if (rows instanceof Plan.Arrival arrival) {
            // Numbered before the join, which could change their order.
            near = arrival.withInput(
                    Plans.filter(arrival.input(), KeyRanges.probe(keys, touched, touchedKeys, evaluator)));
        } else if (Expressions.conjuncts(Expressions.sameGroup(keys, keys)).stream()
                .noneMatch(test -> Expressions.isCall(test, "equals")
                        && isStored(test.children().get(0), rows))) {
            near = Plans.filter(rows, KeyRanges.probe(keys, touched, touchedKeys, evaluator));
        }
        return matching(near, keys, touched, touchedKeys);
    }

    /** Those of the rows whose keys are among the touched ones, given rows that are within the keys' ranges already. */
    static Plan matching(Plan rows, List<? extends Expression> keys, Plan touched, List<Column> touchedKeys) {
        Plan few = Plans.copies(touched, touchedKeys);
        Expression same = Expressions.sameGroup(keys, few.columns());
        return new Plan.Join(Plan.Join.Kind.SEMI, rows, few, same)
                .with(Plans.isEmpty(few) ? rows : belowJoins(rows, Expressions.conjuncts(same), few, false), few);
    }

    /** Whether either side of the join would need a probe of the other. */
    static boolean needsRanges(Plan.Join join, Plan left, Plan right) {
        return !rangeKeys(join.condition(), left).isEmpty()
                || !rangeKeys(join.condition(), right).isEmpty();
    }

    private static List<JoinKey> rangeKeys(Expression condition, Plan many) {
        List<JoinKey> keys = JoinKey.all(condition, many).stream()
                .filter(key -> !Expressions.columns(key.left()).isEmpty())
                .toList();
        return keys.stream().anyMatch(key -> !key.matchesNull() && isStored(key.right(), many))
                ? List.of()
                : keys.stream()
                        .filter(key ->
                                key.isExact() && ValueOrder.covers(key.right().type()))
                        .toList();
    }

    /** Narrows the many rows by dropping most of those that the condition can pair with none of the few. */
    static Plan throughJoin(Expression condition, Plan many, Plan few, Evaluator evaluator) {
        List<JoinKey> keys = rangeKeys(condition, many);
        return Plans.isEmpty(few)
                ? Plans.empty(many.columns())
                : Plans.filter(
                        many,
                        KeyRanges.probe(
                                keys.stream().map(JoinKey::right).toList(),
                                few,
                                keys.stream().map(JoinKey::left).toList(),
                                evaluator));
    }

    /** Those of the many rows that meet the condition with one of the few, which must be cheap to read twice. */
    static Plan partners(Expression condition, Plan many, Plan few, Evaluator evaluator) {
        return new Plan.Join(Plan.Join.Kind.SEMI, many, few, condition)
                .with(near(condition, many, few, evaluator), few);
    }

    /** Narrows the many rows as {@link #throughJoin} does, and also narrows the inputs of the joins among them. */
    static Plan near(Expression condition, Plan many, Plan few, Evaluator evaluator) {
        List<Expression> keys = Expressions.conjuncts(condition).stream()
                .filter(each -> JoinKey.of(each, few).isPresent())
                .toList();
        Plan rows = throughJoin(condition, many, few, evaluator);
        return Plans.isEmpty(rows) ? rows : belowJoins(rows, keys, few, false);
    }

    /** DuckDB leaves a semi join above other joins, so the input that has the keys gets one of its own. */
    private static Plan belowJoins(Plan rows, List<Expression> tests, Plan few, boolean underJoin) {
        // A key that is computed might fail on rows that a join or a filter drops.
        List<Expression> usable = tests.stream()
                .filter(test -> test.children().stream()
                        .anyMatch(side ->
                                side instanceof Column key && rows.columns().contains(key)))
                .toList();
        if (usable.isEmpty()) {
            return rows;
        }
        if (rows instanceof Plan.Join join && join.kind() != Plan.Join.Kind.FULL) {
            Plan right =
                    join.kind() == Plan.Join.Kind.INNER ? belowJoins(join.right(), usable, few, true) : join.right();
            return join.with(belowJoins(join.left(), usable, few, true), right);
        }
        if (rows instanceof Plan.Project project && Plans.has(rows, Plan.Join.class)) {
            List<Expression> below = usable.stream()
                    .map(test -> Expressions.substitute(test, project.outputs()))
                    .toList();
            return project.withInput(belowJoins(project.input(), below, few, underJoin));
        }
        if (rows instanceof Plan.Filter filter && Plans.has(rows, Plan.Join.class)) {
            return filter.withInput(belowJoins(filter.input(), usable, few, underJoin));
        }
        return underJoin ? new Plan.Join(Plan.Join.Kind.SEMI, rows, few, Expressions.and(usable)) : rows;
    }

    private static boolean isStored(Expression key, Plan plan) {
        if (!(key instanceof Column column) || plan instanceof Plan.Scan) {
            return key instanceof Column;
        }
        if (plan instanceof Plan.Project project) {
            return isStored(requireNonNull(project.outputs().get(column)), project.input());
        }
        if (plan instanceof Plan.Union union) {
            Plan first = union.inputs().get(0);
            return isStored(first.columns().get(union.columns().indexOf(column)), first);
        }
        return plan.inputs().stream()
                .filter(input -> input.columns().contains(column))
                .findFirst()
                .map(input -> isStored(column, input))
                .orElse(true);
    }
}
