package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** 0 and -0 are equal and print differently. What a view shows must not depend on which of them it met first. */
class EqualValuesTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"));
        db.execute(
                "CREATE TABLE t (id UInt8, x Float64, y Nullable(Float32)) ORDER BY id",
                "INSERT INTO t VALUES (1, -0.0, -0.0), (2, -nan, NULL)");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT x, count() FROM t GROUP BY x",
                "SELECT toString(x), 1 / y, count() FROM t GROUP BY x, y",
                "SELECT DISTINCT x, y FROM t",
                "SELECT (x, 1) AS pair, count() FROM t GROUP BY pair",
                "SELECT [[x], []] AS nested, map('k', (y, 'a')) AS m, count() FROM t GROUP BY nested, m",
                "SELECT x, y, count() FROM t GROUP BY ROLLUP(x, y)",
                "SELECT x FROM t UNION DISTINCT SELECT x FROM t",
                "SELECT x FROM t INTERSECT DISTINCT SELECT x FROM t",
                "SELECT min(x), max(x), min(y), min([x]), max((y, 1)) FROM t",
                "SELECT groupUniqArray(y), any(y), sumDistinct(y) FROM t",
                "SELECT x FROM t LIMIT 1 BY x"
            })
    void aViewForgetsTheSignOfARowThatHasGone(String query) {
        db.stoppedView("v", "AS " + query);

        db.execute("INSERT INTO t VALUES (3, 0, 0), (4, nan, NULL)", "DELETE FROM t WHERE id < 3");

        db.assertEqualsQuery("v", query);
        assertThat(db.refresh("v")).startsWith("Incremental");
        db.assertEqualsQuery("v", query);
        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1\t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"x", "[(x, 1)]"})
    void checkViewSeesTheSign(String value) {
        db.execute("CREATE MATERIALIZED VIEW v ENGINE = Memory POPULATE AS SELECT id, " + value + " AS z FROM t");
        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1\t");

        db.execute("UPDATE t SET x = 0 WHERE id = 1");

        assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("0\t2\t2\t1\t1\t");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT groupUniqArray(x), topK(1)(x) FROM t WHERE id = 1",
                "SELECT x FROM t INTERSECT SELECT x FROM t"
            })
    void aViewFollowsAChangeOfSignAlone(String query) {
        db.stoppedView("v", "AS " + query);
        db.execute("UPDATE t SET x = 0 WHERE id = 1");

        db.assertEqualsQuery("v", query);
        db.refresh("v");
        db.assertEqualsQuery("v", query);
    }

    @Test
    void soDoesAStream() {
        db.execute("CREATE STREAM s ON TABLE t APPEND_ONLY = false", "UPDATE t SET x = 0 WHERE id = 1");

        assertThat(db.rows("SELECT change$action, x FROM s")).containsExactly("DELETE\t-0", "INSERT\t0");
    }

    @Test
    void aRefreshableViewRemovesTheRightZero() {
        db.execute(
                "INSERT INTO t VALUES (3, 0, 0), (4, -0.0, 0), (5, 0, 0)",
                "CREATE MATERIALIZED VIEW v REFRESH EVERY 1 YEAR ENGINE = Memory AS SELECT x FROM t",
                "SYSTEM WAIT VIEW v",
                "DELETE FROM t WHERE id IN (3, 5)");

        assertThat(db.refresh("v")).startsWith("Incremental");
        assertThat(db.rows("SELECT x FROM v WHERE x = 0")).containsExactly("-0", "-0");
    }
}
