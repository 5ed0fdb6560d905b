package dev.freshet.function;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;

import dev.freshet.error.QueryException;
import dev.freshet.type.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds aggregate functions by name, applying combinators such as -If and -State from the last to the first. */
public final class Aggregates {
    private static final List<String> COMBINATORS = List.of("If", "Distinct", "OrNull", "OrDefault", "State", "Merge");

    private Aggregates() {}

    public static boolean isAggregate(String name) {
        return !Functions.isScalar(name)
                && (Functions.aggregate(name).isPresent()
                        || combinator(name)
                                .filter(suffix -> isAggregate(inner(name, suffix)))
                                .isPresent());
    }

    public static Aggregation bind(String name, Invocation arguments, Invocation parameters) {
        return bind(name, new AggregateFunction.Call(arguments, parameters, false));
    }

    private static Optional<String> combinator(String name) {
        return COMBINATORS.stream().filter(name::endsWith).findFirst();
    }

    private static String inner(String name, String suffix) {
        return name.substring(0, name.length() - suffix.length());
    }

    private static Aggregation bind(String name, AggregateFunction.Call call) {
        Optional<AggregateFunction> function = Functions.aggregate(name);
        if (function.isPresent()) {
            return function.get().bind(call);
        }
        String suffix = combinator(name)
                .orElseThrow(
                        () -> new QueryException(UNKNOWN_FUNCTION, "Aggregate function " + name + " does not exist"));
        String inner = inner(name, suffix);
        return switch (suffix) {
            case "If" -> conditional(inner, call);
            case "Distinct" -> distinct(inner, call);
            case "OrNull" -> orElse(bind(inner, call), call, true);
            case "OrDefault" -> orElse(bind(inner, call), call, false);
            default -> throw new QueryException(NOT_IMPLEMENTED, "The combinator -" + suffix + " is not supported");
        };
    }

    private static Aggregation conditional(String inner, AggregateFunction.Call call) {
        Invocation arguments = call.arguments();
        arguments.requireCount(1, ScalarFunction.MANY);
        int last = arguments.size() - 1;
        Term condition = arguments.truth(last);
        return bind(
                        inner,
                        new AggregateFunction.Call(
                                arguments.with(arguments.arguments().subList(0, last)),
                                call.parameters(),
                                call.needsState()))
                .map(part -> part.onlyIf(condition));
    }

    private static Aggregation distinct(String inner, AggregateFunction.Call call) {
        if (inner.equalsIgnoreCase("count")) {
            return bind("uniqExact", call);
        }
        if (call.arguments().size() != 1) {
            throw new QueryException(NOT_IMPLEMENTED, "DISTINCT in " + inner + " is supported for one argument only");
        }
        return bind(inner, call).map(Accumulator::onlyDistinct);
    }

    private static Aggregation orElse(Aggregation inner, AggregateFunction.Call call, boolean orNull) {
        Accumulator rows = Accumulator.count(List.of());
        List<Accumulator> parts =
                Stream.concat(inner.accumulators().stream(), Stream.of(rows)).toList();
        Type type = inner.finish().type().orNullIf(orNull);
        return Aggregation.of(
                parts,
                results -> Term.of(
                        type,
                        "(CASE WHEN %s = 0 THEN %s ELSE %s END)",
                        results.get(parts.size() - 1),
                        Term.defaultOf(type),
                        inner.finish()));
    }

    static Type layout(Type.AggregateState state) {
        throw new QueryException(NOT_IMPLEMENTED, "The type " + state + " is not supported");
    }

    static boolean sameState(Type.AggregateState left, Type.AggregateState right) {
        return left.equals(right);
    }
}
