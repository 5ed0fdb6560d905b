package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Aggregation;
import dev.freshet.function.aggregate.WindowFunctions;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;

/** Splits an aggregate call into its accumulators, which are deferred, and the expression that finishes them. */
final class AggregateAnalyzer {
    private final ExpressionAnalyzer expressions;
    private final CallAnalyzer calls;
    private final Deferred deferred;

    AggregateAnalyzer(ExpressionAnalyzer expressions, CallAnalyzer calls, Deferred deferred) {
        this.expressions = expressions;
        this.calls = calls;
        this.deferred = deferred;
    }

    Expression analyze(Expr.Call call) {

        String name = call.name() + (call.distinct() ? "Distinct" : "");
        List<Expression> arguments = calls.arguments(
                Aggregates.isCount(name)
                        ? call.arguments().stream()
                                .filter(argument -> !Syntax.isBareStar(argument))
                                .toList()
                        : call.arguments());
        if (name.equalsIgnoreCase("grouping")) {
            return grouping(arguments);
        }
        WindowAnalyzer window = call.window() == null ? null : new WindowAnalyzer(call.window(), expressions, deferred);
        if (WindowFunctions.exists(name)) {
            if (window == null) {
                throw new QueryException(BAD_ARGUMENTS, "Function " + name + " needs OVER");
            }
            return window.windowFunction(calls.invocation(name, arguments, false), arguments);
        }
        Function<String, Aggregation> bind = function -> Aggregates.bind(
                function,
                calls.invocation(name, arguments, false),
                calls.invocation(name, expressions.analyze(call.parameters()), false));
        Aggregation aggregation = expressions.context().setting(QuerySettings.NULL_FOR_EMPTY)
                ? nullForEmpty(name, arguments, bind)
                : bind.apply(name);
        if (window != null) {
            return window.analyze(name, aggregation, arguments);
        }
        expressions.refuseLambdaParameters(arguments, "Aggregate function " + name);
        boolean isCounting = aggregation.finish().type().equals(Types.UINT64)
                && (Aggregates.isCount(call.name()) || name.startsWith("uniq"));
        if (deferred.nullOverNoRows && !isCounting) {
            aggregation = Aggregates.orNull(aggregation);
        }
        return AggregateCall.finish(name, aggregation, arguments, part -> deferred.aggregate(name, part));
    }

    /** Adds -OrNull to a function that does not count. A state must remember that it saw no rows, so there it comes before -State and -Merge. */
    private static Aggregation nullForEmpty(
            String name, List<Expression> arguments, Function<String, Aggregation> bind) {
        if (name.matches("(?i)count.*|uniq.*|.*(OrNull|SimpleState).*")) {
            return bind.apply(name);
        }
        if (arguments.stream()
                .anyMatch(each -> each.type() instanceof Type.AggregateState state
                        && state.function().contains("OrNull"))) {
            return bind.apply(name.replaceFirst("Merge", "OrNullMerge"));
        }
        Aggregation plain = bind.apply(name);
        if (name.contains("State") && !name.contains("Merge")) {
            return bind.apply(name.replaceFirst("State", "OrNullState"));
        }
        return plain.finish().type().canBeNull() ? bind.apply(name + "OrNull") : plain;
    }

    private Expression grouping(List<Expression> keys) {
        if (keys.isEmpty()) {
            throw new QueryException(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function grouping needs a key of GROUP BY");
        }
        return Expressions.cast(
                deferred.aggregate("grouping", new AggregateCall(Reduction.GROUPING, Types.INT64, keys)), Types.UINT64);
    }
}
