package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Quantiles whose state is a weight for each distinct value. The DD and BFloat16 kinds round the values first, which bounds it. */
final class WeightedQuantiles {
    /** Gives a quantile from the sorted values v and their running weights c. It is NULL if there are none. */
    private interface Rule {
        Term at(Term level, Type own, Type result);
    }

    /**
     * @param settings is the number of parameters that come before the levels
     * @param entry gives the value that is kept, and its weight
     */
    private record Family(
            int arguments,
            int settings,
            Function<AggregateFunction.Call, List<Term>> entry,
            Rule rule,
            UnaryOperator<Type> result,
            boolean isNanWhenEmpty) {}

    private static final Rule NEAREST = atWeight("ceil(%s * c[-1])");

    private WeightedQuantiles() {}

    static void declare(Functions.Registry table) {
        JavaFunction cut = table.register(JavaFunction.of("bfloat16", Double.class, List.of(Double.class), a ->
                (double) Float.intBitsToFloat(Float.floatToIntBits(((Double) a[0]).floatValue()) & 0xFFFF0000)));
        Function<AggregateFunction.Call, List<Term>> weighted =
                call -> List.of(QuantileAggregates.value(call), weight(call));
        Function<AggregateFunction.Call, List<Term>> shortened =
                call -> List.of(cut.on(Types.FLOAT64, real(call)), weight(call));
        UnaryOperator<Type> float32 = own -> Types.isTemporal(own) ? own : Types.FLOAT32;
        UnaryOperator<Type> float64 = own -> Types.isTemporal(own) || Types.isDecimal(own) ? own : Types.FLOAT64;
        Map.of(
                        "ExactWeighted", new Family(2, 0, weighted, NEAREST, own -> own, false),
                        "TDigestWeighted", new Family(2, 0, weighted, NEAREST, float32, true),
                        "TimingWeighted",
                                new Family(
                                        2,
                                        0,
                                        weighted,
                                        atWeight("greatest(least(floor(%s * c[-1]) + 1, c[-1]), 1)"),
                                        float32,
                                        true),
                        "ExactWeightedInterpolated",
                                new Family(2, 0, weighted, WeightedQuantiles::betweenRanks, float64, false),
                        "InterpolatedWeighted",
                                new Family(2, 0, weighted, WeightedQuantiles::betweenCentres, own -> own, false),
                        "BFloat16", new Family(1, 0, shortened, NEAREST, float64, true),
                        "BFloat16Weighted", new Family(2, 0, shortened, NEAREST, float64, true),
                        "GK", new Family(1, 1, weighted, NEAREST, own -> own, false),
                        "DD",
                                new Family(
                                        1,
                                        1,
                                        call -> List.of(bucket(call), Tallies.ONE),
                                        atWeight("floor(%s * (c[-1] - 1)) + 1"),
                                        float64,
                                        true))
                .forEach((suffix, family) -> declare(table, suffix, family));
    }

    private static void declare(Functions.Registry table, String suffix, Family family) {
        table.aggregate("quantile" + suffix, family.arguments(), family.arguments())
                .anyCase("median" + suffix)
                .takesParameters()
                .isNanWhenEmpty()
                .is(call -> {
                    call.parameters().requireCount(family.settings(), family.settings() + 1);
                    return quantiles(call, family, values -> values.get(0));
                });
        table.aggregate("quantiles" + suffix, family.arguments(), family.arguments())
                .takesParameters()
                .isNeverNull()
                .is(call -> {
                    call.parameters().requireCount(family.settings() + 1, Invocation.MANY);
                    return quantiles(
                            call, family, values -> QuantileAggregates.array(!family.isNanWhenEmpty(), values));
                });
    }

    private static Term real(AggregateFunction.Call call) {
        return Casts.to(call.arguments().number(0), Types.FLOAT64);
    }

    private static Term weight(AggregateFunction.Call call) {
        return call.arguments().size() == 1
                ? Tallies.ONE
                : call.arguments().get(1, Types::isUnsigned, "an integer without a sign");
    }

    /** The value that stands for all those in a bucket. The buckets' bounds are the powers of (1 + accuracy) / (1 - accuracy). */
    private static Term bucket(AggregateFunction.Call call) {
        if (!(call.parameters().constant(0) instanceof Double accuracy) || !(accuracy > 0 && accuracy < 1)) {
            throw new QueryException(BAD_ARGUMENTS, "The relative accuracy of a DD quantile must lie between 0 and 1");
        }
        double growth = (1 + accuracy) / (1 - accuracy);
        return Term.of(
                Types.FLOAT64,
                "CASE WHEN NOT isfinite(%1) THEN 'nan'::DOUBLE WHEN abs(%1) <= %2 THEN 0 ELSE sign(%1) * pow(%3, trunc(ln(abs(%1)) * %4)) * %5 END",
                real(call),
                Double.MIN_NORMAL * growth,
                growth,
                1 / Math.log(growth),
                1 + accuracy);
    }

    private static Aggregation quantiles(
            AggregateFunction.Call call, Family family, Function<List<Term>, Term> result) {
        QuantileAggregates.requireDuration(call);
        List<Term> entry = family.entry().apply(call);
        Type own = entry.get(0).type();
        List<Double> levels = QuantileAggregates.levels(
                family.settings() == 0 ? call.parameters() : call.parameters().withoutFirst());
        Accumulator tally = Tallies.of(entry.get(0), entry.get(1));
        Term picked = result.apply(levels.stream()
                .map(level -> family.rule()
                        .at(
                                Term.constant(Types.FLOAT64, level),
                                own,
                                family.result().apply(own)))
                .toList());
        return Aggregation.of(
                Types.isFloat(own) ? tally.onlyIf(Term.condition("NOT isnan(%s)", entry.get(0))) : tally,
                kept -> Term.of(
                        picked.type(),
                        "let(v, %s, let(c, %s, %s))",
                        Tallies.values(kept),
                        call.arguments().call("arrayCumSum", Tallies.weights(kept)),
                        picked));
    }

    /** The first value whose running weight reaches a number. */
    private static Term reaching(Primitive weight, Type own) {
        return Term.of(own, "v[let(goal, %s, list_position(list_transform(c, lambda x: x >= goal), true))]", weight);
    }

    private static Rule atWeight(String pattern) {
        return (level, own, result) -> Casts.to(reaching(Primitive.of(pattern, level), own.orNull()), result.orNull())
                .as(result);
    }

    /** Interpolates as if each value came as often as its weight says. */
    private static Term betweenRanks(Term level, Type own, Type result) {
        Primitive rank = Primitive.of("(%s * (c[-1] - 1) + 1)", level);
        return QuantileAggregates.fromTicks(
                Primitive.of(
                        "let(low, %2::DOUBLE, let(high, %3::DOUBLE, CASE WHEN low = high THEN low ELSE (ceil(%1) - %1) * low + (%1 - floor(%1)) * high END))",
                        rank,
                        QuantileAggregates.ticks(reaching(Primitive.call("floor", rank), own)),
                        QuantileAggregates.ticks(reaching(Primitive.call("ceil", rank), own))),
                result);
    }

    /** Each value stands in the middle of its share of the weight, and the level falls between two of them. */
    private static Term betweenCentres(Term level, Type own, Type result) {
        Function<String, Primitive> at =
                place -> Primitive.of("%s::DOUBLE", QuantileAggregates.ticks(Term.of(own, place)));
        return QuantileAggregates.fromTicks(
                Primitive.of(
                        "let(p, list_transform(c, lambda x, i: (x + CASE WHEN i > 1 THEN c[i - 1] ELSE 0 END) / 2 / c[-1]), "
                                + "let(k, len(list_filter(p, lambda x: x < %1)), CASE WHEN k = 0 THEN %3 WHEN k = len(p) THEN %2 "
                                + "ELSE (%3 - %2) / (p[k + 1] - p[k]) * (%1 - p[k]) + %2 END))",
                        level, at.apply("v[k]"), at.apply("v[k + 1]")),
                result);
    }
}
