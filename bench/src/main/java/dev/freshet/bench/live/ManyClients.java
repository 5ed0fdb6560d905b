package dev.freshet.bench.live;

import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Many clients at once. The ClickHouse that is raced here takes one statement at a time, and does not sync. */
record ManyClients(Rivals rivals, ProcessHandle ourProcess, ProcessHandle theirProcess) {
    private static final List<Panel> PANELS = List.of(Panel.values());
    private static final int WRITERS = 16;
    private static final int READERS = 64;
    private static final int ROWS_IN_A_CHANGE = 100;
    private static final Duration BETWEEN_CHANGES = Duration.ofMillis(100);
    private static final Duration WARM_UP = Duration.ofSeconds(5);
    private static final Duration MEASURED = Duration.ofSeconds(5);

    /** The sorted times of the statements that were measured, the CPU that the server took meanwhile, and the changes that it found time for. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Outcome(double[] times, double cpuSeconds, long changedRowsInASecond) {
        double perSecond() {
            return times.length / (double) MEASURED.toSeconds();
        }
    }

    void run(Report report) throws InterruptedException {
        Consumer<Database> read = database -> {
            long literal = rivals.literal();
            database.execute(PANELS.get((int) (literal % PANELS.size())).sql(literal));
        };
        Outcome ours = load(rivals.freshet(), ourProcess, READERS, read, true);
        Outcome theirs = load(rivals.clickHouse(), theirProcess, READERS, read, true);
        double ourCost = 1000 * ours.cpuSeconds / ours.times.length;
        double theirCost = 1000 * theirs.cpuSeconds / theirs.times.length;
        report.atLeast(
                String.format(
                        Locale.ROOT,
                        "%d readers, CPU a read (%.0f reads, %d new rows a second)",
                        READERS,
                        ours.perSecond(),
                        ours.changedRowsInASecond),
                ourCost,
                theirCost,
                theirCost / ourCost,
                5);
        double slow = ours.times[(int) (ours.times.length * 0.99)];
        report.atMost(
                "  their 99th percentile, median",
                slow,
                Timing.median(ours.times),
                slow / Timing.median(ours.times),
                5);

        Consumer<Database> insert =
                database -> Shop.insert(database, rivals.shop().newSales(1));
        double ourRate =
                load(rivals.freshet(), ourProcess, WRITERS, insert, false).perSecond();
        double theirRate =
                load(rivals.clickHouse(), theirProcess, WRITERS, insert, false).perSecond();
        report.atLeast(
                String.format(Locale.ROOT, "%d clients insert single rows (%.0f a second)", WRITERS, ourRate),
                1000 / ourRate,
                1000 / theirRate,
                ourRate / theirRate,
                8);
    }

    /** Has the clients repeat a statement without a pause. Any error ends the benchmark. */
    private Outcome load(
            HttpDatabase server, ProcessHandle process, int clients, Consumer<Database> statement, boolean changes)
            throws InterruptedException {
        long warm = System.nanoTime() + WARM_UP.toNanos();
        long end = warm + MEASURED.toNanos();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            List<Future<double[]>> all = IntStream.range(0, clients)
                    .mapToObj(i -> threads.submit(() -> repeat(server, statement, warm, end)))
                    .toList();
            Future<Long> changer = threads.submit(() -> changeUntil(server, changes ? end : warm - WARM_UP.toNanos()));
            TimeUnit.NANOSECONDS.sleep(warm - System.nanoTime());
            Duration before = cpu(process);
            TimeUnit.NANOSECONDS.sleep(end - System.nanoTime());
            double cpuSeconds = (double) cpu(process).minus(before).toNanos() / 1e9;
            DoubleStream.Builder times = DoubleStream.builder();
            for (Future<double[]> client : all) {
                Arrays.stream(client.get()).forEach(times);
            }
            return new Outcome(
                    times.build().sorted().toArray(),
                    cpuSeconds,
                    changer.get() / WARM_UP.plus(MEASURED).toSeconds());
        } catch (ExecutionException failure) {
            throw new BenchmarkException("A client failed: " + failure.getMessage(), failure);
        } finally {
            threads.shutdownNow();
        }
    }

    private static Duration cpu(ProcessHandle process) {
        return Stream.concat(Stream.of(process), process.descendants())
                .map(each -> each.info().totalCpuDuration().orElse(Duration.ZERO))
                .reduce(Duration.ZERO, Duration::plus);
    }

    /** Inserts rows at a steady rate, and returns their number. */
    private long changeUntil(Database server, long end) throws InterruptedException {
        long rows = 0;
        for (long next = System.nanoTime(); System.nanoTime() < end; rows += ROWS_IN_A_CHANGE) {
            next += BETWEEN_CHANGES.toNanos();
            Shop.insert(server, rivals.shop().newSales(ROWS_IN_A_CHANGE));
            TimeUnit.NANOSECONDS.sleep(Math.min(next, end) - System.nanoTime());
        }
        return rows;
    }

    private static double[] repeat(HttpDatabase server, Consumer<Database> statement, long warm, long end)
            throws IOException {
        DoubleStream.Builder times = DoubleStream.builder();
        try (HttpDatabase own = server.connectTo("default")) {
            while (System.nanoTime() < end) {
                double millis = Timing.millis(() -> statement.accept(own));
                if (System.nanoTime() > warm && System.nanoTime() < end) {
                    times.add(millis);
                }
            }
        }
        return times.build().toArray();
    }
}
