package dev.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The figures that monitoring tools read. */
class SizesTest {
    @Test
    void tablesPartsAndColumnsAgreeOnTheirBytes(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t PARTITION BY odd ORDER BY n AS SELECT number AS n, number % 2 AS odd FROM numbers(1000)",
                    """
                CREATE TABLE kinds ORDER BY () AS SELECT CAST('{"a": 1}', 'JSON') AS j, toIPv6('::1') AS ip, uniqState(1) AS state,
                    map('a', [1]) AS m, (1, toNullable('x')) AS pair""");

            assertThat(
                            db.rows(
                                    "SELECT total_bytes_uncompressed, total_bytes BETWEEN 1 AND 9000 FROM system.tables WHERE name = 't'"))
                    .containsExactly("9000\t1");
            assertThat(db.rows("SELECT data_uncompressed_bytes FROM system.parts WHERE table = 't'"))
                    .containsExactly("4500", "4500");
            assertThat(db.rows(
                            "SELECT data_uncompressed_bytes FROM system.columns WHERE table = 't' ORDER BY position"))
                    .containsExactly("8000", "1000");
            assertThat(db.rows("SELECT total_bytes > 0 FROM system.tables WHERE name = 'kinds'"))
                    .containsExactly("1");
            assertThat(db.rows("SELECT free_space < total_space FROM system.disks"))
                    .containsExactly("1");
            assertThat(db.rows("SELECT value FROM system.metrics WHERE metric = 'Query'"))
                    .containsExactly("1");
        }
    }

    @Test
    void theLogGroupsTheRunsOfOneQuery(@TempDir Path folder) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t ORDER BY n AS SELECT number AS n FROM numbers(10)",
                    "SELECT n FROM t WHERE n IN (1, 2)",
                    "SELECT n  FROM t WHERE n IN (3,4,5) -- again",
                    "SELECT n FROM t WHERE n > 1");

            assertThat(db.rows("""
                SELECT count() AS runs, sum(read_rows), any(tables) FROM system.query_log WHERE query LIKE 'SELECT n%'
                GROUP BY normalized_query_hash ORDER BY runs""")).containsExactly("1\t10\t['default.t']", "2\t20\t['default.t']");
            assertThat(db.value("SELECT normalizeQuery('SELECT 1, a  + 2 FROM t WHERE b IN (1, 2) /* why */')"))
                    .isEqualTo("SELECT ?, a + ? FROM t WHERE b IN (?..) ");
        }
    }
}
