package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A view on a view follows the changes of that view's storage. */
class ViewsOnViewsTest {
    private static final String BALANCE =
            "SELECT item, received - shipped AS balance FROM inflow LEFT JOIN outflow USING item";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"));
        db.execute(
                "CREATE TABLE moves (id UInt32, item UInt8, qty Int32) ORDER BY id",
                "INSERT INTO moves SELECT number, number % 5, number % 7 - 2 FROM numbers(100)");
        db.stoppedView("base", "AS SELECT item, qty FROM moves WHERE qty != 0");
        db.stoppedView("inflow", "AS SELECT item, sum(qty) AS received FROM base WHERE qty > 0 GROUP BY item");
        db.stoppedView("outflow", "AS SELECT item, -sum(qty) AS shipped FROM base WHERE qty < 0 GROUP BY item");
        db.stoppedView("stock", "SETTINGS target_lag = 0 AS " + BALANCE);
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> lagging() {
        return db.rows("SELECT view FROM system.materialized_views WHERE pending_rows > 0 ORDER BY view");
    }

    @Test
    void aRefreshAdvancesAllTheViewsBelow() {
        db.execute("UPDATE moves SET qty = -qty WHERE id < 10");
        assertThat(lagging()).containsExactly("base", "inflow", "outflow", "stock");
        assertThat(db.readPath("stock")).startsWith("Hybrid");

        assertThat(db.refresh("stock")).startsWith("Incremental");

        assertThat(lagging()).isEmpty();
        db.assertEqualsQuery("stock", BALANCE);
    }

    @Test
    void branchesThatLagByDifferentAmountsStillAgree() {
        db.execute("DELETE FROM moves WHERE id < 20", "REFRESH MATERIALIZED VIEW inflow");
        db.execute("INSERT INTO moves VALUES (200, 9, 4), (201, 1, -8)", "REFRESH MATERIALIZED VIEW base FULL");
        db.execute("DELETE FROM moves WHERE id = 201 OR item = 2");
        db.restart();

        assertThat(db.readPath("stock")).startsWith("Hybrid");
        db.assertEqualsQuery("stock", BALANCE);
        assertThat(db.refresh("stock")).startsWith("Incremental");
        db.assertEqualsQuery("stock", BALANCE);
    }

    @Test
    void aboveALiveViewAReadIsLive() {
        db.execute("TRUNCATE TABLE moves", "INSERT INTO moves VALUES (1, 1, 5)");

        assertThat(db.readPath("stock")).startsWith("Live (the view below, default.base, needs a rebuild");
        assertThat(db.rows("SELECT * FROM stock")).containsExactly("1\t5");
        db.execute("REFRESH MATERIALIZED VIEW stock");
        assertThat(db.readPath("stock")).startsWith("Fresh");
        assertThat(db.rows("SELECT * FROM stock")).containsExactly("1\t5");
    }

    @Test
    void theBackgroundLeavesAStoppedViewAloneAlsoUnderOneThatRuns() {
        db.execute(
                "CREATE MATERIALIZED VIEW witness SETTINGS target_lag = 0.4 AS SELECT count() FROM moves",
                "REFRESH MATERIALIZED VIEW witness");
        db.execute("SYSTEM START VIEW stock", "INSERT INTO moves VALUES (200, 1, 4)");

        TestDatabase.await("the witness", () -> !lagging().contains("witness"));
        assertThat(lagging()).contains("base", "stock");

        db.execute("SYSTEM START VIEWS");
        TestDatabase.await("all the views", () -> lagging().isEmpty());
        db.assertEqualsQuery("stock", BALANCE);
    }

    @Test
    void aViewKeepsItsRemovedRowsOnlyForItsChangeRetention() {
        db.execute(
                "ALTER MATERIALIZED VIEW base MODIFY SETTING change_retention = 0",
                "DELETE FROM moves WHERE id < 20",
                "REFRESH MATERIALIZED VIEW base");

        TestDatabase.await(
                "the history to be cut",
                () -> db.readPath("inflow").startsWith("Live (history of default.base was cut"));

        db.assertEqualsQuery("stock", BALANCE);
    }

    @Test
    void aLongChainOfDiamondsStaysCheapToPlan() {
        db.stoppedView("d0", "AS SELECT item, sum(qty) AS n FROM moves GROUP BY item");
        for (int i = 1; i <= 12; i++) {
            db.stoppedView(
                    "d" + i,
                    "AS SELECT item, x.n - y.n + 1 + x.n AS n FROM d%1$d AS x JOIN d%1$d AS y USING item"
                            .formatted(i - 1));
        }
        db.execute("INSERT INTO moves VALUES (200, 9, 4)");

        assertThat(db.rows("SELECT n FROM d12 WHERE item = 9")).containsExactly("16");
        assertThat(db.refresh("d12")).startsWith("Incremental");
    }

    @Test
    void aWriteDoesNotFailOnAColumnThatItLeavesOut() {
        db.stoppedView("ratios", "AS SELECT id, intDiv(10, qty + 3) AS ratio FROM moves");
        db.stoppedView("above", "AS SELECT count() FROM ratios");
        db.execute("INSERT INTO moves VALUES (200, 1, -3)", "CREATE TABLE ids (id UInt32) ORDER BY id");

        db.execute("INSERT INTO ids SELECT id FROM ratios", "DELETE FROM ids WHERE id + 1 IN (SELECT id FROM ratios)");

        assertThat(db.rows("SELECT id FROM ids ORDER BY id")).containsExactly("99", "200");
    }

    @Test
    void aViewCannotComeToReadItself() {
        assertThat(db.failure("CREATE OR REPLACE MATERIALIZED VIEW base AS SELECT item, balance AS qty FROM stock")
                        .reason())
                .contains("read themselves");
    }

    /** Counts the lines of the plan, which stand for its time. */
    @ParameterizedTest
    @CsvSource({"MATERIALIZED, auto", "MATERIALIZED, live", "'', auto"})
    void viewsThatEachReadTheOneBelowTwiceGiveAPlanThatDoesNotDouble(String kind, String mode) {
        for (int i = 0; i <= 14; i++) {
            String query = i == 0
                    ? "AS SELECT item, sum(qty) AS n FROM moves GROUP BY item"
                    : "AS SELECT item, x.n - y.n + 1 + x.n AS n FROM d%1$d AS x JOIN d%1$d AS y USING item"
                            .formatted(i - 1);
            if (kind.isEmpty()) {
                db.execute("CREATE VIEW d" + i + " " + query);
            } else {
                db.stoppedView("d" + i, query);
            }
        }
        db.execute("UPDATE moves SET qty = 100 - qty WHERE item < 4", "SET view_read_mode = '" + mode + "'");

        assertThat(db.rows("EXPLAIN SELECT * FROM d14")).hasSizeLessThan(1000);
        assertThat(db.rows("SELECT * FROM d14 ORDER BY item"))
                .isEqualTo(db.rows("SELECT item, sum(qty) + 14 FROM moves GROUP BY item ORDER BY item"));
    }

    @Test
    void aViewThatIsEvaluatedOnceDoesNotFailOnAColumnThatNobodyReads() {
        db.execute(
                "CREATE VIEW ratios AS SELECT item, intDiv(1, item) AS ratio FROM inflow",
                "CREATE VIEW thrice AS SELECT item FROM ratios UNION ALL SELECT item FROM ratios UNION ALL SELECT item FROM ratios",
                "CREATE TABLE items AS SELECT * FROM thrice");

        assertThat(db.rows("SELECT * FROM thrice"))
                .hasSize(15)
                .containsExactlyInAnyOrderElementsOf(db.rows("SELECT * FROM items"));
    }
}
