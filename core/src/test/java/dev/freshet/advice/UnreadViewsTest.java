package dev.freshet.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnreadViewsTest {
    private static final Duration WEEK = Duration.ofDays(7);

    private final FrozenClock clock = new FrozenClock(Sales.NOW);
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of(), clock);
        db.execute(
                "CREATE TABLE t (k UInt8, v UInt32, PROJECTION p (SELECT v % 2, count() GROUP BY v % 2)) ORDER BY k");
        db.execute("INSERT INTO t SELECT number % 3, number FROM numbers(3000)");
        db.stoppedView("totals", "AS SELECT k, sum(v) AS total FROM t GROUP BY k");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> unread() {
        return db.rows("SELECT view FROM system.view_advice WHERE kind = 'Unread'");
    }

    @Test
    void aViewIsUnreadAWeekAfterItWasMadeOrTheServerStarted() {
        clock.advance(WEEK.minusSeconds(1));
        assertThat(unread()).isEmpty();
        db.execute("CREATE MATERIALIZED VIEW young AS SELECT max(v) FROM t");

        clock.advance(Duration.ofSeconds(1));
        assertThat(db.rows("SELECT view, statement, drop_statement, size_rows, unread_since FROM system.view_advice"))
                .containsExactly(
                        "totals\tSYSTEM STOP VIEW default.totals\tDROP VIEW default.totals\t3\t2026-03-10 10:20:00");

        db.restart();
        assertThat(unread()).isEmpty();
    }

    @Test
    void itsStatementLeavesTheViewRight() {
        clock.advance(WEEK);
        db.execute((String) db.value("SELECT statement FROM system.view_advice"), "DELETE FROM t WHERE k = 1");
        db.assertEqualsQuery("totals", "SELECT k, sum(v) FROM t GROUP BY k");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM totals SETTINGS log_queries = 0",
                "SELECT sum(v) FROM t",
                "CREATE TABLE copy ORDER BY k AS SELECT * FROM totals",
                "CREATE VIEW above AS SELECT * FROM totals",
                "CREATE STREAM changes ON VIEW totals",
                "CREATE DICTIONARY lookup (k UInt64, total UInt64) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE 'totals')) LAYOUT(HASHED()) LIFETIME(0)"
            })
    void aViewThatIsUsedIsNotUnread(String use) {
        clock.advance(WEEK);
        assertThat(unread()).containsExactly("totals");
        db.execute(use);
        assertThat(unread()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT * FROM totals", "SELECT sum(v) FROM t"})
    void aQuietSubscriptionKeepsItsView(String query) {
        try (Session subscriber = db.newSession()) {
            CountDownLatch firstResult = new CountDownLatch(1);
            CompletableFuture<Void> subscription = CompletableFuture.runAsync(
                    () -> subscriber.request("SUBSCRIBE " + query).follow(rows -> firstResult.countDown()));
            TestDatabase.await("the first result", () -> firstResult.getCount() == 0 || subscription.isDone());
            clock.advance(WEEK.multipliedBy(2));
            assertThat(unread()).isEmpty();
            db.execute("KILL QUERY WHERE query_kind = 'Subscribe' SYNC");
            TestDatabase.await("its end", subscription::isDone);
        }
    }

    @Test
    void aUserSeesOnlyTheViewsThatAreShownToThem() {
        db.execute("CREATE USER ann");
        clock.advance(WEEK);
        Session ann = db.login("ann", "");
        assertThat(Sales.statements(ann)).isEmpty();
        db.execute("GRANT SELECT ON totals TO ann");
        assertThat(ann.execute("SELECT view, size_rows FROM system.view_advice")
                        .toString()
                        .strip())
                .isEqualTo("totals\t0");
    }
}
