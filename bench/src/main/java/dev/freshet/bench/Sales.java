package dev.freshet.bench;

import java.time.Duration;
import java.time.Instant;

/** The data: sales spread evenly over 350 days, made by the same statements on both sides, and their daily rollup. */
record Sales(long rows) {
    static final String ROLLUP = """
            SELECT toDate(time) AS day, count() AS orders, sum(price) AS revenue \
            FROM sales WHERE state = 'paid' GROUP BY day""";

    private static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    private static final Duration SPAN = Duration.ofDays(350);

    void load(Database freshet, Database clickHouse) {
        String create = """
                CREATE TABLE sales (id UInt64, buyer UInt32, time DateTime, price Decimal(12, 2), \
                state LowCardinality(String)) ENGINE = MergeTree ORDER BY time""";
        freshet.execute(create);
        freshet.execute(insert(0, rows));
        freshet.execute("CREATE MATERIALIZED VIEW daily AS " + ROLLUP);
        clickHouse.execute(create);
        clickHouse.execute(insert(0, rows));
        merge(clickHouse);
    }

    /** Leaves ClickHouse one part to read, and no merge to run during a race. */
    static void merge(Database clickHouse) {
        clickHouse.execute("OPTIMIZE TABLE sales FINAL");
    }

    /** However few the rows, they fall all over the span. Multiplying by primes scatters the other columns. */
    static String insert(long firstId, long count) {
        return """
                INSERT INTO sales SELECT number + %s, number * 7919 %% 1000003, \
                toDateTime(%s + intDiv(number * %s, %s)), \
                toDecimal64(100 + number * 104729 %% 49999, 2) * toDecimal64('0.01', 2), \
                multiIf(number * 613 %% 1009 < 800, 'paid', number * 613 %% 1009 < 950, 'open', 'cancelled') \
                FROM numbers(%s)""".formatted(firstId, START.getEpochSecond(), SPAN.toSeconds(), count, count);
    }
}
