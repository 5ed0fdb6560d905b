package dev.freshet.view.lasting;

import static org.assertj.core.api.Assertions.assertThat;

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
        ALTER TABLE daily ADD COLUMN more SimpleAggregateFunction(max, UInt8) | does not give the column `more`
        ALTER TABLE daily MODIFY TTL day + 30000 | lets rows go
        CREATE OR REPLACE TABLE t (day Date, who String, x UInt32) ENGINE = Null | keeps no rows
        ALTER TABLE v MODIFY QUERY SELECT day, sum(x) AS total, uniqState(who) AS people FROM t GROUP BY day, x | merges rows that its query keeps apart
        """)
    void whatWouldChangeOtherAnswersIsRefused(String setUp, String reason) {
        db.execute(setUp);
        assertThat(db.failure(CONVERT + " DISCARD")).hasMessageContaining(reason);
        assertThat(db.rows("SELECT sum(total) FROM daily")).containsExactly("7");
    }
}
