package dev.freshet.view.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Readers in memory beside commits, failed statements, refreshes, DDL and evictions. Every commit keeps the sum of all the balances at 0,
 * so an answer that mixes two versions shows without a second query.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MemoryRacesTest {
    private static final int ROUNDS = Integer.getInteger("freshet.rounds", 30);
    private static final String BY_ZONE =
            "SELECT zone, count() AS n, sum(amount) AS total FROM moves JOIN accounts USING account GROUP BY zone";
    private static final String BY_ACCOUNT =
            "SELECT account, count() AS n, sum(amount) AS total, max(amount) AS most FROM moves GROUP BY account";

    /** Both views and a small table are read in one snapshot, so their counts must agree. */
    private static final String BALANCE = """
            SELECT sum(total), sum(n) - (SELECT sum(n) FROM by_account), (SELECT sum(total) FROM by_account), sum(n) - (SELECT count() FROM moves WHERE amount != 0), sum(n)
            FROM by_zone""";

    private final AtomicLong acknowledged = new AtomicLong(4000);

    @ParameterizedTest
    @ValueSource(ints = {100_000_000, 150_000})
    void everyReadSeesOneCommitAndAllThatWereAcknowledged(int budget, @TempDir Path folder) {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (TestDatabase db = new TestDatabase(folder, Map.of("max_view_memory_usage", Integer.toString(budget)))) {
            db.execute(
                    "CREATE TABLE moves ORDER BY () AS SELECT intDiv(number, 2) AS pair, number * 7 % 200 AS account, toInt64(if(number % 2 = 0, 1, -1)) AS amount FROM numbers(4000)",
                    "CREATE TABLE accounts ORDER BY account AS SELECT number AS account, toString(number % 5) AS zone FROM numbers(200)",
                    "CREATE MATERIALIZED VIEW by_zone SETTINGS target_lag = 0 AS " + BY_ZONE);
            db.stoppedView("by_account", "AS " + BY_ACCOUNT);
            Function<Consumer<Session>, CompletableFuture<Void>> start = job -> CompletableFuture.runAsync(
                    () -> {
                        try (Session session = db.newSession()) {
                            job.accept(session);
                        }
                    },
                    threads);

            CompletableFuture<Void> writers = CompletableFuture.allOf(IntStream.range(0, 3)
                    .mapToObj(seed -> start.apply(session -> write(session, new Random(seed))))
                    .toArray(CompletableFuture<?>[]::new));
            Random random = new Random(budget);
            List<CompletableFuture<Void>> others = Stream.<Consumer<Session>>of(
                            this::read, this::read, this::read, session -> disturb(session, random))
                    .map(job -> start.apply(session -> {
                        do {
                            job.accept(session);
                        } while (!writers.isDone());
                    }))
                    .toList();
            writers.join();
            others.forEach(CompletableFuture::join);

            assertThat(db.events("MemoryQuery")).isPositive();
            db.assertEqualsQuery("by_zone", BY_ZONE);
            db.assertEqualsQuery("by_account", BY_ACCOUNT);
            db.restart();
            db.assertEqualsQuery("by_zone", BY_ZONE);
            db.assertEqualsQuery("by_account", BY_ACCOUNT);
            assertThat(db.rows("SELECT exception FROM system.view_refresh_log WHERE exception LIKE '%LOGICAL_ERROR%'"))
                    .isEmpty();
        } finally {
            threads.shutdownNow();
        }
    }

    private void write(Session session, Random random) {
        for (int round = 0; round < ROUNDS; round++) {
            int amount = 1 + random.nextInt(99);
            session.execute("INSERT INTO moves (pair, account, amount) VALUES (%1$d, %2$d, %3$d), (%1$d, %4$d, -%3$d)"
                    .formatted(random.nextInt(2000), random.nextInt(200), amount, random.nextInt(200)));
            acknowledged.addAndGet(2);
            session.execute(
                    round % 2 == 0
                            ? "UPDATE moves SET amount = -amount, account = (account + 1) % 200 WHERE pair = "
                                    + random.nextInt(2000)
                            : "UPDATE accounts SET zone = '%d' WHERE account = %d"
                                    .formatted(random.nextInt(9), random.nextInt(200)));
            assertThatThrownBy(
                            () -> session.execute("UPDATE moves SET amount = intDiv(5, amount + 1) WHERE amount = -1"))
                    .hasMessageContaining("ILLEGAL_DIVISION");
        }
    }

    private void read(Session session) {
        long least = acknowledged.get();
        Result row = session.execute(BALANCE);
        assertThat(row.toString()).startsWith("0\t0\t0\t0\t");
        assertThat(((Number) row.get(0, 4)).longValue()).isGreaterThanOrEqualTo(least);
    }

    private static void disturb(Session session, Random random) {
        List<List<String>> choices = List.of(
                List.of("SYSTEM DROP ARRANGEMENTS"),
                List.of("REFRESH MATERIALIZED VIEW by_account"),
                List.of("REFRESH MATERIALIZED VIEW by_account"),
                List.of("REFRESH MATERIALIZED VIEW by_zone FULL"),
                List.of("OPTIMIZE TABLE moves"),
                List.of("ALTER TABLE moves ADD COLUMN note String", "ALTER TABLE moves DROP COLUMN note"),
                List.of(
                        "CREATE OR REPLACE MATERIALIZED VIEW by_account AS " + BY_ACCOUNT,
                        "REFRESH MATERIALIZED VIEW by_account"));
        choices.get(random.nextInt(choices.size())).forEach(session::execute);
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(100)).toNanos());
    }
}
