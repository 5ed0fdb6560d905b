package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The way from PostgreSQL to a subscriber, at the default settings of both servers. It runs only when named: see docs/performance.md. */
class MirrorBenchmark {
    private static final String BANK = "bank";
    private static final int SCALE = Integer.getInteger("freshet.scale", 50);
    private static final int ACCOUNTS = 100_000 * SCALE;
    private static final int RATE = 500;
    private static final int WRITERS = 4;
    private static final int WARM_UP_SECONDS = 20;
    private static final int SECONDS = 20;
    private static final int ROUNDS = 41;
    private static final String ADD_ONE = "UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = ";

    @AutoClose
    private final PostgresServer source = new PostgresServer();

    @AutoClose
    private final PackagedServer server = PackagedServer.asInstalled("mirror-benchmark");

    /** It adds up the view's totals, and so knows how many of the transactions it has seen. */
    private final class Subscriber implements AutoCloseable {
        private final HttpURLConnection connection;
        private final BufferedReader lines;
        private long total;

        Subscriber() throws IOException {
            // This client reads on the caller's thread, so it takes the least of the cores.
            connection = (HttpURLConnection) URI.create(
                            "http://%s:%d/?query=SUBSCRIBE+SELECT+*+FROM+balances".formatted(Program.HOST, server.port))
                    .toURL()
                    .openConnection();
            lines = new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8));
            next();
        }

        long next() throws IOException {
            while (true) {
                String[] row = lines.readLine().split("\t", -1);
                switch (row[2]) {
                    case "RESET" -> total = 0;
                    case "INSERT" -> total += Long.parseLong(row[1]);
                    case "DELETE" -> total -= Long.parseLong(row[1]);
                    case "COMMIT" -> {
                        return total;
                    }
                    default -> {}
                }
            }
        }

        @Override
        public void close() {
            connection.disconnect();
        }
    }

    @Test
    void fromPostgresToASubscriber() throws IOException, SQLException {
        source.createDatabase(BANK);
        source.run(source.pgbench(BANK, "--initialize", "--quiet", "--scale=" + SCALE));
        source.execute(
                BANK, "ALTER TABLE pgbench_branches ADD region int", "UPDATE pgbench_branches SET region = bid % 10");
        source.execute("", "CHECKPOINT");
        firstCopy();
        server.ask("""
                CREATE MATERIALIZED VIEW balances AS SELECT region, sum(abalance) AS total
                FROM bank.pgbench_accounts JOIN bank.pgbench_branches USING (bid) GROUP BY region""");
        server.ask("REFRESH MATERIALIZED VIEW balances");
        latency();
        double one = lastDelivery(1);
        double many = lastDelivery(1000);
        print("Last delivery: %.1f ms to 1 subscriber, %.1f ms to 1,000: %.1fx, at most 5", one, many, many / one);
        backlog();
        assertThat(server.ask("SELECT sum(total) FROM balances"))
                .isEqualTo(source.execute(BANK, "SELECT sum(abalance) FROM pgbench_accounts")
                        .get(0));
    }

    /** Both readers use TLS, as the server offers it. */
    private void firstCopy() {
        long start = System.nanoTime();
        source.run(List.of(
                PostgresServer.program("psql"),
                source.login(BANK),
                "--output=/dev/null",
                "--command=COPY pgbench_accounts TO STDOUT"));
        double theirs = millisSince(start);
        start = System.nanoTime();
        server.ask("CREATE DATABASE bank ENGINE = " + source.engineFor(BANK));
        server.ask("SYSTEM SYNC DATABASE bank");
        double ours = millisSince(start);
        print(
                "First copy of %,d rows: %.0f ms, COPY TO %.0f ms: %.2fx, at least 0.5",
                ACCOUNTS, ours, theirs, theirs / ours);
    }

    /** Each transaction adds 1. So the nth to be acknowledged has arrived once the total is n. */
    private void latency() throws IOException {
        int count = RATE * (WARM_UP_SECONDS + SECONDS);
        long[] committed = new long[count];
        long[] arrived = new long[count];
        AtomicInteger acknowledged = new AtomicInteger();
        long start = System.nanoTime();
        try (Subscriber subscriber = new Subscriber()) {
            List<CompletableFuture<Void>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(first -> CompletableFuture.runAsync(
                            () -> {
                                Random random = new Random(first);
                                try (Connection connection = source.connect(BANK);
                                        Statement statement = connection.createStatement()) {
                                    for (int n = first; n < count; n += WRITERS) {
                                        LockSupport.parkNanos(start + n * 1_000_000_000L / RATE - System.nanoTime());
                                        statement.execute(ADD_ONE + (1 + random.nextInt(ACCOUNTS)));
                                        committed[acknowledged.getAndIncrement()] = System.nanoTime();
                                    }
                                } catch (SQLException failure) {
                                    throw new IllegalStateException(failure);
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList();
            for (int seen = 0; seen < count; ) {
                int total = (int) subscriber.next();
                Arrays.fill(arrived, seen, total, System.nanoTime());
                seen = total;
            }
            writers.forEach(CompletableFuture::join);
        }
        double[] millis = IntStream.range(RATE * WARM_UP_SECONDS, count)
                .mapToDouble(n -> (arrived[n] - committed[n]) / 1e6)
                .sorted()
                .toArray();
        print(
                "Commit to subscriber, at %.0f transactions a second: median %.0f ms, under 100; 99th percentile %.0f ms, under 500",
                count * 1e9 / (committed[count - 1] - start),
                millis[millis.length / 2],
                millis[millis.length * 99 / 100]);
    }

    private double lastDelivery(int count) throws IOException, SQLException {
        List<Subscriber> subscribers = new ArrayList<>();
        double[] millis = new double[ROUNDS];
        try (Connection connection = source.connect(BANK);
                Statement statement = connection.createStatement()) {
            while (subscribers.size() < count) {
                subscribers.add(new Subscriber());
            }
            for (int round = 0; round < ROUNDS; round++) {
                LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                statement.execute(ADD_ONE + (1 + round * 7919));
                long start = System.nanoTime();
                for (Subscriber subscriber : subscribers) {
                    subscriber.next();
                }
                millis[round] = millisSince(start);
            }
        }
        for (Subscriber subscriber : subscribers) {
            subscriber.close();
        }
        return Arrays.stream(millis).sorted().toArray()[ROUNDS / 2];
    }

    private void backlog() {
        server.ask("SYSTEM STOP EXTERNAL WRITES");
        long start = System.nanoTime();
        String report = source.run(source.pgbench(BANK, "--no-vacuum", "--client=8", "--jobs=2", "--time=" + SECONDS));
        double theirs = millisSince(start);
        start = System.nanoTime();
        server.ask("SYSTEM START EXTERNAL WRITES");
        server.ask("SYSTEM SYNC DATABASE bank");
        double ours = millisSince(start);
        print(
                "A backlog of %s transactions: %.0f ms, written in %.0f ms: %.1fx, at least 3",
                report.replaceFirst("(?s).*actually processed: (\\d+).*", "$1"), ours, theirs, theirs / ours);
    }

    private static double millisSince(long start) {
        return (System.nanoTime() - start) / 1e6;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
