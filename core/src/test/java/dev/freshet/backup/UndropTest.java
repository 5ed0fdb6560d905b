package dev.freshet.backup;

import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_ROW_POLICY;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UndropTest extends BackupTestBase {
    @Test
    void aTableComesBackAfterARestartWithAllThatFollowsIt() {
        db.execute(
                "CREATE STREAM d.s ON TABLE d.t APPEND_ONLY = false",
                "ALTER TABLE d.t ADD PROJECTION p (SELECT sum(v))",
                "DELETE FROM d.t WHERE k = 1");
        String uuid = db.rows("SELECT uuid FROM system.tables WHERE name = 't'").get(0);
        db.execute("DROP TABLE d.t");
        db.restart();
        assertRows("SELECT database, table, uuid, engine FROM system.dropped_tables", "d\tt\t" + uuid + "\tMergeTree");
        db.execute("UNDROP TABLE d.t", "INSERT INTO d.t VALUES (4, 40)");
        db.restart();
        assertRows("SELECT sum(v) FROM d.t", "90");
        assertRows("SELECT change$action, k FROM d.s", "DELETE\t1", "INSERT\t4");
        assertRows("SELECT * FROM system.dropped_tables");
    }

    @Test
    void viewsComeBackRightAndWithTheirTables() {
        db.execute("CREATE MATERIALIZED VIEW d.fired ENGINE = MergeTree ORDER BY k POPULATE AS SELECT * FROM d.t");
        db.stoppedView("d.total", "AS SELECT sum(v) AS s FROM d.t");
        assertRows("SELECT * FROM d.total", "60");
        db.execute("DROP VIEW d.total", "DELETE FROM d.t WHERE k = 1", "DROP DATABASE d");
        assertRows("SELECT table FROM system.dropped_tables", "t", "fired", "total");
        assertFails("UNDROP TABLE d.t", UNKNOWN_DATABASE, "d");
        db.execute("CREATE DATABASE d");
        assertFails("UNDROP TABLE d.total", UNKNOWN_TABLE, "d.t does not exist");
        db.execute(
                "UNDROP TABLE d.t", "UNDROP TABLE d.total", "UNDROP TABLE d.fired", "INSERT INTO d.t VALUES (4, 40)");
        assertRows("SELECT s, (SELECT sum(v) FROM d.fired) FROM d.total", "90\t100");
        db.execute("REFRESH MATERIALIZED VIEW d.total");
        assertRows("SELECT * FROM d.total", "90");
    }

    @Test
    void aCursorWaitsForItsTableWhileAnotherHasTheName() {
        db.execute(
                "CREATE MATERIALIZED VIEW d.log REFRESH EVERY 1 YEAR APPEND INCREMENTAL ENGINE = Memory AS SELECT k FROM d.t",
                "SYSTEM WAIT VIEW d.log",
                "DROP TABLE d.t",
                "CREATE TABLE d.t ORDER BY k AS SELECT 7 AS k",
                "REFRESH MATERIALIZED VIEW d.log",
                "DROP TABLE d.t SYNC",
                "DROP VIEW d.log",
                "UNDROP TABLE d.t",
                "UNDROP TABLE d.log",
                "INSERT INTO d.t VALUES (4, 40)",
                "REFRESH MATERIALIZED VIEW d.log");
        assertRows("SELECT k FROM d.log", "1", "2", "3", "4", "7");
    }

    @Test
    void aViewDoesNotAppendRowsAgainThatWereAttachedWhileItWasAway() {
        db.execute(
                "CREATE MATERIALIZED VIEW d.log REFRESH EVERY 1 YEAR APPEND INCREMENTAL ENGINE = Memory AS SELECT k FROM d.t",
                "SYSTEM WAIT VIEW d.log",
                "DROP VIEW d.log",
                "ALTER TABLE d.t DETACH PARTITION tuple()",
                "ALTER TABLE d.t ATTACH PARTITION tuple()",
                "UNDROP TABLE d.log",
                "REFRESH MATERIALIZED VIEW d.log");
        assertRows("SELECT k FROM d.log", "1", "2", "3");
    }

    @Test
    void theLatestComesBackUnlessAUuidSaysWhich() {
        db.execute("DROP TABLE d.t", "CREATE TABLE d.t ORDER BY k AS SELECT 7 AS k");
        assertFails("UNDROP TABLE d.t", TABLE_ALREADY_EXISTS, "d.t");
        String first = db.rows("SELECT uuid FROM system.dropped_tables").get(0);
        db.execute("DROP TABLE d.t", "UNDROP TABLE d.t");
        assertRows("SELECT k FROM d.t", "7");
        db.execute("DROP TABLE d.t", "UNDROP TABLE d.t UUID '" + first + "' ON CLUSTER default");
        assertRows("SELECT count() FROM d.t", "3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE d.t SYNC", "DROP TABLE d.t NO DELAY", "DROP DATABASE d SYNC"})
    void syncIsFinal(String drop) {
        db.execute(drop);
        assertFails("UNDROP TABLE d.t", UNKNOWN_TABLE, "no dropped table");
    }

    @Test
    void theRoomIsGivenBackAfterTheTime() {
        Path path = folder.resolve("timed");
        FrozenClock clock = new FrozenClock("2026-01-01T00:00:00Z");
        try (TestDatabase timed =
                new TestDatabase(path, Map.of("database_atomic_delay_before_drop_table_sec", "100"), clock)) {
            timed.execute(
                    "CREATE TABLE small ORDER BY () AS SELECT 1 AS x",
                    "CREATE TABLE big ORDER BY () AS SELECT rand64() AS x FROM numbers(2000000)",
                    "DROP TABLE big");
            clock.advance(Duration.ofSeconds(55));
            timed.execute("DROP TABLE small");
            timed.restart();
            assertThat(path.resolve("data.duckdb").toFile().length()).isGreaterThan(16_000_000);
            clock.advance(Duration.ofSeconds(55));
            TestDatabase.await(
                    "the purge",
                    () -> timed.rows("SELECT table FROM system.dropped_tables").equals(List.of("small")));
            timed.restart();
            timed.execute(
                    "UNDROP TABLE small",
                    "CREATE TABLE again ORDER BY () AS SELECT rand64() AS x FROM numbers(2000000)");
        }
        assertThat(path.resolve("data.duckdb").toFile().length()).isLessThan(28_000_000);
    }

    @Test
    void aDroppedTableIsInNoBackupAndGivesWayToOne() throws IOException {
        db.execute(
                "CREATE TABLE d.gone ORDER BY () AS SELECT 'forgotten' AS word",
                "DROP TABLE d.gone",
                "BACKUP ALL TO File('b')");
        assertThat(Files.readString(files().resolve("b/data.duckdb"), StandardCharsets.ISO_8859_1)
                        .contains("forgotten"))
                .isFalse();
        db.execute("DROP DATABASE d", "RESTORE ALL FROM File('b')");
        assertRows("SELECT count(), (SELECT count() FROM system.dropped_tables) FROM d.t", "3\t0");
    }

    @Test
    void itIsForWhoeverDroppedItAndKeepsItsPolicies() {
        db.execute(
                "CREATE USER ann",
                "CREATE USER bob",
                "GRANT CREATE, DROP, SELECT ON d.* TO ann, bob",
                "CREATE ROW POLICY few ON d.t USING k = 1 TO bob");
        try (Session ann = db.login("ann", "");
                Session bob = db.login("bob", "")) {
            ann.execute("DROP TABLE d.t");
            assertThat(ann.execute("SELECT table FROM system.dropped_tables")).hasToString("t\n");
            assertThat(bob.execute("SELECT table FROM system.dropped_tables")).hasToString("");
            assertThatThrownBy(() -> bob.execute("UNDROP TABLE d.t")).hasMessageEndingWith("(UNKNOWN_TABLE)");
            db.execute("DROP ROW POLICY few ON d.t");
            assertFails("UNDROP TABLE d.t", UNKNOWN_ROW_POLICY, "few ON d.t");
            db.execute("CREATE ROW POLICY few ON d.t USING k = 1 TO bob");
            ann.execute("UNDROP TABLE d.t");
            assertThat(bob.execute("SELECT k FROM d.t")).hasToString("1\n");
        }
    }
}
