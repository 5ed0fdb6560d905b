package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A schema with every kind of view, and what must hold in it. Sales come in batches, and each statement treats a batch as a whole. */
record Shop(UnaryOperator<String> sql) {
    private static final String LIVE = " SETTINGS enable_materialized_view_rewrite = 0";

    private static final String BY_SHOP =
            "SELECT shop, count() AS n, sum(amount) AS total, max(amount) AS top FROM sales GROUP BY shop";

    private static final List<Map.Entry<String, String>> MANAGED = List.of(
            Map.entry(
                    "by_writer",
                    "SELECT writer, count() AS n, sum(amount) AS total, sum(batch) AS batches FROM sales GROUP BY writer"),
            Map.entry("by_shop", BY_SHOP),
            Map.entry(
                    "by_city",
                    "SELECT city, sum(amount) AS total FROM sales LEFT JOIN shops USING (shop) GROUP BY city"),
            Map.entry("best", "SELECT shop, total FROM by_shop ORDER BY total DESC, shop LIMIT 3"),
            Map.entry("firsts", "SELECT writer, batch, amount FROM sales WHERE n = 0"),
            Map.entry("newest", "SELECT sum(batch) AS batches FROM latest FINAL"),
            Map.entry("stopped", "SELECT revision, uniqExact(shop) AS shops FROM sales GROUP BY revision"));

    /** Each is 1 in any snapshot. */
    private static final List<String> ALWAYS = List.of(
            "SELECT count() = 0 FROM (SELECT 1 FROM sales GROUP BY writer, batch HAVING count() != max(size) OR min(revision) != max(revision))",
            "SELECT (SELECT sum(size) FROM arrivals) = (SELECT sum(n) FROM inserted)",
            "SELECT count() = uniqExact(writer, batch) FROM copies",
            "SELECT sum(n) = max(last) + 1 AND 2 * sum(total) = sum(n) * max(last) AND sum(visitors) = least(sum(n), 100) FROM visited",
            "SELECT count() = 100 AND uniqExact(stamp) = 1 FROM stamps",
            "SELECT (SELECT sum(amount) FROM sales) = (SELECT sum(total) FROM mirror) + (SELECT sum(if(change$action = 'INSERT', amount, -amount)) FROM changes)");

    void create(Duration retention) {
        Stream.of(
                        "CREATE TABLE sales (writer UInt8, batch UInt32, n UInt32, shop UInt16, size UInt32, revision UInt32, amount Int64) ORDER BY (writer, batch) SETTINGS change_retention = "
                                + retention.toSeconds(),
                        "CREATE TABLE shops ORDER BY shop AS SELECT toUInt16(number) AS shop, toString(number % 7) AS city FROM numbers(40)",
                        "CREATE TABLE other_shops ORDER BY shop AS SELECT toUInt16(number) AS shop, toString(number % 3) AS city FROM numbers(50)",
                        stamp(0),
                        "CREATE MATERIALIZED VIEW inserted ENGINE = SummingMergeTree ORDER BY writer AS SELECT writer, count() AS n FROM sales GROUP BY writer",
                        "CREATE TABLE arrivals (writer UInt8, batch UInt32, size UInt32) ORDER BY batch",
                        "CREATE MATERIALIZED VIEW to_arrivals TO arrivals AS SELECT writer, batch, size FROM sales WHERE n = 0",
                        "CREATE TABLE latest (writer UInt8, batch UInt32) ENGINE = ReplacingMergeTree ORDER BY writer",
                        "CREATE MATERIALIZED VIEW to_latest TO latest AS SELECT writer, batch FROM arrivals",
                        "CREATE MATERIALIZED VIEW copies REFRESH EVERY 1 SECOND APPEND INCREMENTAL ENGINE = MergeTree ORDER BY batch AS SELECT * FROM arrivals",
                        "CREATE MATERIALIZED VIEW report REFRESH EVERY 2 SECOND ENGINE = MergeTree ORDER BY shop AS "
                                + BY_SHOP,
                        "CREATE TABLE mirror (writer UInt8, total Int64) ENGINE = SummingMergeTree ORDER BY writer",
                        "CREATE TABLE visits (id UInt64, day Date) ORDER BY id TTL day + 30 SETTINGS merge_with_ttl_timeout = 1",
                        "CREATE MATERIALIZED VIEW visited SETTINGS keep_expired_rows = 1, target_lag = 2 AS "
                                + Archivist.TOTALS,
                        Archivist.insert(0, 1),
                        "CREATE STREAM changes ON TABLE sales APPEND_ONLY = false",
                        "CREATE STREAM forgotten ON TABLE sales APPEND_ONLY = false")
                .forEach(this::run);
        MANAGED.forEach(view -> run(
                "CREATE MATERIALIZED VIEW %s SETTINGS target_lag = 2 AS %s".formatted(view.getKey(), view.getValue())));
        run("SYSTEM STOP VIEW stopped");
        run("REFRESH MATERIALIZED VIEW stopped");
    }

    static String stamp(long value) {
        return "CREATE OR REPLACE TABLE stamps ORDER BY tuple() AS SELECT toUInt64(%d) AS stamp FROM numbers(100)"
                .formatted(value);
    }

    private void run(String statement) {
        var unused = sql.apply(statement);
    }

    void consume() {
        run(
                "INSERT INTO mirror SELECT writer, sum(if(change$action = 'INSERT', amount, -amount)) FROM changes GROUP BY writer");
    }

    private static String agreement(String view, String query) {
        return "SELECT (SELECT arraySort(groupArray(toString(tuple(*)))) FROM %s) = (SELECT arraySort(groupArray(toString(tuple(*)))) FROM (%s))"
                .formatted(view, query);
    }

    private static List<String> rules() {
        return Stream.concat(ALWAYS.stream(), MANAGED.stream().map(view -> agreement(view.getKey(), view.getValue())))
                .toList();
    }

    private void require(String rule, String mode) {
        assertThat(sql.apply(rule + LIVE + ", view_read_mode = '" + mode + "'"))
                .as("%s, read as %s", rule, mode)
                .isEqualTo("1");
    }

    /** May run beside writers. */
    void checkOne(Random random) {
        require(rules().get(random.nextInt(rules().size())), random.nextBoolean() ? "auto" : "hybrid");
    }

    /** Once the writers have stopped. */
    void checkAll() {
        rules().forEach(rule -> require(rule, "hybrid"));
        run("REFRESH MATERIALIZED VIEW copies");
        require(agreement("copies", "SELECT * FROM arrivals"), "auto");
        run("REFRESH MATERIALIZED VIEW report");
        require(agreement("report", BY_SHOP), "auto");
    }
}
