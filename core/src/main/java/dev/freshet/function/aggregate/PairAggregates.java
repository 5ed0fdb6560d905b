package dev.freshet.function.aggregate;

import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ValueCallback;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Aggregates of pairs of numbers that need them sorted: the bounds of intervals, and points. */
final class PairAggregates {
    private PairAggregates() {}

    static void declare(Functions.Registry table) {
        table.aggregate("maxIntersections", 2, 2)
                .is(call -> intersections(
                        call,
                        ends -> Term.cast(
                                Types.UINT64, "CASE WHEN len(depths) > 0 THEN greatest(list_max(depths), 0) END")));
        table.aggregate("maxIntersectionsPosition", 2, 2)
                .is(call -> intersections(
                        call,
                        ends -> Term.of(
                                call.arguments().type(0),
                                "CASE WHEN list_max(depths) > 0 THEN %1[list_position(depths, list_max(depths))].f1 WHEN len(depths) > 0 THEN %2 END",
                                ends,
                                Term.defaultOf(call.arguments().type(0)))));
        table.aggregate("intervalLengthSum", 2, 2).isNeverNull().is(PairAggregates::coveredLength);
        table.aggregate("boundingRatio", 2, 2).isNanWhenEmpty().is(call -> {
            Term point = point(call);
            return Aggregation.of(
                    List.of(Accumulator.min(point), Accumulator.max(point)),
                    ends -> Term.of(
                            Types.FLOAT64,
                            "CASE WHEN $1.f1 = $2.f1 THEN 'nan'::DOUBLE ELSE ($2.f2 - $1.f2) / ($2.f1 - $1.f1) END"));
        });
        ValueCallback spearman =
                new ValueCallback(table, "rank_correlation", a -> rankCorrelation(ValueCallback.rows(a.get(0))));
        table.aggregate("rankCorr", 2, 2)
                .isNanWhenEmpty()
                .is(call -> Aggregation.of(
                        Accumulator.collecting(Reduction.BAG, point(call), Primitive.Argument.FIRST)
                                .onlyIf(Term.condition("NOT isnan(%1.f1) AND NOT isnan(%1.f2)", point(call))),
                        points -> spearman.on(Types.FLOAT64.orNull(), points).as(Types.FLOAT64)));
    }

    private static Term measurable(Invocation arguments, int index) {
        return arguments.get(
                index, type -> Types.isNumber(type) || Types.isTemporal(type), "a number, a Date or a DateTime");
    }

    private static Term point(AggregateFunction.Call call) {
        return Term.tuple(call.arguments().each(i -> Casts.to(measurable(call.arguments(), i), Types.FLOAT64)));
    }

    /** Each bound with 1 for a start and -1 for an end, in order. An interval that ends comes before one that starts there. */
    private static Accumulator bounds(Term start, Term end) {
        Term up = Term.tuple(List.of(start, Tallies.ONE));
        Term down = Term.tuple(List.of(end, Term.constant(Types.INT64, -1L)));
        return Accumulator.concatenating(
                Reduction.BAG,
                Term.of(new Type.Array(up.type()), "[%s, %s]", up, down),
                CollectionAggregates.grouped((Type.Tuple) up.type(), "sum"));
    }

    /** The result knows as {@code depths} how many intervals are open after each bound. */
    private static Aggregation intersections(AggregateFunction.Call call, UnaryOperator<Term> result) {
        Invocation arguments = call.arguments();
        Term end = arguments.get(1, arguments.type(0)::equals, "the type of the start");
        return withDepths(call, bounds(arguments.number(0), end), result);
    }

    private static Aggregation withDepths(AggregateFunction.Call call, Accumulator bounds, UnaryOperator<Term> result) {
        return Aggregation.of(bounds, ends -> {
            Term value = result.apply(ends);
            return Term.of(
                    value.type(),
                    "let(depths, %s, %s)",
                    call.arguments().call("arrayCumSum", Tallies.weights(ends)),
                    value);
        });
    }

    private static Aggregation coveredLength(AggregateFunction.Call call) {
        Invocation arguments = call.arguments();
        arguments.get(1, arguments.type(0)::equals, "the type of the start");
        boolean isFloat = Types.isFloat(measurable(arguments, 0).type());
        Type wide = isFloat ? Types.FLOAT64 : Types.INT128;
        Object[] ends = arguments.each(i -> Casts.to(arguments.get(i), wide)).toArray();
        return withDepths(
                call,
                bounds(Term.of(wide, "least(%s, %s)", ends), Term.of(wide, "greatest(%s, %s)", ends)),
                all -> Term.cast(
                        isFloat ? Types.FLOAT64 : Types.UINT64,
                        "coalesce(list_sum(list_transform(depths, lambda depth, i: CASE WHEN depth > 0 THEN %1[i + 1].f1 - %1[i].f1 ELSE 0 END)), 0)",
                        all));
    }

    private static @Nullable Double rankCorrelation(double[][] points) {
        if (points.length == 0) {
            return null;
        }
        double[] x = ranks(points, 0);
        double[] y = ranks(points, 1);
        double squares = IntStream.range(0, x.length)
                .mapToDouble(i -> (x[i] - y[i]) * (x[i] - y[i]))
                .sum();
        double count = x.length;
        return 1 - 6 * squares / (count * (count * count - 1));
    }

    /** Equal values share the mean of their ranks. */
    private static double[] ranks(double[][] points, int field) {
        int[] order = IntStream.range(0, points.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> points[i][field]))
                .mapToInt(i -> i)
                .toArray();
        double[] ranks = new double[points.length];
        for (int start = 0, end = 0; start < order.length; start = end) {
            while (end < order.length && points[order[end]][field] == points[order[start]][field]) {
                end++;
            }
            for (int i = start; i < end; i++) {
                ranks[order[i]] = (start + end + 1) / 2.0;
            }
        }
        return ranks;
    }
}
