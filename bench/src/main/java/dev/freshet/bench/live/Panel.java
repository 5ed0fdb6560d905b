package dev.freshet.bench.live;

import java.time.LocalDate;

/** A dashboard's queries on the cube. Each sums, so it is also right on a SummingMergeTree that has not merged. */
enum Panel {
    WEEKS(
            "regroup by week",
            "SELECT toMonday(day) AS week, sum(orders), sum(revenue) AS total FROM cube WHERE day >= '%2$s' GROUP BY week HAVING total != %1$s ORDER BY week"),
    TOP(
            "top 10",
            "SELECT shop, sum(revenue) AS total FROM cube GROUP BY shop HAVING total != %1$s ORDER BY total DESC, shop LIMIT 10"),
    RANGE(
            "sumIf over a range",
            "SELECT kind, sumIf(revenue, day BETWEEN '%2$s' AND '%3$s') AS total, sum(orders) FROM cube GROUP BY kind HAVING total != %1$s ORDER BY kind"),
    RATIOS(
            "ratios",
            "SELECT shop, round(toFloat64(sum(revenue)) / sum(orders), 2), round(sumIf(orders, kind = 'kind 1') / sum(orders), 4) FROM cube GROUP BY shop HAVING sum(revenue) != %1$s ORDER BY shop"),
    JOINED(
            "a join to a small table",
            "SELECT city, sum(revenue) AS total FROM cube INNER JOIN shops USING (shop) WHERE day >= '%2$s' GROUP BY city HAVING total != %1$s ORDER BY city"),
    CELL(
            "one cell",
            "SELECT sum(orders), sum(revenue) AS total FROM cube WHERE day = '%3$s' AND shop = %4$s AND kind = 'kind 2' HAVING total != %1$s");

    final String title;
    private final String pattern;

    Panel(String title, String pattern) {
        this.title = title;
        this.pattern = pattern;
    }

    /** The query with literals that come from a number which no other query has. */
    String sql(long literal) {
        LocalDate first = Shop.START.plusDays(literal % 30);
        return pattern.formatted(literal, first, first.plusDays(90), literal % Shop.SHOPS);
    }
}
