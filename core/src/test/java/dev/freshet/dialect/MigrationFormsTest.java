package dev.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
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
    void aDatabaseIsRenamedWithItsTablesUnlessSomethingNamesIt(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE DATABASE old",
                    "CREATE TABLE old.t (k UInt8, PROJECTION p (SELECT k, count() GROUP BY k)) ORDER BY k",
                    "INSERT INTO old.t VALUES (1), (1)",
                    "CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY k AS SELECT k FROM old.t");
            assertThat(db.failure("RENAME DATABASE old TO new").getMessage()).contains("default.v names the database");
            db.execute(
                    "DROP VIEW v",
                    "CREATE USER ann IDENTIFIED BY 'a secret'",
                    "GRANT ALL ON new.* TO ann",
                    "GRANT DROP ON old.* TO ann");
            assertThat(db.failure("RENAME DATABASE old TO default").getMessage())
                    .contains("already exists");
            try (Session ann = db.login("ann", "a secret")) {
                assertThatThrownBy(() -> ann.execute("RENAME DATABASE old TO new"))
                        .hasMessageContaining("SELECT");
            }
            db.execute("RENAME DATABASE old TO new", "INSERT INTO new.t VALUES (1)");
            db.restart();
            assertThat(db.rows("SHOW DATABASES")).contains("new").doesNotContain("old");
            assertThat(db.rows("SELECT k, count() FROM new.t GROUP BY k")).containsExactly("1\t3");
        }
    }

    @Test
    void anInsertIntoAFileNeedsTheGrantAndStaysInItsFolder(@TempDir Path folder, @TempDir Path files) {
        String insert = "INSERT INTO FUNCTION file('a.csv') SELECT 1";
        try (TestDatabase db = new TestDatabase(folder, Map.of("user_files_path", files.toString()))) {
            db.execute("CREATE USER ann IDENTIFIED BY 'a secret'");
            try (Session ann = db.login("ann", "a secret")) {
                assertThatThrownBy(() -> ann.execute(insert)).hasMessageContaining("FILE");
            }
            db.failure(insert.replace("a.csv", folder.resolve("a.csv").toString()));
            assertThat(folder.resolve("a.csv")).doesNotExist();
            db.failure(insert.replace("SELECT 1", "SELECT throwIf(number = 99999) FROM numbers(100000)"));
            db.execute("CREATE TABLE t (k UInt8) ORDER BY k", "CREATE STREAM s ON TABLE t");
            assertThat(db.failure(insert.replace("SELECT 1", "SELECT k FROM s WITH CONSUME"))
                            .getMessage())
                    .contains("WITH CONSUME");
            assertThat(files).isEmptyDirectory();
        }
    }

    @Test
    void aCycleInAHierarchyIsAnError() {
        run(
                "CREATE DICTIONARY d (id UInt64, up UInt64 HIERARCHICAL) PRIMARY KEY id SOURCE(CLICKHOUSE(QUERY 'SELECT number + 1 AS id, 2 - number AS up FROM numbers(2)')) LAYOUT(FLAT())");
        assertThatThrownBy(() -> run("SELECT dictGetHierarchy('d', 1)")).hasMessageContaining("cycle");
    }

    @Test
    void resourcesAndWorkloadsOfQueriesAreAcceptedUnlessTheyWouldTurnQueriesAway() {
        run("CREATE RESOURCE cpu (MASTER THREAD, WORKER THREAD)");
        assertThat(run("SELECT 1 SETTINGS workload = 'reports'")).isEqualTo("1");
        run("DROP RESOURCE IF EXISTS cpu");
        assertThatThrownBy(() -> run("CREATE RESOURCE slots (QUERY)")).hasMessageContaining("NOT_IMPLEMENTED");
        assertThatThrownBy(() -> run("CREATE TABLE series () ENGINE = TimeSeries"))
                .hasMessageContaining("engine TimeSeries is not supported");
        assertThatThrownBy(() -> run("CREATE TABLE empty () ENGINE = Memory")).isInstanceOf(QueryException.class);
    }

    @Test
    void aManagedViewCannotFollowAViewWhoseTablesAreNotKnown() {
        run("CREATE VIEW early AS SELECT * FROM t WHERE k = {k:UInt8}");
        run("CREATE TABLE t (k UInt8) ORDER BY k");
        assertThatThrownBy(() -> run("CREATE MATERIALIZED VIEW v AS SELECT count() FROM early(k = 1)"))
                .hasMessageContaining("Create it again");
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
