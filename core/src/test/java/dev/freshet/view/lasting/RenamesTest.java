package dev.freshet.view.lasting;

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
import org.junit.jupiter.params.provider.ValueSource;

/** Views follow a renamed table or column, and keep their rows, their columns' names and their streams. */
class RenamesTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid"));
        db.execute(
                "CREATE TABLE t (k UInt32, x UInt32, y UInt32 ALIAS x + 1) ENGINE = ReplacingMergeTree ORDER BY k",
                "CREATE TABLE u (id UInt32, x UInt32, t String) ORDER BY id",
                "INSERT INTO t VALUES (1, 30), (2, 20), (3, 20)",
                "INSERT INTO u VALUES (1, 20, 'a'), (2, 7, 'b')",
                "CREATE DATABASE other");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT x, sum(x) FROM t GROUP BY x",
                "SELECT * FROM t WHERE x > 20",
                "SELECT * EXCEPT x, y FROM default.t",
                "SELECT sum(x) AS x FROM t",
                "SELECT t.x, u.x, u.t FROM t JOIN u ON t.k = u.id",
                "SELECT x, k FROM u JOIN t AS renamed ON renamed.x = u.x",
                "SELECT x, t, k FROM t FINAL JOIN u USING x",
                "SELECT x FROM (SELECT * FROM t) WHERE x IN (SELECT x FROM u)",
                "WITH t AS (SELECT x + 1 AS x FROM default.t) SELECT max(x) FROM t",
                "SELECT arrayMap(x -> x + t.x, [1]), 'x', 't' FROM t",
                "SELECT x FROM u UNION ALL SELECT x FROM t",
                "SELECT k AS `new x`, x FROM t ORDER BY x DESC, k LIMIT 2"
            })
    void aManagedViewFollowsBoth(String query) {
        db.stoppedView("v", "AS " + query);
        db.execute("CREATE STREAM s ON VIEW v APPEND_ONLY = false");
        String read = "SELECT * FROM v ORDER BY ALL";
        List<String> rows = db.rows(read);
        List<String> columns = db.rows("DESCRIBE v");
        db.execute(
                "ALTER TABLE t RENAME COLUMN x TO `new x`",
                "RENAME TABLE t TO other.`new t`",
                "CREATE TABLE t (k UInt32, x UInt32) ORDER BY k");
        db.restart();
        assertThat(db.readPath("v")).startsWith("Fresh");
        assertThat(db.rows(read + " SETTINGS view_read_mode = 'live'")).isEqualTo(rows);
        assertThat(db.rows("DESCRIBE v")).isEqualTo(columns);
        assertThat(db.rows("SELECT * FROM s")).isEmpty();
        db.execute(((String) db.value("SHOW CREATE v")).replaceFirst("\\.v\\b", ".again"));
        assertThat(db.rows(read.replace(" v ", " again "))).isEqualTo(rows);
        assertThat(db.failure("DROP TABLE other.`new t`")).hasMessageContaining("default.v");
    }

    @Test
    void everyKindOfViewFollowsAColumn() {
        db.execute(
                "CREATE VIEW plain AS SELECT x FROM t",
                "CREATE MATERIALIZED VIEW fired ENGINE = Memory AS SELECT * FROM t",
                "CREATE MATERIALIZED VIEW above AS SELECT sum(x) FROM plain",
                "ALTER TABLE t RENAME COLUMN x TO z, ADD COLUMN x UInt32",
                "INSERT INTO t VALUES (4, 5, 6)");
        assertThat(db.rows("SELECT x FROM fired")).containsExactly("5");
        assertThat(db.rows("SELECT * FROM above")).containsExactly("75");
    }

    @Test
    void twoColumnsCanSwapTheirNames() {
        db.execute(
                "ALTER TABLE u ADD COLUMN z UInt32 DEFAULT 1",
                "CREATE MATERIALIZED VIEW v AS SELECT sum(x - z) FROM u");
        db.execute("ALTER TABLE u RENAME COLUMN x TO swap, RENAME COLUMN z TO x, RENAME COLUMN swap TO z");
        assertThat(db.rows("SELECT `sum(minus(x, z))` FROM v SETTINGS view_read_mode = 'live'"))
                .containsExactly("25");
    }

    @Test
    void aViewStaysWithANameThatAnotherTableTakes() {
        db.execute(
                "CREATE MATERIALIZED VIEW v AS SELECT sum(x) FROM t",
                "CREATE VIEW plain AS SELECT sum(x) FROM u",
                "RENAME TABLE t TO old, u TO t");
        assertThat(db.rows("SELECT * FROM v")).containsExactly("27");
        assertThat(db.failure("SELECT * FROM plain")).hasMessageContaining("default.u");
    }

    @Test
    void viewsAndDictionariesUnderAViewCanBeRenamedToo() {
        db.execute(
                "CREATE VIEW plain AS SELECT * FROM t",
                "CREATE MATERIALIZED VIEW below AS SELECT * FROM plain",
                "CREATE DICTIONARY names (id UInt64, t String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE u)) LAYOUT(FLAT()) LIFETIME(0)");
        db.stoppedView("v", "AS SELECT max(dictGet('names', 't', k)) FROM below");
        db.execute("RENAME TABLE t TO t2, plain TO plain2, below TO other.below, names TO names2");
        assertThat(db.readPath("v")).startsWith("Fresh");
        assertThat(db.rows("SELECT * FROM v SETTINGS view_read_mode = 'live'")).containsExactly("b");
    }

    @Test
    void aRenameMustNotFreeAViewFromItsDefinersLimits() {
        db.execute(
                "CREATE USER ann",
                "GRANT SELECT ON t TO ann",
                "GRANT SELECT ON other.* TO ann",
                "CREATE MATERIALIZED VIEW v DEFINER = ann AS SELECT sum(x) FROM t");
        assertThat(db.failure("RENAME TABLE t TO t2")).hasMessageContaining("default.v");
        db.execute("CREATE ROW POLICY p ON t USING k = 1 TO ann");
        assertThat(db.failure("RENAME TABLE t TO other.t")).hasMessageContaining("default.v");
        assertThat(db.rows("SELECT * FROM v")).containsExactly("30");
    }
}
