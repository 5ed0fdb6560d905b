package dev.freshet.function.aggregate;

import dev.freshet.function.Accumulator;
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
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Largest-Triangle-Three-Buckets, which picks the points of a series that best keep its shape in a chart. */
final class Downsampling {
    private Downsampling() {}

    static void declare(Functions.Registry table) {
        ValueCallback places = new ValueCallback(
                table, "largest_triangles", a -> places(ValueCallback.rows(a.get(0)), (Long) a.get(1)));
        table.aggregate("largestTriangleThreeBuckets", 2, 2)
                .anyCase("lttb")
                .takesParameters()
                .isNeverNull()
                .is(call -> {
                    call.parameters().requireCount(1, 1);
                    call.parameters().get(0, Types::isUnsigned, "an integer without a sign");
                    Term count = Term.constant(Types.INT64, call.parameters().constantLong(0));
                    List<Term> coordinates = call.arguments().each(i -> coordinate(call.arguments(), i));
                    Term point = Term.tuple(coordinates);
                    Accumulator points = Accumulator.collecting(Reduction.BAG, point, Primitive.of("list_sort($1)"));
                    for (Term coordinate : coordinates) {
                        points = Types.isFloat(coordinate.type())
                                ? points.onlyIf(Term.condition("NOT isnan(%s)", coordinate))
                                : points;
                    }
                    Type numbers = new Type.Array(new Type.Tuple(List.of(Types.FLOAT64, Types.FLOAT64)));
                    return Aggregation.of(
                            points,
                            sorted -> sorted.named(all -> Term.of(
                                    all.type(),
                                    "list_select(%s, %s)",
                                    all,
                                    places.on(new Type.Array(Types.INT64), Casts.to(all, numbers), count))));
                });
    }

    /** A time keeps its type in the result, and a number becomes a float. */
    private static Term coordinate(Invocation arguments, int index) {
        return Types.isTemporal(arguments.type(index))
                ? arguments.get(index)
                : Casts.to(arguments.number(index), Types.FLOAT64);
    }

    /** The places, from 1, of the first point, of one from each bucket of those between, and of the last. */
    private static List<Long> places(double[][] points, long count) {
        int size = points.length;
        if (count < 0 || size <= count) {
            return LongStream.rangeClosed(1, size).boxed().toList();
        }
        if (count <= 2) {
            return List.of(1L, (long) size).subList(0, (int) count);
        }
        List<Long> places = new ArrayList<>(List.of(1L));
        double width = (double) (size - 2) / (double) (count - 2);
        int chosen = 0;
        for (int bucket = 0; bucket < count - 2; bucket++) {
            int start = 1 + (int) (bucket * width);
            int end = 1 + (int) ((bucket + 1) * width);
            double[] next = centre(points, end, Math.min(size, 1 + (int) ((bucket + 2) * width)));
            double[] previous = points[chosen];
            chosen = start;
            for (int i = start + 1; i < end; i++) {
                if (area(previous, points[i], next) > area(previous, points[chosen], next)) {
                    chosen = i;
                }
            }
            places.add(chosen + 1L);
        }
        places.add((long) size);
        return places;
    }

    private static double[] centre(double[][] points, int start, int end) {
        double x = 0;
        double y = 0;
        for (int i = start; i < end; i++) {
            x += points[i][0];
            y += points[i][1];
        }
        return new double[] {x / (end - start), y / (end - start)};
    }

    private static double area(double[] a, double[] b, double[] c) {
        return Math.abs(a[0] * b[1] + b[0] * c[1] + c[0] * a[1] - a[0] * c[1] - b[0] * a[1] - c[0] * b[1]) / 2;
    }
}
