package dev.freshet.view;

import static dev.freshet.error.ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where triggered views do better than ClickHouse's, so that no recorded case can show it. */
class TriggeredViewsTest {
    @TempDir
    Path folder;

    private Freshet db;
    private Session session;
    private final List<String> warnings = new ArrayList<>();

    @BeforeEach
    void open() {
        db = Freshet.open(folder);
        session = db.session();
    }

    @AfterEach
    void close() {
        db.close();
    }

    private String sql(String script) {
        StringBuilder output = new StringBuilder();
        for (Session.Request request : session.script(script)) {
            output.append(request.onWarning(warnings::add).fetch());
        }
        return output.toString().strip();
    }

    private void restart() {
        close();
        open();
    }

    private void assertFails(String script, ErrorCode code, String text) {
        assertThatThrownBy(() -> sql(script))
                .hasMessageContaining("(" + code + ")")
                .hasMessageContaining(text);
    }

    @Test
    void aFailingViewUndoesTheInsertAndItsSiblings() {
        sql("""
                CREATE TABLE raw (text String);
                CREATE MATERIALIZED VIEW copies ENGINE = MergeTree ORDER BY text AS SELECT text FROM raw;
                CREATE MATERIALIZED VIEW parsed ENGINE = MergeTree ORDER BY n AS SELECT toInt32(text) AS n FROM raw;
                INSERT INTO raw VALUES ('1');""");

        assertFails("INSERT INTO raw VALUES ('2'), ('two')", CANNOT_PARSE_TEXT, "while pushing to view default.parsed");

        assertThat(sql("SELECT (SELECT count() FROM raw), (SELECT count() FROM copies), (SELECT count() FROM parsed)"))
                .isEqualTo("1\t1\t1");
    }

    @Test
    void aRetryThatTheSourceDropsReachesNoViewEvenAfterARestart() {
        sql("""
                CREATE TABLE payments (cents UInt32, at DateTime DEFAULT now() + rand() % 1000) SETTINGS non_replicated_deduplication_window = 2;
                CREATE MATERIALIZED VIEW total ENGINE = MergeTree ORDER BY tuple() AS SELECT sum(cents) AS cents FROM payments;
                INSERT INTO payments (cents) VALUES (1), (2);
                INSERT INTO payments (cents) SETTINGS insert_deduplication_token = 'a' VALUES (10);""");
        restart();

        sql("""
                INSERT INTO payments (cents) VALUES (1), (2);
                INSERT INTO payments (cents) SETTINGS insert_deduplication_token = 'a' VALUES (99);""");
        assertThat(sql("SELECT sum(cents) FROM total")).isEqualTo("13");

        // Another order is another block, and pushes the first out of the window.
        sql("INSERT INTO payments (cents) VALUES (2), (1); INSERT INTO payments (cents) VALUES (1), (2)");
        assertThat(sql("SELECT sum(cents), (SELECT sum(cents) FROM payments) FROM total"))
                .isEqualTo("19\t19");
    }

    @Test
    void aTargetDeduplicatesByTheBlockOfANullSource() {
        sql("""
                CREATE TABLE intake (n UInt8) ENGINE = Null;
                CREATE TABLE counts (n UInt64) SETTINGS non_replicated_deduplication_window = 10;
                CREATE MATERIALIZED VIEW v TO counts AS SELECT count() AS n FROM intake;
                INSERT INTO intake VALUES (1); INSERT INTO intake VALUES (1); INSERT INTO intake VALUES (2);""");

        assertThat(sql("SELECT sum(n) FROM counts")).isEqualTo("2");
    }

    @Test
    void droppingAPartitionForgetsItsBlocksAlone() {
        sql("""
                CREATE TABLE t (p UInt8) PARTITION BY p ORDER BY p SETTINGS non_replicated_deduplication_window = 10;
                INSERT INTO t VALUES (1), (2);
                ALTER TABLE t DROP PARTITION 1;
                INSERT INTO t VALUES (1), (2);""");

        assertThat(sql("SELECT p FROM t ORDER BY p")).isEqualTo("1\n2");
    }

    @Test
    void populateBesideInsertsNeitherLosesNorDoublesRows() throws Exception {
        sql("CREATE TABLE events (n UInt64); INSERT INTO events SELECT number FROM numbers(20000)");
        AtomicBoolean stop = new AtomicBoolean();
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Future<?>> writers = IntStream.range(0, 4)
                .<Future<?>>mapToObj(i -> pool.submit(() -> {
                    try (Session own = db.session()) {
                        while (!stop.get()) {
                            own.execute("INSERT INTO events SELECT number + 1 FROM numbers(50)");
                        }
                    }
                }))
                .toList();
        try {
            for (int round = 0; round < 5; round++) {
                sql("CREATE TABLE totals%d (k UInt8, n UInt64) ENGINE = SummingMergeTree ORDER BY k".formatted(round));
                sql("CREATE MATERIALIZED VIEW v%d TO totals%d POPULATE AS SELECT n %% 3 AS k, n FROM events"
                        .formatted(round, round));
                assertThat(sql("SELECT sum(n) = (SELECT sum(n) FROM events) FROM totals" + round))
                        .isEqualTo("1");
            }
        } finally {
            stop.set(true);
            pool.shutdown();
        }
        for (Future<?> writer : writers) {
            writer.get();
        }
        for (int round = 0; round < 5; round++) {
            assertThat(sql("SELECT sum(n) FROM totals" + round)).isEqualTo(sql("SELECT sum(n) FROM events"));
        }
    }

    @Test
    void aCycleIsRefusedHoweverItWouldComeAbout() {
        sql("""
                CREATE TABLE a (n UInt8); CREATE TABLE b (n UInt8); CREATE TABLE c (n UInt8);
                CREATE MATERIALIZED VIEW ab TO b AS SELECT n FROM a;
                CREATE MATERIALIZED VIEW bc TO c AS SELECT n FROM b;""");

        assertFails("CREATE MATERIALIZED VIEW ca TO a AS SELECT n FROM c", TOO_DEEP_RECURSION, "cycle");
        assertFails("CREATE MATERIALIZED VIEW aa TO a AS SELECT n FROM a", TOO_DEEP_RECURSION, "cycle");
        assertFails("ALTER TABLE ab MODIFY QUERY SELECT n FROM c", TOO_DEEP_RECURSION, "cycle");
        sql("DETACH TABLE ab; CREATE MATERIALIZED VIEW ca TO a AS SELECT n FROM c");
        restart();
        assertFails("ATTACH TABLE ab", TOO_DEEP_RECURSION, "cycle");
    }

    @Test
    void eachBranchOfAUnionFiresForItsOwnTable() {
        sql("""
                CREATE TABLE web (n UInt8); CREATE TABLE shop (m UInt8);
                CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY n AS SELECT n FROM web UNION ALL SELECT m FROM shop;
                INSERT INTO web VALUES (1); INSERT INTO shop VALUES (2);""");
        restart();
        sql("INSERT INTO web VALUES (3)");

        assertThat(sql("SELECT n FROM v ORDER BY n")).isEqualTo("1\n2\n3");
        assertFails(
                "CREATE MATERIALIZED VIEW w ENGINE = Memory AS SELECT * FROM (SELECT n FROM web UNION ALL SELECT m FROM shop)",
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "UNION");
    }

    @Test
    void aManagedViewFollowsATriggeredOneThroughMerges() {
        sql("""
                CREATE TABLE raw (k UInt8, n Int32);
                CREATE MATERIALIZED VIEW sums ENGINE = SummingMergeTree ORDER BY k AS SELECT k, n FROM raw;
                CREATE MATERIALIZED VIEW shape AS SELECT count() AS parts, max(n) AS top FROM sums;
                SYSTEM STOP MERGES; SET view_read_mode = 'hybrid';
                INSERT INTO raw VALUES (1, 5), (2, 7); INSERT INTO raw VALUES (1, 5), (2, -7);
                REFRESH MATERIALIZED VIEW shape; SYSTEM STOP VIEW shape;
                OPTIMIZE TABLE sums FINAL;""");

        assertThat(sql("EXPLAIN SELECT * FROM shape")).contains("Hybrid");
        assertThat(sql("SELECT * FROM shape")).isEqualTo("1\t10");
        assertFails("DROP VIEW sums", HAVE_DEPENDENT_OBJECTS, "default.shape");
    }

    @ParameterizedTest
    @ValueSource(strings = {"avg(ms)", "round(avg(ms), 1)", "uniqExact(ms)", "count(DISTINCT ms)", "sum(ms) / count()"})
    void warnsOfAValueThatCannotBeSummed(String value) {
        sql(
                "CREATE TABLE hits (page String, ms UInt32); CREATE MATERIALIZED VIEW v ENGINE = SummingMergeTree ORDER BY page AS SELECT page, %s AS x FROM hits GROUP BY page"
                        .formatted(value));

        assertThat(warnings).singleElement().asString().contains("`x`", "AggregateFunction");
    }

    @Test
    void warningsNameTheFixAndStayUntilTheViewGoes() {
        sql("""
                CREATE TABLE hits (page String, country String, ms UInt32);
                CREATE MATERIALIZED VIEW sound ENGINE = SummingMergeTree ORDER BY page AS SELECT page, count() AS n, sum(ms) / 1000 AS s FROM hits GROUP BY page;
                DROP VIEW sound; INSERT INTO hits VALUES ('/', 'DE', 1);""");
        assertThat(warnings).isEmpty();

        sql("""
                CREATE MATERIALIZED VIEW v ENGINE = SummingMergeTree ORDER BY page AS SELECT page, country, count() AS n FROM hits GROUP BY page, country;
                DELETE FROM hits WHERE ms > 5; UPDATE hits SET ms = 2 WHERE 1; UPDATE hits SET ms = 3 WHERE 1;""");
        assertThat(warnings).hasSize(4);
        assertThat(warnings.get(0)).contains("`country`", "ORDER BY");
        assertThat(warnings.get(1)).contains("POPULATE");
        assertThat(warnings.get(2)).contains("UPDATE", "managed view");

        restart();
        assertThat(sql("SELECT count() FROM system.warnings WHERE view = 'v'")).isEqualTo("3");
        assertThat(sql("DROP VIEW v; SELECT count() FROM system.warnings; SHOW TABLES"))
                .isEqualTo("0\nhits");
    }

    @Test
    void theBackgroundMergesAndExpiresRowsUnlessStopped() throws InterruptedException {
        sql("""
                CREATE TABLE sums (k UInt32, n UInt64) ENGINE = SummingMergeTree ORDER BY k;
                CREATE TABLE paused AS sums; SYSTEM STOP MERGES paused;
                CREATE TABLE signs (k UInt8, s Int8) ENGINE = CollapsingMergeTree(s) ORDER BY k;
                CREATE TABLE logs (day Date) ORDER BY day TTL day + INTERVAL 1 DAY;
                INSERT INTO paused VALUES (1, 1); INSERT INTO paused VALUES (1, 1);
                INSERT INTO sums SELECT number, 1 FROM numbers(30000); INSERT INTO sums SELECT number, 2 FROM numbers(30000);
                INSERT INTO signs VALUES (1, 1), (2, -1); INSERT INTO signs VALUES (1, -1), (2, 1);
                INSERT INTO logs VALUES ('2020-01-01'), ('2140-01-01');""");
        String counts =
                "SELECT count(), sum(n), (SELECT count() FROM signs), (SELECT count() FROM logs), (SELECT count() FROM paused) FROM sums";
        String merged = "30000\t90000\t2\t1\t2";

        for (int tries = 0; tries < 600 && !sql(counts).equals(merged); tries++) {
            Thread.sleep(200);
        }

        assertThat(sql(counts)).isEqualTo(merged);
    }

    @Test
    void ddlThatWouldBreakAManagedViewIsRefused() {
        sql(
                "CREATE TABLE t (a Int32, b Int32); INSERT INTO t VALUES (1, 2); CREATE MATERIALIZED VIEW v AS SELECT sum(a) AS a FROM t; REFRESH MATERIALIZED VIEW v; SYSTEM STOP VIEW v");

        assertFails("ALTER TABLE t DROP COLUMN a", ALTER_OF_COLUMN_IS_FORBIDDEN, "default.v");
        assertFails("DROP TABLE t", HAVE_DEPENDENT_OBJECTS, "default.v");
        assertThat(sql("ALTER TABLE t DROP COLUMN b, ADD COLUMN c String; EXPLAIN SELECT * FROM v"))
                .contains("Fresh");
        assertThat(sql("ALTER TABLE t MODIFY COLUMN a Float64; EXPLAIN SELECT * FROM v"))
                .contains("Live");
        assertThat(
                        sql(
                                "CREATE TABLE next (a Int8); INSERT INTO next VALUES (9); RENAME TABLE t TO old, next TO t; SELECT * FROM v"))
                .isEqualTo("9");
    }
}
