package dev.freshet.view.managed;

import static dev.freshet.error.ErrorCode.ILLEGAL_DIVISION;
import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a managed view is read and refreshed, and what it says about that. */
class ManagedViewsTest {
    private static final String TOTALS = "SELECT shop, sum(cents) AS total FROM orders GROUP BY shop";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        createOrders("");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private void createOrders(String settings) {
        db.execute(
                "CREATE OR REPLACE TABLE orders (id UInt32, shop String, cents UInt32) ORDER BY id " + settings,
                "INSERT INTO orders SELECT number, if(number < 60, 'a', 'b'), 10 FROM numbers(100)");
    }

    private List<String> totals() {
        return db.rows("SELECT * FROM v ORDER BY shop");
    }

    private List<String> storedTotals() {
        return db.rows("SELECT * FROM v ORDER BY shop SETTINGS view_read_mode = 'stored'");
    }

    @Test
    void aSmallChangeIsMergedAndALargeOneIsRecomputed() {
        db.stoppedView("v", "AS " + TOTALS);
        assertThat(db.readPath("v")).startsWith("Fresh");

        db.execute("UPDATE orders SET shop = 'b' WHERE id = 0");
        assertThat(db.readPath("v")).startsWith("Hybrid (2 rows changed since the checkpoint, of 100");
        assertThat(totals()).containsExactly("a\t590", "b\t410");
        assertThat(storedTotals()).containsExactly("a\t600", "b\t400");
        assertThat(db.refresh("v")).startsWith("Incremental");
        assertThat(db.refresh("v")).startsWith("NoChange");

        db.execute("UPDATE orders SET cents = 1 WHERE 1");
        assertThat(db.readPath("v")).startsWith("Live (the query is cheaper than the change");
        assertThat(db.refresh("v")).startsWith("Full (a rebuild is cheaper than the change");
        assertThat(storedTotals()).containsExactly("a\t59", "b\t41");
    }

    @Test
    void truncateGivesLiveReadsAndThenARebuild() {
        db.stoppedView("v", "AS " + TOTALS);
        db.execute(
                "SET view_read_mode = 'hybrid', view_refresh_mode = 'incremental'",
                "TRUNCATE TABLE orders",
                "INSERT INTO orders VALUES (1, 'c', 5)");

        assertThat(db.readPath("v")).startsWith("Live (history of default.orders was cut");
        assertThat(totals()).containsExactly("c\t5");
        assertThat(db.refresh("v")).startsWith("Full (history of default.orders was cut");
        assertThat(db.readPath("v")).startsWith("Fresh");
        assertThat(totals()).containsExactly("c\t5");
    }

    @Test
    void soDoesARemovalOlderThanChangeRetention() {
        createOrders("SETTINGS change_retention = 0");
        db.stoppedView("v", "AS " + TOTALS);
        db.execute("DELETE FROM orders WHERE id = 0");

        TestDatabase.await("the history to be cut", () -> db.readPath("v").startsWith("Live (history"));

        assertThat(totals()).containsExactly("a\t590", "b\t400");
        assertThat(db.refresh("v")).startsWith("Full (history");
        assertThat(storedTotals()).containsExactly("a\t590", "b\t400");
    }

    @Test
    void soDoesAnotherTableUnderTheSameName() {
        db.stoppedView("v", "AS " + TOTALS);
        db.execute("CREATE OR REPLACE TABLE orders ORDER BY () AS SELECT 'c' AS shop, 5 AS cents");

        assertThat(db.readPath("v")).startsWith("Live (history was cut");
        assertThat(totals()).containsExactly("c\t5");
        assertThat(db.refresh("v")).startsWith("Full");
    }

    @Test
    void aSubqueryThatIsNoJoinIsAStageOfItsOwn() {
        String query = "SELECT id, (SELECT sum(cents) FROM orders AS y WHERE y.id <= x.id) FROM orders AS x";
        db.stoppedView("v", "AS " + query);
        db.execute(
                "DELETE FROM orders WHERE id = 0", "SET view_read_mode = 'hybrid', view_refresh_mode = 'incremental'");

        assertThat(db.rows("EXPLAIN REFRESH v"))
                .anyMatch(line -> line.contains("a correlated subquery that is no join"));
        db.assertEqualsQuery("v", query);
        assertThat(db.refresh("v")).startsWith("Incremental");
        db.assertEqualsQuery("v", query);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT shop, groupArray(id) FROM (SELECT * FROM orders ORDER BY id DESC) GROUP BY ROLLUP(shop)",
                "SELECT groupArray(y) FROM (SELECT * FROM orders ORDER BY id DESC) ARRAY JOIN [id] AS y",
                "SELECT id FROM (SELECT * FROM orders ORDER BY id DESC) AS o LEFT JOIN numbers(2) AS n ON o.id = n.number LIMIT 1",
                "SELECT groupArray(id) FROM orders WHERE toDate(id % 3) <= today()",
                "SELECT concat(shop, '😀') AS label, id FROM orders ORDER BY id LIMIT 1 BY label"
            })
    void theOrderOfRowsIsKeptWhereTheResultShowsIt(String query) {
        db.stoppedView("v", "AS " + query);
        db.assertEqualsQuery("v", query);
        db.execute("DELETE FROM orders WHERE id IN (0, 99)", "SET view_refresh_mode = 'incremental'");

        assertThat(db.refresh("v")).startsWith("Incremental");
        db.assertEqualsQuery("v", query);
    }

    @Test
    void sumsAndLimitsOverAnOuterJoinToNoRowsAreRight() {
        String joined = "FROM orders LEFT JOIN (SELECT * FROM orders WHERE cents = 77) AS none USING id";
        String large = "toInt64(id) + 9000000000000000000";

        assertThat(db.rows("SELECT shop, sum(toInt64(id) - 50) AS n " + joined
                        + " GROUP BY shop HAVING n != 0 AND shop = 'b'"))
                .containsExactly("b\t1180");
        assertThat(db.rows("SELECT id " + joined + " LIMIT 2")).hasSize(2);
        assertThat(db.rows("SELECT round(avg(%s) / 1e18) %s".formatted(large, joined)))
                .containsExactly("9");
        assertThat(db.rows("SELECT round(avg(%s) OVER () / 1e18) %s LIMIT 1".formatted(large, joined)))
                .containsExactly("9");
    }

    @Test
    void aScalarSubqueryWithSeveralRowsFailsAsItsQueryDoes() {
        db.stoppedView("v", "AS SELECT id, (SELECT cents FROM orders WHERE id = 5) FROM orders");
        db.execute("INSERT INTO orders VALUES (5, 'a', 1)", "SET view_read_mode = 'hybrid'");

        assertThat(db.failure("SELECT * FROM v").reason()).contains("more than one row");
    }

    @Test
    void aRefreshThatWroteNothingIsLoggedThroughARestart() {
        db.stoppedView("v", "AS " + TOTALS);
        for (int i = 0; i < 70; i++) {
            db.execute("REFRESH MATERIALIZED VIEW v");
        }
        String count = "SELECT count() >= 70 FROM system.view_refresh_log WHERE strategy = 'NoChange'";
        assertThat(db.rows(count)).containsExactly("1");
        List<String> log = db.rows("SELECT * FROM system.view_refresh_log ORDER BY start_time");

        db.restart();

        assertThat(db.rows("SELECT * FROM system.view_refresh_log ORDER BY start_time"))
                .isEqualTo(log);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"SELECT id, rand() FROM orders", "SELECT now() FROM orders", "SELECT name FROM system.tables"})
    void aQueryThatChangesByItselfIsRefused(String query) {
        assertThat(db.failure("CREATE MATERIALIZED VIEW v AS " + query).code())
                .isEqualTo(QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW);
        assertThat(db.rows("SHOW TABLES")).containsExactly("orders");
    }

    @Test
    void explainRefreshListsTheStages() {
        db.stoppedView("v", "AS SELECT shop, uniqExact(cents), max(id) FROM orders GROUP BY shop");
        db.execute("DELETE FROM orders WHERE id = 0");

        assertThat(db.rows("EXPLAIN REFRESH v"))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("View default.v: Incremental (1 rows changed"),
                                line -> assertThat(line).startsWith("Stage 1").contains("distinct values"),
                        line -> assertThat(line)
                                        .startsWith("Stage 2")
                                        .contains("recompute a group that lost its extreme"),
                                line -> assertThat(line)
                                        .isEqualTo("Engine: DuckDB (not memory, as the view is not in memory)"));
    }

    @Test
    void theSystemTablesShowTheLagAndEachRefresh() {
        db.stoppedView("v", "SETTINGS target_lag = 30 AS " + TOTALS);
        db.execute("INSERT INTO orders VALUES (100, 'c', 1), (101, 'c', 1)");

        assertThat(db.rows("SHOW MATERIALIZED VIEWS")).containsExactly("v");
        assertThat(db.rows("""
                SELECT database, view, kind, state, read_path, pending_rows, stored_rows, target_lag
                FROM system.materialized_views""")).containsExactly("default\tv\tManaged\tStopped\tHybrid\t2\t2\t30");

        db.execute("REFRESH MATERIALIZED VIEW v", "REFRESH MATERIALIZED VIEW v FULL");
        assertThat(db.rows("""
                SELECT database, view, strategy, read_rows, written_rows, exception, source_versions
                FROM system.view_refresh_log ORDER BY start_time"""))
                .endsWith(
                        "default\tv\tIncremental\t2\t1\t\t{'default.orders':2}",
                        "default\tv\tFull\t102\t3\t\t{'default.orders':2}");
    }

    @Test
    void aViewIsRightAtOnceAndIsBuiltAndRefreshedInTheBackground() {
        db.execute("CREATE MATERIALIZED VIEW v SETTINGS target_lag = 0.1 AS " + TOTALS);
        assertThat(totals()).containsExactly("a\t600", "b\t400");
        TestDatabase.await("the first build", () -> db.readPath("v").startsWith("Fresh"));

        db.execute("DELETE FROM orders WHERE id = 0");
        TestDatabase.await("a refresh", () -> db.readPath("v").startsWith("Fresh"));

        assertThat(storedTotals()).containsExactly("a\t590", "b\t400");
        assertThat(db.rows("SELECT strategy FROM system.view_refresh_log ORDER BY start_time"))
                .containsExactly("Full", "Incremental");
    }

    /** The view {@code witness} shows that the scheduler has had its chance. */
    @Test
    void aViewWaitsWhileItIsStoppedOrWithinItsTargetLag() {
        db.stoppedView("v", "SETTINGS target_lag = 0 AS " + TOTALS);
        db.execute(
                "CREATE MATERIALIZED VIEW patient SETTINGS target_lag = 86400 AS " + TOTALS,
                "REFRESH MATERIALIZED VIEW patient",
                "CREATE MATERIALIZED VIEW witness SETTINGS target_lag = 0.5 AS " + TOTALS);
        db.restart();
        db.execute("DELETE FROM orders WHERE id = 0");
        TestDatabase.await("the witness", () -> db.readPath("witness").startsWith("Fresh"));

        assertThat(db.rows("SELECT view, state FROM system.materialized_views WHERE pending_rows > 0 ORDER BY view"))
                .containsExactly("patient\tLagging", "v\tStopped");

        db.execute("SYSTEM START VIEW v");
        TestDatabase.await("the started view", () -> db.readPath("v").startsWith("Fresh"));
        assertThat(storedTotals()).containsExactly("a\t590", "b\t400");
    }

    @Test
    void aRowThatBreaksTheQueryHoldsUpNoWriterAndTheViewRecovers() {
        db.execute(
                "CREATE MATERIALIZED VIEW v SETTINGS target_lag = 0 AS SELECT sum(intDiv(100, cents)) FROM orders",
                "REFRESH MATERIALIZED VIEW v",
                "INSERT INTO orders VALUES (100, 'c', 0)");

        assertThat(db.failure("SELECT * FROM v").code()).isEqualTo(ILLEGAL_DIVISION);
        TestDatabase.await(
                "the failure to show",
                () -> db.value("SELECT state FROM system.materialized_views").equals("Failing"));
        assertThat(db.rows("SELECT DISTINCT exception FROM system.view_refresh_log WHERE exception != ''"))
                .singleElement()
                .asString()
                .contains("ILLEGAL_DIVISION");

        db.execute("DELETE FROM orders WHERE cents = 0");
        assertThat(db.rows("SELECT * FROM v")).containsExactly("1000");
        TestDatabase.await("the retry", () -> db.readPath("v").startsWith("Fresh"));
    }

    /** The side table holds them, and the view's filter must not be tried on them first. */
    @Test
    void rowsThatCameAndWentBetweenRefreshesAreNeverEvaluated() {
        db.stoppedView("v", "AS SELECT count() FROM orders WHERE 100 % cents = 0");
        db.execute(
                "SET view_read_mode = 'hybrid', view_refresh_mode = 'incremental'",
                "INSERT INTO orders SELECT number + 100, 'c', if(number % 1000 = 999, 0, 7) FROM numbers(300000)",
                "DELETE FROM orders WHERE id > 0");

        assertThat(db.rows("SELECT * FROM v")).containsExactly("1");
        assertThat(db.refresh("v")).startsWith("Incremental");
    }
}
