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
    private static final List<Panel> PANELS = List.of(Panel.values()); private static final int WRITERS = 16;
    private static final int READERS = 64;
    private static final int ROWS_IN_A_CHANGE = 100;
    private static final Duration BETWEEN_CHANGES = Duration.ofMillis(100);
    private static final Duration WARM_UP = Duration.ofSeconds(5);
    private static final Duration MEASURED = Duration.ofSeconds(5);

    /** The sorted times of the statements that were measured, and the seconds of CPU that the server took meanwhile. */
    @SuppressWarnings("ArrayRecordComponent")
private record Outcome(double[] times, double cpuSeconds) {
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
        report.atLeast(String.format(Locale.ROOT, "%d readers beside changes, CPU for a read (%.0f a second)", READERS, ours.perSecond()), ourCost, theirCost, theirCost / ourCost, 5);
        double slow = ours.times[(int) (ours.times.length * 0.99)];
        report.atMost("  their 99th percentile, median", slow, Timing.median(ours.times), slow / Timing.median(ours.times), 5);

        Consumer<Database> insert = database -> Shop.insert(database, rivals.shop().newSales(1));
        double ourRate = load(rivals.freshet(), ourProcess, WRITERS, insert, false).perSecond();
        double theirRate = load(rivals.clickHouse(), theirProcess, WRITERS, insert, false).perSecond();
        report.atLeast(String.format(Locale.ROOT, "%d clients insert single rows (%.0f a second)", WRITERS, ourRate), 1000 / ourRate, 1000 / theirRate, ourRate / theirRate, 8);
    }

    /** Has the clients repeat a statement without a pause. Any error ends the benchmark. */
    private Outcome load(HttpDatabase server, ProcessHandle process, int clients, Consumer<Database> statement, boolean changes) throws InterruptedException {
        long warm = System.nanoTime() + WARM_UP.toNanos();
        long end = warm + MEASURED.toNanos();
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try {
            List<Future<double[]>> all = IntStream.range(0, clients).mapToObj(i -> threads.submit(() -> repeat(server, statement, warm, end))).toList();
            changeUntil(server, warm, changes);
            Duration before = cpu(process);
            changeUntil(server, end, changes);
            double cpuSeconds = (double) cpu(process).minus(before).toNanos() / 1e9;
            DoubleStream.Builder times = DoubleStream.builder();
            for (Future<double[]> client : all) {
                Arrays.stream(client.get()).forEach(times);
            }
            return new Outcome(times.build().sorted().toArray(), cpuSeconds);
        } catch (ExecutionException failure) {
            throw new BenchmarkException("A client failed: " + failure.getMessage(), failure);
        } finally {
            threads.shutdownNow();
        }
    }

    private static Duration cpu(ProcessHandle process) {
        return Stream.concat(Stream.of(process), process.descendants()).map(each -> each.info().totalCpuDuration().orElse(Duration.ZERO)).reduce(Duration.ZERO, Duration::plus);
    }

    private void changeUntil(Database server, long end, boolean changes) throws InterruptedException {
        for (long next = System.nanoTime(); System.nanoTime() < end; ) {
            next += BETWEEN_CHANGES.toNanos();
            if (changes) {
                Shop.insert(server, rivals.shop().newSales(ROWS_IN_A_CHANGE));
            }
            TimeUnit.NANOSECONDS.sleep(Math.min(next, end) - System.nanoTime());
        }
    }

    private static double[] repeat(HttpDatabase server, Consumer<Database> statement, long warm, long end) throws IOException {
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
