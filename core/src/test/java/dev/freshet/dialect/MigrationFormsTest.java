package dev.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What applications' migrations do, where no answer of ClickHouse can be recorded. */
class MigrationFormsTest {
    private final Freshet freshet = Freshet.temporary();
    private final Session session = freshet.session();

    @AfterEach
    void close() {
        session.close();
        freshet.close();
    }

    private String run(String statement) {
        return session.execute(statement).toString().strip();
    }

    @Test
    void theServerCanAllowPlainColumnsOutsideAnAggregatingTablesKey(@TempDir Path folder) {
        String create =
                "CREATE TABLE t (k UInt8, label String, n SimpleAggregateFunction(sum, UInt64)) ENGINE = AggregatingMergeTree ORDER BY k";
        assertThatThrownBy(() -> run(create)).hasMessageContaining("allow_dimensions_outside_sorting_key");
        try (TestDatabase db = new TestDatabase(folder, Map.of("allow_dimensions_outside_sorting_key", "1"))) {
            db.execute(create, "INSERT INTO t VALUES (1, 'first', 2)", "INSERT INTO t VALUES (1, 'second', 3)");
        }

        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("ALTER TABLE t ADD COLUMN note String");
            assertThat(db.rows("SELECT label, n FROM t FINAL")).containsExactly("first\t5");
        }
    }

    @Test
    void anInnerTableAnswersToTheUuidOfItsView() {
        run("CREATE TABLE t (n UInt8) ORDER BY n");
        run("CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY n AS SELECT n FROM t");
        String inner = run("SELECT concat('`.inner_id.', toString(uuid), '`') FROM system.tables WHERE name = 'v'");
        run("ALTER TABLE " + inner + " ADD COLUMN note String DEFAULT 'new'");
        run("INSERT INTO t VALUES (7)");

        assertThat(run("SELECT * FROM " + inner)).isEqualTo("7\tnew");
    }

    @Test
    void aViewWithParametersMayBeNamedWithItsDatabase() {
        run("CREATE DATABASE other");
        run("CREATE VIEW other.below AS SELECT number FROM numbers(9) WHERE number < {top:UInt64}");
        run("CREATE VIEW counted AS SELECT count(b.number) AS n FROM other.below(top = {top:UInt64}) AS b");

        assertThat(run("SELECT * FROM default.counted(top = 4)")).isEqualTo("4");
    }

    @Test
    void aWorkloadMayHaveAParentAndClickHousesShares() {
        run("CREATE WORKLOAD all");
        run("CREATE WORKLOAD slow ON CLUSTER default IN all SETTINGS priority = 9, max_requests = 2");
        run("DROP WORKLOAD slow");

        assertThatThrownBy(() -> run("CREATE WORKLOAD odd SETTINGS priorty = 9"))
                .hasMessageContaining("priorty");
    }

    @Test
    void aDictionaryFailsUntilItsTableExists() {
        run("CREATE DICTIONARY d (k UInt64, v String) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE later)) LAYOUT(FLAT())");

        assertThat(run("SELECT name FROM system.dictionaries")).isEqualTo("d");
        assertThatThrownBy(() -> run("SELECT dictGet('d', 'v', 1)"))
                .hasMessageContaining("default.later does not exist");
    }

    @Test
    void aDictionaryTakesOnlyTheSettingsOfFormats() {
        assertThatThrownBy(
                        () -> run(
                                "CREATE DICTIONARY d (k UInt64) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE t)) LAYOUT(FLAT()) SETTINGS(final = 1)"))
                .hasMessageContaining("The setting final on a dictionary");
    }

    @Test
    void csvWithoutDoubleQuotesIsRefusedOnlyWhenItIsRead() {
        run("SET format_csv_allow_double_quotes = 0");

        assertThat(run("SELECT 1")).isEqualTo("1");
        assertThatThrownBy(() -> run("SELECT * FROM format(CSV, 'a String', 'x')"))
                .hasMessageContaining("format_csv_allow_double_quotes");
    }

    @Test
    void theReplicationQueueTellsWhenEntriesWerePostponed() {
        assertThat(run("SELECT countIf(last_postpone_time > last_exception_time) FROM system.replication_queue"))
                .isEqualTo("0");
    }
}
