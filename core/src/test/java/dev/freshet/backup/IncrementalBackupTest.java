package dev.freshet.backup;

import static dev.freshet.error.ErrorCode.BACKUP_DAMAGED;
import static dev.freshet.error.ErrorCode.BACKUP_NOT_FOUND;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IncrementalBackupTest extends BackupTestBase {
    private int links;

    /** Backs everything up on the link before, and returns the size. */
    private long backUp() throws IOException {
        db.execute("BACKUP ALL TO File('link%d')%s"
                .formatted(links, links == 0 ? "" : " SETTINGS base_backup = File('link%d')".formatted(links - 1)));
        try (Stream<Path> all = Files.list(files().resolve("link" + links++))) {
            return all.mapToLong(file -> file.toFile().length()).sum();
        }
    }

    private void assertRestores(String... queries) {
        try (TestDatabase other = open("restored" + links)) {
            other.execute(
                    "RESTORE ALL FROM File('link%d')".formatted(links - 1),
                    "RESTORE DATABASE d AS e FROM File('link%d')".formatted(links - 1));
            for (String query : queries) {
                assertThat(other.rows(query)).as(query).isEqualTo(db.rows(query));
                assertThat(other.rows(query.replace("d.", "e."))).as(query).isEqualTo(db.rows(query));
            }
        }
    }

    @Test
    void theSizeFollowsTheChange() throws IOException {
        db.execute(
                "CREATE TABLE d.alone ORDER BY k AS SELECT number AS k, sipHash64(number) AS v, hex(sipHash64(k, 1)) AS s FROM numbers(300000)",
                "INSERT INTO d.t SELECT number, sipHash64(number) % 1000000000 FROM numbers(300000)");
        db.stoppedView("d.sums", "AS SELECT k, sum(v) AS s FROM d.t GROUP BY k");
        long full = backUp();
        for (String change : List.of(
                "INSERT INTO %s (k, v) SELECT number, 1 FROM numbers(300)",
                "UPDATE %s SET v = 5 WHERE k %% 1000 = 1", "DELETE FROM %s WHERE k %% 1000 < 2")) {
            db.execute(change.formatted("d.alone"), change.formatted("d.t"), "REFRESH MATERIALIZED VIEW d.sums");
            assertThat(backUp()).as(change).isLessThan(full / 25);
        }
        db.execute("OPTIMIZE TABLE d.alone FINAL");
        assertThat(backUp()).isLessThan(full / 25);
        assertRestores(
                "SELECT count(), sum(sipHash64(*)) FROM d.alone", "SELECT count(), sum(sipHash64(*)) FROM d.sums");
    }

    @Test
    void everyKindOfChangeIsCarried() throws IOException {
        db.execute(
                "CREATE TABLE d.m (k UInt8, x Float64, s Nullable(String), day Date DEFAULT today()) ENGINE = ReplacingMergeTree PARTITION BY k % 2 ORDER BY k",
                "CREATE STREAM d.s ON TABLE d.m APPEND_ONLY = false",
                "INSERT INTO d.m (k, x, s) VALUES (1, 0, NULL), (2, nan, 'NULL'), (3, 1, unhex('FF')), (4, 2, '')");
        backUp();
        for (String change : List.of(
                "INSERT INTO d.m (k, x) VALUES (1, -0.0), (5, 5); OPTIMIZE TABLE d.m FINAL",
                "ALTER TABLE d.m DETACH PARTITION 0; TRUNCATE d.t",
                "ALTER TABLE d.m ADD COLUMN n UInt8 DEFAULT k; ALTER TABLE d.m ATTACH PARTITION 0; INSERT INTO d.t VALUES (1, 1), (1, 1)",
                "UPDATE d.m SET day = today() - 9 WHERE k = 3; ALTER TABLE d.m MODIFY TTL day + INTERVAL 1 DAY; OPTIMIZE TABLE d.m FINAL",
                "DROP TABLE d.t; RESTORE TABLE d.t FROM File('link0'); ALTER TABLE d.t MODIFY COLUMN v String")) {
            db.execute(change.split("; ", -1));
            backUp();
            assertRestores(
                    "SELECT *, _block_number FROM d.m ORDER BY k",
                    "SELECT * FROM d.t ORDER BY k",
                    "SELECT change$action, k, x FROM d.s ORDER BY 1, 2");
        }
    }

    @Test
    void theSameIdsAndVersionsMayStandForOtherRows() throws IOException {
        db.execute("INSERT INTO d.t VALUES (4, 0)");
        backUp();
        db.close();
        db = open("stranger");
        db.execute(
                "CREATE DATABASE d",
                "CREATE TABLE d.t (k UInt32, v Int64) ORDER BY k",
                "INSERT INTO d.t VALUES (1, 10), (2, 21), (3, 30)",
                "INSERT INTO d.t VALUES (4, 1)");
        backUp();
        assertRestores("SELECT * FROM d.t ORDER BY k");
        db.execute("DROP DATABASE d", "RESTORE ALL FROM File('link0')", "INSERT INTO d.t VALUES (5, 5)");
        backUp();
        assertRestores("SELECT * FROM d.t ORDER BY k");
    }

    private void makeChain() throws IOException {
        for (int i = 0; i < 3; i++) {
            db.execute("UPDATE d.t SET v = v + 1 WHERE k = " + (i + 1));
            backUp();
        }
        db.execute("BACKUP ALL TO File('rival') SETTINGS base_backup = File('link0')", "DROP DATABASE d");
    }

    private void assertRefused(ErrorCode code, String link) {
        assertFails("RESTORE ALL FROM File('link2')", code, link);
        assertFails("RESTORE TABLE d.t FROM File('link2')", code, link);
        assertFails("BACKUP ALL TO File('next') SETTINGS base_backup = File('link2')", code, link);
        assertThat(db.rows("SHOW DATABASES")).doesNotContain("d");
        assertThat(files().resolve("next")).doesNotExist();
    }

    @Test
    void damageAnywhereIsRefusedBeforeAnythingChanges() throws IOException {
        makeChain();
        for (String name : List.of(
                "link0/data.duckdb",
                "link1/data.duckdb.part",
                "link2/data.duckdb.part",
                "link1/data.duckdb.manifest",
                "link2/data.duckdb.manifest")) {
            Path file = files().resolve(name);
            String link = name.substring(0, 5);
            byte[] sound = Files.readAllBytes(file);
            for (int place : List.of(0, sound.length / 2, sound.length - 5)) {
                byte[] flipped = sound.clone();
                flipped[place] ^= 1;
                Files.write(file, flipped);
                assertRefused(BACKUP_DAMAGED, link);
            }
            Files.write(file, Arrays.copyOf(sound, sound.length - 1));
            assertRefused(BACKUP_DAMAGED, link);
            Files.delete(file);
            assertRefused(BACKUP_DAMAGED, link);
            Files.write(file, sound);
        }
        Files.move(files().resolve("link1"), files().resolve("moved"));
        assertRefused(BACKUP_NOT_FOUND, "link1");
        Files.move(files().resolve("rival"), files().resolve("link1"));
        assertRefused(BACKUP_DAMAGED, "link1");

        db.execute("RESTORE ALL FROM File('link2') SETTINGS base_backup = File('moved')");
        assertRows("SELECT v FROM d.t", "11", "21", "31");
    }

    @Test
    void aChainMayMoveAsAWholeAndMixPartsWithEverything() throws IOException {
        db.execute(
                "BACKUP TABLE d.t TO File('here/one')",
                "CREATE TABLE d.u ORDER BY n AS SELECT 1 AS n",
                "DELETE FROM d.t WHERE k = 1",
                "BACKUP ALL TO File('here/two') SETTINGS base_backup = File('here/one')",
                "DELETE FROM d.t WHERE k = 2",
                "BACKUP TABLE d.t AS renamed TO File('here/three') SETTINGS base_backup = File('here/two')");
        Files.move(files().resolve("here"), files().resolve("there"));
        db.execute("RESTORE ALL FROM File('there/three')");
        assertRows("SELECT k FROM renamed", "3");
        assertFails("RESTORE TABLE d.u AS u FROM File('there/three')", UNKNOWN_DATABASE, "in the backup");
    }
}
