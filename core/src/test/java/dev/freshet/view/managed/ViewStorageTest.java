package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a managed view leaves in DuckDB, seen by opening the closed database's file. */
class ViewStorageTest {
    @TempDir
    Path folder;

    private long inFile(String sql) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:" + folder.resolve("data.duckdb"));
                Statement statement = connection.createStatement()) {
            if (!statement.execute(sql)) {
                return statement.getUpdateCount();
            }
            try (ResultSet result = statement.getResultSet()) {
                result.next();
                return result.getLong(1);
            }
        }
    }

    private static void createView(TestDatabase db) {
        db.execute("CREATE TABLE t ORDER BY k AS SELECT number AS k, 1 AS n FROM numbers(12000)");
        db.stoppedView("v", "AS SELECT k, sum(n) FROM t GROUP BY k");
    }

    @Test
    void replacedRowsAreCompactedAway() throws SQLException {
        try (TestDatabase db = new TestDatabase(folder, Map.of("view_refresh_mode", "incremental"))) {
            createView(db);
            for (int i = 0; i < 30; i++) {
                db.execute(
                        "INSERT INTO t SELECT number * 17 %% 12000, 1 FROM numbers(%d, 700)".formatted(i * 700),
                        "REFRESH MATERIALIZED VIEW v");
            }
            assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1\t12000\t");
        }

        assertThat(inFile("SELECT max(rowid) FROM v4_0")).isBetween(11_999L, 13_200L);
    }

    @Test
    void checkFindsDamagedStorageAndFullRepairsIt() throws SQLException {
        try (TestDatabase db = new TestDatabase(folder)) {
            createView(db);
        }
        inFile("DELETE FROM v4_0 WHERE c0 < 3");

        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("0\t11997\t12000\t3\t0\t");
            db.execute("REFRESH MATERIALIZED VIEW v FULL");
            assertThat(db.rows("CHECK VIEW v").get(0)).startsWith("1\t12000\t");
        }
    }

    @Test
    void aDroppedViewLeavesNothing() throws SQLException {
        try (TestDatabase db = new TestDatabase(folder)) {
            createView(db);
            db.stoppedView("above", "AS SELECT uniqExact(k) FROM v");
            db.execute("DROP VIEW above, v SYNC");
        }

        assertThat(inFile("SELECT count(*) FROM duckdb_tables() WHERE table_name LIKE 'v%'"))
                .isZero();
    }
}
