package dev.freshet.view.lasting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ALTER MATERIALIZED VIEW .. MODIFY QUERY on a managed view. */
class ModifyQueryTest {
    private static final String MODIFY = "ALTER MATERIALIZED VIEW v MODIFY QUERY ";
    private static final String TOTALS = "SELECT k, sum(x) AS total, uniqExact(who) AS people FROM t GROUP BY k";
    private static final String CHANGES = "SELECT change$action, change$is_update, * FROM s ORDER BY k, change$action";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"));
        db.execute(
                "CREATE TABLE t (k UInt32, x UInt32, who String) ORDER BY k",
                "INSERT INTO t VALUES (1, 30, 'a'), (2, 20, 'a'), (2, 5, 'b'), (3, 1, 'a')");
        db.stoppedView("v", "SETTINGS target_lag = 7 AS " + TOTALS + " COMMENT 'totals'");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private void modify(String query) {
        db.execute(MODIFY + query);
        db.assertEqualsQuery("v", query);
    }

    private String lastRefresh() {
        return db.rows(
                        "SELECT reason, read_rows FROM system.view_refresh_log WHERE view = 'v' ORDER BY start_time DESC LIMIT 1")
                .get(0);
    }

    @Test
    void grantsSettingsAndTheDefinerStay() {
        db.execute(
                "CREATE USER ann",
                "CREATE USER bob",
                "GRANT SELECT ON t TO bob",
                "GRANT SELECT ON w TO ann",
                "CREATE MATERIALIZED VIEW w DEFINER = bob AS SELECT count() FROM t");
        db.execute("ALTER MATERIALIZED VIEW w MODIFY QUERY SELECT max(x) FROM t");
        modify("SELECT who, count() FROM t GROUP BY who");
        db.restart();
        assertThat((String) db.value("SHOW CREATE v")).contains("target_lag = 7", "'totals'", "GROUP BY who");
        assertThat((String) db.value("SHOW CREATE w")).contains("DEFINER = bob");
        try (Session ann = db.login("ann", "")) {
            assertThat(ann.execute("SELECT * FROM w")).hasToString("30\n");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"INSERT INTO sink SELECT k FROM s", "CREATE OR REPLACE TABLE sink ORDER BY k AS SELECT k FROM s"
            })
    void aStatementConsumesTheChangeThatANewQueryMade(String consumer) {
        db.execute("CREATE TABLE sink (k UInt32) ORDER BY k", "CREATE STREAM s ON VIEW v APPEND_ONLY = false");
        modify(TOTALS + " HAVING total > 10");
        db.execute(consumer);
        assertThat(db.rows("SELECT k FROM sink")).containsExactly("3");
        assertThat(db.rows(CHANGES)).isEmpty();
    }

    @Test
    void whoeverMayNotNameTheDefinerBecomesIt() {
        db.execute(
                "CREATE USER ann",
                "GRANT ALTER VIEW, SELECT ON v TO ann",
                "CREATE TABLE secrets (pay UInt8) ORDER BY pay");
        try (Session ann = db.login("ann", "")) {
            assertThatThrownBy(() -> ann.execute(MODIFY + "SELECT * FROM secrets"))
                    .hasMessageContaining("ACCESS_DENIED");
            ann.execute(MODIFY + "SELECT 1");
        }
        assertThat((String) db.value("SHOW CREATE v")).contains("DEFINER = ann");
    }

    @Test
    void aNewHavingOrProjectionWritesNothingEvenWhileTheViewLags() {
        db.execute("INSERT INTO t VALUES (3, 50, 'c')");
        String before = lastRefresh();
        modify(TOTALS.replace("AS total", "* 2 AS twice") + " HAVING twice > 55");
        assertThat(db.readPath("v")).startsWith("Hybrid");
        assertThat(lastRefresh()).isEqualTo(before);
        assertThat(db.refresh("v")).startsWith("Incremental");
    }

    @Test
    void stagesThatStayAreKept() {
        db.execute("DELETE FROM t WHERE k = 3");
        modify("SELECT uniqExact(who), k FROM t GROUP BY k");
        assertThat(lastRefresh()).isEqualTo("the query was changed; 2 of 2 stages were kept\t0");
        modify("SELECT uniqExact(who), k FROM t GROUP BY k ORDER BY 1 DESC LIMIT 1");
        assertThat(lastRefresh()).isEqualTo("the query was changed; 2 of 3 stages were kept\t0");
        modify("SELECT uniqExact(who), k, max(x) FROM t GROUP BY k");
        assertThat(lastRefresh()).startsWith("the query was changed; 1 of 2");
        assertThat(db.readPath("v")).startsWith("Fresh");
        db.execute("DELETE FROM t WHERE x = 20");
        assertThat(db.refresh("v")).startsWith("Incremental");
        assertThat(db.rows("SELECT * FROM v")).containsExactlyInAnyOrder("1\t1\t30", "1\t2\t5");
    }

    @Test
    void aBoundIsNotTakenForAnExtreme() {
        modify("SELECT x % 2 AS odd, max(who) FROM t GROUP BY odd");
        db.execute(
                "REFRESH MATERIALIZED VIEW v",
                "INSERT INTO t VALUES (1, 99, '')",
                "REFRESH MATERIALIZED VIEW v",
                "DELETE FROM t WHERE x = 99",
                "REFRESH MATERIALIZED VIEW v");
        modify("SELECT x % 2 AS odd, max(who), max(x) FROM t GROUP BY odd");
    }

    @Test
    void aQueryThatFailsCanBeReplaced() {
        modify("SELECT k, sum(intDiv(60, x)) AS total, uniqExact(who) FROM t GROUP BY k");
        db.execute("CREATE STREAM s ON VIEW v APPEND_ONLY = false", "INSERT INTO t VALUES (4, 0, '')");
        modify("SELECT k, sum(intDiv(60, greatest(x, 1))) AS total, uniqExact(who) FROM t GROUP BY k");
        assertThat(db.rows(CHANGES)).containsExactly("INSERT\tfalse\t4\t60\t1");
    }

    @Test
    void aStreamGetsTheNetChangeSinceItsOffset() {
        db.execute(
                "CREATE STREAM s ON VIEW v APPEND_ONLY = false",
                "CREATE STREAM fresh ON VIEW v",
                "INSERT INTO t VALUES (3, 1, 'a'), (4, 9, 'a')",
                "REFRESH MATERIALIZED VIEW v");
        modify(TOTALS + " HAVING total > 5");
        modify(TOTALS.replace("GROUP", "WHERE x != 5 GROUP") + " HAVING total > 5");
        db.execute(
                "INSERT INTO t VALUES (4, 1, 'b')",
                "CREATE STREAM copy ON VIEW v AT (STREAM => s) APPEND_ONLY = false");
        db.restart();
        assertThat(db.rows(CHANGES))
                .containsExactly(
                        "DELETE\ttrue\t2\t25\t2",
                        "INSERT\ttrue\t2\t20\t1",
                        "DELETE\tfalse\t3\t1\t1",
                        "INSERT\tfalse\t4\t10\t2")
                .isEqualTo(db.rows(CHANGES.replace("FROM s", "FROM copy")));
        assertThat(db.rows("SELECT * FROM fresh WITH CONSUME")).containsExactly("4\t10\t2");
        db.execute("SELECT * FROM s WITH CONSUME", "DROP STREAM copy", "DELETE FROM t WHERE k = 1");
        assertThat(db.rows(CHANGES)).containsExactly("DELETE\tfalse\t1\t30\t1");
    }

    @Test
    void aNewColumnComesAsAnUpdateOfItsDefault() {
        db.execute("CREATE STREAM s ON VIEW v APPEND_ONLY = false");
        modify("SELECT k, sum(x) AS total, countIf(who = 'b') AS by_b FROM t GROUP BY k");
        assertThat(db.rows(CHANGES)).containsExactly("DELETE\ttrue\t2\t25\t0", "INSERT\ttrue\t2\t25\t1");
    }

    @Test
    void aReceiptFromBeforeTheChangeCoversWhatItsReadGave() {
        db.execute("CREATE STREAM s ON VIEW v APPEND_ONLY = false", "INSERT INTO t VALUES (4, 9, 'a')");
        Object outdated = db.value("SELECT change$receipt FROM s WITH RECEIPT");
        db.execute("INSERT INTO t VALUES (5, 9, 'a')");
        Object last = db.value("SELECT any(change$receipt) FROM s WITH RECEIPT");
        modify(TOTALS + " HAVING total > 5");
        assertThat(db.failure("ALTER STREAM s ACKNOWLEDGE '%s'".formatted(outdated)))
                .hasMessageContaining("Read it again");
        db.execute("ALTER STREAM s ACKNOWLEDGE '%s'".formatted(last));
        assertThat(db.rows(CHANGES)).containsExactly("DELETE\tfalse\t3\t1\t1");
        db.execute("ALTER STREAM s ACKNOWLEDGE '%s'".formatted(db.value("SELECT change$receipt FROM s WITH RECEIPT")));
        assertThat(db.rows(CHANGES)).isEmpty();
    }

    @Test
    void viewsAboveAndTheirStreamsFollow() {
        db.execute("CREATE TABLE labels ORDER BY k AS SELECT 2::UInt32 AS k, 'two' AS label");
        db.stoppedView("above", "AS SELECT k, total, label FROM v LEFT JOIN labels USING k");
        db.execute("CREATE STREAM s ON VIEW above APPEND_ONLY = false");
        modify(TOTALS.replace("k,", "k, 'shadow' AS label,"));
        assertThat(db.readPath("above")).startsWith("Fresh");
        assertThat(db.rows(CHANGES)).isEmpty();
        modify(TOTALS.replace("GROUP", "WHERE x != 5 GROUP"));
        assertThat(db.rows(CHANGES)).containsExactly("DELETE\ttrue\t2\t25\ttwo", "INSERT\ttrue\t2\t20\ttwo");
        assertThat(db.rows("SELECT sum(total) FROM above")).containsExactly("51");
    }

    @Test
    void aSubscriberGetsTheNetChange() throws InterruptedException {
        BlockingQueue<String> changes = new LinkedBlockingQueue<>();
        try (Session session = db.newSession()) {
            CompletableFuture<Void> following =
                    CompletableFuture.runAsync(() -> session.request("SUBSCRIBE SELECT k, total FROM v")
                            .follow(change -> changes.add(change.rows().stream()
                                    .filter(row -> row.size() > 2)
                                    .map(row -> row.subList(0, 3))
                                    .toList()
                                    .toString())));
            assertThat(changes.take()).contains("[3, 1, INSERT]");
            modify(TOTALS + " HAVING total > 5");
            assertThat(changes.take()).contains("[3, 1, DELETE]").doesNotContain("INSERT");
            session.cancel();
            assertThatThrownBy(following::join).hasMessageContaining("QUERY_WAS_CANCELLED");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        CREATE MATERIALIZED VIEW d AS SELECT sum(people) FROM v | SELECT k FROM t
        CREATE VIEW d AS SELECT people FROM v | SELECT k FROM t
        CREATE MATERIALIZED VIEW d REFRESH EVERY 1 DAY EMPTY AS SELECT people FROM v | SELECT k FROM t
        CREATE MATERIALIZED VIEW d ENGINE = Memory AS SELECT people FROM t JOIN v USING k | SELECT k FROM t
        CREATE DICTIONARY d (k UInt64, people UInt64) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE v)) LAYOUT(FLAT()) LIFETIME(0) | SELECT k FROM t
        CREATE STREAM d ON VIEW v | SELECT k, avg(x) AS total FROM t GROUP BY k
        CREATE STREAM d ON VIEW v | SELECT k FROM t WHERE toDate(x) < today()
        """)
    void aChangeThatWouldBreakADependantIsRefusedByItsName(String dependant, String query) {
        db.execute(dependant);
        assertThat(db.failure(MODIFY + query))
                .hasMessageContaining("This would break")
                .hasMessageContaining("default.d");
        db.assertEqualsQuery("v", TOTALS);
    }

    @Test
    void aScheduledViewAboveSeesTheNewQuery() {
        db.execute(
                "CREATE MATERIALIZED VIEW report REFRESH EVERY 1 DAY AS SELECT count() FROM v",
                "SYSTEM WAIT VIEW report");
        for (int least : List.of(5, 26)) {
            modify(TOTALS + " HAVING total > " + least);
            db.execute("REFRESH MATERIALIZED VIEW report");
            assertThat(db.rows("SELECT * FROM report")).isEqualTo(db.rows("SELECT count() FROM v"));
        }
    }

    @Test
    void aViewCannotComeToReadItself() {
        db.execute("CREATE MATERIALIZED VIEW above AS SELECT * FROM v");
        assertThat(db.failure(MODIFY + "SELECT * FROM above")).hasMessageContaining("read themselves");
        db.assertEqualsQuery("above", TOTALS);
    }

    @Test
    void aViewCanComeToReadAnotherThatIsNotBuilt() {
        db.execute(
                "CREATE STREAM s ON VIEW v APPEND_ONLY = false",
                "SYSTEM STOP VIEWS",
                "CREATE MATERIALIZED VIEW below AS " + TOTALS,
                "CREATE FUNCTION big AS n -> n > 5");
        modify("SELECT * FROM below WHERE big(total)");
        db.execute("DROP FUNCTION big");
        assertThat(db.rows(CHANGES)).containsExactly("DELETE\tfalse\t3\t1\t1");
        assertThat(db.failure("DROP VIEW below")).hasMessageContaining("default.v");
    }
}
