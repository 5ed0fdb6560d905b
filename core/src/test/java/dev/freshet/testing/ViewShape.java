package dev.freshet.testing;

import java.util.List;

/** A managed view on the table of {@link RandomChanges}. */
public record ViewShape(String name, String clauses, String query) {
    /** Every kind of query that has change rules. */
    public static final List<ViewShape> INCREMENTAL = List.of(
            new ViewShape(
                    "projection", "SELECT shop, city, qty * price AS total FROM t WHERE qty > 0 AND city != 'Lima'"),
            new ViewShape("all_rows", "CLUSTER BY (shop, ts)", "SELECT * FROM t"),
            new ViewShape(
                    "branches", "SELECT id, qty FROM t WHERE qty > 3 UNION ALL SELECT id, qty FROM t WHERE id < 9"),
            new ViewShape("distinct_rows", "SELECT DISTINCT city, floor, qty > 0 AS sold FROM t"),
            new ViewShape(
                    "totals",
                    "SELECT count(), sum(qty), sum(tip), avg(price), min(city), max(ts), uniqExact(id) FROM t WHERE qty > 6"),
            new ViewShape(
                    "exact_sums",
                    "SELECT city, floor, count(), count(tip), sum(qty), sum(big), sum(price), sum(tip), avg(tip) FROM t GROUP BY city, floor"),
            new ViewShape(
                    "floats", "SELECT shop, sum(weight), avg(weight), min(weight), max(weight) FROM t GROUP BY shop"),
            new ViewShape(
                    "extremes",
                    "SELECT city, id % 3 AS part, min(qty), max(price), min(shop), max(tip) FROM t GROUP BY city, part"),
            new ViewShape(
                    "distinct_counts",
                    "SELECT floor, uniqExact(city), uniqExact(id, shop), count(DISTINCT qty), sum(DISTINCT tip) FROM t GROUP BY floor"),
            new ViewShape("conditional", """
                    SELECT shop, countIf(qty > 2), sumIf(price, floor = 1), sumIf(tip, qty < 0), avgIf(weight, id > 9),
                        minIf(qty, city = 'Oslo'), maxIf(tip, qty > 0), uniqExactIf(id, price > 3)
                    FROM t GROUP BY shop"""),
            new ViewShape(
                    "thresholds",
                    "SELECT id, sum(qty) AS total FROM t WHERE shop != '' GROUP BY id HAVING total > 3 OR count() = 2"),
            new ViewShape(
                    "zeros",
                    "SELECT weight, [weight] AS listed, count(), min(weight) FROM t WHERE weight < 1 GROUP BY weight, listed"),
            new ViewShape("local_days", """
                    SELECT toStartOfDay(ts, 'America/Santiago') AS santiago, toDate(ts, 'Africa/Cairo') AS cairo,
                        toStartOfHour(ts, 'Asia/Kathmandu') AS kathmandu, toStartOfHour(ts, 'Australia/Lord_Howe') AS lord_howe,
                        count(), max(qty)
                    FROM t GROUP BY santiago, cairo, kathmandu, lord_howe"""),
            new ViewShape(
                    "daily",
                    "(d, store, orders, revenue, dearest) CLUSTER BY (store, d)",
                    "SELECT toDate(ts) AS day, shop, count(), sum(price), max(price) FROM t GROUP BY day, shop"));

    public ViewShape(String name, String query) {
        this(name, "", query);
    }

    public String definition() {
        return clauses + " AS " + query;
    }
}
