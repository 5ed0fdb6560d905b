package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.PARAMETER_OUT_OF_BOUND;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Quantiles. In a query all are exact. Only a stored state of one that is not called Exact is a sample, which keeps it bounded. */
final class QuantileAggregates {
    /** The standard error in rank is at most half over the root of this, 0.28%, however often states were merged. */
    private static final int SAMPLE_SIZE = 32_768;

    /** A level that is moved by this much moves its rank by more than any rounding does, and by less than one. */
    private static final double NUDGE = 1e-11;

    /** How a level, {@code %1}, picks a rank among {@code %2} values. */
    private enum Rule {
        INTERPOLATE(""),
        EXCLUSIVE(""),
        EXACT("least(floor(%1 * %2)::BIGINT + 1, %2)"),
        LOW("CASE WHEN %1 = 0.5 THEN (%2 + 1) // 2 ELSE least(floor(%1 * %2)::BIGINT + 1, %2) END"),
        NEAREST("greatest(ceil(%1 * %2)::BIGINT, 1)");

        private final String place;

        Rule(String place) {
            this.place = place;
        }
    }

    private record Family(Rule rule, boolean exact, boolean givesFloat32) {}

    private QuantileAggregates() {}

    static void declare(Functions.Registry table) {
        Map.of(
                        "",
                        new Family(Rule.INTERPOLATE, false, false),
                        "ExactInclusive",
                        new Family(Rule.INTERPOLATE, true, false),
                        "ExactExclusive",
                        new Family(Rule.EXCLUSIVE, true, false),
                        "Deterministic",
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
                    // The second argument only picks the values of a sample, and none is taken here.
                    int arguments = suffix.equals("Deterministic") ? 2 : 1;
                    table.aggregate("quantile" + suffix, arguments, arguments)
                            .anyCase("median" + suffix)
                            .takesParameters()
                            .isNanWhenEmpty()
                            .is(call -> {
                                call.parameters().requireCount(0, 1);
                                return quantiles(call, family, levels(call.parameters()), values -> values.get(0));
                            });
                    table.aggregate("quantiles" + suffix, arguments, arguments)
                            .takesParameters()
                            .isNeverNull()
                            .is(call -> {
                                call.parameters().requireCount(1, Invocation.MANY);
                                return quantiles(
                                        call,
                                        family,
                                        levels(call.parameters()),
                                        values -> array(
                                                family.exact() && family.rule() != Rule.EXCLUSIVE && arguments == 1,
                                                values));
                            });
                });
    }

    /** The quantiles as an array. Over no rows each is its type's default, or else nan. */
    static Term array(boolean defaults, List<Term> values) {
        Type type = values.get(0).type();
        Term ifEmpty = defaults ? Term.defaultOf(type) : AggregateFunction.nanOrDefault(type);
        return Term.of(
                new Type.Array(type),
                "[%s]",
                values.stream()
                        .map(value -> Primitive.call("coalesce", value, ifEmpty))
                        .toList());
    }

    static Term value(AggregateFunction.Call call) {
        return call.arguments()
                .get(0, type -> Types.isNumber(type) || Types.isTemporal(type), "a number, a Date or a DateTime");
    }

    /** ClickHouse takes a time for a number of milliseconds here, and gives no time back. A stored state stays readable. */
    static void requireDuration(AggregateFunction.Call call) {
        if (call.arguments().name().contains("Timing") && !call.needsState()) {
            call.arguments().number(0);
        }
    }

    static List<Double> levels(Invocation parameters) {
        return parameters.size() == 0
                ? List.of(0.5)
                : parameters.each(i -> {
                    if (parameters.constant(i) instanceof Number level
                            && level.doubleValue() >= 0
                            && level.doubleValue() <= 1) {
                        return level.doubleValue();
                    }
                    throw new QueryException(
                            PARAMETER_OUT_OF_BOUND, "The level of a quantile must be a number from 0 to 1");
                });
    }

    private static Aggregation quantiles(
            AggregateFunction.Call call, Family family, List<Double> levels, Function<List<Term>, Term> result) {
        Term value = value(call);
        Type own = value.type();
        requireDuration(call);
        Type type = Types.isTemporal(own)
                ? own
                : family.givesFloat32()
                        ? Types.FLOAT32
                        : family.rule().place.isEmpty() && !Types.isDecimal(own) ? Types.FLOAT64 : own;
        boolean sampled = call.needsState() && !family.exact();
        // Each value draws a random priority, and those with the lowest stay: merged samples are then a sample of the
        // whole.
        Primitive sample = Primitive.of(
                "CASE WHEN len($1) > %s THEN %s ELSE $1 END",
                SAMPLE_SIZE, DistinctAggregates.smallest("%s", "x.f1", SAMPLE_SIZE));
        Accumulator accumulator = sampled
                ? Accumulator.collecting(
                        Reduction.BAG, Term.tuple(List.of(Term.cast(Types.FLOAT32, "random()"), value)), sample)
                : Accumulator.collecting(Reduction.BAG, value, Primitive.Argument.FIRST);
        return Aggregation.of(
                Types.isFloat(own) ? accumulator.onlyIf(Term.condition("NOT isnan(%s)", value)) : accumulator, kept -> {
                    Term values =
                            sampled ? Term.of(new Type.Array(own), "list_transform(%s, lambda e: e.f2)", kept) : kept;
                    return switch (family.rule()) {
                        case INTERPOLATE -> interpolated(values, own, levels, type, result);
                        case EXCLUSIVE -> {
                            Term picked = result.apply(levels.stream()
                                    .map(level -> exclusive(level, own, type))
                                    .toList());
                            yield Term.of(picked.type(), "let(v, list_sort(%s), %s)", values, picked);
                        }
                        default -> ranked(values, own, family.rule(), levels, type, result);
                    };
                });
    }

    /** DuckDB finds these without a sort, and mixes the two neighbours by the same formula as ClickHouse. */
    private static Term interpolated(
            Term values, Type own, List<Double> levels, Type type, Function<List<Term>, Term> result) {
        Term numbers = Composites.map(
                values,
                own,
                "x",
                x -> Types.isInteger(own) && Types.asInt(own).bits() < Long.SIZE
                        ? x
                        : Term.cast(Types.FLOAT64, ticks(x)));
        Term picked = result.apply(IntStream.rangeClosed(1, levels.size())
                .mapToObj(i -> fromTicks(Primitive.of("found[%s]", i), type))
                .toList());
        return Term.of(
                picked.type(),
                "let(found, list_aggregate(%s, 'quantile_cont', %s), %s)",
                numbers,
                constant(levels),
                picked);
    }

    /**
     * DuckDB takes the rank that a level's share of the values reaches, and rounds in its own way. Each rule gives the rank nearest
     * to that share or the next one, so DuckDB is asked for the levels just below and just above, and the rule picks between them.
     */
    private static Term ranked(
            Term values, Type own, Rule rule, List<Double> levels, Type type, Function<List<Term>, Term> result) {
        Primitive count = Primitive.call("len", values);
        Term picked = result.apply(IntStream.range(0, levels.size())
                .mapToObj(i -> {
                    Term level = Term.constant(Types.FLOAT64, levels.get(i));
                    Term value = Term.of(
                            own.orNull(),
                            "found[CASE WHEN %s > floor(%s * %s + 0.5) THEN %s ELSE %s END]::%s",
                            Primitive.of(rule.place, level, count),
                            level,
                            count,
                            2 * i + 2,
                            2 * i + 1,
                            own);
                    return Casts.to(value, type.orNull()).as(type);
                })
                .toList());
        List<Double> nudged = levels.stream()
                .flatMap(level -> Stream.of(Math.max(0, level - NUDGE), Math.min(1, level + NUDGE)))
                .toList();
        // DuckDB compares numbers without a sign by way of their bytes.
        Term keys = Composites.map(
                values,
                own,
                "x",
                x -> Types.isUnsigned(own) && Types.asInt(own).bits() < Long.SIZE
                        ? Term.cast(Types.INT64, "%s", x)
                        : x);
        return Term.of(
                picked.type(),
                "let(found, list_aggregate(%s, 'quantile_disc', %s), %s)",
                keys,
                constant(nudged),
                picked);
    }

    private static Primitive constant(List<Double> levels) {
        return Primitive.of(
                "[%s]",
                levels.stream()
                        .map(level -> Term.constant(Types.FLOAT64, level))
                        .toList());
    }

    /** One quantile of the sorted list v, or NULL if that is empty. */
    private static Term exclusive(double level, Type own, Type type) {
        if (level == 0 || level == 1) {
            throw new QueryException(BAD_ARGUMENTS, "An exclusive quantile cannot have the level 0 or 1");
        }
        Primitive index = Primitive.of(
                "least(greatest(%s * (len(v) + 1), 1), greatest(len(v), 1)) - 1", Term.constant(Types.FLOAT64, level));
        Primitive below = Primitive.of("floor(%s)::BIGINT", index);
        Function<String, Primitive> at = element -> Primitive.of("%s::DOUBLE", ticks(Term.of(own, element, below)));
        Primitive mixed = Primitive.of(
                "CASE WHEN %1 = len(v) - 1 THEN %3 ELSE %4 * (%1 + 1 - %2) + %5 * (%2 - %1) END",
                below, index, at.apply("v[-1]"), at.apply("v[%s + 1]"), at.apply("v[%s + 2]"));
        return fromTicks(mixed, type);
    }

    /** The reverse of {@link #ticks}, for a DOUBLE. */
    static Term fromTicks(Primitive mixed, Type type) {
        if (Types.isInteger(type)) {
            return Term.cast(type, "trunc(%s)", mixed);
        }
        if (type instanceof Type.Decimal decimal) {
            return NumberConversions.fromUnscaled(Primitive.of("trunc(%s)::HUGEINT", mixed), decimal);
        }
        if (type instanceof Type.Moment moment) {
            return TimeConversions.fromTicks(Primitive.of("trunc(%s)::BIGINT", mixed), moment);
        }
        return Types.isDate(type)
                ? Term.of(type, "(DATE '1970-01-01' + trunc(%s)::INTEGER)", mixed)
                : type.equals(Types.FLOAT32) ? Term.cast(type, mixed) : Term.of(type, mixed);
    }

    /** The value as a number of its type's smallest steps. */
    static Primitive ticks(Term value) {
        if (value.type() instanceof Type.Decimal decimal) {
            return NumberConversions.unscaled(value, decimal.scale());
        }
        if (value.type() instanceof Type.Moment moment) {
            return TimeConversions.ticks(value, moment.precision());
        }
        return Types.isDate(value.type()) ? TimeConversions.toNumber(value).value() : value.value();
    }
}
