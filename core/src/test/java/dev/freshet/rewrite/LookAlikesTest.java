package dev.freshet.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views and queries that resemble an easy match, and would get a wrong answer if they were taken for one. */
class LookAlikesTest {
    @TempDir
    static Path folder;

    private static TestDatabase db;

    @BeforeAll
    static void open() {
        // Without the memory engine, DuckDB runs the rewritten plans.
        db = new TestDatabase(folder, Map.of("max_view_memory_usage", "0"), new FrozenClock("2025-04-10T23:20:31Z"));
        db.execute(
                "CREATE TABLE events (id UInt32, ts DateTime, day Date, kind UInt8, size Int64) ORDER BY id",
                "INSERT INTO events SELECT number, now() - number * 977 AS t, toDate(t), number % 4, 1000000000000000 FROM numbers(20000)",
                "CREATE TABLE kinds (kind Nullable(UInt8)) ORDER BY tuple()",
                "INSERT INTO kinds VALUES (1), (1), (NULL), (3)");
    }

    @AfterAll
    static void close() {
        db.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            false | toStartOfHour(ts) AS k, count() FROM events GROUP BY k | toStartOfInterval(ts, INTERVAL 2 HOUR, toDateTime(1200)) AS k, count() FROM events GROUP BY k
            false | toDate(ts) AS k, count() FROM events GROUP BY k | toStartOfInterval(ts, INTERVAL 1 DAY, toDateTime(1200)) AS k, count() FROM events GROUP BY k
            false | toStartOfInterval(ts, INTERVAL 1 HOUR, toDateTime(1200)) AS k, count() FROM events GROUP BY k | count() FROM events WHERE ts >= '2025-03-01 00:00:00'
            false | toStartOfDay(day, 'Europe/Berlin') AS k, count() FROM events GROUP BY k | count() FROM events WHERE day >= '2025-03-01'
            false | toStartOfDay(day) AS k, count() FROM events GROUP BY k | toStartOfDay(day, 'America/New_York') AS k, count() FROM events GROUP BY k
            true  | kind, countIf(1) FROM events GROUP BY kind | events.kind, count() FROM events JOIN kinds ON events.kind = kinds.kind GROUP BY 1
            true  | kind, count() FROM events WHERE id < toUInt32(now()) GROUP BY kind | kind, today(), count() FROM events GROUP BY kind SETTINGS session_timezone = 'Asia/Tokyo'
            true  | kind, id % 1000 AS k, count() FROM events GROUP BY kind, k | kind, count() FROM events WHERE kind < (SELECT max(kind) FROM kinds) GROUP BY kind HAVING count() > 300
            true  | kind, id % 1000 AS k, avg(size) FROM events GROUP BY kind, k | avg(size) FROM events WHERE kind < (SELECT max(kind) FROM kinds)
            """)
    void theAnswerIsThatOfTheTables(boolean isUsed, String view, String query) {
        db.execute("DROP VIEW IF EXISTS v", "SET view_read_mode = 'hybrid', enable_materialized_view_rewrite = 0");
        db.stoppedView("v", "AS SELECT " + view);
        List<String> expected = db.rows("SELECT " + query);
        db.execute("SET enable_materialized_view_rewrite = 1");

        assertThat(db.rows("SELECT " + query)).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
        assertThat(db.rows("EXPLAIN SELECT " + query).toString().contains("in place of its tables"))
                .isEqualTo(isUsed);
    }

    /** DuckDB's statistics take these joins to have too few rows for a sum to need more than 64 bits. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "WHERE kind < (SELECT max(kind) FROM kinds)",
                "LEFT ANTI JOIN kinds ON events.kind = kinds.kind AND kinds.kind > 100",
                "ASOF LEFT JOIN events AS other ON events.id = other.id AND events.ts >= other.ts AND other.kind > 100"
            })
    void aSumAboveAJoinIsWhole(String clause) {
        assertThat(db.rows("SELECT avg(events.size) FROM events " + clause
                        + " SETTINGS enable_materialized_view_rewrite = 0"))
                .containsExactly("1000000000000000");
    }

    @Test
    void theCostsDoNotTellHowManyRowsAPolicyHides() {
        db.execute(
                "CREATE TABLE visits ORDER BY id AS SELECT id, kind FROM events",
                "CREATE TABLE secrets ORDER BY id AS SELECT id FROM events LIMIT 1234",
                "CREATE USER ann",
                "GRANT SELECT ON default.* TO ann");
        db.stoppedView(
                "wide",
                "AS SELECT id, uniqExact(kind), uniqExact(kind + 1), uniqExact(kind + 2), uniqExact(kind + 3) FROM visits GROUP BY id");
        db.execute("UPDATE visits SET kind = 0 WHERE id % 100 = 0");
        String query =
                "EXPLAIN SELECT uniqExact(kind), uniqExact(kind + 1), uniqExact(kind + 2), uniqExact(kind + 3) FROM visits JOIN secrets USING id";
        assertThat(db.login("ann", "").execute(query).toString()).contains("as cheap to read; estimated costs");

        db.execute("CREATE ROW POLICY few ON secrets USING id < 2 TO ann");

        assertThat(db.login("ann", "").execute(query).toString())
                .contains("as cheap to read")
                .doesNotContain("costs");
    }
}
