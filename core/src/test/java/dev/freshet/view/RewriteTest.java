package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries on tables that are answered from views, and near matches that must not be. */
class RewriteTest {
    private static final String PLAINLY = " SETTINGS enable_materialized_view_rewrite = 0";

    @TempDir
    static Path folder;

    private static TestDatabase db;

    @BeforeAll
    static void open() {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE sales (id UInt32, ts DateTime, shop UInt8, buyer UInt32, cents Int32, tip Nullable(Int32), state String) ORDER BY id",
                """
                INSERT INTO sales SELECT number, toDateTime('2025-01-20 00:00:00') + number * 300, number % 5, number * 31 % 97,
                    number % 113, if(number % 5 = 0, NULL, number % 4), ['paid', 'paid', 'sent', 'void'][number % 11 % 4 + 1] FROM numbers(20000)""",
                "CREATE TABLE shops ORDER BY shop AS SELECT toUInt8(number) AS shop, toString(number % 2) AS city FROM numbers(4)");
        db.stoppedView("daily", """
                AS SELECT toDate(ts) AS day, shop, count(), sum(cents), avg(tip), max(cents), uniqExact(buyer), quantileExact(cents),
                    any(id) FROM sales WHERE state IN ('paid', 'sent') AND cents >= 10 GROUP BY day, shop HAVING count() > 30""");
        db.stoppedView(
                "by_city",
                "AS SELECT city, s.shop, sum(cents) FROM sales AS s JOIN shops AS h ON s.shop = h.shop GROUP BY city, s.shop");
        db.stoppedView("padded", "AS SELECT city, max(tip) FROM sales LEFT JOIN shops USING shop GROUP BY city");
        db.stoppedView("dear", "AS SELECT id, buyer, cents FROM sales WHERE cents > 100");
        db.stoppedView("podium", "AS SELECT id FROM sales ORDER BY buyer DESC, id LIMIT 3");
    }

    @AfterAll
    static void close() {
        db.close();
    }

    @Test
    void theLastHoursOf1969KeepTheirBucket() {
        db.execute(
                "CREATE TABLE early (at DateTime('America/Chicago')) ORDER BY at",
                "INSERT INTO early SELECT number * 900 FROM numbers(20000)");
        String byPeriod = "SELECT %s(at) AS period, count() FROM early GROUP BY period";
        for (String key : List.of("toDate", "toStartOfMonth")) {
            db.stoppedView("early_buckets", "AS " + byPeriod.formatted(key));
            assertThat(db.rows("EXPLAIN " + byPeriod.formatted("toStartOfYear")))
                    .anyMatch(line -> line.contains("early_buckets"));
            for (String period : List.of("toStartOfYear", "toMonday", "toYear", "toYYYYMM", "toLastDayOfMonth")) {
                assertSameAnswer(byPeriod.formatted(period));
            }
            assertSameAnswer("SELECT count() FROM early WHERE at >= '1970-01-01 00:00:00'");
            db.execute("DROP VIEW early_buckets");
        }
    }

    private static String spelled(String query) {
        return query.replace("SOLD", "FROM sales WHERE state IN ('paid', 'sent') AND cents >= 10");
    }

    private static void assertSameAnswer(String query) {
        try (Session session = db.newSession()) {
            Result rewritten = session.execute(query);
            Result plain = session.execute(query + PLAINLY);
            assertThat(rewritten.columnTypes()).isEqualTo(plain.columnTypes());
            assertThat(rewritten.columnNames()).isEqualTo(plain.columnNames());
            assertThat(rewritten.toString().lines().toList())
                    .containsExactlyInAnyOrderElementsOf(
                            plain.toString().lines().toList());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            daily   | SELECT toDate(ts) AS day, shop, sum(cents) + 1, uniqExact(buyer) SOLD GROUP BY day, shop
            daily   | SELECT toStartOfMonth(ts) AS month, count(), avg(tip), max(cents), count(DISTINCT buyer), quantileExact(cents) SOLD GROUP BY month
            daily   | SELECT toYYYYMM(toDate(ts)) AS month, sum(tip) SOLD AND shop IN (0, 1) GROUP BY month HAVING count() > 5 ORDER BY month LIMIT 2
            daily   | SELECT toStartOfInterval(ts, INTERVAL 1 WEEK) AS week, sumIf(cents, shop = 1), countIf(shop > 2) SOLD GROUP BY week
            daily   | SELECT count(), sum(cents), avg(tip), max(cents), uniqExact(buyer) SOLD AND shop = 77
            daily   | SELECT min(toDate(ts)), uniqExact(shop) SOLD AND ts >= '2025-02-01 00:00:00' AND ts <= '2025-02-10 23:59:59'
            daily   | SELECT DISTINCT shop FROM sales WHERE 10 <= cents AND state IN ('sent', 'paid')
            daily   | SELECT 'all' AS label, count() SOLD AND shop = 77 GROUP BY label
            daily   | SELECT city FROM shops WHERE shop IN (SELECT shop SOLD GROUP BY shop HAVING sum(cents) > 100)
            by_city | SELECT h.shop, sum(cents) FROM shops AS h, sales WHERE h.shop = sales.shop AND city = '1' GROUP BY h.shop
            padded  | SELECT max(tip) FROM sales LEFT JOIN shops USING shop WHERE city = ''
            dear    | SELECT buyer + 1 FROM sales WHERE cents > 105 AND id % 2 = 0 ORDER BY id
            dear    | SELECT buyer, sum(cents) FROM sales WHERE cents = 101 OR cents BETWEEN 110 AND 111 GROUP BY buyer
            podium  | SELECT id AS best FROM sales ORDER BY buyer DESC, id LIMIT 3
            """)
    void aViewAnswersFreshAndHybrid(String view, String template) {
        String query = spelled(template);
        db.execute("REFRESH MATERIALIZED VIEW " + view);
        assertThat(db.rows("EXPLAIN " + query)).anyMatch(line -> line.startsWith("View default." + view + ": Fresh"));
        assertThat(db.rows("EXPLAIN " + query + PLAINLY)).noneMatch(line -> line.contains(view));
        assertSameAnswer(query);

        db.execute("UPDATE sales SET cents = cents + 1, buyer = buyer + 1 WHERE id IN (3400, 3498, 3499)");

        // Past runs on a busy machine could tip the cost.
        db.execute("SET view_read_mode = 'hybrid'");
        assertThat(db.rows("EXPLAIN " + query)).anyMatch(line -> line.startsWith("View default." + view + ": Hybrid"));
        assertThat(db.rows(query)).containsExactlyInAnyOrderElementsOf(db.rows(query + PLAINLY));
        db.execute("SET view_read_mode = 'auto'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            daily   | its filter may leave out | SELECT count() FROM sales WHERE state = 'paid'
            daily   | its filter may leave out | SELECT count() FROM sales WHERE state IN ('paid', 'void') AND cents >= 10
            daily   | its filter may leave out | SELECT count() FROM sales WHERE state IN ('paid', 'sent') OR cents >= 10
            daily   | does not group by        | SELECT count() FROM sales WHERE state = 'paid' AND cents >= 10
            daily   | does not group by        | SELECT count() SOLD AND ts >= '2025-02-01 12:00:00' AND ts < '2025-02-02 00:00:00'
            daily   | does not group by        | SELECT count() SOLD AND ts > '2025-02-01 00:00:00' AND ts < '2025-02-02 00:00:00'
            daily   | does not follow          | SELECT toHour(ts) AS hour, count() SOLD GROUP BY hour
            daily   | does not follow          | SELECT toStartOfMonth(ts, 'Asia/Tokyo') AS month, count() SOLD GROUP BY month
            daily   | does not follow          | SELECT buyer, count() SOLD GROUP BY buyer
            daily   | lacks an aggregate       | SELECT min(cents) SOLD
            daily   | lacks an aggregate       | SELECT sum(shop) SOLD
            daily   | lacks an aggregate       | SELECT sumIf(cents, buyer = 1) SOLD
            daily   | order of the rows        | SELECT any(id) SOLD
            daily   | needs rows               | SELECT shop SOLD
            by_city | in another way           | SELECT sum(cents) FROM sales
            by_city | in another way           | SELECT sum(cents) FROM sales LEFT JOIN shops USING shop
            by_city | its filter may leave out | SELECT sum(cents) FROM sales JOIN shops ON sales.buyer = shops.shop
            padded  | in another way           | SELECT max(tip) FROM sales LEFT JOIN (SELECT * FROM shops WHERE city = '1') AS h USING shop
            dear    | its filter may leave out | SELECT id FROM sales WHERE cents >= 100
            dear    | lacks a column           | SELECT shop FROM sales WHERE cents > 100
            dear    | order of the rows        | SELECT groupArray(id) FROM sales WHERE cents > 111
            podium  | in another way           | SELECT id FROM sales ORDER BY buyer DESC, id LIMIT 4
            """)
    void aNearMatchIsPassedOver(String view, String reason, String template) {
        String query = spelled(template);

        List<String> explained = db.rows("EXPLAIN " + query + " SETTINGS view_read_mode = 'hybrid'");

        assertThat(explained).noneMatch(line -> line.startsWith("View "));
        assertThat(explained)
                .filteredOn(line -> line.startsWith("Passed over default." + view + ": "))
                .singleElement()
                .asString()
                .contains(reason);
    }

    @Test
    void aRewriteIsNeverStaleAndNeverFailsForTheView() {
        db.execute(
                "CREATE TABLE parts ORDER BY id AS SELECT number AS id, number % 3 AS kind, 5 AS size FROM numbers(1000)");
        db.stoppedView("ratios", "AS SELECT kind, count(), sum(intDiv(100, size)), max(id) FROM parts GROUP BY kind");
        db.execute("INSERT INTO parts VALUES (1000, 0, 0)", "DELETE FROM parts WHERE id = 999");

        assertThat(db.rows("SELECT count(), max(id) FROM parts SETTINGS view_read_mode = 'stored'"))
                .containsExactly("1000\t1000");

        db.execute("TRUNCATE TABLE parts");
        assertThat(db.rows("EXPLAIN SELECT count() FROM parts"))
                .anyMatch(line -> line.startsWith("Passed over default.ratios: history"));
    }

    @Test
    void aFloatKeyDoesNotStandForTheSignOfItsZeros() {
        db.execute("CREATE TABLE floats ORDER BY () AS SELECT arrayJoin([0.0, -0.0, 1.0, 1.0]) AS f");
        db.stoppedView("by_value", "AS SELECT f, count() FROM floats GROUP BY f");

        assertThat(db.rows("SELECT count() FROM floats WHERE 1 / f < 0")).containsExactly("1");
        assertThat(db.rows("EXPLAIN SELECT count() FROM floats WHERE f < 1").get(0))
                .startsWith("View default.by_value");
    }

    /** The ends of each type's range, leap days, and nights on which clocks were moved. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "DateTime",
                "DateTime('America/St_Johns')",
                "DateTime('Asia/Kathmandu')",
                "DateTime64(3)",
                "Nullable(DateTime)",
                "Date",
                "Date32"
            })
    void coarserBucketsFollowFromFinerOnes(String type) {
        db.execute(
                "DROP VIEW IF EXISTS fine",
                "CREATE OR REPLACE TABLE times (t %s) ORDER BY ()".formatted(type),
                """
                INSERT INTO times SELECT toDateTime64(arrayJoin([0, 951782400, 1099189800, 1735689600, 4294900000]) + number * 1700
                    - %d, 3) FROM numbers(30)""".formatted(type.matches("DateTime64.*|Date32") ? 90000 : 0));
        int fired = 0;
        for (String key : List.of("toDate(t)", "toStartOfDay(t)", "toStartOfMonth(t)", "toStartOfHour(t)")) {
            if (key.contains("Hour") && !type.contains("Time")) {
                continue;
            }
            db.execute("DROP VIEW IF EXISTS fine");
            db.stoppedView("fine", "AS SELECT %s AS k, count() FROM times GROUP BY k".formatted(key));
            for (String coarser : List.of(
                    "toDate(t), toMonday(t), toDayOfWeek(t), toStartOfWeek(t), toYYYYMMDD(t), toISOWeek(t)",
                    "toStartOfMonth(t), toYear(t), toStartOfQuarter(t), toLastDayOfMonth(t), toStartOfInterval(t, INTERVAL 2 MONTH)",
                    "toStartOfDay(t)",
                    "dateTrunc('year', t)",
                    "t < '2004-11-01', t >= '2025-01-01'")) {
                String query = "SELECT %s, count() FROM times GROUP BY ALL".formatted(coarser);
                fired += db.rows("EXPLAIN " + query).get(0).startsWith("View ") ? 1 : 0;
                assertSameAnswer(query);
            }
        }
        assertThat(fired).isGreaterThan(4);
    }
}
