package dev.freshet.rewrite;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A tree of joins, filters and projections as seen from one of its tables: that table's rows, joined to other relations in turn,
 * then filtered and projected. The table is never on a side that is padded or left out, so each of its rows counts by itself.
 *
 * @param base is the table's scan, or an ARRAY JOIN on it
 * @param conditions include those of the inner joins
 * @param outputs give the tree's columns from those of the base and the other relations
 */
public record Spine(Plan base, List<Step> steps, List<Expression> conditions, Map<Column, Expression> outputs) {
    /** Projections that build on each other could double an expression at each level. */
    private static final int MAX_NODES = 500;

    /** A join with the rows so far on its left. */
    public record Step(Plan.Join.Kind kind, Plan other, Expression condition) {}

    /** The spine of a normalized plan, from the table that has this stored name. */
    public static Optional<Spine> of(Plan plan, String table) {
        if (plan.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return Optional.empty();
        } else if (plan instanceof Plan.Project project) {
            return of(project.input(), table)
                    .map(below -> new Spine(
                            below.base,
                            below.steps,
                            below.conditions,
                            Maps.mapValues(project.outputs(), below::restate)))
                    .filter(spine -> spine.outputs.values().stream().allMatch(value -> value.size() <= MAX_NODES));
        } else if (plan instanceof Plan.Filter filter) {
            return of(filter.input(), table).map(below -> below.where(filter.predicate()));
        } else if (plan instanceof Plan.Unnest unnest
                && unnest.array() instanceof Expression.Literal array
                && array.value() instanceof List<?> elements) {
            // Grouping sets repeat each row in this way.
            Plan constants = new Plan.Values(
                    List.of(unnest.element()),
                    elements.stream()
                            .map(each -> List.<Expression>of(
                                    new Expression.Literal(unnest.element().type(), each)))
                            .toList());
            return of(new Plan.Join(Plan.Join.Kind.INNER, unnest.input(), constants, Expressions.TRUE), table);
        } else if (plan instanceof Plan.Join join && join.kind() != Plan.Join.Kind.FULL) {
            return of(join.left(), table)
                    .map(left -> left.joined(join, join.right()))
                    .or(() -> join.kind() == Plan.Join.Kind.INNER
                            ? of(join.right(), table).map(right -> right.joined(join, join.left()))
                            : Optional.empty());
        }
        return isBase(plan, table)
                ? Optional.of(new Spine(plan, List.of(), List.of(), Plans.identity(plan.columns())))
                : Optional.empty();
    }

    private static boolean isBase(Plan plan, String table) {
        return plan instanceof Plan.Scan scan
                ? scan.table().equals(table)
                : plan instanceof Plan.Unnest unnest
                        && of(unnest.input(), table)
                                .filter(below -> below.steps.isEmpty())
                                .isPresent();
    }

    /** An expression on the tree's columns as one on those of the base and the other relations. */
    public Expression restate(Expression expression) {
        return Expressions.substitute(expression, outputs);
    }

    private Spine where(Expression condition) {
        List<Expression> more = Expressions.conjuncts(restate(condition)).stream()
                .filter(conjunct -> !conjunct.equals(Expressions.TRUE))
                .toList();
        return new Spine(base, steps, Lists.concat(conditions, more), outputs);
    }

    private Spine joined(Plan.Join join, Plan other) {
        boolean isInner = join.kind() == Plan.Join.Kind.INNER;
        Map<Column, Expression> more = new LinkedHashMap<>(outputs);
        more.putAll(Plans.identity(other.columns()));
        Step step = new Step(join.kind(), other, isInner ? Expressions.TRUE : restate(join.condition()));
        Spine longer = new Spine(base, Lists.concat(steps, List.of(step)), conditions, more);
        return isInner ? longer.where(join.condition()) : longer;
    }

    /** Joins other rows in place of the base. Each condition goes as low as it can. */
    static Plan join(Plan base, List<Step> steps, List<Expression> conditions) {
        List<Expression> open = new ArrayList<>(conditions);
        Plan rows = Plans.filter(base, take(open, base.columns()));
        for (Step step : steps) {
            if (step.kind == Plan.Join.Kind.INNER) {
                Plan other = Plans.filter(step.other, take(open, step.other.columns()));
                rows = new Plan.Join(step.kind, rows, other, take(open, Lists.concat(rows.columns(), other.columns())));
            } else {
                rows = new Plan.Join(step.kind, rows, step.other, step.condition);
                rows = Plans.filter(rows, take(open, rows.columns()));
            }
        }
        return rows;
    }

    /** Removes the conditions that need only these columns from the list, and returns them as one. */
    public static Expression take(List<Expression> open, Collection<Column> available) {
        List<Expression> ready = open.stream()
                .filter(condition -> available.containsAll(Expressions.columns(condition)))
                .toList();
        open.removeAll(ready);
        return Expressions.and(ready);
    }
}
