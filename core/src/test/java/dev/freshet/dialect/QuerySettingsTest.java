package dev.freshet.dialect;

import static dev.freshet.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;
import static dev.freshet.error.ErrorCode.TOO_MANY_ROWS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What ClickHouse cannot record for the cases: how settings meet views, the limits of our own, and EXPLAIN. */
class QuerySettingsTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("max_server_memory_usage", "400000000"));
        db.execute(
                "CREATE TABLE t (id UInt32, n Nullable(UInt8), ts DateTime, seconds UInt32, found UInt8 ALIAS ifNull(n IN (NULL), 7)) ORDER BY id",
                "INSERT INTO t VALUES (1, NULL, '2026-03-01 20:00:00', 1772395200), (2, 2, '2026-03-01 01:00:00', 1772326800)");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void aViewInUtcDoesNotAnswerForAQueryInAnotherZone() {
        for (String column : List.of("ts", "seconds")) {
            String query = "SELECT toDate(%s) AS day, count() AS c FROM t GROUP BY day".formatted(column);
            db.execute(
                    "CREATE MATERIALIZED VIEW by_" + column + " AS " + query, "REFRESH MATERIALIZED VIEW by_" + column);
            assertThat(db.rows(query)).containsExactly("2026-03-01\t2");
            assertThat(db.rows(query + " ORDER BY day SETTINGS session_timezone = 'Asia/Tokyo'"))
                    .containsExactly("2026-03-01\t1", "2026-03-02\t1");
        }
    }

    @Test
    void aViewKeepsTheSettingsOfItsCreate() {
        db.execute(
                "SET session_timezone = 'Asia/Tokyo', transform_null_in = 1, additional_table_filters = {'t': 'id < 10'}",
                "CREATE MATERIALIZED VIEW v AS SELECT toDate(ts) AS day, sum(n IN (NULL)) AS missing FROM t GROUP BY day",
                "SET session_timezone = DEFAULT, transform_null_in = DEFAULT, additional_table_filters = DEFAULT",
                "REFRESH MATERIALIZED VIEW v",
                "INSERT INTO t VALUES (3, NULL, '2026-03-01 21:00:00', 0), (11, NULL, '2026-03-01 21:00:00', 0)");
        assertThat(db.rows("SELECT * FROM v ORDER BY day")).containsExactly("2026-03-01\t0", "2026-03-02\t2");
        assertThat(db.rows("SELECT toDate(ts) AS day, sum(n IN (NULL)) FROM t GROUP BY day"))
                .containsExactly("2026-03-01\t0");
    }

    @Test
    void aTablesOwnExpressionsDoNotFollowTheSession() {
        assertThat(db.rows("SELECT found FROM t WHERE id = 1 SETTINGS transform_null_in = 1"))
                .containsExactly("7");
        db.execute("SET transform_null_in = 1", "DELETE FROM t WHERE n IN (NULL)");
        assertThat(db.rows("SELECT id FROM t")).containsExactly("2");
    }

    @Test
    void aStatementThatOutgrowsItsMemoryLimitFailsAndWritesNothing() {
        String groups = "SELECT number AS n FROM numbers(%d) GROUP BY n SETTINGS max_memory_usage = '50M'";
        assertThat(db.rows(groups.formatted(1000))).hasSize(1000);
        db.execute("CREATE TABLE big (n UInt64) ORDER BY n");
        assertThat(db.failure("INSERT INTO big " + groups.formatted(200_000_000))
                        .getMessage())
                .contains("max_memory_usage", "MEMORY_LIMIT_EXCEEDED");
        assertThat(db.rows("SELECT count() FROM big")).containsExactly("0");
        assertThat(db.rows("SELECT sum(number % 2) FROM numbers(100000000) SETTINGS max_memory_usage = '50M'"))
                .containsExactly("50000000");
    }

    @Test
    void whatCannotBeKeptToIsRefused() {
        db.execute("CREATE VIEW plain AS SELECT id FROM t");
        for (String statement : List.of(
                "SELECT * FROM plain SETTINGS additional_table_filters = {'t': 'id = 1'}",
                "INSERT INTO t SETTINGS session_timezone = 'Asia/Tokyo' SELECT 3, 3, '2026-03-01 20:00:00', 0",
                "SELECT sumForEachMap(map(1, [1]))")) {
            assertThat(db.failure(statement).code()).as(statement).isEqualTo(NOT_IMPLEMENTED);
        }
        assertThat(db.failure(
                                "CREATE MATERIALIZED VIEW v AS WITH RECURSIVE r AS (SELECT id FROM t UNION ALL SELECT id FROM r WHERE 0) SELECT * FROM r")
                        .code())
                .isEqualTo(QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW);
        assertThat(db.failure("CREATE MATERIALIZED VIEW v TO t AS SELECT grouping(id) AS id FROM t")
                        .code())
                .isEqualTo(ILLEGAL_AGGREGATION);
    }

    @Test
    void theLimitOnReadingHoldsForViewsAndInserts() {
        db.execute(
                "CREATE MATERIALIZED VIEW v AS SELECT id, count() AS c FROM t GROUP BY id",
                "REFRESH MATERIALIZED VIEW v",
                "SET max_rows_to_read = 1");
        assertThat(db.failure("SELECT sum(c) FROM v").code()).isEqualTo(TOO_MANY_ROWS);
        assertThat(db.failure("INSERT INTO t (id) SELECT id + 10 FROM t").code())
                .isEqualTo(TOO_MANY_ROWS);
        assertThat(db.rows("EXPLAIN ESTIMATE SELECT sum(seconds) FROM t")).containsExactly("default\tt\t1\t2\t1");
    }

    @Test
    void aResultIsCutAtItsBytes() {
        assertThat(
                        db.rows(
                                "SELECT id FROM t ORDER BY id DESC SETTINGS max_result_bytes = 7, result_overflow_mode = 'break'"))
                .containsExactly("2");
    }

    @Test
    void aFunctionMayNotFillTheMemory() {
        for (String value : List.of(
                "arrayWithConstant(96142475, ['x'])",
                "range(number + 100000)",
                "arrayResize([1], -2000000000)",
                "repeat(space(number + 1000), 1000)")) {
            assertThat(db.failure("SELECT sum(length(" + value + ")) FROM numbers(5000)")
                            .code())
                    .as(value)
                    .isEqualTo(TOO_LARGE_ARRAY_SIZE);
        }
        assertThat(db.rows("SELECT length(range(1000000))")).containsExactly("1000000");
    }

    @Test
    void eachKindOfExplainTellsOfTheQuery() {
        String query = " SELECT id + 1 AS next FROM t WHERE id > 1";
        assertThat(db.rows("EXPLAIN AST" + query)).startsWith("Select").contains("  where: Call", "    name: greater");
        assertThat(db.rows("EXPLAIN actions = 1" + query))
                .containsSubsequence("  Filter", "    Actions: greater(id, <UInt8>)", "    Scan default.t");
        assertThat(db.rows("EXPLAIN QUERY TREE" + query)).startsWith("Project", "  Header: next UInt64");
        assertThat(db.rows("EXPLAIN PIPELINE" + query)).anyMatch(line -> line.contains("SCAN"));
        assertThat(db.rows("EXPLAIN ESTIMATE" + query)).containsExactly("default\tt\t1\t1\t1");
        assertThat(db.rows("SELECT JSONExtractString(explain, 1, 'Plan', 'Node Type') FROM (EXPLAIN json = 1" + query
                        + ")"))
                .containsExactly("Filter");
        assertThat(db.failure("EXPLAIN PIPELINE graph = 1" + query).code()).isEqualTo(NOT_IMPLEMENTED);
    }
}
