package dev.freshet.bench;

import java.util.Arrays;

/** Times are in milliseconds. */
final class Timing {
    private Timing() {}

    static double millis(Database database, String sql) {
        long start = System.nanoTime();
        database.execute(sql);
        return (System.nanoTime() - start) / 1e6;
    }

    static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }
}
