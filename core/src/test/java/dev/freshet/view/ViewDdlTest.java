package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL on views, and on the tables under them. */
class ViewDdlTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"));
        db.execute(
                "CREATE TABLE t (k UInt32, x UInt32, spare String) ORDER BY k",
                "INSERT INTO t VALUES (1, 30, ''), (2, 20, ''), (2, 5, '')");
        db.stoppedView("v", "AS SELECT k, sum(x) AS total FROM t GROUP BY k");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void reclusteringKeepsTheCheckpoint() {
        db.execute("INSERT INTO t VALUES (3, 1, '')", "ALTER MATERIALIZED VIEW v CLUSTER BY (total)");
        db.restart();
        assertThat((String) db.value("SHOW CREATE v")).contains("CLUSTER BY (total)");
        assertThat(db.rows("SELECT k FROM v SETTINGS view_read_mode = 'stored'"))
                .containsExactly("2", "1");
        assertThat(db.refresh("v")).startsWith("Incremental");

        db.execute("ALTER MATERIALIZED VIEW v RECLUSTER FINAL");
        assertThat(db.rows("SELECT k FROM v")).containsExactly("3", "2", "1");
        db.execute("ALTER MATERIALIZED VIEW v DROP CLUSTER KEY");
        assertThat(db.rows("SELECT k FROM v")).containsExactly("1", "2", "3");
        assertThat(db.readPath("v")).startsWith("Fresh");
    }

    @Test
    void settingsAndTheCommentChangeInPlace() {
        db.execute(
                "ALTER MATERIALIZED VIEW v MODIFY SETTING target_lag = 60",
                "ALTER MATERIALIZED VIEW v COMMENT = 'totals'");
        assertThat((String) db.value("SHOW CREATE v")).contains("target_lag = 60", "'totals'");
        db.execute(
                "ALTER MATERIALIZED VIEW v SET OPTIONS (target_lag = 7)",
                "ALTER MATERIALIZED VIEW v UNSET OPTIONS (target_lag)");
        db.failure("ALTER MATERIALIZED VIEW v MODIFY SETTING nonsense = 1");
        db.failure("ALTER MATERIALIZED VIEW v CLUSTER BY (nonsense)");
        db.failure("ALTER MATERIALIZED VIEW t RECLUSTER");

        assertThat((String) db.value("SHOW CREATE v")).doesNotContain("target_lag", "nonsense");
        assertThat(db.readPath("v")).startsWith("Fresh");
    }

    @ParameterizedTest
    @ValueSource(strings = {"extra UInt8 FIRST", "extra UInt64 DEFAULT x + 1 AFTER k"})
    void anAddedColumnIsHarmless(String column) {
        db.stoppedView("copy", "AS SELECT * FROM t");
        db.execute(
                "CREATE VIEW plain AS SELECT * FROM t",
                "CREATE MATERIALIZED VIEW fired ENGINE = Memory POPULATE AS SELECT * FROM t",
                "DELETE FROM t WHERE x = 5",
                "ALTER TABLE t ADD COLUMN " + column,
                "INSERT INTO t (k, x) VALUES (3, 1)");

        assertThat(db.rows("SELECT * FROM copy ORDER BY k"))
                .containsExactly("1\t30\t", "2\t20\t", "3\t1\t")
                .isEqualTo(db.rows("SELECT * FROM plain ORDER BY k"));
        assertThat(db.rows("SELECT * FROM fired WHERE k = 3")).containsExactly("3\t1\t");
        assertThat(db.refresh("v")).startsWith("Incremental");
        assertThat(db.refresh("copy")).startsWith("Incremental");
    }

    @Test
    void anAddedColumnEntersNoStarAndShadowsNoName() {
        db.execute("CREATE TABLE u (a UInt8)", "INSERT INTO u VALUES (1)");
        db.stoppedView("once", "AS SELECT DISTINCT * FROM u");
        db.stoppedView("both", "AS SELECT * FROM u UNION ALL SELECT 2");
        db.stoppedView("joined", "AS SELECT a, x FROM u JOIN t ON a = k");
        db.execute("ALTER TABLE u ADD COLUMN x UInt32", "INSERT INTO u VALUES (1, 7)");
        db.restart();

        assertThat(db.rows("SELECT * FROM once")).containsExactly("1");
        assertThat(db.rows("SELECT * FROM `both` ORDER BY a")).containsExactly("1", "1", "2");
        assertThat(db.rows("SELECT x FROM joined")).containsExactly("30", "30");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t DROP COLUMN x",
                "DROP TABLE t",
                "DETACH TABLE t",
                "CREATE OR REPLACE TABLE t (k UInt32)"
            })
    void whatWouldBreakAViewIsRefused(String statement) {
        db.execute("CREATE MATERIALIZED VIEW above AS SELECT max(total) FROM v");

        assertThat(db.failure(statement)).hasMessageContaining("default.above, default.v");
        db.execute("ALTER TABLE t DROP COLUMN spare");
        assertThat(db.readPath("v")).startsWith("Fresh");
    }

    @Test
    void aColumnThatATriggeredViewUsesStays() {
        db.execute("CREATE MATERIALIZED VIEW fired ENGINE = Memory AS SELECT spare FROM t");

        assertThat(db.failure("ALTER TABLE t DROP COLUMN spare")).hasMessageContaining("default.fired");
    }

    @Test
    void plainAndTriggeredViewsFollowARecreatedSource() {
        db.execute(
                "DROP VIEW v",
                "CREATE VIEW plain AS SELECT x FROM t",
                "CREATE MATERIALIZED VIEW fired ENGINE = Memory AS SELECT x FROM t",
                "DROP TABLE t",
                "CREATE TABLE t (x UInt32)",
                "INSERT INTO t VALUES (9)");

        assertThat(db.rows("SELECT * FROM plain UNION ALL SELECT * FROM fired")).containsExactly("9", "9");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "EXCHANGE TABLES t AND u",
                "ALTER TABLE t MODIFY COLUMN x Int64",
                "CREATE OR REPLACE TABLE t AS SELECT * FROM u"
            })
    void aCutMeansLiveAndThenARebuild(String statement) {
        db.execute("CREATE TABLE u AS t", "INSERT INTO u VALUES (7, 7, '')", statement);
        List<String> expected = db.rows("SELECT k, sum(x) FROM t GROUP BY k ORDER BY k");

        assertThat(db.readPath("v")).startsWith("Live");
        assertThat(db.rows("SELECT * FROM v ORDER BY k")).isEqualTo(expected);
        assertThat(db.refresh("v")).startsWith("Full");
        assertThat(db.readPath("v")).startsWith("Fresh");
        assertThat(db.rows("SELECT * FROM v ORDER BY k")).isEqualTo(expected);
    }

    @Test
    void readersHaveARightAnswerAllThroughAReplacement() {
        db.execute("CREATE MATERIALIZED VIEW above SETTINGS target_lag = 0 AS SELECT sum(total) AS total FROM v");
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> reader = CompletableFuture.runAsync(
                () -> {
                    try (Session session = db.newSession()) {
                        while (!done.get()) {
                            for (String view : List.of("v", "above")) {
                                assertThat(session.execute("SELECT sum(total) FROM " + view)
                                                .toString()
                                                .strip())
                                        .isEqualTo("55");
                            }
                        }
                    }
                },
                task -> new Thread(task).start());
        try {
            for (int i = 1; i <= 15; i++) {
                db.execute(
                        "CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT x %% %d AS k, sum(x) AS total FROM t GROUP BY k"
                                .formatted(i),
                        "REFRESH MATERIALIZED VIEW v",
                        "CREATE OR REPLACE TABLE t AS SELECT * FROM t",
                        "REFRESH MATERIALIZED VIEW above");
            }
        } finally {
            done.set(true);
        }
        reader.join();
    }
}
