package dev.freshet.view.lasting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ALTER MATERIALIZED VIEW .. CONVERT TO MANAGED. */
class ConversionTest {
    private static final String CONVERT = "ALTER MATERIALIZED VIEW v CONVERT TO MANAGED";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE t (day Date, who String, x UInt32) ORDER BY day",
                "CREATE TABLE daily (people AggregateFunction(uniq, String), day Date, total SimpleAggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree ORDER BY day",
                "CREATE MATERIALIZED VIEW v TO daily AS SELECT day, sum(x) AS total, uniqState(who) AS people FROM t GROUP BY day",
                "INSERT INTO t VALUES ('2020-01-01', 'a', 1), ('2020-01-01', 'b', 2)",
                "INSERT INTO t VALUES ('2020-01-01', 'a', 4)");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void queriesOnTheViewAndOnItsTargetGoOnAndFollowDeletes() {
        List<List<String>> columns = List.of(db.rows("DESCRIBE v"), db.rows("DESCRIBE daily"));
        db.execute(
                "CREATE MATERIALIZED VIEW above AS SELECT sum(total) FROM daily",
                CONVERT + " SETTINGS target_lag = 9",
                "DELETE FROM t WHERE who = 'b'");
        db.restart();
        for (String name : List.of("v", "daily FINAL")) {
            assertThat(db.rows("SELECT sum(total), uniqMerge(people) FROM " + name))
                    .containsExactly("5\t1");
        }
        assertThat(db.rows("SELECT * FROM above")).containsExactly("5");
        assertThat(List.of(db.rows("DESCRIBE v"), db.rows("DESCRIBE daily"))).isEqualTo(columns);
        assertThat(db.rows("SELECT kind, target_lag FROM system.materialized_views WHERE view = 'v'"))
                .containsExactly("Managed\t9");
    }

    @Test
    void aViewWithItsOwnTableCanGoOnToKeepExpiredRows() {
        db.execute(
                "CREATE MATERIALIZED VIEW own (n UInt64, day Date) ENGINE = SummingMergeTree ORDER BY day POPULATE AS SELECT day, count() AS n FROM t GROUP BY day",
                "ALTER MATERIALIZED VIEW own CONVERT TO MANAGED SETTINGS keep_expired_rows = 1",
                "ALTER TABLE t MODIFY TTL day + 1");
        assertThat(db.rows("SELECT * FROM own")).containsExactly("3\t2020-01-01");
        assertThat(db.rows("SHOW TABLES")).containsExactly("daily", "own", "t", "v");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
    (day Date, x UInt8, who String) ENGINE = SummingMergeTree ORDER BY day | SELECT day, x * 10 AS x, 'any' AS who FROM t
    (day Date, n AggregateFunction(quantiles(0.5, 1), UInt32), m SimpleAggregateFunction(max, UInt32)) ENGINE = AggregatingMergeTree ORDER BY toYear(day) | SELECT day, quantilesState(0.5, 1)(x) AS n, max(x) AS m FROM t GROUP BY day, who
    (x Float64, half Float64 DEFAULT x / 2, more Float64 DEFAULT half + 1, none String) ORDER BY x | SELECT x FROM t
    (day Date, who String) ORDER BY day TTL day + 1 DELETE WHERE who = 'a' | SELECT day, who FROM t
    """)
    void whatTheTargetDidToTheRowsBecomesPartOfTheQuery(String target, String query) {
        db.execute(
                "CREATE TABLE target " + target,
                "CREATE MATERIALIZED VIEW w TO target POPULATE AS " + query,
                "OPTIMIZE TABLE target FINAL");
        String read = "SELECT %s FROM target"
                .formatted(target.contains("quantiles") ? "day, finalizeAggregation(n), m" : "*");
        List<String> before = db.rows(read);
        db.execute("ALTER MATERIALIZED VIEW w CONVERT TO MANAGED");
        db.restart();
        assertThat(db.rows(read)).isNotEmpty().containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void aTotalThatTookSeveralRowsOfANarrowTypeDoesNotWrap() {
        db.execute(
                "CREATE MATERIALIZED VIEW w (day Date, n UInt8) ENGINE = SummingMergeTree ORDER BY day POPULATE AS SELECT day, count() AS n FROM t GROUP BY day",
                "ALTER MATERIALIZED VIEW w CONVERT TO MANAGED",
                "INSERT INTO t SELECT '2020-01-01', '', 1 FROM numbers(300)");
        assertThat(db.rows("SELECT n FROM w")).containsExactly("303");
    }

    @Test
    void anEngineWhoseMergeNeedsTheOrderOfInsertsIsRefused() {
        db.execute(
                "CREATE MATERIALIZED VIEW w ENGINE = ReplacingMergeTree(x) ORDER BY who POPULATE AS SELECT * FROM t");
        assertThat(db.failure("ALTER MATERIALIZED VIEW w CONVERT TO MANAGED"))
                .hasMessageContaining("merges rows that its query keeps apart");
    }

    @Test
    void rowsThatOnlyTheTargetHasAreGivenUpOnlyOnRequest() {
        db.execute("ALTER TABLE t MODIFY TTL day + 1");
        assertThat(db.failure(CONVERT)).hasMessageContaining("add DISCARD");
        db.execute(CONVERT + " DISCARD");
        assertThat(db.rows("SELECT * FROM daily")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        CREATE MATERIALIZED VIEW w TO daily AS SELECT day FROM t | default.w writes to its target too
        CREATE MATERIALIZED VIEW w ENGINE = Memory AS SELECT day FROM daily | default.w is fired by its target
        CREATE STREAM s ON TABLE daily | the stream default.s
        ALTER TABLE daily ADD COLUMN at SimpleAggregateFunction(max, DateTime) DEFAULT now() | cannot use now()
        ALTER TABLE daily MODIFY TTL day + 30000 GROUP BY day | a TTL of its target changes rows
        CREATE OR REPLACE TABLE t (day Date, who String, x UInt32) ENGINE = Null | keeps no rows

        """)
    void whatWouldChangeOtherAnswersIsRefused(String setUp, String reason) {
        db.execute(setUp);
        assertThat(db.failure(CONVERT + " DISCARD")).hasMessageContaining(reason);
        assertThat(db.rows("SELECT sum(total) FROM daily")).containsExactly("7");
    }

    @Test
    void readersOfTheViewStayUnderThePoliciesOfItsTarget() {
        db.execute(
                "CREATE USER ann IDENTIFIED BY 'secret'",
                "GRANT SELECT ON v TO ann",
                "CREATE ROW POLICY late ON daily USING day > '2021-01-01' TO ann");
        assertThat(db.failure(CONVERT)).hasMessageContaining("would escape the row policies");
        db.execute("CREATE ROW POLICY late ON v USING day > '2021-01-01' TO ann", CONVERT);
        try (Session ann = db.login("ann", "secret")) {
            assertThat(ann.execute("SELECT day FROM v").rows()).isEmpty();
        }
    }

    @Test
    void whatOnlyTheTargetHasIsNotDroppedUnasked() {
        db.execute(
                "CREATE TABLE copy (who String, x UInt32, note Nullable(String), tags Array(String)) PARTITION BY who ORDER BY x",
                "CREATE MATERIALIZED VIEW w TO copy POPULATE AS SELECT who, x FROM t",
                "ALTER TABLE copy UPDATE note = 'by hand' WHERE x = 1");
        String convert = "ALTER MATERIALIZED VIEW w CONVERT TO MANAGED";
        assertThat(db.failure(convert)).hasMessageContaining("values in the column `note`");
        db.execute("ALTER TABLE copy UPDATE note = NULL WHERE x = 1", "ALTER TABLE copy DETACH PARTITION 'b'");
        assertThat(db.failure(convert)).hasMessageContaining("detached partitions");
        db.execute("ALTER TABLE copy ATTACH PARTITION 'b'", convert);
    }
}
