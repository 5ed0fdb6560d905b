package dev.freshet.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.testing.StoredFolders;
import dev.freshet.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions skip their test for bytes on columns that never held any, so every way into a column must be noticed. */
class BinaryStringsTest {
    private static final String MARK = "\\xF4\\x8F\\xBF\\xBF";

    @TempDir
    private Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (1, 'a\\xC3')",
                "INSERT INTO t SELECT 1, substring(s, 1, 2) FROM source",
                "INSERT INTO t SELECT 1, max(unhex(digits)) FROM source",
                "INSERT INTO t SELECT 1, arrayJoin(arrayMap(x -> unhex(x), [digits])) FROM source",
                "INSERT INTO t SELECT 1, (SELECT id FROM source)",
                "INSERT INTO t SELECT 1, s FROM source WHERE 0 UNION ALL SELECT 1, id FROM source",
                "INSERT INTO t VALUES (1, 'text'); UPDATE t SET s = unhex('61C3') WHERE 1",
                "INSERT INTO t VALUES (1, 'text'); UPDATE t SET s = (SELECT id FROM source) WHERE 1",
                "CREATE MATERIALIZED VIEW feed TO t AS SELECT 1 AS k, unhex(digits) AS s FROM source; INSERT INTO source (digits) VALUES ('61C3')",
                "INSERT INTO t VALUES (1, ''); ALTER TABLE t DROP COLUMN s; ALTER TABLE t ADD COLUMN s String DEFAULT 'a\\xC3'",
                "INSERT INTO t VALUES (1, 'a\\xC3'); ALTER TABLE t MODIFY COLUMN s Nullable(String)",
                "INSERT INTO t VALUES (1, 'a\\xC3'); ALTER TABLE t DETACH PARTITION tuple(); ALTER TABLE t ATTACH PARTITION tuple()",
                "CREATE TABLE u AS t; INSERT INTO u VALUES (1, 'a\\xC3'); ALTER TABLE t REPLACE PARTITION tuple() FROM u"
            })
    void bytesAreSeenHoweverTheyCame(String statements) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE source (s String, digits String, id String) ORDER BY s",
                    "INSERT INTO source VALUES ('aé', '61C3', 'a\\xC3')",
                    "CREATE TABLE t (k UInt8, s String) ORDER BY k");
            db.execute(statements.split("; "));
            db.stoppedView("v", "AS SELECT s, count() AS n FROM t GROUP BY s");

            for (int round = 0; round < 2; round++) {
                assertThat(db.rows("SELECT length(s), hex(s) FROM t")).containsExactly("2\t61C3");
                assertThat(db.rows("SELECT length(s), hex(s) FROM v")).containsExactly("2\t61C3");
                db.restart();
            }
        }
    }

    @Test
    void aColumnIsListedAgainAfterTheStatementThatFirstBroughtBytesFailed() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (k UInt8, s String) ORDER BY k",
                    "CREATE MATERIALIZED VIEW guard ENGINE = Memory AS SELECT throwIf(k = 0) AS passed FROM t");
            db.failure("INSERT INTO t VALUES (0, '\\x80')");
            db.execute("INSERT INTO t VALUES (1, '\\x80')");
            db.restart();

            assertThat(db.rows("SELECT length(s) FROM t")).containsExactly("1");
        }
    }

    @Test
    void aRestoredDatabaseKnowsItsBytes() {
        try (TestDatabase db = new TestDatabase(folder.resolve("first"))) {
            db.execute(
                    "CREATE TABLE t (s String DEFAULT '\\x81', k UInt8) ORDER BY s",
                    "INSERT INTO t VALUES ('\\x80', 1)",
                    "BACKUP ALL TO File('%s')".formatted(folder.resolve("backup")));
        }
        try (TestDatabase db = new TestDatabase(folder.resolve("second"))) {
            db.execute("RESTORE ALL FROM File('%s')".formatted(folder.resolve("backup")));
            assertThat(db.rows("SELECT hex(s) FROM t")).containsExactly("80");
            db.restart();
            db.execute("INSERT INTO t (k) VALUES (2)");

            assertThat(db.rows("SELECT hex(s) FROM t ORDER BY s")).containsExactly("80", "81");
        }
    }

    @Test
    void valuesOutputIsAStatementsText() {
        try (TestDatabase db = new TestDatabase(folder);
                Session session = db.newSession()) {
            ByteArrayOutputStream values = new ByteArrayOutputStream();
            session.request("SELECT 'é\\xFF', ['\\x80\\x81'] FORMAT Values").writeTo(values);
            db.execute(
                    "CREATE TABLE t (s String, a Array(String)) ORDER BY s",
                    "INSERT INTO t VALUES " + values.toString(UTF_8));

            assertThat(db.rows("SELECT hex(s), hex(a[1]) FROM t")).containsExactly("C3A9FF\t8081");
            assertThat(db.failure("SELECT CAST(1 AS Enum8('\\xFF' = 1))")).hasMessageContaining("not UTF-8");
        }
    }

    @Test
    void programsGetTheBytes() {
        try (Freshet db = Freshet.temporary();
                Session session = db.session()) {
            assertThat(session.execute("SELECT unhex('C3A9FF')").bytes(0, 0)).containsExactly(0xC3, 0xA9, 0xFF);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void textWithTheMarkAndStreamsComeWholeFromFormatOne(boolean asBackup) throws IOException {
        Path old = Files.createDirectory(folder.resolve("old"));
        StoredFolders.unpack("format-1-strings", old);
        try (TestDatabase db = new TestDatabase(asBackup ? folder.resolve("new") : old)) {
            if (asBackup) {
                db.execute("RESTORE ALL FROM File('%s')".formatted(old));
            }
            db.restart();
            db.execute("INSERT INTO marks (id, s) VALUES (3, 'a %s')".formatted(MARK));

            assertThat(db.rows("SELECT hex(s), hex(parts[1].1), parts[1].2, length(note) FROM marks ORDER BY id"))
                    .containsExactly(
                            "6120F48FBFBF\tF48FBFBF62\t1.5\t10", "706C61696E\t\t0\t10", "6120F48FBFBF\t\t0\t10");
            assertThat(db.rows("SELECT n FROM per_mark WHERE s = 'a %s'".formatted(MARK)))
                    .containsExactly("2");
            // Both views use a function whose spelling has changed since.
            assertThat(db.rows("SELECT id FROM of_starts ORDER BY id")).containsExactly("1", "2", "3");
            assertThat(db.rows("SELECT length(s), n FROM of_per_mark ORDER BY s"))
                    .containsExactly("6\t2", "5\t1");
            db.execute("SELECT * FROM of_per_mark WITH CONSUME", "INSERT INTO marks (id, s) VALUES (4, 'new')");
            assertThat(db.rows("SELECT s FROM of_per_mark")).containsExactly("new");
        }
        assertThat(old.resolve("format_version")).hasContent(asBackup ? "1" : "2");
    }
}
