package dev.freshet.analyze.expired;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * The way that a table's rows take through a query, up to some node. Every operator on it treats each row on its own, so the
 * node's rows are those that the live rows give and those that the expired ones give.
 *
 * @param steps are the operators that need other tables or the clock, and so must run on the folded rows
 * @param values gives each column of the node as an expression on the own rows and on what the steps add
 */
record Branch(OwnRows own, List<Step> steps, Map<Column, Expression> values) {
    record Step(Expression expression, BiFunction<Plan, Expression, Plan> node) {}

    static Branch of(OwnRows own, Plan.Scan scan) {
        Map<String, Column> byName = new HashMap<>();
        own.scan().stored().forEach((column, name) -> byName.put(name, column));
        Map<Column, Expression> values = new HashMap<>();
        scan.stored().forEach((column, name) -> values.put(column, requireNonNull(byName.get(name))));
        return new Branch(own, List.of(), values);
    }

    Expression value(Expression expression) {
        return Expressions.substitute(expression, values);
    }

    Branch projected(Map<Column, Expression> outputs) {
        return new Branch(own, steps, Maps.mapValues(outputs, this::value));
    }

    /** A condition on the own rows moves below the joins, none of which pads them. */
    Branch filtered(Expression predicate) {
        return where(
                predicate, (rest, branch) -> rest.equals(Expressions.TRUE) ? branch : branch.then(rest, Plans::filter));
    }

    Branch unnested(Plan.Unnest unnest) {
        Expression array = value(unnest.array());
        return own.decide(array) && !Expressions.columns(array).isEmpty()
                ? new Branch(own.unnested(unnest.element(), array), steps, values)
                : then(array, (rows, restated) -> new Plan.Unnest(rows, unnest.element(), restated));
    }

    /** The branch must be the left side, unless the join is an inner one. */
    Branch joined(Plan.Join.Kind kind, Plan other, Expression condition) {
        BiFunction<Plan, Expression, Plan> join = (rows, restated) -> new Plan.Join(kind, rows, other, restated);
        return kind == Plan.Join.Kind.INNER
                ? where(condition, (rest, branch) -> branch.then(rest, join))
                : then(value(condition), join);
    }

    private Branch where(Expression predicate, BiFunction<Expression, Branch, Branch> withRest) {
        OwnRows rows = own;
        List<Expression> rest = new ArrayList<>();
        for (Expression condition : Expressions.conjuncts(value(predicate))) {
            if (own.decide(condition)) {
                rows = rows.where(condition);
            } else {
                rest.add(condition);
            }
        }
        return withRest.apply(Expressions.and(rest), new Branch(rows, steps, values));
    }

    private Branch then(Expression expression, BiFunction<Plan, Expression, Plan> node) {
        return new Branch(own, Lists.concat(steps, List.of(new Step(expression, node))), values);
    }
}
