package dev.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What ClickHouse 26.7 cannot record as a case: newer clauses, stored states, and limits on memory. */
class DialectTest {
    @TempDir
    Path folder;

    @Test
    void aMaterializedColumnFollowsTheRandomValueThatAnUpdateStores() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (v Int64, w Int64 MATERIALIZED v * 2)",
                    "INSERT INTO t SELECT number FROM numbers(100)",
                    "UPDATE t SET v = rand() WHERE 1");

            assertThat(db.rows("SELECT countIf(w != 2 * v) FROM t")).containsExactly("0");
        }
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            LIMIT 3 AFTER x >= 3                            | 3 4 5
            LIMIT AFTER x >= 7                              | 7 8 9
            LIMIT UNTIL x >= 3                              | 0 1 2
            LIMIT 2 UNTIL x >= 3                            | 0 1
            LIMIT AFTER x = 3 UNTIL x IN (1, 6)             | 3 4 5
            LIMIT AFTER x IN (3, 7) UNTIL x = 3             | ''
            LIMIT AFTER x IN (3, 7) ALL UNTIL x = 3         | 7 8 9
            LIMIT AFTER x = 99                              | ''
            LIMIT AFTER x = 8 UNTIL x = 99                  | 8 9
            LIMIT 2 AFTER x IN (2, 3, 6) ALL                | 2 3 4 6 7
            LIMIT 2 AFTER x IN (2, 6) ALL UNTIL x = 7       | 2 3 6
            LIMIT AFTER x IN (2, 6) ALL UNTIL x = 4         | 2 3 6 7 8 9
            LIMIT 0 AFTER x >= 3                            | ''
            LIMIT 2 AFTER nullIf(x, 4) >= 4                 | 5 6
            LIMIT 1 AFTER number IN (SELECT 6)              | 6
            LIMIT 1 BY intDiv(x, 2) LIMIT 2 AFTER x > 2     | 4 6
            """)
    void limitRanges(String clause, String expected) {
        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(String.join(" ", db.rows("SELECT number AS x FROM numbers(10) ORDER BY x " + clause)))
                    .isEqualTo(expected);
        }
    }

    /** The hashes come from SplitMix64's published first output for seed 0, and from MD5("a") = 0cc175b9... */
    @Test
    void theLayoutOfStatesIsPinned() {
        try (TestDatabase db = new TestDatabase(folder);
                Session session = db.newSession()) {
            Result states = session.execute(
                    "SELECT uniqState(0), uniqState('a'), uniqExactState('a'), avgState(3), argMaxState('v', 2), countState(), maxState(1.5)");

            assertThat(states.rows().get(0))
                    .hasToString("[[[%d]], [[%d]], [[a]], [3, 1], [[v, 2]], [1], [-1.5]]"
                            .formatted(0xE220A839L, 0xB975C10CL));
        }
    }

    @Test
    void sketchesStayBoundedAndCloseThroughAThousandMerges() {
        try (TestDatabase db = new TestDatabase(folder);
                Session session = db.newSession()) {
            db.execute(
                    "CREATE TABLE t (k UInt8, u AggregateFunction(uniq, UInt64), q AggregateFunction(quantile, UInt64)) ENGINE = AggregatingMergeTree ORDER BY k",
                    "INSERT INTO t SELECT 1, uniqState(number), quantileState(number) FROM numbers(1000000) GROUP BY intDiv(number, 1000)");

            // The sample is random: 2% in rank is seven standard errors.
            assertThat(
                            db.rows(
                                    "SELECT abs(uniqMerge(u) / 1e6 - 1) < 0.02, abs(quantileMerge(0.5)(q) / 1e6 - 0.5) < 0.02 FROM t"))
                    .containsExactly("1\t1");
            assertThat(session.execute("SELECT u, q FROM t").rows().get(0))
                    .allSatisfy(state ->
                            assertThat((List<?>) ((List<?>) state).get(0)).hasSize(32_768));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count() FROM (SELECT DISTINCT number FROM numbers_mt(12_000_000)) SETTINGS max_bytes_before_external_distinct = 1",
                "SELECT sum(n) FROM (SELECT count() AS n FROM numbers(12_000_000) GROUP BY number)",
                "SELECT number + 1 FROM numbers(12_000_000) ORDER BY toString(number) LIKE '0', number LIMIT 1 OFFSET 11999998"
            })
    void largeOperatorsSpillToDisk(String query) {
        try (TestDatabase db = new TestDatabase(folder, Map.of("max_server_memory_usage", "100000000"))) {
            assertThat(db.rows(query)).containsExactly("12000000");
        }
    }
}
