package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinKey;
import java.util.List;
import java.util.Map;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ValueOrder;
import static java.util.Objects.requireNonNull;
/**
 * Brings the keys of a few rows down to the scans under many. DuckDB does that by itself for a semi or inner join on
 * {@code =} with a stored column. For a computed or a Nullable key it needs literal ranges, which a probe finds.
 */
final class PushKeys {
    private PushKeys() {}

    /** Those of the rows whose keys are among the touched ones. NULL matches NULL. */
    static Plan touchedOnly(Plan rows, List<Column> keys, Plan touched, List<Column> touchedKeys, Evaluator evaluator) {
        Plan near = rows;
        if (rows instanceof Plan.Arrival arrival) {
            // Numbered before the join, which could change their order.
            near = arrival.withInput(Plans.filter(arrival.input(), KeyRanges.probe(keys, touched, touchedKeys, evaluator)));
        } else if (keys.stream().noneMatch(key -> Expressions.isCall(Expressions.sameGroup(key, key), "equals") && isStored(key, rows))) {
            near = Plans.filter(rows, KeyRanges.probe(keys, touched, touchedKeys, evaluator));
        }
        return Plans.matching(Plan.Join.Kind.SEMI, near, keys, touched, touchedKeys);
    }

    /** Whether either side of the join would need a probe of the other. */
    static boolean needsRanges(Plan.Join join, Plan left, Plan right) {
        return !rangeKeys(join.condition(), left).isEmpty() || !rangeKeys(join.condition(), right).isEmpty();
    }

    private static List<JoinKey> rangeKeys(Expression condition, Plan many) {
        List<JoinKey> keys = JoinKey.all(condition, many).stream().filter(key -> !Expressions.columns(key.left()).isEmpty()).toList();
        return keys.stream().anyMatch(key -> !key.matchesNull() && isStored(key.right(), many))
                ? List.of()
                : keys.stream().filter(key -> key.isExact() && ValueOrder.covers(key.right().type())).toList();
    }

    /** The many rows, less most of those that the condition can pair with none of the few. */
    static Plan throughJoin(Expression condition, Plan many, Plan few, Evaluator evaluator) {
        List<JoinKey> keys = rangeKeys(condition, many);
        return Plans.isEmpty(few)
                ? Plans.empty(many.columns())
                : Plans.filter(many, KeyRanges.probe(keys.stream().map(JoinKey::right).toList(), few, keys.stream().map(JoinKey::left).toList(), evaluator));
    }

    /** Those of the few rows whose keys none of the many has. Both have the same columns. */
    static Plan unmatched(Plan few, Plan many, List<JoinKey> keys, Evaluator evaluator) {
        if (Plans.isEmpty(few) || Plans.isEmpty(many)) {
            return few;
        }
        Plan others = Plans.fresh(many);
        Map<Column, Column> names = Plans.zip(many.columns(), others.columns());
        Expression same = Expressions.and(keys.stream()
                .map(key -> {
                    Expression other = Expressions.substitute(key.right(), names);
                    return key.matchesNull() ? Expressions.sameGroup(key.right(), other) : Expressions.plainlyEqual(key.right(), other);
                })
                .toList());
        // DuckDB prunes by a semi join, and not by an anti join.
        Plan found = new Plan.Join(Plan.Join.Kind.SEMI, throughJoin(same, others, few, evaluator), few, same);
        return new Plan.Join(Plan.Join.Kind.ANTI, few, found, same);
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
