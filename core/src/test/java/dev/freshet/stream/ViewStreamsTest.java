package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams ON VIEW. */
class ViewStreamsTest {
    private static final String CHANGES = "SELECT *, change$action, change$is_update FROM s ORDER BY ALL";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE orders (id UInt32, shop String, cents UInt32) ORDER BY id",
                "INSERT INTO orders VALUES (1, 'a', 10), (2, 'b', 20), (3, 'c', 30)",
                "CREATE TABLE sink (shop String, total UInt64, action String) ORDER BY shop");
        db.stoppedView(
                "totals",
                "AS SELECT shop, sum(cents) AS total FROM orders GROUP BY shop HAVING total < 100 ORDER BY total");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void aStandardStreamGivesTheNetChangeWhetherOrNotTheViewWasRefreshed() {
        db.execute("INSERT INTO orders VALUES (4, 'a', 1)", "CREATE STREAM s ON VIEW totals APPEND_ONLY = false");
        assertThat(db.rows(CHANGES)).isEmpty();
        db.execute(
                "INSERT INTO orders VALUES (5, 'a', 4), (6, 'd', 7), (7, 'c', 0)",
                "REFRESH MATERIALIZED VIEW totals",
                "INSERT INTO orders VALUES (8, 'b', 500)");
        List<String> expected =
                List.of("a\t11\tDELETE\ttrue", "a\t15\tINSERT\ttrue", "b\t20\tDELETE\tfalse", "d\t7\tINSERT\tfalse");

        assertThat(db.rows(CHANGES)).isEqualTo(expected);
        assertThat(db.rows("SELECT uniqExact(change$row_id) FROM s")).containsExactly("3");
        db.execute("REFRESH MATERIALIZED VIEW totals FULL");
        db.restart();
        assertThat(db.rows(CHANGES)).isEqualTo(expected);
    }

    @Test
    void anAppendOnlyStreamGivesNewRowsWithTheirPresentValues() {
        db.execute(
                "CREATE STREAM s ON VIEW totals",
                "INSERT INTO orders VALUES (5, 'a', 4), (6, 'd', 7)",
                "REFRESH MATERIALIZED VIEW totals",
                "INSERT INTO orders VALUES (7, 'd', 1)");

        assertThat(db.rows(CHANGES)).containsExactly("d\t8\tINSERT\tfalse");
    }

    @Test
    void aRowThatOnlyChangesItsRankIsNoChange() {
        db.stoppedView("top", "AS SELECT id FROM orders ORDER BY cents DESC LIMIT 3");
        db.execute("CREATE STREAM s ON VIEW top APPEND_ONLY = false", "INSERT INTO orders VALUES (9, 'a', 90)");

        assertThat(db.rows(CHANGES)).containsExactly("1\tDELETE\tfalse", "9\tINSERT\tfalse");
    }

    @Test
    void anotherMeaningOverTheSameStorageMakesAStreamStale() {
        db.execute(
                "CREATE VIEW sums AS SELECT shop, sum(cents) AS total FROM orders GROUP BY shop",
                "CREATE MATERIALIZED VIEW kept AS SELECT * FROM sums",
                "CREATE STREAM s ON VIEW kept",
                "CREATE OR REPLACE VIEW sums AS SELECT shop, sum(cents) * 2 AS total FROM orders GROUP BY shop");

        assertThat(db.failure("SELECT * FROM s").reason()).contains("stale");
    }

    @Test
    void aRepairMustNotGiveAnAppendOnlyStreamItsRowsAgain() {
        db.execute(
                "CREATE MATERIALIZED VIEW copy ENGINE = MergeTree ORDER BY id AS SELECT * FROM orders",
                "CREATE STREAM s ON VIEW copy");

        assertThat(db.failure("REFRESH MATERIALIZED VIEW copy FULL").reason()).contains("append-only stream default.s");
    }

    @Test
    void aTruncatedTableShowsAsDeletes() {
        db.execute(
                "CREATE STREAM s ON VIEW totals APPEND_ONLY = false",
                "TRUNCATE TABLE orders",
                "INSERT INTO orders VALUES (2, 'b', 20)");

        assertThat(db.rows(CHANGES)).containsExactly("a\t10\tDELETE\tfalse", "c\t30\tDELETE\tfalse");
        assertThat(db.rows("SELECT count() FROM s WITH CONSUME")).containsExactly("2");
        assertThat(db.rows(CHANGES)).isEmpty();
    }

    @Test
    void aFailedConsumerConsumesNothingAndRefreshesNothing() {
        db.execute("CREATE STREAM s ON VIEW totals APPEND_ONLY = false", "DELETE FROM orders WHERE id = 1");

        db.failure("INSERT INTO sink SELECT shop, intDiv(1, total - 10), change$action FROM s");

        assertThat(db.rows(CHANGES)).containsExactly("a\t10\tDELETE\tfalse");
        assertThat(db.readPath("totals")).doesNotStartWith("Fresh");
    }

    @Test
    void racingConsumersBesideAWriterAndRefreshesGetEachChangeOnce() {
        db.execute(
                "CREATE STREAM s ON VIEW totals APPEND_ONLY = false",
                "INSERT INTO sink SELECT *, 'INSERT' FROM totals");
        String consume = "INSERT INTO sink SELECT *, change$action FROM s";

        Stream.of(
                        consume,
                        consume,
                        "UPDATE orders SET cents = (cents + 37) % 130 WHERE id < 3",
                        "REFRESH MATERIALIZED VIEW totals")
                .map(statement -> CompletableFuture.runAsync(
                        () -> {
                            try (Session session = db.newSession()) {
                                IntStream.range(0, 12).forEach(i -> session.execute(statement));
                            }
                        },
                        task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        db.execute(consume);

        String net = "SELECT shop, total, sum(if(action = 'INSERT', 1, -1)) AS n FROM sink GROUP BY ALL HAVING n != 0";
        assertThat(db.rows(net)).containsExactlyInAnyOrderElementsOf(db.rows("SELECT *, 1 FROM totals"));
    }

    @Test
    void aPlainViewIsFollowedThroughItsTables() {
        db.execute(
                "CREATE TABLE shops ORDER BY shop AS SELECT 'a' AS shop, 'Oslo' AS city",
                "CREATE VIEW placed AS SELECT id, city FROM orders JOIN shops USING shop",
                "CREATE STREAM s ON VIEW placed APPEND_ONLY = false",
                "UPDATE shops SET city = 'Rome' WHERE 1",
                "INSERT INTO orders VALUES (9, 'a', 1)");

        assertThat(db.rows(CHANGES))
                .containsExactly("1\tOslo\tDELETE\ttrue", "1\tRome\tINSERT\ttrue", "9\tRome\tINSERT\tfalse");
        db.execute("SELECT * FROM s WITH CONSUME", "TRUNCATE TABLE shops");
        assertThat(db.rows(CHANGES)).containsExactly("1\tRome\tDELETE\tfalse", "9\tRome\tDELETE\tfalse");
    }

    @Test
    void whatCannotBeFollowedIsRefusedOrStale() {
        db.execute(
                "CREATE VIEW grouped AS SELECT count() FROM orders",
                "CREATE MATERIALIZED VIEW rolling AS SELECT id FROM orders WHERE toDate(id) < today()");
        assertThat(db.failure("CREATE STREAM s ON VIEW grouped").reason()).contains("Make it a materialized view");
        assertThat(db.failure("CREATE STREAM s ON VIEW rolling").reason()).contains("the clock");
        assertThat(db.failure("CREATE STREAM s ON VIEW orders").reason()).contains("is not a view");

        db.execute("CREATE STREAM s ON VIEW totals", "ALTER TABLE orders MODIFY COLUMN cents UInt64");
        assertThat(db.failure("SELECT * FROM s").reason()).contains("stale");
        db.execute("REFRESH MATERIALIZED VIEW totals");
        assertThat(db.failure("SELECT * FROM s WITH CONSUME").reason()).contains("stale");
    }
}
