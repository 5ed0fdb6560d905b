package dev.freshet.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The data: sales spread evenly over 350 days, made by the same statements on both sides, their buyers, and their rollups. */
public final class Sales {
    public static final String COLUMNS =
            "(id UInt64, buyer UInt32, time DateTime, price Decimal(12, 2), state LowCardinality(String)) ENGINE = MergeTree ORDER BY time";
    public static final String ROLLUP = """
            SELECT toDate(time) AS day, count() AS orders, sum(price) AS revenue \
            FROM sales WHERE state = 'paid' GROUP BY day""";
    public static final String JOINED_ROLLUP = """
            SELECT toStartOfMonth(time) AS month, region, count() AS orders, sum(price) AS revenue \
            FROM sales INNER JOIN buyers ON sales.buyer = buyers.id GROUP BY month, region""";
    static final int BUYERS = 1_000_000;
    static final Instant START = Instant.parse("2025-01-01T00:00:00Z");
    static final Duration SPAN = Duration.ofDays(350);

    private static final int ONE_IN = 1000;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** How rows are sent as text. */
    public enum Format {
        CSV("CSV", ",", ",", ",", ",", "", "\n"),
        JSON("JSONEachRow", ",\"buyer\":", ",\"time\":\"", "\",\"price\":", ",\"state\":\"", "{\"id\":", "\"}\n");

        public final String title;
        private final String buyer;
        private final String time;
        private final String price;
        private final String state;
        private final String open;
        private final String close;

        Format(String title, String buyer, String time, String price, String state, String open, String close) {
            this.title = title;
            this.buyer = buyer;
            this.time = time;
            this.price = price;
            this.state = state;
            this.open = open;
            this.close = close;
        }
    }

    private final long rows;
    private long nextId;

    public Sales(long rows) {
        this.rows = rows;
        nextId = rows;
    }

    public long rows() {
        return rows;
    }

    /** 0.1% of the rows. */
    public long small() {
        return rows / ONE_IN;
    }

    /** Creates the views, builds them, and then stops their background refreshes. */
    public static void createViews(Database freshet) {
        freshet.execute("CREATE MATERIALIZED VIEW daily AS " + ROLLUP);
        freshet.execute("CREATE MATERIALIZED VIEW monthly AS " + JOINED_ROLLUP);
        freshet.execute("REFRESH MATERIALIZED VIEW daily");
        freshet.execute("REFRESH MATERIALIZED VIEW monthly");
        freshet.execute("SYSTEM STOP VIEWS");
    }

    /** Loads ClickHouse's tables, with the block columns that its lightweight UPDATE needs. */
    public void loadClickHouse(Database clickHouse) {
        load(clickHouse, " SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1");
    }

    public void load(Database database, String settings) {
        database.execute("CREATE TABLE sales " + COLUMNS + settings);
        database.execute(insert(0, rows));
        database.execute(
                "CREATE TABLE buyers (id UInt32, region LowCardinality(String)) ENGINE = MergeTree ORDER BY id");
        database.execute(
                "INSERT INTO buyers SELECT number, concat('region ', toString(number * 613 % 1009 % 25)) FROM numbers("
                        + BUYERS + ")");
    }

    /** Leaves ClickHouse one part to read, and no merge to run during a race. */
    public static void merge(Database clickHouse) {
        clickHouse.execute("OPTIMIZE TABLE buyers FINAL");
        clickHouse.execute("OPTIMIZE TABLE sales FINAL");
    }

    /** The statement that adds so many sales, under new ids. */
    public String insert(long count) {
        nextId += count;
        return insert(nextId - count, count);
    }

    /** However few the rows, they fall all over the span. Multiplying by primes scatters the other columns. */
    private static String insert(long firstId, long count) {
        return """
                INSERT INTO sales SELECT number + %s, number * 7919 %% 1000003, \
                toDateTime(%s + intDiv(number * %s, %s)), \
                toDecimal64(100 + number * 104729 %% 49999, 2) * toDecimal64('0.01', 2), \
                multiIf(number * 613 %% 1009 < 800, 'paid', number * 613 %% 1009 < 950, 'open', 'cancelled') \
                FROM numbers(%s)""".formatted(firstId, START.getEpochSecond(), SPAN.toSeconds(), count, count);
    }

    /** So many new sales as text, in no order of time. */
    public byte[] text(Format format, int count) {
        StringBuilder text = new StringBuilder();
        for (long end = nextId + count; nextId < end; nextId++) {
            text.append(format.open).append(nextId);
            text.append(format.buyer).append(nextId * 7919 % 1_000_003);
            TIME.formatTo(START.plusSeconds(nextId * 1_299_709 % SPAN.toSeconds()), text.append(format.time));
            text.append(format.price).append(BigDecimal.valueOf(100 + nextId * 104_729 % 49_999, 2));
            text.append(format.state)
                    .append(nextId * 613 % 1009 < 800 ? "paid" : "open")
                    .append(format.close);
        }
        return text.toString().getBytes(UTF_8);
    }
}
