package dev.freshet.function.aggregate;

import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Variance and its relatives. Like ClickHouse's, they come from sums of powers; the -Stable forms lose less to rounding. */
final class StatisticalAggregates {
    private StatisticalAggregates() {}

    static void declare(Functions.Registry table) {
        declare(table, "Pop", 0, Reduction.VAR_POP, Reduction.STDDEV_POP);
        declare(table, "Samp", 1, Reduction.VAR_SAMP, Reduction.STDDEV_SAMP);
        Primitive correlation =
                Primitive.of("%s / sqrt(%s * %s)", centred(3, 1, 2), centred(4, 1, 1), centred(5, 2, 2));
        String[] products = {"%1", "%2", "%1 * %2", "%1 * %1", "%2 * %2"};
        table.aggregate("corr", 2, 2).anyCase().isNanWhenEmpty().is(call -> moments(call, correlation, products));
        stable(table, "corr", 2).anyCase().is(call -> moments(call, orInfinity(1, correlation), products));
        table.aggregate("simpleLinearRegression", 2, 2).isNeverNull().is(call -> {
            Aggregation sums = moments(call, Primitive.of("0"), "%1", "%2", "%1 * %1", "%1 * %2");
            Primitive slope = Primitive.of(
                    "coalesce(CASE WHEN $4 * $1 <> $2 * $2 THEN ($5 * $1 - $2 * $3) / ($4 * $1 - $2 * $2) END, 'nan'::DOUBLE)");
            return new Aggregation(
                    sums.accumulators(),
                    Term.of(
                            new Type.Tuple(List.of(Types.FLOAT64, Types.FLOAT64), List.of("k", "b")),
                            Primitive.tuple(List.of(
                                    slope, Primitive.of("coalesce(($3 - %s * $2) / $1, 'nan'::DOUBLE)", slope)))));
        });
    }

    /** A central moment over a power of the variance. Each is nan where the variance is 0. */
    private static void declareShape(
            Functions.Registry table,
            String name,
            Primitive variance,
            Primitive moment,
            double power,
            String... products) {
        Primitive ratio = Primitive.of(
                "CASE WHEN %1 > 0 AND NOT isnan(%1) THEN %2 / pow(%1, %3) WHEN $1 > 0 THEN 'nan'::DOUBLE END",
                variance, moment, power);
        table.aggregate(name).isNanWhenEmpty().is(call -> moments(call, ratio, products));
    }

    /** @param lost is the number of degrees of freedom that the estimate loses */
    private static void declare(
            Functions.Registry table, String kind, int lost, Reduction stableVariance, Reduction stableDeviation) {
        Primitive variance = fromEnough(lost, Primitive.of("greatest(%s / ($1 - %s), 0)", centred(2, 1, 1), lost));
        declareSpread(table, "var", kind, lost, variance, stableVariance);
        declareSpread(table, "stddev", kind, lost, Primitive.call("sqrt", variance), stableDeviation);
        Primitive covariance = fromEnough(lost, Primitive.of("%s / ($1 - %s)", centred(3, 1, 2), lost));
        table.aggregate("covar" + kind, 2, 2)
                .anyCase("covar_" + kind)
                .isNanWhenEmpty()
                .is(call -> moments(call, covariance, "%1", "%2", "%1 * %2"));
        stable(table, "covar" + kind, 2).is(call -> moments(call, orInfinity(lost, covariance), "%1", "%2", "%1 * %2"));
        declareShape(
                table,
                "skew" + kind,
                variance,
                Primitive.of("($4 - (3 * $3 - 2 * $2 * $2 / $1) * $2 / $1) / $1"),
                1.5,
                "%1",
                "%1 * %1",
                "%1 * %1 * %1");
        declareShape(
                table,
                "kurt" + kind,
                variance,
                Primitive.of("($5 - (4 * $4 - (6 * $3 - 3 * $2 * $2 / $1) * $2 / $1) * $2 / $1) / $1"),
                2,
                "%1",
                "%1 * %1",
                "%1 * %1 * %1",
                "%1 * %1 * %1 * %1");
    }

    private static void declareSpread(
            Functions.Registry table, String name, String kind, int lost, Primitive finish, Reduction stable) {
        table.aggregate(name + kind)
                .anyCase(name + "_" + kind, name.equals("var") ? name + kind : kind.equals("Pop") ? "std" : "stddev")
                .isNanWhenEmpty()
                .is(call -> moments(call, finish, "%1", "%1 * %1"));
        stable(table, name + kind, 1).is(call -> {
            if (call.needsState()) {
                return moments(call, orInfinity(lost, finish), "%1", "%1 * %1");
            }
            return Aggregation.of(
                    Accumulator.folding(stable, Casts.to(call.arguments().number(0), Types.FLOAT64)), result -> result);
        });
    }

    /** In ClickHouse the -Stable forms give inf for too few values, where the others give nan. */
    private static AggregateFunction stable(Functions.Registry table, String name, int arguments) {
        return table.aggregate(name + "Stable", arguments, arguments)
                .revision(1)
                .isWhenEmpty(type -> Term.cast(type, "'inf'"));
    }

    private static Primitive orInfinity(int lost, Primitive value) {
        return Primitive.of("CASE WHEN $1 > %s THEN %s WHEN $1 > 0 THEN 'inf'::DOUBLE END", lost, value);
    }

    /** One value is too few for a sample, which gives nan. Only no value at all gives NULL. */
    private static Primitive fromEnough(int lost, Primitive value) {
        return Primitive.of("CASE WHEN $1 > %s THEN %s WHEN $1 > 0 THEN 'nan'::DOUBLE END", lost, value);
    }

    /** The sum of the products of two deviations from the mean, given the places of three accumulators. */
    private static Primitive centred(int product, int left, int right) {
        IntFunction<Primitive> sum = place -> new Primitive.Argument(place, false);
        return Primitive.of("%s - %s * %s / $1", sum.apply(product), sum.apply(left), sum.apply(right));
    }

    /** The accumulators are the count, and then the sum of each product, which is a pattern on the arguments. */
    private static Aggregation moments(AggregateFunction.Call call, Primitive finish, String... products) {
        Invocation arguments = call.arguments();
        List<Term> values = arguments.each(i -> Casts.to(arguments.number(i), Types.FLOAT64));
        List<Accumulator> parts = new ArrayList<>(List.of(Accumulator.count(List.of(values.get(0)))));
        for (String product : products) {
            parts.add(Accumulator.sum(Term.of(Types.FLOAT64, product, values.toArray())));
        }
        Type type = arguments.types().stream().allMatch(Types.FLOAT32::equals) ? Types.FLOAT32 : Types.FLOAT64;
        return new Aggregation(parts, Term.cast(type, finish));
    }
}
