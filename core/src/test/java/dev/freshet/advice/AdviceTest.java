package dev.freshet.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which views are advised for which logs. */
class AdviceTest {
    private final FrozenClock clock = new FrozenClock(Sales.NOW);
    private TestDatabase db;
    private Session session;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of(), clock);
        session = db.newSession();
        Sales.load(db);
    }

    @AfterEach
    void close() {
        db.close();
    }

    /** Runs each query with two values in place of its dollar signs. */
    private void log(String... templates) {
        for (String template : templates) {
            db.execute(template.replace("$", "1"), template.replace("$", "2"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT toDate(ts) AS day, count(), sum(price) FROM sales WHERE shop = $ AND ts >= today() - $0 GROUP BY day ORDER BY 1",
                "SELECT kind, avg(price), avg(tip), max(tip) FROM sales WHERE shop IN (0, $) AND buyer BETWEEN $ AND 9 GROUP BY 1 HAVING count() > $ ORDER BY 2 LIMIT $",
                "SELECT shop, uniq(buyer), uniqExactIf(buyer, tip > 2), countIf(kind LIKE '%$%') FROM sales WHERE kind != 'it''s void' GROUP BY shop",
                "SELECT toStartOfHour(ts) AS hour, count() FROM sales WHERE ts > now() - INTERVAL $ DAY GROUP BY hour",
                "SELECT toStartOfWeek(ts) AS week, sumIf(price, ts >= today() - $) FROM sales GROUP BY week WITH TOTALS",
                "SELECT shop, quantileExact(0.$)(price), quantilesExact(0.5, 0.9)(price) FROM sales WHERE buyer = $ GROUP BY shop",
                "SELECT city, sum(price) FROM sales AS s LEFT JOIN shops AS h ON s.shop = h.shop WHERE city != 'city $' GROUP BY city",
                "SELECT kind, count() FROM sales WHERE shop IN (SELECT shop FROM shops WHERE city = 'city $') GROUP BY kind",
                "SELECT b.kind, sum(a.price) FROM sales AS a JOIN sales AS b ON a.id = b.id WHERE a.shop = $ GROUP BY b.kind",
                "WITH days AS (SELECT toDate(ts) AS day, sum(price) AS total FROM sales WHERE shop = $ GROUP BY day) SELECT max(total) FROM days",
                "SELECT tag, count() FROM sales ARRAY JOIN tags AS tag WHERE shop = $ GROUP BY tag",
                "SELECT multiIf(price < 10.5, 'low', 'high') AS band, sum(price * 2) FROM sales WHERE arrayExists(x -> x = '1', tags) AND shop = $ GROUP BY band",
                "SELECT shop, kind, count() FROM sales WHERE buyer > $ GROUP BY ROLLUP (shop, kind)",
                "SELECT toDate(ts) AS day, count() FROM (SELECT * FROM sales WHERE ts >= today() - $) GROUP BY day SETTINGS session_timezone = 'Asia/Tokyo'",
                "SELECT id, price FROM sales WHERE kind = 'paid' ORDER BY price DESC, id LIMIT 3"
            })
    void theAdvisedViewAnswersNewLiterals(String template) {
        log(template);
        String query = template.replace("$", "3");
        List<String> expected =
                db.rows(query + (query.contains("SETTINGS") ? "," : " SETTINGS") + " view_read_mode = 'live'");

        assertThat(Sales.takeAdvice(session)).hasSize(1);

        assertThat(Sales.isAnsweredFromAView(session, query)).isTrue();
        assertThat(db.rows(query)).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(Sales.statements(session)).isEmpty();
    }

    @Test
    void shapesThatOneViewCanServeShareIt() {
        log(
                "SELECT kind, count() FROM sales WHERE shop = $ GROUP BY kind",
                "SELECT toStartOfMonth(ts) AS month, sum(price) FROM sales WHERE kind = 'paid' AND shop > $ GROUP BY month",
                "SELECT count() FROM sales WHERE ts >= '2026-03-0$ 00:00:00'");

        assertThat(
                        db.rows(
                                "SELECT kind, length(queries), runs, table_rows, size_rows, benefit_ms > 0 FROM system.view_advice"))
                .containsExactly("Create\t3\t6\t60000\t%s\t1"
                        .formatted(db.value(
                                "SELECT uniqExact(toDate(ts), kind, shop) FROM sales SETTINGS log_queries = 0")));
        assertThat(Sales.statements(session).get(0))
                .endsWith(
                        " AS SELECT toDate(ts) AS day, kind, shop, count() AS count, sum(price) AS sum_price FROM default.sales GROUP BY day, kind, shop");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            toStartOfMonth  | ts >= '2026-0$-01 00:00:00'
            toDate          | ts >= '2026-02-0$ 00:00:00' AND ts <= '2026-03-01 23:59:59'
            toDate          | ts >= now() - INTERVAL $0 DAY
            toStartOfHour   | ts >= toStartOfHour(now()) - INTERVAL $ HOUR
            """)
    void aRangeGetsTheCoarsestBucketThatServesIt(String bucket, String range) {
        log("SELECT count() FROM sales WHERE " + range);
        assertThat(Sales.statements(session)).singleElement().asString().contains(" AS SELECT " + bucket + "(ts) AS ");
    }

    @Test
    void whereRowsAreRemovedAMaximumIsKeptApartFromSums() {
        for (int i = 0; i < 30; i++) {
            log(
                    "SELECT max(price) FROM sales WHERE shop = $",
                    "SELECT sum(price) FROM sales WHERE shop = $",
                    "SELECT count() FROM sales WHERE buyer = $");
        }
        assertThat(db.rows("SELECT length(queries) FROM system.view_advice")).containsExactly("3");

        db.execute("DELETE FROM sales WHERE id = 1");
        assertThat(db.rows("SELECT length(queries) FROM system.view_advice")).containsExactlyInAnyOrder("1", "2");
    }

    @Test
    void aSampleGivesTheSizeOfALargeTablesView() {
        db.execute(
                "CREATE TABLE large ORDER BY id AS SELECT number AS id, cityHash64(number) % 40000 AS key FROM numbers(500000)");
        log("SELECT count() FROM large WHERE key = $");
        assertThat(((Number) db.value("SELECT size_rows FROM system.view_advice")).longValue())
                .isBetween(36_000L, 44_000L);
    }

    @Test
    void noViewIsAdvisedThatWouldNotHelp() {
        db.execute(
                "CREATE MATERIALIZED VIEW by_shop AS SELECT shop, kind, count() AS n FROM sales GROUP BY shop, kind");
        log(
                "SELECT count() FROM sales WHERE shop = $",
                "SELECT sum(n) FROM by_shop WHERE shop = $",
                "SELECT note, count() FROM sales WHERE shop = $ GROUP BY note",
                "SELECT uniqExact(note) FROM sales WHERE shop = $",
                "SELECT count() FROM sales WHERE note LIKE '%$%'",
                "SELECT any(buyer) FROM sales WHERE shop = $",
                "SELECT sum(tip) FROM sales WHERE rand() > $",
                "SELECT sum(tip) FROM sales WHERE shop = $ SETTINGS enable_materialized_view_rewrite = 0",
                "SELECT id FROM sales WHERE shop = $ ORDER BY price, id LIMIT 3",
                "SELECT count() FROM shops WHERE shop = $");
        db.failure("SELECT sum(throwIf(tip > 1)) FROM sales");
        assertThat(Sales.statements(session)).isEmpty();
    }

    @Test
    void upkeepFollowsTheChangesSinceTheFirstRun() {
        IntStream.range(0, 200).forEach(i -> db.execute("SELECT count() FROM sales WHERE shop = " + i));
        assertThat(db.rows("SELECT upkeep_ms FROM system.view_advice")).containsExactly("0");

        db.execute("DELETE FROM sales WHERE id < 5000");
        assertThat(db.rows("SELECT upkeep_ms, round(saving_ms - benefit_ms) FROM system.view_advice"))
                .containsExactly("4\t4");
    }

    @Test
    void aQueryIsPlannedAsItWasSent() {
        db.execute(
                "CREATE DATABASE `other db`",
                "CREATE TABLE `other db`.`odd'name` ORDER BY id AS SELECT id, shop AS `the shop`, kind AS count, price FROM sales",
                "CREATE VIEW `other db`.dear AS SELECT * FROM `other db`.`odd'name` WHERE price > 7",
                "CREATE FUNCTION twice AS x -> 2 * x");
        String query = "SELECT /* " + "long ".repeat(1000)
                + "*/ count, sum(twice(price)) FROM dear WHERE `the shop` = {shop:UInt8} GROUP BY count";
        try (Session other = db.newSession()) {
            other.execute("USE `other db`");
            for (String shop : List.of("1", "2")) {
                other.execute("SET param_shop = " + shop);
                other.execute(query);
            }

            assertThat(Sales.takeAdvice(session)).singleElement().asString().contains("FROM `other db`.");
            other.execute("SET param_shop = 3");
            assertThat(Sales.isAnsweredFromAView(other, query)).isTrue();
        }
    }

    @Test
    void aTemporaryTableIsNotTakenForTheOneThatItHides() {
        db.execute("CREATE TEMPORARY TABLE sales AS SELECT * FROM default.sales");
        log("SELECT count() FROM sales WHERE shop = $");
        assertThat(Sales.statements(session)).isEmpty();
    }

    @Test
    void queriesThatNoLongerWorkLeaveTheRestOfTheAdvice() {
        db.execute("INSERT INTO sales (id, kind, note) VALUES (70000, 'odd', 'no number')");
        log(
                "SELECT toUInt32(note) % 3 AS rest, count() FROM sales WHERE kind = 'new$' GROUP BY rest",
                "SELECT sum(tip) FROM sales WHERE shop = $", "SELECT sum(price) FROM sales WHERE buyer = $");
        db.execute("ALTER TABLE sales DROP COLUMN tip");
        assertThat(Sales.statements(session)).singleElement().asString().endsWith("GROUP BY buyer");
    }

    @Test
    void aQueryOnAFileGetsNoAdvice(@TempDir Path files) throws IOException {
        Path file = Files.writeString(files.resolve("shops.csv"), "1\n");
        log("SELECT count() FROM sales WHERE buyer = $ AND shop IN (SELECT * FROM file('%s', CSV, 'shop UInt8'))"
                .formatted(file));
        assertThat(Sales.statements(session)).isEmpty();
    }
}
