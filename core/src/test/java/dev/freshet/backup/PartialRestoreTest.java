package dev.freshet.backup;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_RESTORE_TABLE;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_SETTING;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartialRestoreTest extends BackupTestBase {
    @Test
    void aListPicksAndRenamesAtBothEnds() {
        db.execute(
                "CREATE TABLE d.skipped AS d.t",
                "CREATE TABLE a ORDER BY n AS SELECT 1 AS n",
                "CREATE TABLE b ORDER BY n AS SELECT 2 AS n",
                "CREATE DATABASE vacant",
                "BACKUP DATABASE d EXCEPT TABLES skipped, d.absent, TABLE a, TABLE b AS c, DATABASE vacant TO File('some')");
        try (TestDatabase other = open("other")) {
            other.execute("CREATE TABLE mine ORDER BY n AS SELECT 0 AS n", "RESTORE ALL FROM File('some')");
            other.execute("RESTORE TABLE c AS fresh.z FROM File('some')");
            other.restart();
            assertThat(
                            other.rows(
                                    "SELECT database, name, total_rows FROM system.tables WHERE database != 'system' ORDER BY ALL"))
                    .containsExactly("d\tt\t3", "default\ta\t1", "default\tc\t1", "default\tmine\t1", "fresh\tz\t1");
            assertThat(other.rows("SHOW DATABASES")).contains("vacant");
            assertThat(other.rows("SELECT * FROM fresh.z")).containsExactly("2");
        }
        assertFails("RESTORE TABLE b FROM File('some')", UNKNOWN_TABLE, "in the backup");
        assertThatThrownBy(() -> open("files/some")).hasMessageEndingWith("(CORRUPTED_DATA)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALL TO File('b')|DATABASE d AS e", "DATABASE d AS e TO File('b')|DATABASE e"})
    void theViewsOfACopyReadTheCopy(String statements) {
        db.execute(
                "CREATE DICTIONARY d.lookup (k UInt32, v Int64) PRIMARY KEY k SOURCE(CLICKHOUSE(DB 'd' TABLE 't')) LAYOUT(HASHED()) LIFETIME(0)",
                "CREATE TABLE d.keys ORDER BY k AS SELECT toUInt32(4) AS k",
                "CREATE TABLE d.wide AS d.t ENGINE = Merge('d', '^t$')",
                "CREATE TABLE d.spread AS d.t ENGINE = Distributed('default', 'd', 't')",
                "CREATE TABLE d.filled (k UInt32, v Int64 DEFAULT dictGet('d.lookup', 'v', k), PROJECTION p (SELECT sum(v))) ORDER BY k",
                "CREATE MATERIALIZED VIEW d.managed AS SELECT sum(d.t.v) AS s FROM d.t",
                "CREATE MATERIALIZED VIEW d.above AS SELECT s FROM d.managed",
                "CREATE VIEW d.looked AS SELECT dictGet('d.lookup', 'v', 4)",
                "CREATE VIEW d.among AS SELECT count() FROM d.t WHERE k IN d.keys",
                "CREATE VIEW d.merged AS SELECT sum(v) FROM merge('d', '^t$')",
                "CREATE VIEW d.called AS SELECT v FROM d.t WHERE k = {k:UInt32}",
                "CREATE VIEW d.caller AS SELECT * FROM d.called(k = 4)",
                "USE d",
                "CREATE MATERIALIZED VIEW fired ENGINE = MergeTree ORDER BY k POPULATE AS WITH w AS (SELECT * FROM t) SELECT k, v FROM w",
                "USE default",
                "REFRESH MATERIALIZED VIEW d.above",
                "BACKUP " + statements.split("\\|", -1)[0]);
        assertThat(warnings("RESTORE " + statements.split("\\|", -1)[1] + " FROM File('b')"))
                .isEmpty();
        assertRows("SELECT * FROM e.above", "60");
        db.execute(
                "INSERT INTO e.spread VALUES (4, 40)",
                "INSERT INTO e.filled (k) VALUES (4)",
                "INSERT INTO d.t VALUES (5, 1)",
                "TRUNCATE d.keys");
        for (int round = 0; round < 2; round++) {
            for (String total : List.of(
                    "* FROM e.managed",
                    "* FROM e.above",
                    "* FROM e.merged",
                    "sum(v) FROM e.fired",
                    "sum(v) FROM e.wide")) {
                assertRows("SELECT " + total, "100");
                assertRows("SELECT " + total.replace("e.", "d."), "61");
            }
            for (String value : List.of("* FROM e.looked", "* FROM e.caller", "sum(v) FROM e.filled")) {
                assertRows("SELECT " + value, "40");
            }
            assertRows("SELECT * FROM e.among", "1");
            db.restart();
        }
        db.execute("REFRESH MATERIALIZED VIEW e.fired FULL", "DROP DATABASE d");
        assertRows("SELECT sum(v) FROM e.fired", "100");
    }

    @Test
    void aViewFollowsItsTableToAnotherNameAndStillIgnoresALaterColumn() {
        db.execute(
                "USE d",
                "CREATE VIEW joined AS SELECT t.k, n FROM t, (SELECT 7 AS n) AS other WHERE d.t.k = 1",
                "ALTER TABLE t ADD COLUMN n UInt8",
                "BACKUP DATABASE d TO File('b')",
                "RESTORE TABLE t AS u, VIEW joined AS e.joined FROM File('b')",
                "TRUNCATE t");
        assertRows("SELECT * FROM e.joined", "1\t7");
    }

    @Test
    void aComputedNameIsNotLeftPointingAtTheOriginal() {
        db.execute(
                "CREATE DICTIONARY d.lookup (k UInt32, v Int64) PRIMARY KEY k SOURCE(CLICKHOUSE(DB 'd' TABLE 't')) LAYOUT(HASHED()) LIFETIME(0)",
                "CREATE VIEW d.sly AS SELECT dictGet(concat('d', '.lookup'), 'v', 1) AS v",
                "BACKUP DATABASE d TO File('b')");
        assertFails("RESTORE DATABASE d AS e FROM File('b')", CANNOT_RESTORE_TABLE, "would still read d.t");
        assertThat(db.rows("SHOW DATABASES")).doesNotContain("e");
    }

    @Test
    void streamsAndCursorsGoOnFromTheBackup() {
        db.execute(
                "CREATE TABLE d.p (k UInt8) PARTITION BY k ORDER BY k",
                "CREATE STREAM d.arrivals ON TABLE d.p APPEND_ONLY = true",
                "INSERT INTO d.p VALUES (1)",
                "SELECT * FROM d.arrivals WITH CONSUME",
                "ALTER TABLE d.p DETACH PARTITION 1",
                "CREATE STREAM d.s ON TABLE d.t APPEND_ONLY = false",
                "CREATE MATERIALIZED VIEW d.log REFRESH EVERY 1 YEAR APPEND INCREMENTAL ENGINE = MergeTree ORDER BY k AS SELECT k FROM d.t",
                "SYSTEM WAIT VIEW d.log",
                "DELETE FROM d.t WHERE k = 1",
                "INSERT INTO d.t VALUES (4, 40)",
                "BACKUP DATABASE d TO File('b')",
                "RESTORE DATABASE d AS e FROM File('b')",
                "REFRESH MATERIALIZED VIEW e.log",
                "ALTER TABLE e.p ATTACH PARTITION 1");
        assertRows("SELECT change$action, k FROM e.s", "DELETE\t1", "INSERT\t4");
        assertRows("SELECT k FROM e.log", "1", "2", "3", "4");
        assertRows("SELECT k FROM e.p", "1");
        assertRows("SELECT k FROM e.arrivals");
        assertFails("RESTORE TABLE d.log AS d.log2 FROM File('b')", CANNOT_RESTORE_TABLE, "its cursor");
        assertFails("RESTORE TABLE d.s AS d.s2 FROM File('b')", CANNOT_RESTORE_TABLE, "its offset");
        db.execute("TRUNCATE d.t");
        assertFails("RESTORE TABLE d.t FROM File('b')", CANNOT_RESTORE_TABLE, "append the restored rows again");
    }

    @Test
    void aLookbackViewKeepsRowsThatItsSourceHasLost() {
        db.execute(
                "CREATE TABLE d.events ORDER BY day AS SELECT today() - 100 AS day",
                "CREATE MATERIALIZED VIEW d.daily REFRESH EVERY 1 YEAR LOOKBACK 2 DAY ON day ENGINE = MergeTree ORDER BY day AS SELECT day, count() AS n FROM d.events GROUP BY day",
                "SYSTEM WAIT VIEW d.daily",
                "TRUNCATE d.events",
                "BACKUP DATABASE d AS x TO File('b')",
                "RESTORE DATABASE x AS e FROM File('b')",
                "INSERT INTO e.events VALUES (today())",
                "REFRESH MATERIALIZED VIEW e.daily");
        assertRows("SELECT count() FROM e.daily", "2");
    }

    @Test
    void whatWouldRepeatOrLoseRowsIsLeftOutWithAWarning() {
        db.execute(
                "CREATE TABLE sink AS d.t",
                "CREATE MATERIALIZED VIEW d.feed TO sink AS SELECT * FROM d.t",
                "CREATE MATERIALIZED VIEW d.total AS SELECT sum(v) AS s FROM d.t",
                "CREATE STREAM d.s ON VIEW d.total",
                "BACKUP DATABASE d TO File('b')");
        assertThat(warnings("RESTORE DATABASE d AS e FROM File('b')"))
                .satisfiesExactly(
                        feed -> assertThat(feed).startsWith("d.feed was left out"),
                        stream -> assertThat(stream).startsWith("d.s was left out"));
        db.execute("RENAME TABLE d.feed TO d.renamed");
        assertFails("RESTORE TABLE d.feed FROM File('b')", CANNOT_RESTORE_TABLE, "would write to default.sink");
        db.execute(
                "DROP TABLE d.renamed",
                "RESTORE TABLE d.feed FROM File('b')",
                "INSERT INTO e.t VALUES (8, 0)",
                "INSERT INTO d.t VALUES (9, 0)");
        assertRows("SELECT k FROM sink", "9");
    }

    @Test
    void aTableThatExistsIsFilledUnderItsViews() {
        db.execute("CREATE MATERIALIZED VIEW d.fired ENGINE = MergeTree ORDER BY k POPULATE AS SELECT * FROM d.t");
        db.stoppedView("total", "AS SELECT sum(v) AS s FROM d.t");
        db.execute("BACKUP DATABASE d TO File('b')");
        assertFails("RESTORE DATABASE d FROM File('b')", CANNOT_RESTORE_TABLE, "allow_non_empty_tables");
        db.execute(
                "TRUNCATE d.t",
                "TRUNCATE d.fired",
                "REFRESH MATERIALIZED VIEW total",
                "RESTORE DATABASE d FROM File('b')");
        assertRows("SELECT s, (SELECT sum(v) FROM d.fired) FROM total", "60\t60");
        assertThat(warnings("RESTORE TABLE d.t FROM File('b') SETTINGS allow_non_empty_tables = true"))
                .singleElement()
                .asString()
                .contains("d.fired");
        assertRows("SELECT s, (SELECT sum(v) FROM d.fired) FROM total", "120\t60");

        db.execute("TRUNCATE d.t", "ALTER TABLE d.t MODIFY COMMENT 'other'");
        assertFails("RESTORE TABLE d.t FROM File('b')", CANNOT_RESTORE_TABLE, "not defined as in the backup");
        db.execute(
                "RESTORE TABLE d.t FROM File('b') SETTINGS allow_different_table_def = 1",
                "ALTER TABLE d.t ADD COLUMN w UInt8");
        assertRows("SELECT s FROM total", "60");
        assertFails(
                "RESTORE TABLE d.t FROM File('b') SETTINGS allow_different_table_def = 1, allow_non_empty_tables = 1",
                CANNOT_RESTORE_TABLE,
                "columns");
    }

    @Test
    void theLatestRowStillWinsInATableThatWasFilled() {
        db.execute(
                "CREATE TABLE d.r (k UInt32, v UInt32) ENGINE = ReplacingMergeTree ORDER BY k",
                "SYSTEM STOP MERGES d.r",
                "INSERT INTO d.r SELECT number, 2 FROM numbers(200000)",
                "INSERT INTO d.r SELECT number, 1 FROM numbers(200000)",
                "UPDATE d.r SET v = 3 WHERE v = 2",
                "BACKUP TABLE d.r TO File('b')",
                "TRUNCATE d.r",
                "RESTORE TABLE d.r FROM File('b')");
        assertRows("SELECT count(), max(v) FROM d.r FINAL", "200000\t1");
    }

    @Test
    void structureOnlyHoldsAtEitherEnd() {
        db.execute(
                "CREATE STREAM d.s ON TABLE d.t",
                "BACKUP DATABASE d TO File('bare') SETTINGS structure_only = true",
                "BACKUP ALL TO File('all')",
                "RESTORE DATABASE d AS e FROM File('bare')",
                "RESTORE DATABASE d AS f FROM File('all') SETTINGS structure_only = 1");
        for (String database : List.of("e", "f")) {
            db.execute("INSERT INTO " + database + ".t VALUES (7, 7)");
            assertRows("SELECT k FROM " + database + ".t UNION ALL SELECT k FROM " + database + ".s", "7", "7");
        }
    }

    @Test
    void bytesAndDetachedTablesComeBackAsTheyWere() {
        db.execute(
                "CREATE TABLE d.raw ORDER BY () AS SELECT unhex('61FF') AS s, [unhex('C3')] AS a",
                "ALTER TABLE d.raw MODIFY COMMENT '\\xFF'",
                "DETACH TABLE d.t",
                "BACKUP DATABASE d TO File('b')",
                "BACKUP ALL TO File('all')",
                "RESTORE DATABASE d AS e FROM File('b')");
        db.restart();
        assertRows("SELECT length(s), hex(s), hex(a[1]) FROM e.raw", "2\t61FF\tC3");
        assertFails("SELECT * FROM e.t", UNKNOWN_TABLE, "e.t");
        db.execute("ATTACH TABLE e.t");
        assertRows("SELECT count() FROM e.t", "3");
    }

    @Test
    void settingsWorkOrAreRefusedByName() {
        assertRows(
                "BACKUP TABLE d.t ON CLUSTER default TO File('b') SETTINGS id = 'mine', compression_level = 3, max_execution_time = 600, async = 0 SYNC FORMAT TSV",
                "mine\tBACKUP_CREATED");
        assertFails("BACKUP TABLE d.t TO File('c') ASYNC", NOT_IMPLEMENTED, "ASYNC");
        assertFails("BACKUP TABLE d.t TO File('c') SETTINGS async = 1", NOT_IMPLEMENTED, "ASYNC");
        assertFails("BACKUP TABLE d.t TO File('c') SETTINGS password = 'x'", NOT_IMPLEMENTED, "password");
        assertFails("BACKUP TABLE d.t TO File('c') SETTINGS shard_num = 1", UNKNOWN_SETTING, "shard_num");
        assertFails("BACKUP TABLE d.t PARTITION 1 TO File('c')", NOT_IMPLEMENTED, "PARTITION");
        assertFails("BACKUP TABLE d.t TO Disk('x', 'c')", NOT_IMPLEMENTED, "DISK");
        assertFails("BACKUP TABLE system.users TO File('c')", NOT_IMPLEMENTED, "System tables");
        assertFails("BACKUP TABLE d.t, TABLE d.t AS u TO File('c')", BAD_ARGUMENTS, "two names");
        assertFails(
                "RESTORE TABLE d.t AS u FROM File('b') SETTINGS create_table = 'must-exist'",
                UNKNOWN_TABLE,
                "default.u");
        assertFails("RESTORE TABLE d.t FROM File('b') SETTINGS create_table = 'create'", TABLE_ALREADY_EXISTS, "d.t");
        assertFails("RESTORE TABLE d.t AS x.t FROM File('b') SETTINGS create_database = 0", UNKNOWN_DATABASE, "x");
        assertThat(files().toFile().list()).containsExactly("b");
    }

    @Test
    void restoresAndReadersGoOnSideBySide() {
        db.execute("BACKUP TABLE d.t TO File('b')");
        List<String> counts = IntStream.range(0, 12)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> {
                            try (Session session = db.newSession()) {
                                session.execute(
                                        "SELECT max(sipHash64(number)) FROM numbers(%d), d.t".formatted(i * 50_000));
                                session.execute("RESTORE TABLE d.t AS t%d FROM File('b')".formatted(i));
                                return session.execute("SELECT count() FROM t" + i)
                                        .toString();
                            }
                        },
                        work -> new Thread(work).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
        assertThat(counts).containsOnly("3\n");
    }
}
