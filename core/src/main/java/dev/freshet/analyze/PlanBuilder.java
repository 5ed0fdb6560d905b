package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.freshet.error.ErrorCode.NOT_AN_AGGREGATE;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The plan of a SELECT so far. It restates expressions, which were analyzed against FROM, on the plan's present columns. */
final class PlanBuilder {
    private final Deferred deferred;
    private final Set<Column> computed = new HashSet<>();
    private final List<Map<Expression, Expression>> groupings = new ArrayList<>();
    private Plan plan;

    PlanBuilder(Plan from, Deferred deferred) {
        this.plan = from;
        this.deferred = deferred;
        computed.addAll(from.columns());
    }

    /** A builder that goes on from the same plan, and leaves this one as it is. */
    PlanBuilder copy() {
        PlanBuilder copy = new PlanBuilder(plan, deferred);
        copy.computed.addAll(computed);
        copy.groupings.addAll(groupings);
        return copy;
    }

    Plan plan() {
        return plan;
    }

    void add(UnaryOperator<Plan> node) {
        plan = node.apply(plan);
        computed.addAll(plan.columns());
    }

    /** From here on, the keys' expressions are known only by the columns that grouping gave them. */
    void grouped(Map<Expression, Expression> keys) {
        groupings.add(keys);
    }

    /** Numbers the rows as they arrive, such as from an ordered subquery, and returns that order. */
    List<SortKey> arrival() {
        Column number = new Column("arrival", Types.INT64);
        add(input -> new Plan.Arrival(input, number));
        return List.of(SortKey.ascending(number));
    }

    void filter(Expression condition, Position position, String clause) {
        Expression ready = prepare(condition, position, clause);
        add(input -> Plans.filter(input, ready));
    }

    /** Adds the deferred columns that the expression needs, and checks that it can be evaluated here. */
    Expression prepare(Expression expression, Position position, String clause) {
        Expression restated = restate(expression);
        Set<Column> present = new HashSet<>(plan.columns());
        for (Column column : Expressions.columns(restated)) {
            if (present.contains(column)) {
                continue;
            }
            if (deferred.aggregates.containsKey(column) || deferred.windows.containsKey(column)) {
                throw new QueryException(
                        ILLEGAL_AGGREGATION,
                        position,
                        "%s function %s is not allowed in %s"
                                .formatted(
                                        deferred.windows.containsKey(column) ? "Window" : "Aggregate",
                                        column.name(),
                                        clause));
            }
            if (!plan.columns().contains(column)) {
                compute(column, position, clause);
            }
        }
        return restated;
    }

    /** Whether no clause has asked for this deferred column yet, and one still can. */
    boolean isPending(Column column) {
        return !computed.contains(column) && groupings.isEmpty();
    }

    Expression restate(Expression expression) {
        Expression result = expression;
        for (Map<Expression, Expression> keys : groupings) {
            result = Expressions.replace(result, keys);
            if (Expressions.hasSubquery(result)) {
                result = Expressions.mapSubqueries(result, query -> restate(query, keys));
            }
        }
        return result;
    }

    /** A correlated subquery may use a key too, as a lookup in a dictionary does. */
    private static Plan restate(Plan query, Map<Expression, Expression> keys) {
        return Plans.outerColumns(query).isEmpty()
                ? query
                : query.map(
                        input -> restate(input, keys),
                        value -> Expressions.mapSubqueries(
                                Expressions.replace(value, keys), inner -> restate(inner, keys)));
    }

    private void compute(Column column, Position position, String clause) {
        if (computed.contains(column)) {
            throw new QueryException(
                    NOT_AN_AGGREGATE,
                    position,
                    "Column %s is neither in GROUP BY nor under an aggregate function"
                            .formatted(Quoting.backQuoted(column.name())));
        }
        Expression array = deferred.arrayJoins.get(column);
        Expression call = deferred.volatiles.get(column);
        if (array != null) {
            Expression ready = prepare(array, position, clause);
            add(input -> new Plan.Unnest(input, column, ready));
        } else if (call != null) {
            Expression ready = prepare(call, position, clause);
            add(input -> Plans.extend(input, Map.of(column, ready)));
        }
        // Any other column is an enclosing query's.
    }
}
