package dev.freshet.random;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;

/**
 * Tries many pairs of a query and a history, and goes on after a failure. It runs as {@link RandomQueriesTest} or by
 * itself, and takes these system properties:
 *
 * <ul>
 *   <li>{@code freshet.pairs}: how many, in scenarios of ten;
 *   <li>{@code freshet.seed}: the first scenario's seed, from which the others count up;
 *   <li>{@code freshet.threads}: scenarios at a time;
 *   <li>{@code freshet.shrink}, {@code freshet.shrinkSeconds}: how many failures to shrink, and for how long each.
 * </ul>
 */
public final class Search {
    private static final int SCENARIOS_PER_PROGRESS_LINE = 20;

    private final int scenarios = (Integer.getInteger("freshet.pairs", 80) + Scenario.QUERIES - 1) / Scenario.QUERIES;
    private final long firstSeed = Long.getLong("freshet.seed", 1);
    private final int threads = Integer.getInteger("freshet.threads", 2);
    private final AtomicInteger shrinksLeft = new AtomicInteger(Integer.getInteger("freshet.shrink", 3));
    private final AtomicInteger done = new AtomicInteger();
    private final List<String> reports = Collections.synchronizedList(new ArrayList<>());
    private final long start = System.nanoTime();
    private final Tally tally;

    Search(Tally tally) {
        this.tally = tally;
    }

    public static void main(String[] arguments) {
        System.exit(new Search(new Tally()).run().isEmpty() ? 0 : 1);
    }

    /** Returns a report of each failure. */
    List<String> run() {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            CompletableFuture.allOf(LongStream.range(firstSeed, firstSeed + scenarios)
                            .mapToObj(seed -> CompletableFuture.runAsync(() -> play(seed), pool))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } finally {
            pool.shutdownNow();
        }
        System.out.print(tally.report());
        printProgress();
        return List.copyOf(reports);
    }

    private void play(long seed) {
        Scenario scenario = Scenario.generate(seed, tally);
        for (Failure failure : Trial.run(scenario, tally)) {
            tally.count("failures " + failure.symptom());
            String report = "-- Seed %s, query %s: %s %s"
                    .formatted(
                            seed,
                            failure.owner(),
                            failure.symptom(),
                            failure.detail().replace('\n', ' '));
            if (shrinksLeft.getAndDecrement() > 0) {
                report += "\n"
                        + Shrinker.shrink(scenario, failure, smaller -> Trial.run(smaller, new Tally()))
                                .report();
            }
            reports.add(report);
            System.out.println(report);
        }
        if (done.incrementAndGet() % SCENARIOS_PER_PROGRESS_LINE == 0) {
            printProgress();
        }
    }

    private void printProgress() {
        System.out.println("-- %s of %s pairs, %s failures, %s s"
                .formatted(
                        done.get() * Scenario.QUERIES,
                        scenarios * Scenario.QUERIES,
                        reports.size(),
                        Duration.ofNanos(System.nanoTime() - start).toSeconds()));
    }
}
