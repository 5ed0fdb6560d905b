package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.PARAMETER_OUT_OF_BOUND;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Quantiles. In a query all are exact. Only a stored state of one that is not called Exact is a sample, which keeps it bounded. */
public final class QuantileAggregates {
    /** The standard error in rank is at most half over the root of this, 0.28%, however often states were merged. */
    private static final int SAMPLE_SIZE = 32_768;

    /** How a level picks among n sorted values. */
    private enum Rule {
        INTERPOLATE(""),
        EXACT("least(floor(LEVEL * len(v))::BIGINT + 1, len(v))"),
        LOW("CASE WHEN LEVEL = 0.5 THEN (len(v) + 1) // 2 ELSE least(floor(LEVEL * len(v))::BIGINT + 1, len(v)) END"),
        NEAREST("greatest(ceil(LEVEL * len(v))::BIGINT, 1)");

        private final String place;

        Rule(String place) {
            this.place = place;
        }
    }

    private record Family(Rule rule, boolean exact, boolean givesFloat32) {}

    private QuantileAggregates() {}

    public static void declare(Functions.Registry table) {
        Map.of(
                        "",
                        new Family(Rule.INTERPOLATE, false, false),
                        "ExactInclusive",
                        new Family(Rule.INTERPOLATE, true, false),
                        "Exact",
                        new Family(Rule.EXACT, true, false),
                        "ExactHigh",
                        new Family(Rule.EXACT, true, false),
                        "ExactLow",
                        new Family(Rule.LOW, true, false),
                        "TDigest",
                        new Family(Rule.NEAREST, false, true),
                        "Timing",
                        new Family(Rule.EXACT, false, true))
                .forEach((suffix, family) -> {
                    table.aggregate("quantile" + suffix)
                            .anyCase("median" + suffix)
                            .takesParameters()
                            .isNanWhenEmpty()
                            .is(call -> {
                                call.parameters().requireCount(0, 1);
                                return quantiles(
                                        call,
                                        family,
                                        call.parameters().size() == 0 ? List.of(0.5) : levels(call),
                                        values -> values.get(0));
                            });
                    table.aggregate("quantiles" + suffix)
                            .takesParameters()
                            .isNeverNull()
                            .is(call -> {
                                call.parameters().requireCount(1, ScalarFunction.MANY);
                                return quantiles(
                                        call,
                                        family,
                                        levels(call),
                                        values -> Term.of(
                                                new Type.Array(values.get(0).type()),
                                                values.stream()
                                                        .map(value -> "coalesce(%s, %s)"
                                                                .formatted(
                                                                        value,
                                                                        family.exact()
                                                                                ? Term.defaultOf(value.type())
                                                                                : AggregateFunction.nanOrDefault(
                                                                                        value.type())))
                                                        .collect(joining(", ", "[", "]"))));
                            });
                });
    }

    private static List<Double> levels(AggregateFunction.Call call) {
        Invocation parameters = call.parameters();
        return IntStream.range(0, parameters.size())
                .mapToObj(i -> {
                    if (parameters.constant(i) instanceof Number level
                            && level.doubleValue() >= 0
                            && level.doubleValue() <= 1) {
                        return level.doubleValue();
                    }
                    throw new QueryException(
                            PARAMETER_OUT_OF_BOUND, "The level of a quantile must be a number from 0 to 1");
                })
                .toList();
    }

    private static Aggregation quantiles(
            AggregateFunction.Call call, Family family, List<Double> levels, Function<List<Term>, Term> result) {
        Term value = call.arguments()
                .get(0, type -> Types.isNumber(type) || Types.isTemporal(type), "a number, a Date or a DateTime");
        Type own = value.type();
        Type type = Types.isTemporal(own)
                ? own
                : family.givesFloat32()
                        ? Types.FLOAT32
                        : family.rule() == Rule.INTERPOLATE && !Types.isDecimal(own) ? Types.FLOAT64 : own;
        boolean sampled = call.needsState() && !family.exact();
        // Each value draws a random priority, and those with the lowest stay: merged samples are then a sample of the
        // whole.
        Accumulator accumulator = sampled
                ? Accumulator.collecting(
                        Term.of(
                                new Type.Tuple(List.of(Types.FLOAT32, own)),
                                SqlLiterals.struct(List.of("random()::FLOAT", value))),
                        false,
                        "CASE WHEN len($1) > %d THEN %s ELSE $1 END"
                                .formatted(SAMPLE_SIZE, DistinctAggregates.smallest("%s", "x.f1", SAMPLE_SIZE)))
                : Accumulator.collecting(value, false, "$1");
        return Aggregation.of(
                Types.isFloat(own) ? accumulator.onlyIf(Term.condition("NOT isnan(%s)", value)) : accumulator, kept -> {
                    Term picked = result.apply(levels.stream()
                            .map(level -> pick(family.rule(), "'" + level + "'::DOUBLE", own, type))
                            .toList());
                    return Term.of(
                            picked.type(),
                            "list_transform([list_sort(%s)], lambda v: %s)[1]",
                            sampled ? "list_transform(" + kept + ", lambda e: e.f2)" : kept,
                            picked);
                });
    }

    /** One quantile of the sorted list v, or NULL if that is empty. */
    private static Term pick(Rule rule, String level, Type own, Type type) {
        if (rule != Rule.INTERPOLATE) {
            Term value = Term.of(own.orNull(), "v[%s]", rule.place.replace("LEVEL", level));
            return Casts.to(value, type.orNull()).as(type);
        }
        String index = "(%s * (len(v) - 1))".formatted(level);
        String below = "floor(%s)::BIGINT".formatted(index);
        UnaryOperator<String> at = place -> ticks(Term.of(own, "v[%s]", place)) + "::DOUBLE";
        String mixed = "(CASE WHEN %s = len(v) - 1 THEN %s ELSE %s * (%s + 1 - %s) + %s * (%s - %s) END)"
                .formatted(
                        below,
                        at.apply("-1"),
                        at.apply(below + " + 1"),
                        below,
                        index,
                        at.apply(below + " + 2"),
                        index,
                        below);
        if (type instanceof Type.Decimal decimal) {
            return NumberConversions.fromUnscaled("trunc(" + mixed + ")::HUGEINT", decimal);
        }
        if (type instanceof Type.Moment moment) {
            return TimeConversions.fromTicks("trunc(" + mixed + ")::BIGINT", moment);
        }
        return Types.isDate(type)
                ? Term.of(type, "(DATE '1970-01-01' + trunc(%s)::INTEGER)", mixed)
                : Term.of(type, mixed);
    }

    /** The value as a number of its type's smallest steps. */
    private static String ticks(Term value) {
        if (value.type() instanceof Type.Decimal decimal) {
            return NumberConversions.unscaled(value, decimal.scale());
        }
        if (value.type() instanceof Type.Moment moment) {
            return TimeConversions.ticks(value, moment.precision());
        }
        return Types.isDate(value.type()) ? TimeConversions.toNumber(value).sql() : value.sql();
    }
}
