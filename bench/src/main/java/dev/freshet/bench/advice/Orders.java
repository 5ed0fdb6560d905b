package dev.freshet.bench.advice;

import static dev.freshet.bench.harness.Scatter.below;
import static dev.freshet.bench.harness.Scatter.skewed;
import static dev.freshet.bench.harness.Scatter.word;

import dev.freshet.bench.harness.Duel;
import java.time.Duration;
import java.time.Instant;

/** A year of a retailer's orders up to the present, with its shops and products. Both databases get the same changes. */
final class Orders {
    static final int SHOPS = 40;
    static final int REGIONS = 6;
    static final int COUNTRIES = 12;
    static final int CATEGORIES = 8;
    static final int PRODUCTS = 2000;

    private static final long SECONDS = Duration.ofDays(365).toSeconds();
    private static final int NEW_ROWS = 20;
    private static final int CORRECTED_ROWS = 10;

    private final Duel duel;
    private final long rows;
    private final long end = Instant.now().getEpochSecond();
    private long next;

    Orders(Duel duel, long rows) {
        this.duel = duel;
        this.rows = rows;
        next = rows;
    }

    void load() {
        duel.load(
                "orders", """
                (id UInt64, time DateTime, shop UInt16, channel LowCardinality(String), country LowCardinality(String), \
                category LowCardinality(String), product UInt32, customer UInt32, status LowCardinality(String), \
                quantity UInt8, price Decimal(12, 2), delivery_hours UInt16) \
                ENGINE = MergeTree PARTITION BY toYYYYMM(time) ORDER BY time""", orders("%d + intDiv(number * %d, %d)".formatted(end - SECONDS, SECONDS, rows), 0, rows));
        duel.load(
                "shops",
                "(id UInt16, name String, region String) ENGINE = MergeTree ORDER BY id",
                "SELECT number, concat('shop ', toString(number)), concat('region ', toString(number %% %d)) FROM numbers(%d)"
                        .formatted(REGIONS, SHOPS));
        duel.load(
                "products",
                "(id UInt32, brand String) ENGINE = MergeTree ORDER BY id",
                "SELECT number, concat('brand ', toString(%s)) FROM numbers(%d)".formatted(below(50, 20), PRODUCTS));
    }

    /** A shop lies in one country, and a product in one category. */
    private static String orders(String second, long first, long count) {
        String shop = below(SHOPS, 1);
        String product = skewed(PRODUCTS, 2);
        return "SELECT "
                + String.join(
                        ", ",
                        "number",
                        "toDateTime(" + second + ")",
                        shop,
                        word(3, "web", "web", "app", "store"),
                        "concat('country ', toString(%s %% %d))".formatted(shop, COUNTRIES),
                        "concat('category ', toString(%s %% %d))".formatted(product, CATEGORIES),
                        product,
                        below(1_000_000, 4),
                        word(5, "paid", "paid", "paid", "paid", "paid", "paid", "open", "refunded"),
                        "1 + " + below(5, 6),
                        "toDecimal64(100 + %s, 2) * toDecimal64('0.01', 2)".formatted(below(49_900, 7)),
                        "2 + " + below(120, 8))
                + " FROM numbers(%d, %d)".formatted(first, count);
    }

    void insertSome() {
        duel.execute("INSERT INTO orders " + orders(Long.toString(Instant.now().getEpochSecond()), next, NEW_ROWS));
        next += NEW_ROWS;
    }

    /** Refunds a few orders of the last week, and deletes others. ClickHouse rewrites their parts, so its reads have no patches to apply. */
    void correctSome(int round) {
        long first = rows - 1 - (round + 1) * 2L * CORRECTED_ROWS * Math.max(1, rows / 200_000) % (rows / 60);
        String some = "time >= toDateTime(%d) AND id BETWEEN %%d AND %%d SETTINGS mutations_sync = 2"
                .formatted(end - Duration.ofDays(7).toSeconds());
        duel.execute("ALTER TABLE orders UPDATE status = 'refunded' WHERE "
                + some.formatted(first - CORRECTED_ROWS + 1, first));
        duel.execute("ALTER TABLE orders DELETE WHERE "
                + some.formatted(first - 2 * CORRECTED_ROWS + 1, first - CORRECTED_ROWS));
    }
}
