package dev.freshet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.ScheduleTestBase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the runs of a refreshable view write. */
class RefreshableViewsTest extends ScheduleTestBase {
    @Test
    void aReplacingViewWritesOnlyWhatChanged() {
        create("v", "EVERY 1 HOUR ENGINE = MergeTree ORDER BY shop AS SELECT shop, cents FROM orders");
        passHours(1, "v");
        assertThat(lastRun("v", "strategy")).isEqualTo("NoChange");

        db.execute("UPDATE orders SET cents = 5 WHERE id < 2");
        assertThat(db.rows("EXPLAIN REFRESH v").get(0)).startsWith("View default.v: Incremental");
        passHours(1, "v");
        assertThat(lastRun("v", "strategy, written_rows")).isEqualTo("Incremental\t2");
        db.assertEqualsQuery("v", "SELECT shop, cents FROM orders");

        db.execute("INSERT INTO v VALUES ('x', 1)");
        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("0");
        passHours(1, "v");
        assertThat(lastRun("v", "strategy, reason")).isEqualTo("Full\tsomething else has written to the target");
        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1");
    }

    @Test
    void aNullThatTheTargetCannotHoldBecomesItsDefault() {
        db.execute("CREATE TABLE t (id UInt32, cents Int32 DEFAULT 7) ORDER BY id");
        create("v", "EVERY 1 HOUR TO t SQL SECURITY NONE AS SELECT id, nullIf(cents, 10) AS cents FROM orders");
        db.execute("UPDATE orders SET cents = 1 WHERE id = 0");
        passHours(1, "v");

        assertThat(lastRun("v", "strategy")).isEqualTo("Incremental");
        assertThat(db.rows("SELECT sum(cents) FROM t")).containsExactly("694");
        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1");
    }

    @Test
    void aRowWithoutATimeIsLate() {
        create(
                "v",
                "EVERY 1 HOUR LOOKBACK 2 DAY ON at ENGINE = Memory AS SELECT if(id < 500, day, NULL) AS at FROM orders");
        db.execute("INSERT INTO orders (id) VALUES (500)");
        passHours(1, "v");

        assertThat(db.rows("SELECT late_rows FROM system.view_watermarks")).containsExactly("1");
    }

    @Test
    void snapshotsAreToldApartAndExpire() {
        create(
                "v",
                "EVERY 1 HOUR APPEND ENGINE = MergeTree ORDER BY at TTL at + INTERVAL 3 HOUR AS SELECT refreshId() AS id, refreshTime() AS at, count() AS n FROM orders");
        passHours(1, "v");
        passHours(2, "v");
        assertThat(db.rows("SELECT id, at FROM v WHERE id > 1 ORDER BY id"))
                .containsExactly("2\t2026-03-10 11:00:00", "3\t2026-03-10 13:00:00");

        db.execute("OPTIMIZE TABLE v FINAL");

        assertThat(db.rows("SELECT id FROM v ORDER BY id")).containsExactly("2", "3");
        assertThat(status("v", "status, next_refresh_time")).isEqualTo("Scheduled\t2026-03-10 14:00:00");
        assertThat(alerts()).isEmpty();
    }

    @Test
    void aRetryKeepsTheRunsIdentity() {
        db.execute("INSERT INTO brake VALUES (1)");
        db.execute(
                "CREATE MATERIALIZED VIEW v REFRESH EVERY 1 HOUR APPEND ENGINE = Memory AS SELECT refreshId() AS id, refreshTime() AS at, throwIf(count() > 0) AS ok FROM brake");
        failedRun("v");
        assertThat(status("v", "retry")).isEqualTo("1");

        db.execute("TRUNCATE TABLE brake");
        clock.advance(Duration.ofSeconds(5));
        db.execute("SYSTEM WAIT VIEW v");

        assertThat(all("v")).containsExactly("1\t2026-03-10 10:00:00\t0");
    }

    @Test
    void appendIncrementalTakesEachRowOnce() {
        create(
                "v",
                "EVERY 1 HOUR APPEND INCREMENTAL ENGINE = Memory AS SELECT count() AS n, sum(cents) AS total FROM orders");
        db.execute(
                "INSERT INTO orders VALUES (100, '2020-01-01', 'a', 1)",
                "UPDATE orders SET cents = 2 WHERE id IN (0, 100)",
                "OPTIMIZE TABLE orders FINAL");
        db.restart();
        passHours(1, "v");
        passHours(1, "v");

        assertThat(all("v")).containsExactly("0\t0", "1\t2", "100\t1000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM orders LIMIT 5",
                "SELECT id FROM orders UNION ALL SELECT id FROM orders",
                "SELECT id FROM (SELECT id FROM orders)",
                "SELECT id FROM orders WHERE cents > (SELECT avg(cents) FROM orders)",
                "SELECT id FROM orders FULL JOIN brake ON id = x"
            })
    void whatCannotBeIncrementalIsRefused(String query) {
        assertThat(db.failure("CREATE MATERIALIZED VIEW v REFRESH EVERY 1 HOUR APPEND INCREMENTAL ENGINE = Memory AS "
                                + query)
                        .reason())
                .contains("cannot be APPEND INCREMENTAL: ");
    }

    @Test
    void lateDataIsCountedAndLeftToAFullRun() {
        create(
                "v",
                "EVERY 1 HOUR LOOKBACK 7 DAY ON day ENGINE = MergeTree ORDER BY day AS SELECT day, sum(cents) AS total FROM orders GROUP BY day");
        String edge = "SELECT total FROM v WHERE day IN ('2026-03-02', '2026-03-03') ORDER BY day";
        db.execute(
                "INSERT INTO orders VALUES (100, '2026-03-02', 'a', 1), (101, '2026-03-02', 'a', 1), (102, '2026-03-03', 'a', 1)");

        passHours(1, "v");

        assertThat(db.rows(edge)).containsExactly("50", "51");
        assertThat(db.rows("SELECT count() FROM v")).containsExactly("20");
        assertThat(db.rows("SELECT late_rows, result_version FROM system.view_watermarks"))
                .containsExactly("2\t2");
        assertThat(status("v", "status, exception") + alerts()).isEqualTo("Scheduled\t[]");

        db.execute("REFRESH MATERIALIZED VIEW v FULL");

        assertThat(db.rows(edge)).containsExactly("52", "51");
        assertThat(db.rows("SELECT late_rows FROM system.view_watermarks")).containsExactly("0");
    }

    @Test
    void aGateHoldsBackAJoinThatMultipliesRows() {
        db.execute("CREATE TABLE shops ORDER BY shop AS SELECT arrayJoin(['a', 'b']) AS shop");
        create(
                "v",
                "EVERY 1 HOUR SETTINGS refresh_retries = 0 ENGINE = Memory EXPECT (count() > 0, previousRowCount() = 0 OR count() < 1.5 * previousRowCount()) AS SELECT id FROM orders JOIN shops USING shop");
        db.execute("INSERT INTO shops VALUES ('a')");
        passHours(1);

        assertThat(failedRun("v")).contains("1.5 * previousRowCount()").doesNotContain("count() > 0");
        assertThat(all("v")).hasSize(100);
        assertThat(status("v", "status, retry")).isEqualTo("Scheduled\t1");
        assertThat(alerts()).containsExactly("v\tfailed_gate");

        db.execute("OPTIMIZE TABLE shops DEDUPLICATE");
        passHours(1, "v");
        assertThat(alerts()).isEmpty();
        assertThat(db.rows("SELECT event FROM system.view_alert_log ORDER BY event_time"))
                .containsExactly("started", "ended");
    }

    @Test
    void aFailingTargetKeepsItsRows() {
        db.execute("CREATE TABLE t (shop String, total Int64, CONSTRAINT positive CHECK total > 0) ORDER BY shop");
        create("v", "EVERY 1 HOUR SETTINGS refresh_retry_initial_backoff_ms = 0 TO t " + TOTALS);
        db.execute("INSERT INTO orders VALUES (100, '2026-03-10', 'a', -9000)");
        passHours(1);

        awaitRetriesSpent("v");

        assertThat(failedRun("v")).contains("positive");
        assertThat(all("t")).containsExactly("a\t600", "b\t400");
        assertThat(status("v", "status, retry, next_refresh_time")).isEqualTo("Scheduled\t3\t2026-03-10 12:00:00");
        assertThat(alerts()).containsExactly("v\trepeated_failures");
    }

    @Test
    void aPunctualRefreshOfOldDataIsStale() {
        create(
                "v",
                "EVERY 1 HOUR SETTINGS watermark_column = 'day', max_staleness = 7200, max_watermark_stall = 86400 ENGINE = Memory AS SELECT DISTINCT day FROM orders");
        assertThat(alerts()).isEmpty();

        passHours(17, "v");
        assertThat(db.rows("SELECT watermark, age_seconds FROM system.view_watermarks"))
                .containsExactly("2026-03-10\t0");
        assertThat(alerts()).containsExactly("v\tstale");
        passHours(8, "v");
        assertThat(alerts()).containsExactly("v\tstale", "v\tstalled_watermark");

        db.execute("INSERT INTO orders VALUES (100, '2026-03-11', 'a', 1)");
        passHours(1, "v");
        assertThat(alerts()).isEmpty();
    }

    @Test
    void aLargeRewriteForASmallChangeRaisesAnAlert() {
        create("v", "EVERY 1 HOUR ENGINE = Memory AS SELECT id, now() AS at FROM orders, numbers(1000)");
        passHours(1, "v");

        assertThat(alerts()).containsExactly("v\twrite_amplification");
    }

    @Test
    void readersSeeOnlyWholeResultsBesideWritesAndRefreshes() {
        create("v", "EVERY 1 YEAR ENGINE = MergeTree ORDER BY shop " + TOTALS);
        AtomicBoolean done = new AtomicBoolean();
        Set<String> seen = ConcurrentHashMap.newKeySet();
        BiFunction<String, Consumer<Result>, CompletableFuture<Void>> poll =
                (statement, use) -> CompletableFuture.runAsync(
                        () -> {
                            try (Session session = db.newSession()) {
                                while (!done.get()) {
                                    use.accept(session.execute(statement));
                                    LockSupport.parkNanos(Duration.ofMillis(15).toNanos());
                                }
                            }
                        },
                        task -> new Thread(task).start());
        List<CompletableFuture<Void>> others = new ArrayList<>();
        IntStream.range(0, 4)
                .forEach(i -> others.add(poll.apply(
                        "SELECT count(), sum(total) FROM v",
                        result -> seen.add(result.toString().strip()))));
        others.add(poll.apply(
                "INSERT INTO orders VALUES (0, '2026-03-10', 'a', 7), (0, '2026-03-10', 'b', -7)", result -> {}));

        for (int i = 0; i < 200; i++) {
            db.execute(i % 4 == 0 ? "REFRESH MATERIALIZED VIEW v FULL" : "SYSTEM REFRESH VIEW v", "SYSTEM WAIT VIEW v");
        }
        done.set(true);
        others.forEach(CompletableFuture::join);

        assertThat(seen).containsExactly("2\t1000");
        db.execute("REFRESH MATERIALIZED VIEW v");
        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1");
        assertThat(status("v", "status, exception") + alerts()).isEqualTo("Scheduled\t[]");
    }
}
