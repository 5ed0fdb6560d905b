package dev.freshet;

import static dev.freshet.error.ErrorCode.ILLEGAL_DIVISION;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A small Fresh view is read in memory. Whatever the query, the answer is the one that DuckDB gives. */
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

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
