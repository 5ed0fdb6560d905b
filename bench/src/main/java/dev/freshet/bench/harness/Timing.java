package dev.freshet.bench.harness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Times are in milliseconds. */
public final class Timing {
    /** The medians of two pieces of work, and the median of the second's time over the first's in each round. */
    public record Pair(double base, double other, double ratio) {}

    private Timing() {}

    public static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }

    public static double millis(Database database, String sql) {
        return millis(() -> database.execute(sql));
    }

    public static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }

    /** The function times one round, given its number. The first rounds are the warm-up. */
    public static double median(int warmUp, int rounds, IntToDoubleFunction round) {
        return median(medians(warmUp, rounds, number -> new double[] {round.applyAsDouble(number)}));
    }

    /** The median of each of the figures that a round gives. */
    public static double[] medians(int warmUp, int rounds, IntFunction<double[]> round) {
        List<double[]> figures = new ArrayList<>();
        for (int number = 0; number < warmUp + rounds; number++) {
            figures.add(round.apply(number));
        }
        return IntStream.range(0, figures.get(0).length)
                .mapToDouble(i -> median(figures.stream()
                        .skip(warmUp)
                        .mapToDouble(each -> each[i])
                        .toArray()))
                .toArray();
    }

    /** They take turns at going first, so that neither a busy moment of the machine nor the order favours one. */
    public static Pair turnAbout(int warmUp, int rounds, IntToDoubleFunction first, IntToDoubleFunction second) {
        double[] medians = medians(warmUp, rounds, number -> {
            double early = (number % 2 == 0 ? first : second).applyAsDouble(number);
            double late = (number % 2 == 0 ? second : first).applyAsDouble(number);
            return number % 2 == 0
                    ? new double[] {early, late, late / early}
                    : new double[] {late, early, early / late};
        });
        return new Pair(medians[0], medians[1], medians[2]);
    }

    public static Pair geometricMean(List<Pair> pairs) {
        return new Pair(
                geometricMean(pairs.stream().mapToDouble(Pair::base)),
                geometricMean(pairs.stream().mapToDouble(Pair::other)),
                geometricMean(pairs.stream().mapToDouble(Pair::ratio)));
    }

    public static double geometricMean(DoubleStream times) {
        return Math.exp(times.map(Math::log).average().orElseThrow());
    }
}
