package dev.freshet.bench.scan;

import static dev.freshet.bench.harness.Scatter.below;
import static dev.freshet.bench.harness.Scatter.skewed;
import static dev.freshet.bench.harness.Scatter.word;

/** The data: a year of a web site's events, in the order of their times. */
public final class Events {
    public static final String COLUMNS = """
            (id UInt64, time DateTime, user UInt32, site UInt16, kind LowCardinality(String), url String, tags String, \
            millis UInt32, amount Decimal(12, 2), details String)""";

    private Events() {}

    public static String query(long rows) {
        return """
                SELECT number AS id, toDateTime(1735689600 + intDiv(number * 31536000, %d)) AS time, toUInt32(%s) AS user, \
                toUInt16(%s) AS site, %s AS kind, \
                concat('https://', %s, 'shop', toString(%s), '.example.com/', %s, '/', toString(%s), '?ref=', %s) AS url, \
                concat(%s, ',', %s, ',t', toString(%s)) AS tags, toUInt32(%s) AS millis, \
                toDecimal64(%s, 2) * toDecimal64('0.01', 2) AS amount, \
                concat('{"plan":"', %s, '","items":', toString(%s), '}') AS details FROM numbers(%d)""".formatted(
                        rows,
                        below(2_000_000, 1),
                        skewed(1000, 2),
                        word(3, "view", "view", "view", "click", "click", "search", "cart", "order"),
                        word(4, "www.", "", "m."),
                        skewed(2000, 5),
                        word(6, "catalog", "product", "checkout", "help", "account", "blog"),
                        skewed(100_000, 7),
                        word(8, "mail", "search", "direct", "social"),
                        word(9, "new", "returning", "member"),
                        word(10, "phone", "tablet", "desktop", "other"),
                        below(50, 11),
                        skewed(60_000, 12),
                        below(50_000, 13),
                        word(14, "free", "team", "business"),
                        below(20, 15),
                        rows);
    }
}
