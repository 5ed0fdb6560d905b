package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckViewTest {
    private static final String SUMS =
            "ENGINE = SummingMergeTree ORDER BY k AS SELECT k, sum(x) AS x FROM t GROUP BY k";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute("CREATE TABLE t (k UInt32, x Int64, f Float64) ORDER BY x");
    }

    @AfterEach
    void close() {
        db.close();
    }

    /** The verdict, the two row counts, and the missing and extra rows. */
    private String check(String view) {
        return String.join(
                " ",
                List.of(db.rows("CHECK VIEW " + view).get(0).split("\t", -1)).subList(0, 5));
    }

    private void fill() {
        db.execute(
                "INSERT INTO t VALUES (1, 10, 0.1), (2, 5, 0.1), (3, 7, 0.7)",
                "INSERT INTO t VALUES (1, 4, 0.2), (2, -5, 0.2)",
                "INSERT INTO t VALUES (1, 1, 0.3), (2, 0, -0.3), (3, 7, 0.7)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                SUMS,
                "ENGINE = SummingMergeTree ORDER BY k AS SELECT k, f FROM t",
                "ENGINE = SummingMergeTree ORDER BY k AS SELECT k, toFloat32(sum(f)) AS f, count() AS n FROM t GROUP BY k",
                "ENGINE = SummingMergeTree ORDER BY tuple() AS SELECT count() AS n FROM t",
                "ENGINE = AggregatingMergeTree ORDER BY k AS SELECT k, avgState(f) AS a, uniqState(x) AS u, groupArrayState(x) AS g, quantilesState(0.5, 0.9)(f) AS q, maxSimpleState(x) AS m FROM t GROUP BY k",
                "ENGINE = ReplacingMergeTree ORDER BY k AS SELECT k, x FROM t",
                "ENGINE = MergeTree ORDER BY k AS SELECT k, x, [f] AS a FROM t",
                "ENGINE = MergeTree ORDER BY k AS SELECT k, sum(x) AS s, count() AS n, min(f) AS lo, max(x) AS hi, sumIf(f, x > 0) AS g, uniqState(x) AS u FROM t GROUP BY k",
                "ENGINE = Memory AS SELECT toUInt32(count()) AS n FROM t",
                "ENGINE = Memory AS SELECT DISTINCT x FROM t",
                "ENGINE = Memory AS SELECT x FROM t UNION ALL SELECT -x FROM t",
                "(x Int64, d Date, seen DateTime64(6) DEFAULT now64(6)) ENGINE = MergeTree TTL d AS SELECT x, toDate(if(k = 3, '2001-01-01', '2100-01-01')) AS d FROM t"
            })
    void aCorrectionLeavesDriftThatAFullRefreshRepairs(String definition) {
        db.execute("CREATE MATERIALIZED VIEW v " + definition);
        assertThat(check("v")).isEqualTo("1 0 0 0 0");
        fill();
        db.execute("OPTIMIZE TABLE t");
        assertThat(check("v")).startsWith("1");

        db.execute("DELETE FROM t WHERE x = 1");
        assertThat(db.refresh("v")).startsWith("NoChange");
        assertThat(check("v")).startsWith("0");

        db.execute("REFRESH MATERIALIZED VIEW v FULL");
        assertThat(check("v")).startsWith("1");
    }

    @Test
    void rowsAreComparedAsMultisets() {
        db.execute("CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT nullIf(k, 3) AS n, f FROM t");
        fill();
        String[] same = db.rows("CHECK VIEW v").get(0).split("\t", -1);
        assertThat(same[5]).isEqualTo(same[6]);

        db.execute("INSERT INTO v VALUES (NULL, 0.7)", "UPDATE t SET f = f + 1e-6 WHERE x = 10");
        assertThat(check("v")).isEqualTo("0 9 8 1 2");
        String[] different = db.rows("CHECK VIEW v").get(0).split("\t", -1);
        assertThat(different[5]).isNotEqualTo(different[6]);
    }

    @Test
    void managedAndPlainViewsPassWhileTheyLag() {
        db.stoppedView("v", "AS SELECT k, sum(f), avg(f), [sum(f)], uniqState(x) FROM t GROUP BY k");
        db.stoppedView("floats", "AS SELECT sum(f) FROM t GROUP BY k");
        db.execute("CREATE VIEW plain AS SELECT rand() FROM numbers(4)");
        for (int i = 1; i <= 4; i++) {
            db.execute(
                    "REFRESH MATERIALIZED VIEW v",
                    "REFRESH MATERIALIZED VIEW floats",
                    "INSERT INTO t SELECT number %% 500, number, sqrt(number + %d) FROM numbers(5000)".formatted(i));
        }
        db.execute("DELETE FROM t WHERE k = 7");

        assertThat(check("v")).isEqualTo("1 499 499 0 0");
        assertThat(check("floats")).isEqualTo("1 499 499 0 0");
        assertThat(check("plain")).isEqualTo("1 4 4 0 0");
        assertThat(db.failure("CHECK VIEW t")).hasMessageContaining("is not a view");
    }

    @Test
    void aRepairReachesDownTheChain() {
        db.execute(
                "CREATE TABLE daily (k UInt32, x Int64) ENGINE = SummingMergeTree ORDER BY k",
                "CREATE MATERIALIZED VIEW v TO daily AS SELECT k, x FROM t",
                "CREATE MATERIALIZED VIEW below ENGINE = Memory AS SELECT sum(x) AS x FROM daily");
        fill();
        db.stoppedView("managed", "AS SELECT sum(x) FROM daily");
        db.execute("UPDATE t SET k = 9 WHERE x = 4", "DELETE FROM t WHERE x = 10", "REFRESH MATERIALIZED VIEW v FULL");

        assertThat(db.rows("SELECT sum(x) FROM below UNION ALL SELECT * FROM managed"))
                .containsExactly("19", "19");
        assertThat(check("below")).startsWith("1");
        assertThat(db.rows("SELECT strategy, read_rows, written_rows FROM system.view_refresh_log WHERE view = 'v'"))
                .containsExactly("Full\t7\t4");
        assertThat(db.failure("REFRESH MATERIALIZED VIEW below FULL")).hasMessageContaining("Refresh default.v");
    }

    @Test
    void aSharedTargetIsCheckedAsAWhole() {
        db.execute(
                "CREATE TABLE shared (x Int64)",
                "CREATE MATERIALIZED VIEW v TO shared AS SELECT x FROM t",
                "CREATE MATERIALIZED VIEW w TO shared AS SELECT k AS x FROM t");
        fill();

        assertThat(check("v")).isEqualTo("1 16 16 0 0");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "CREATE MATERIALIZED VIEW w TO target AS SELECT x FROM t | shared with the view default.w",
                "CREATE OR REPLACE TABLE t (x Int64) ENGINE = Null | engine Null",
                "CREATE OR REPLACE TABLE t (x Int64) ENGINE = ReplacingMergeTree ORDER BY x | ReplacingMergeTree",
                "CREATE OR REPLACE TABLE t (x Int64, d Date) TTL d | has a TTL",
                "ALTER TABLE v MODIFY QUERY SELECT x FROM t WHERE x NOT IN (SELECT x FROM v) | depends on earlier inserts",
                "CREATE STREAM s ON TABLE target | append-only stream"
            })
    void anUnsoundRepairIsRefused(String change, String reason) {
        db.execute("CREATE TABLE target (x Int64)", "CREATE MATERIALIZED VIEW v TO target AS SELECT x FROM t");
        fill();
        db.execute(change);

        assertThat(db.failure("REFRESH MATERIALIZED VIEW v FULL")).hasMessageContaining(reason);
        assertThat(db.rows("SELECT count() FROM target")).containsExactly("8");
        assertThat((String) db.value("SELECT exception FROM system.view_refresh_log"))
                .contains(reason);
    }

    @Test
    void aRepairRunsBesideInserts() {
        db.execute("CREATE MATERIALIZED VIEW v " + SUMS);
        CompletableFuture<Void> inserts = CompletableFuture.runAsync(
                () -> {
                    try (Session session = db.newSession()) {
                        IntStream.range(0, 60)
                                .forEach(i -> session.execute("INSERT INTO t VALUES (%d, 1, 0)".formatted(i % 3)));
                    }
                },
                task -> new Thread(task).start());
        while (!inserts.isDone()) {
            db.execute("REFRESH MATERIALIZED VIEW v FULL");
            assertThat(check("v")).startsWith("1");
        }
        inserts.join();

        assertThat(db.rows("SELECT sum(x) FROM v")).containsExactly("60");
    }
}
