package dev.freshet.view.memory;

import static dev.freshet.error.ErrorCode.ILLEGAL_DIVISION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A small view comes into memory at its first read. Whatever the query, the answer is the one that DuckDB gives. */
class ResidentViewsTest {
    private static final List<String> CONDITIONS = List.of(
            "day >= '2025-01-03'",
            "day < toDate('2025-01-02') + 2",
            "day > today() - 30000",
            "day IN ('2025-01-01', '2025-01-04')",
            "at <= '2025-01-02 09:00:00'",
            "shop = 'é'",
            "shop > 'z'",
            "shop != 'a'",
            "shop IN ('a', NULL)",
            "n > 5",
            "n != -1",
            "n IN (4, 5, 6)",
            "low < -1",
            "low >= 0",
            "low = 300",
            "total >= 100",
            "total < toDecimal64('99.5', 3)",
            "total > 99.5",
            "mean > 20",
            "NOT low > 0",
            "5 < n");
    private static final List<String> KEYS = List.of("day", "at", "shop", "n", "low", "total", "mean");

    @TempDir
    Path folder;

    @Test
    void agreesWithTheQueryThroughRefreshes() {
        Random random = new Random(1);
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (ts DateTime('Asia/Tokyo'), shop Nullable(String), x Nullable(Int8), price Decimal(10, 2))");
            db.stoppedView(
                    "v",
                    "AS SELECT toDate(ts) AS day, shop, max(ts) AS at, count() AS n, min(x) AS low, sum(price) AS total, avg(price) AS mean FROM t GROUP BY day, shop");
            for (int round = 0; round < 3; round++) {
                db.execute("""
                        INSERT INTO t SELECT toDateTime('2025-01-01 00:00:00') + number * 7001 %% 400000, ['a', 'é', '😀', 'ｚ', NULL][number %% 5 + 1],
                        if(number %% 3 = 0, number %% 7 - 3, NULL), number * 37 %% 53 FROM numbers(%d, 50)""".formatted(round * 50), "REFRESH MATERIALIZED VIEW v");
                for (int i = 0; i < 60; i++) {
                    String query =
                            "SELECT total, 'k', shop, day, at, n, low FROM v WHERE %s %s %s ORDER BY %s %s, day, shop LIMIT %d OFFSET %d"
                                    .formatted(
                                            pick(CONDITIONS, random),
                                            pick(List.of("AND", "OR"), random),
                                            pick(CONDITIONS, random),
                                            pick(KEYS, random),
                                            pick(List.of("ASC", "DESC", "NULLS FIRST", "DESC NULLS FIRST"), random),
                                            random.nextInt(30),
                                            random.nextInt(3));
                    assertThat(db.rows(query))
                            .as(query)
                            .isEqualTo(db.rows(query + " SETTINGS view_read_mode = 'live'"));
                }
            }
        }
    }

    @Test
    void aColumnThatFailsDoesNotFailAQueryThatLeavesItOut() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (k UInt8, n UInt8)", "INSERT INTO t VALUES (1, 0)");
            db.stoppedView("v", "AS SELECT k, intDiv(1, sum(n)) AS share FROM t GROUP BY k");

            assertThat(db.rows("SELECT k FROM v")).containsExactly("1");
            assertThat(db.failure("SELECT share FROM v").code()).isEqualTo(ILLEGAL_DIVISION);
        }
    }

    /** Each change is added to the rows that the read before it left in memory. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, count() AS n, sum(price) AS total, sum(x) AS xs, countIf(x > 0) AS some FROM t WHERE id % 7 != 0 GROUP BY k",
                "SELECT name, toDate(at) AS day, sumIf(price, x = 1) AS ones, count(x) AS n FROM t GROUP BY name, day HAVING n > 3",
                "SELECT count() AS n, sum(x) AS xs, sum(id) AS ids FROM t WHERE k = 3",
                "SELECT label, sum(price) AS total FROM t JOIN labels USING k GROUP BY label",
                "SELECT k, sum(id) AS ids FROM t WHERE k > 2 GROUP BY k ORDER BY k",
                "SELECT k, max(price) AS most, avg(x) AS mean FROM t GROUP BY k"
            })
    void aLaggingViewFollowsEachChange(String query) {
        Random random = new Random(2);
        String insert =
                "INSERT INTO t SELECT number, number %% %d, ['a', 'é', NULL][number %% 3 + 1], toDateTime('2025-01-01') + number %% 3 * 50000, if(number %% 4 = 0, NULL, number %% 5 - 2), number %% 97 / 4 FROM numbers(%d, %d)";
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t (id UInt64, k UInt8, name Nullable(String), at DateTime, x Nullable(Int8), price Decimal(10, 2))",
                    "CREATE TABLE labels (k UInt8, label String)",
                    "INSERT INTO labels SELECT number, toString(number % 3) FROM numbers(12)",
                    insert.formatted(3, 1000, 20_000),
                    insert.formatted(8, 0, 40));
            db.stoppedView("v", "AS " + query);
            for (int round = 0; round < 16; round++) {
                int k = 3 + random.nextInt(8);
                db.execute(pick(
                        List.of(
                                insert.formatted(11, random.nextInt(900), 9),
                                "DELETE FROM t WHERE k = " + k,
                                "UPDATE t SET k = " + k + ", price = -price WHERE id % 1500 = " + random.nextInt(40),
                                "UPDATE labels SET label = 'other' WHERE k = " + k),
                        random));
                assertThat(db.readPath("v")).doesNotStartWith("Live");
                assertThat(db.rows("SELECT * FROM v"))
                        .as("round " + round)
                        .containsExactlyInAnyOrderElementsOf(
                                db.rows("SELECT * FROM v SETTINGS view_read_mode = 'live'"));
                if (round == 10) {
                    db.refresh("v");
                }
            }
        }
    }

    @Test
    void aChangeThatTheFilterLeavesOutAddsNoRowToAViewWithoutKeys() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t ORDER BY () AS SELECT number AS x FROM numbers(1000)");
            db.stoppedView("v", "AS SELECT max(x) FROM t WHERE x < 50");
            assertThat(db.engine("SELECT * FROM v")).isEqualTo("memory");
            db.execute("UPDATE t SET x = 600 WHERE x = 500");
            assertThat(db.engine("SELECT * FROM v")).isEqualTo("memory");
            assertThat(db.rows("SELECT * FROM v")).containsExactly("49");
            db.refresh("v");
            db.restart();
            assertThat(db.rows("SELECT * FROM v")).containsExactly("49");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sum(x) OVER (ORDER BY k % 5)",
                "sum(x) OVER (PARTITION BY k % 3 ORDER BY k % 4 DESC), count(x) OVER (PARTITION BY k % 3 ORDER BY x NULLS FIRST)",
                "avg(x) OVER (ORDER BY k ROWS UNBOUNDED PRECEDING), count() OVER (ORDER BY k % 2 RANGE UNBOUNDED PRECEDING)",
                "sumIf(toDecimal64(x, 2), k > 6) OVER (PARTITION BY k % 2 ORDER BY k)"
            })
    void runningTotalsAreThoseOfDuckDb(String windows) {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute(
                    "CREATE TABLE t ORDER BY k AS SELECT number AS k, if(number % 6 = 0, NULL, number * 7 % 11) AS x FROM numbers(30)");
            db.stoppedView("v", "AS SELECT * FROM t");
            String query = "SELECT k, %s FROM v ORDER BY k".formatted(windows);
            assertThat(db.rows(query)).isEqualTo(db.rows(query + " SETTINGS view_read_mode = 'live'"));
            assertThat(db.engine(query)).startsWith("memory");
        }
    }

    @Test
    void aDistinctSumTakesABatchWithNothingNew() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t ORDER BY () AS SELECT 7 AS x");
            db.stoppedView("v", "AS SELECT x FROM t GROUP BY x");
            String query = "SELECT sum(DISTINCT x) FROM (SELECT x FROM v UNION ALL SELECT x FROM v)";
            assertThat(db.engine(query)).isEqualTo("memory");
            assertThat(db.rows(query)).containsExactly("7");
        }
    }

    @Test
    void aLaggingSumThatLeavesItsTypeGivesWhatTheQueryGives() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (k UInt8, x UInt64)", "INSERT INTO t SELECT 1, 1 FROM numbers(1000)");
            db.stoppedView("v", "AS SELECT k, sum(x) AS total FROM t GROUP BY k");
            db.execute("INSERT INTO t VALUES (1, 18446744073709551615), (2, 5)");

            db.assertEqualsQuery("v", "SELECT k, sum(x) FROM t GROUP BY k");
            assertThat(db.rows("SELECT total FROM v WHERE k = 2")).containsExactly("5");
        }
    }

    @Test
    void aLaggingViewMayOutgrowMemoryOrFailInAColumnThatIsLeftOut() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (k UInt32, n UInt8)", "INSERT INTO t SELECT 0, 1 FROM numbers(100000)");
            db.stoppedView("counts", "AS SELECT k, count() AS c FROM t GROUP BY k");
            db.stoppedView("shares", "AS SELECT k, intDiv(1, sum(n)) AS share FROM t WHERE k < 2 GROUP BY k");
            db.execute("INSERT INTO t SELECT number + 1, 0 FROM numbers(5000)");

            for (int read = 0; read < 2; read++) {
                assertThat(db.rows("SELECT k FROM counts")).hasSize(5001);
                assertThat(db.rows("SELECT k FROM shares ORDER BY k")).containsExactly("0", "1");
            }
        }
    }

    @Test
    void aCaseWithThousandsOfBranchesDoesNotOverflowTheStack() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t ORDER BY k AS SELECT number AS k FROM numbers(6000)");
            db.stoppedView("v", "AS SELECT k FROM t");
            String branches = IntStream.range(0, 5000)
                    .mapToObj(k -> "WHEN " + k + " THEN " + k % 7)
                    .collect(Collectors.joining(" "));

            assertThat(db.rows("SELECT sum(CASE k " + branches + " ELSE 0 END) FROM v"))
                    .containsExactly("14995");
        }
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Test
    void aSubqueryThatIsEvaluatedWhilePlanningSeesTheChange() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (k UInt8, n UInt8)", "INSERT INTO t SELECT number % 4, 0 FROM numbers(10000)");
            db.stoppedView("v", "AS SELECT k, sum(n) AS total FROM t GROUP BY k");
            db.execute("INSERT INTO t VALUES (0, 2)");

            assertThat(db.readPath("v")).startsWith("Hybrid");
            assertThat(db.rows("SELECT k FROM v ORDER BY k LIMIT (SELECT max(total) FROM v)"))
                    .containsExactly("0", "1");
            assertThat(db.rows("SELECT k FROM v ORDER BY k LIMIT toUInt8((SELECT intDiv(2, max(total)) FROM v))"))
                    .containsExactly("0");
            assertThat(db.rows("SELECT number FROM numbers(9) LIMIT (SELECT max(total) FROM v)"))
                    .containsExactly("0", "1");
        }
    }

    @Test
    void aViewWithStatesIsLeftToDuckDb(@TempDir Path other) {
        try (TestDatabase db = new TestDatabase(other)) {
            db.execute(
                    "CREATE TABLE visits ORDER BY day AS SELECT number % 50 AS day, number AS visitor FROM numbers(1000000)");
            db.stoppedView(
                    "visitors", "AS SELECT day, count() AS n, uniqState(visitor) AS seen FROM visits GROUP BY day");
            com.sun.management.ThreadMXBean threads =
                    (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = threads.getCurrentThreadAllocatedBytes();

            assertThat(db.rows("SELECT n FROM visitors")).hasSize(50).containsOnly("20000");

            // The states hold a million numbers.
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(8_000_000);
        }
    }
}
