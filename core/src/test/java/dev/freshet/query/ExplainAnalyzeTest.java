package dev.freshet.query;

import static dev.freshet.error.ErrorCode.FUNCTION_THROW_IF_VALUE_IS_NON_ZERO;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;
import static dev.freshet.error.ErrorCode.TOO_MANY_ROWS;
import static dev.freshet.error.ErrorCode.TOO_MANY_ROWS_OR_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.testing.AccessTestBase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainAnalyzeTest extends AccessTestBase {
    private static final String JOIN =
            "SELECT city, sum(cents) AS total FROM sales JOIN shops USING shop WHERE cents < 50 GROUP BY city";

    @BeforeEach
    void load() {
        db.execute(
                "CREATE TABLE sales ORDER BY id AS SELECT number AS id, number % 4 AS shop, number % 100 AS cents FROM numbers(4000)",
                "CREATE TABLE shops ORDER BY shop AS SELECT number AS shop, toString(number % 2) AS city FROM numbers(4)");
    }

    private static List<String> untimed(List<String> lines) {
        return lines.stream()
                .map(line -> line.replaceAll("\\d+\\.\\d{3} ms", "t").strip())
                .toList();
    }

    @Test
    void duckDbsStepsHaveTheUsersNames() {
        assertThat(untimed(db.rows("EXPLAIN ANALYZE " + JOIN + " ORDER BY total LIMIT 1")))
                .containsExactly(
                        "Engine: DuckDB",
                        "Sort and limit [total]: 1 row, t",
                        "Aggregate [city]: 2 rows, t",
                        "Join (inner) [shop]: 2000 rows, t",
                        "Scan default.sales [shop, cents]: 2000 rows, t",
                        "Scan default.shops [shop, city]: 4 rows, t",
                        "Result: 1 row, t, after t of planning");
    }

    @Test
    void theMemoryEnginesStepsReadALaggingView() {
        db.stoppedView("by_shop", "AS SELECT shop, sum(cents) AS cents FROM sales GROUP BY shop");
        db.rows("SELECT * FROM by_shop");
        db.execute("INSERT INTO sales VALUES (4000, 9, 1)");

        List<String> lines = untimed(
                db.rows(
                        "EXPLAIN ANALYZE SELECT shop, cents FROM by_shop WHERE shop > 1 ORDER BY cents LIMIT 2 SETTINGS view_read_mode = 'hybrid'"));

        assertThat(lines.get(0)).startsWith("View default.by_shop: Hybrid");
        assertThat(lines.subList(1, lines.size()))
                .containsExactly(
                        "Engine: memory",
                        "Limit: 2 rows, t",
                        "Sort [cents]: 2 rows, t",
                        "Filter [shop]: 3 rows, t",
                        "Scan stage 1 of default.by_shop: 5 rows, t",
                        "Result: 2 rows, t, after t of planning");
    }

    @Test
    void jsonHasTheSameSteps() throws IOException {
        JsonNode profile = new ObjectMapper().readTree((String) db.value("EXPLAIN ANALYZE json = 1 " + JOIN));
        assertThat(profile.path("Rows").asLong()).isEqualTo(2);
        assertThat(profile.at("/Plans/0/Node Type").asText()).isEqualTo("Aggregate");
        assertThat(profile.at("/Plans/0/Plans/0/Rows").asLong()).isEqualTo(2000);
        assertThat(profile.at("/Plans/0/Plans/0/Time").isNumber()).isTrue();
        assertThat(profile.findValuesAsText("Table")).contains("default.sales", "default.shops");
    }

    @Test
    void theQueryRunsUnderItsRightsAndLimits() {
        denied(ann, "EXPLAIN ANALYZE " + JOIN);
        fails(
                FUNCTION_THROW_IF_VALUE_IS_NON_ZERO,
                () -> db.execute("EXPLAIN ANALYZE SELECT throwIf(id = 3999) FROM sales"));
        fails(TOO_MANY_ROWS, () -> db.execute("EXPLAIN ANALYZE " + JOIN + " SETTINGS max_rows_to_read = 10"));
        fails(
                TOO_MANY_ROWS_OR_BYTES,
                () -> db.execute("EXPLAIN ANALYZE SELECT id FROM sales SETTINGS max_result_rows = 100"));
        fails(
                TIMEOUT_EXCEEDED,
                () -> db.execute(
                        "EXPLAIN ANALYZE SELECT sum(number) FROM system.numbers SETTINGS max_execution_time = 0.1"));
        assertThat(db.rows("DESCRIBE (SELECT * FROM (EXPLAIN ANALYZE SELECT throwIf(id = 3999) FROM sales))"))
                .hasSize(1);
    }

    @Test
    void aRefreshStillCountsItsRowsAfterwards() {
        db.stoppedView("tags", "AS SELECT shop, groupUniqArray(cents) FROM sales GROUP BY shop");
        db.execute(
                "EXPLAIN ANALYZE " + JOIN,
                "INSERT INTO sales VALUES (4000, 9, 1)",
                "SET view_refresh_mode = 'incremental'");
        clock.advance(Duration.ofSeconds(1));
        assertThat(db.refresh("tags")).startsWith("Incremental");
        assertThat(db.logged("tags", "read_rows")).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sales | GRANT SELECT ON sales TO ann; CREATE ROW POLICY one ON sales USING shop = 1 TO ann
            sales | GRANT SELECT(shop) ON sales TO ann
            shown | CREATE VIEW shown SQL SECURITY DEFINER AS SELECT shop FROM sales WHERE shop = 1; GRANT SELECT ON shown TO ann
            shown | CREATE MATERIALIZED VIEW shown AS SELECT shop FROM sales GROUP BY shop HAVING shop = 1; GRANT SELECT ON shown TO ann
            shown | CREATE VIEW shown AS SELECT shop FROM sales; GRANT SELECT ON *.* TO ann; CREATE ROW POLICY one ON shown USING shop = 1 TO ann
            """)
    void hiddenRowsLeaveOnlyTheResult(String table, String setUp) {
        db.execute(setUp.split("; "));
        assertThat(untimed(rows(ann, "EXPLAIN ANALYZE SELECT max(shop) FROM " + table)))
                .containsExactly(
                        "No steps: they would tell of rows or columns that are hidden from this user",
                        "Result: 1 row, t, after t of planning");
    }

    @Test
    void aViewThatIsNotShownHasNoName() {
        db.stoppedView("private", "AS SELECT shop, count() FROM sales GROUP BY shop");
        db.execute("GRANT SELECT ON sales TO ann");
        assertThat(untimed(rows(ann, "EXPLAIN ANALYZE SELECT shop, count() FROM sales GROUP BY shop")))
                .contains("Scan stage 1 of [HIDDEN]: 4 rows, t")
                .noneMatch(line -> line.contains("private"));
    }
}
