package dev.freshet.incremental;

import dev.freshet.function.Environment;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.Stability;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Conditions that use now() or today(), which hold for one statement only and so are never stored. */
public final class ClockFilters {
    private ClockFilters() {}

    public static boolean usesClock(Expression expression) {
        return Expressions.has(expression, Stability.STATEMENT);
    }

    static boolean usesClock(Plan plan) {
        return Plans.nodes(plan).stream()
                .flatMap(node -> node.expressions().stream())
                .anyMatch(ClockFilters::usesClock);
    }

    static List<Expression> among(Expression condition) {
        return Expressions.conjuncts(condition).stream()
                .filter(ClockFilters::usesClock)
                .map(ClockFilters::byDay)
                .toList();
    }

    /** An instant that is compared with a midnight need be kept only as its day. */
    private static Expression byDay(Expression condition) {
        List<Expression> sides = condition.children();
        boolean atMidnight = (Expressions.isCall(condition, "greaterOrEquals") || Expressions.isCall(condition, "less"))
                && sides.get(0).type().equals(Types.DATE_TIME)
                && sides.get(1).type().equals(Types.DATE)
                && !usesClock(sides.get(0));
        return atMidnight
                ? Expressions.call(
                        ((Expression.Call) condition).name(), Expressions.call("toDate", sides.get(0)), sides.get(1))
                : condition;
    }

    static Expression without(Expression condition) {
        return usesClock(condition)
                ? Expressions.and(Expressions.conjuncts(condition).stream()
                        .filter(conjunct -> !usesClock(conjunct))
                        .toList())
                : condition;
    }

    /** The conditions on a node's outputs. What they compare with the clock is added to those, unless it follows from them. */
    static List<Expression> restate(List<Expression> conditions, Map<Column, Expression> outputs) {
        Map<Expression, Expression> names = new HashMap<>();
        outputs.forEach((column, value) -> names.putIfAbsent(value, column));
        names.keySet().removeIf(value -> Expressions.columns(value).isEmpty());
        List<Expression> compared = conditions.stream()
                .flatMap(condition -> Expressions.largestParts(condition, part -> !usesClock(part)))
                .toList();
        for (Expression value : compared) {
            if (!outputs.keySet().containsAll(Expressions.columns(Expressions.replace(value, names)))) {
                Column column = new Column("compared", value.type());
                outputs.put(column, value);
                names.put(value, column);
            }
        }
        return conditions.stream()
                .map(condition -> Expressions.replace(condition, names))
                .toList();
    }

    /** The plan with the clock set to the statement's time. */
    public static Plan at(Plan plan, Instant now) {
        Environment environment =
                new Environment(Environment.INTERNAL.settings(), Environment.INTERNAL.database(), now);
        return Plans.mapBelow(plan, below -> at(below, now))
                .map(input -> input, expression -> at(expression, environment));
    }

    private static Expression at(Expression expression, Environment environment) {
        if (expression instanceof Expression.Call call && call.stability() == Stability.STATEMENT) {
            Invocation invocation = Invocation.of(call.name(), Expressions.terms(call.children()), environment);
            return new Expression.Call(
                    call.name(), call.children(), Functions.scalar(call.name()).bind(invocation), call.stability());
        }
        return expression.withChildren(expression.children().stream()
                .map(child -> at(child, environment))
                .toList());
    }
}
