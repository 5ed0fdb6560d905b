package dev.freshet.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries that a view answers together with tables: by a join to its groups, or with the ends of a range of time. */
class PartialAnswersTest {
    private static final String PLAINLY = " SETTINGS enable_materialized_view_rewrite = 0";
    private static final String FORCED = " SETTINGS view_read_mode = 'hybrid'";

    @TempDir
    static Path folder;

    private static TestDatabase db;

    @BeforeAll
    static void open() {
        db = new TestDatabase(folder, Map.of(), new FrozenClock("2025-04-10T10:20:31Z"));
        db.execute(
                "CREATE TABLE sales (id UInt32, ts DateTime, fine DateTime64(3), local Nullable(DateTime('Europe/Berlin')), shop Nullable(UInt8), buyer UInt32, cents Int32, tip Nullable(Int32)) ORDER BY id",
                """
                INSERT INTO sales SELECT number, toDateTime('2025-02-01 00:00:00') + number * 300 AS t, addMilliseconds(t, number % 3 * 500), \
                if(number % 50 = 0, NULL, t), if(number % 6 = 5, NULL, number % 6), number * 31 % 47, number % 113, if(number % 5 = 0, NULL, number % 4) \
                FROM numbers(19700)""",
                "CREATE TABLE shops (shop UInt8, city String, floor Nullable(UInt8)) ORDER BY shop",
                "INSERT INTO shops VALUES (0, 'a', 1), (1, 'a', NULL), (1, 'b', 2), (2, 'b', 3), (9, 'c', 4)",
                "CREATE TABLE cities ORDER BY city AS SELECT 'b' AS city, 'north' AS region",
                "CREATE DICTIONARY regions (city String, region String) PRIMARY KEY city SOURCE(CLICKHOUSE(TABLE 'cities')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)");
        db.stoppedView(
                "daily",
                "AS SELECT toDate(ts) AS day, shop, sum(cents), avg(tip), max(cents), uniqExact(buyer) FROM sales GROUP BY day, shop");
        db.stoppedView("hourly", "AS SELECT toStartOfHour(fine) AS hour, sum(cents) FROM sales GROUP BY hour");
        db.stoppedView(
                "zoned", "AS SELECT toDate(local) AS day, sum(cents), quantileExact(cents) FROM sales GROUP BY day");
    }

    @AfterAll
    static void close() {
        db.close();
    }

    private static void assertSameAnswer(String query) {
        try (Session session = db.newSession()) {
            Result rewritten = session.execute(query + FORCED);
            Result plain = session.execute(query + PLAINLY);
            assertThat(rewritten.columnTypes()).isEqualTo(plain.columnTypes());
            assertThat(rewritten.toString().lines().toList())
                    .as(query)
                    .containsExactlyInAnyOrderElementsOf(
                            plain.toString().lines().toList());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            daily  | SELECT city, count(), sum(cents), avg(tip), max(cents), uniqExact(buyer) FROM sales JOIN shops USING shop GROUP BY city
            daily  | SELECT toDate(ts) AS day, s.shop, sum(cents) FROM shops AS h, sales AS s WHERE h.shop = s.shop GROUP BY day, s.shop
            daily  | SELECT city, count(floor), min(floor), uniqExact(city), sumIf(cents, floor > 1) FROM sales LEFT JOIN shops USING shop GROUP BY city
            daily  | SELECT count() FROM sales AS s LEFT JOIN shops AS h ON s.shop = h.shop AND s.shop > 0 WHERE city = ''
            daily  | SELECT region, sum(cents) FROM sales JOIN shops USING shop LEFT JOIN cities USING city GROUP BY region
            daily  | SELECT dictGet('regions', 'region', if(shop = 1, 'b', 'a')) AS region, count() FROM sales GROUP BY region
            daily  | SELECT count(), sum(cents) FROM sales WHERE shop IN (SELECT shop FROM shops WHERE city = 'b')
            daily  | SELECT count(), sum(cents) FROM sales WHERE shop NOT IN (SELECT shop FROM shops WHERE city = 'b')
            daily  | SELECT count(), sum(cents), max(cents) FROM sales JOIN shops USING shop WHERE city = 'none'
            daily  | SELECT shop, count() FROM sales WHERE toDate(ts) = (SELECT max(toDate(ts)) FROM sales) GROUP BY shop
            daily  | SELECT shop, count() / (SELECT count() FROM sales) FROM sales GROUP BY shop
            daily  | SELECT shop, toMonth(ts) AS m, grouping(shop, m), sum(cents), uniqExact(buyer) FROM sales GROUP BY CUBE (shop, m)
            daily  | SELECT [shop], sum(sum(cents)) OVER (ORDER BY shop ROWS 1 PRECEDING) FROM sales GROUP BY shop
            daily  | SELECT toDate(ts) AS day, uniqExact(buyer) FROM sales WHERE shop = 1 AND ts > now() - INTERVAL 9 DAY GROUP BY day
            daily  | SELECT shop, count() FROM sales WHERE shop = 77 GROUP BY shop WITH ROLLUP
            daily  | SELECT sumIf(cents, ts >= today() - 7), count() FROM sales WHERE ts >= toStartOfMonth(now()) - INTERVAL 1 MONTH
            daily  | SELECT count() FROM sales WHERE ts >= 1740787200 AND toDate('2025-03-05') > ts
            daily  | SELECT toDate(ts) AS day, shop, uniqExact(buyer), avg(tip) FROM sales WHERE ts > now() - INTERVAL 20 DAY GROUP BY day, shop
            daily  | SELECT city, uniqExact(buyer) FROM sales JOIN shops USING shop WHERE ts BETWEEN '2025-02-11 10:05:00' AND '2025-03-01 00:00:00' GROUP BY city
            hourly | SELECT toDate(fine) AS day, sum(cents) FROM sales WHERE fine > '2025-02-12 00:00:00' AND fine <= '2025-02-13 07:00:00' GROUP BY day
            hourly | SELECT toStartOfInterval(fine, INTERVAL 7200 SECOND) AS t, sum(cents) FROM sales GROUP BY t
            zoned  | SELECT count(), quantileExact(cents) FROM sales WHERE local >= '2025-02-10 13:00:00' AND local < '2025-03-28 01:30:00'
            """)
    void aViewAnswersFreshAndHybrid(String view, String query) {
        db.execute("REFRESH MATERIALIZED VIEW " + view);
        assertThat(db.rows("EXPLAIN " + query + FORCED))
                .anyMatch(line -> line.startsWith("View default." + view + ": Fresh"));
        assertSameAnswer(query);

        db.execute(
                "UPDATE sales SET cents = cents + 1, buyer = buyer + 1 WHERE id % 997 = 13",
                "DELETE FROM sales WHERE id = (SELECT min(id) FROM sales WHERE id > 3000)");
        assertThat(db.rows("EXPLAIN " + query + FORCED))
                .anyMatch(line -> line.startsWith("View default." + view + ": Hybrid"));
        assertSameAnswer(query);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT city, count() FROM sales JOIN shops ON buyer = shops.shop GROUP BY city",
                "SELECT city, sum(cents * floor) FROM sales JOIN shops USING shop GROUP BY city",
                "SELECT city, sum(floor) FROM sales JOIN shops USING shop GROUP BY city",
                "SELECT city, count() FROM shops LEFT JOIN sales USING shop GROUP BY city",
                "SELECT city, count() FROM sales FULL JOIN shops USING shop GROUP BY city",
                "SELECT count() FROM sales JOIN shops USING shop WHERE cents > floor",
                "SELECT count() FROM sales WHERE ts >= '2025-03-01 10:00:00' AND ts < '2025-03-02 10:00:00'",
                "SELECT count() FROM sales WHERE ts >= '2025-03-01 10:00:00' OR shop = 1",
                "SELECT countIf(ts >= '2025-03-01 10:00:00') FROM sales",
                "SELECT toStartOfInterval(fine, INTERVAL 5400 SECOND) AS t, count() FROM sales GROUP BY t"
            })
    void noViewAnswersANearMatch(String query) {
        assertThat(db.rows("EXPLAIN " + query + FORCED)).noneMatch(line -> line.contains("in place of its tables"));
    }

    /** The bounds lie on rows, beside them and at the edges of buckets, and the period has a change of the clocks. */
    @Test
    void anyRangeGivesTheRowsOfTheTable() {
        Random random = new Random(7);
        List<String> columns = List.of("ts", "fine", "local");
        for (int i = 0; i < 60; i++) {
            String column = columns.get(i % columns.size());
            long from = 1_738_368_000L + 86_400L * random.nextInt(30) + offset(random);
            long to = 1_742_860_800L + 86_400L * random.nextInt(10) + offset(random);
            assertSameAnswer(
                    "SELECT toDate(%1$s) AS day, count(), sum(cents) FROM sales WHERE %1$s %2$s toDateTime(%3$d) AND %1$s %4$s toDateTime(%5$d) GROUP BY day"
                            .formatted(
                                    column,
                                    random.nextBoolean() ? ">" : ">=",
                                    from,
                                    random.nextBoolean() ? "<" : "<=",
                                    to));
        }
    }

    private static long offset(Random random) {
        return List.of(0, -3600, -7200, 300 * random.nextInt(288)).get(random.nextInt(4)) + random.nextInt(3) - 1L;
    }
}
