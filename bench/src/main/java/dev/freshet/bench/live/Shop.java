package dev.freshet.bench.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Sales;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/** The data: sales in the order of their times, whose ids and buyers have nothing to do with that order. */
final class Shop {
    static final int BUYERS = 1_000_000;
    static final int SHOPS = 60;
    static final int DAYS = 350;
    static final LocalDate START = LocalDate.of(2025, 1, 1);

    /** About 100,000 groups. */
    static final String CUBE =
            "SELECT toDate(time) AS day, shop, kind, count() AS orders, sum(price) AS revenue FROM sales GROUP BY day, shop, kind";

    static final String BY_ZONE = """
            SELECT toStartOfMonth(time) AS month, zone, count() AS orders, sum(price) AS revenue \
            FROM sales INNER JOIN buyers ON sales.buyer = buyers.id GROUP BY month, zone""";

    static final String BY_BUYER = "SELECT buyer, sum(price) AS spent, max(price) AS most FROM sales GROUP BY buyer";

    private static final long ID_FACTOR = 2_654_435_761L;
    private static final long ID_PRIME = 4_294_967_291L;
    private static final long SECONDS = Duration.ofDays(DAYS).toSeconds();
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);
    private static final String BLOCK_COLUMNS =
            " SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1";

    private final long rows;
    private final AtomicLong nextNumber;
    private final Random random = new Random(1);

    Shop(long rows) {
        this.rows = rows;
        nextNumber = new AtomicLong(rows);
    }

    long rows() {
        return rows;
    }

    void loadFreshet(Database freshet) {
        load(freshet, "");
        Map.of("cube", CUBE, "by_zone", BY_ZONE, "by_buyer", BY_BUYER).forEach((name, query) -> {
            freshet.execute("CREATE MATERIALIZED VIEW " + name + " AS " + query);
            freshet.execute("REFRESH MATERIALIZED VIEW " + name);
        });
    }

    /** Its tables get the block columns that a lightweight UPDATE needs, and are merged. */
    void loadClickHouse(Database clickHouse) {
        load(clickHouse, BLOCK_COLUMNS);
        Sales.merge(clickHouse);
        clickHouse.execute("CREATE TABLE cube ENGINE = SummingMergeTree ORDER BY (day, shop, kind) AS " + CUBE);
        clickHouse.execute("OPTIMIZE TABLE cube FINAL");
        clickHouse.execute("CREATE MATERIALIZED VIEW to_cube TO cube AS " + CUBE);
    }

    private void load(Database database, String settings) {
        database.execute(
                "CREATE TABLE sales (id UInt64, buyer UInt32, time DateTime, shop UInt16, kind LowCardinality(String), price Decimal(12, 2)) ENGINE = MergeTree ORDER BY time"
                        + settings);
        database.execute("""
                INSERT INTO sales SELECT number * %s %% %s, number * 7919 %% 1000003 %% %s, toDateTime(%s + intDiv(number * %s, %s)), \
                number * 613 %% 1009 %% %s, concat('kind ', toString(number * 31 %% 997 %% 5)), \
                toDecimal64(100 + number * 104729 %% 49999, 2) * toDecimal64('0.01', 2) FROM numbers(%s)""".formatted(ID_FACTOR, ID_PRIME, BUYERS, firstSecond(), SECONDS, rows, SHOPS, rows));
        database.execute("CREATE TABLE buyers (id UInt32, zone LowCardinality(String)) ENGINE = MergeTree ORDER BY id"
                + settings);
        database.execute(
                "INSERT INTO buyers SELECT number, concat('zone ', toString(number * 613 % 1009 % 25)) FROM numbers("
                        + BUYERS + ")");
        database.execute("CREATE TABLE shops (shop UInt16, city String) ENGINE = MergeTree ORDER BY shop");
        database.execute(
                "INSERT INTO shops SELECT number, concat('city ', toString(number % 12)) FROM numbers(" + SHOPS + ")");
    }

    private static long firstSecond() {
        return START.toEpochDay() * Duration.ofDays(1).toSeconds();
    }

    /** The ids of so many sales from anywhere among those that were loaded, as a list in SQL. */
    String someIds(int count) {
        return random.longs(count, 0, rows)
                .mapToObj(number -> Long.toString(number * ID_FACTOR % ID_PRIME))
                .collect(joining(", "));
    }

    int someBuyer() {
        return random.nextInt(BUYERS);
    }

    /** So many new sales as CSV. They fall on any day, as late ones do. */
    byte[] newSales(int count) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) {
            long number = nextNumber.getAndIncrement();
            text.append(ID_PRIME + number).append(',').append(number * 7919 % BUYERS);
            TIME.formatTo(START.atStartOfDay().plusSeconds(number * 1_299_709 % SECONDS), text.append(','));
            text.append(',').append(number * 613 % SHOPS).append(",kind ").append(number % 997 % 5);
            text.append(',')
                    .append(BigDecimal.valueOf(100 + number * 104_729 % 49_999, 2))
                    .append('\n');
        }
        return text.toString().getBytes(UTF_8);
    }

    static void insert(Database database, byte[] sales) {
        database.insert("INSERT INTO sales FORMAT CSV", sales);
    }
}
