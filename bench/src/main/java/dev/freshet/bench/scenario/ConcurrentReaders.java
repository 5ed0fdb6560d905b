package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import dev.freshet.bench.race.Race;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Clients that read the rollup without a pause, beside ten inserts a second and the view's background refreshes. */
public final class ConcurrentReaders {
    private static final int READERS = 32;
    private static final int ROWS = 1000;
    private static final Duration BETWEEN_INSERTS = Duration.ofMillis(100);
    private static final Duration WARM_UP = Duration.ofSeconds(8);
    private static final Duration MEASURED = Duration.ofSeconds(12);

    private final HttpDatabase freshet;
    private final long start = System.nanoTime();
    private final AtomicLong literal = new AtomicLong();

    private ConcurrentReaders(HttpDatabase freshet) {
        this.freshet = freshet;
    }

    /** Any error ends the benchmark. */
    public static void run(HttpDatabase freshet, Sales sales, Report report) throws InterruptedException {
        freshet.execute("REFRESH MATERIALIZED VIEW daily");
        freshet.execute("SYSTEM START VIEW daily");
        ConcurrentReaders clients = new ConcurrentReaders(freshet);
        ExecutorService threads = Executors.newFixedThreadPool(READERS);
        try {
            List<Future<double[]>> readers = IntStream.range(0, READERS)
                    .mapToObj(i -> threads.submit(clients::read))
                    .toList();
            int inserts = clients.write(sales);
            DoubleStream.Builder all = DoubleStream.builder();
            for (Future<double[]> reader : readers) {
                Arrays.stream(reader.get()).forEach(all);
            }
            double[] times = all.build().sorted().toArray();
            double slow = times[(int) (times.length * 0.99)];
            report.heading("%d clients, %d reads a second beside %d inserts, with no error"
                    .formatted(READERS, times.length / MEASURED.toSeconds(), inserts / MEASURED.toSeconds()));
            report.atMost("99th percentile, median", slow, Timing.median(times), slow / Timing.median(times), 5);
        } catch (ExecutionException e) {
            throw new BenchmarkException("A reader failed: " + e.getMessage(), e);
        } finally {
            threads.shutdownNow();
        }
        freshet.execute("SYSTEM STOP VIEW daily");
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private boolean isWarm() {
        return elapsed().compareTo(WARM_UP) > 0;
    }

    private boolean isOver() {
        return elapsed().compareTo(WARM_UP.plus(MEASURED)) > 0;
    }

    private double[] read() throws IOException {
        DoubleStream.Builder times = DoubleStream.builder();
        try (HttpDatabase own = freshet.connectTo("default")) {
            while (!isOver()) {
                double millis = Timing.millis(own, Race.read(literal.incrementAndGet()));
                if (isWarm()) {
                    times.add(millis);
                }
            }
        }
        return times.build().toArray();
    }

    private int write(Sales sales) throws InterruptedException {
        int measured = 0;
        while (!isOver()) {
            Duration next = elapsed().plus(BETWEEN_INSERTS);
            freshet.insert("INSERT INTO sales FORMAT CSV", sales.text(Sales.Format.CSV, ROWS));
            measured += isWarm() ? 1 : 0;
            Thread.sleep(Math.max(0, next.minus(elapsed()).toMillis()));
        }
        return measured;
    }
}
