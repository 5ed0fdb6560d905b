package dev.freshet.bench.advice;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;

/** The 20 queries of a sales dashboard, as its tool would send them. Each viewer picks a period and some filters. */
final class Panels {
    private static final int[] PERIODS = {30, 90, 180, 365};

    private Panels() {}

    /** Each panel's query by its title. The periods come in turn, so that any four rounds have them all. */
    static Map<String, String> of(int round, Random random) {
        int days = PERIODS[round % PERIODS.length] - random.nextInt(3);
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        String recent = "time >= today() - " + days;
        String dates = "time >= '%s 00:00:00' AND time < '%s 00:00:00'".formatted(today.minusDays(days), today);
        long now = Instant.now().getEpochSecond();
        String instants = "time >= toDateTime(%d) AND time <= toDateTime(%d)"
                .formatted(now - Duration.ofDays(days).toSeconds(), now);
        String country = "'country " + random.nextInt(Orders.COUNTRIES) + "'";
        String category = "'category " + random.nextInt(Orders.CATEGORIES) + "'";
        String region = "'region " + random.nextInt(Orders.REGIONS) + "'";
        String channel = random.nextBoolean() ? "'web'" : "'app'";
        String shops = random.nextInt(Orders.SHOPS) + ", " + random.nextInt(Orders.SHOPS) + ", "
                + random.nextInt(Orders.SHOPS);

        Map<String, String> panels = new LinkedHashMap<>();
        panels.put(
                "Totals", "SELECT count(), sum(price), sum(quantity) FROM orders WHERE status = 'paid' AND " + recent);
        panels.put(
                "Revenue by day",
                "SELECT toDate(time) AS day, sum(price) FROM orders WHERE status = 'paid' AND country = %s AND %s GROUP BY day ORDER BY day"
                        .formatted(country, dates));
        panels.put(
                "Orders by week and channel",
                "SELECT toMonday(time) AS week, channel, count() FROM orders WHERE %s GROUP BY 1, 2 ORDER BY 1, 2"
                        .formatted(recent));
        panels.put(
                "Months of a category",
                "SELECT toStartOfMonth(time) AS month, sum(price), avg(quantity) FROM orders WHERE category = %s GROUP BY month ORDER BY month"
                        .formatted(category));
        panels.put(
                "Top countries",
                "SELECT country, sum(price) AS revenue FROM orders WHERE channel = %s AND %s GROUP BY country ORDER BY revenue DESC, country LIMIT 5"
                        .formatted(channel, dates));
        panels.put(
                "Share of refunds",
                "SELECT category, countIf(status = 'refunded') / count() AS share FROM orders WHERE %s GROUP BY category HAVING count() > %d ORDER BY category"
                        .formatted(recent, random.nextInt(100)));
        panels.put(
                "This period against the last",
                "SELECT channel, sumIf(price, time >= today() - %1$d), sumIf(price, time < today() - %1$d) FROM orders WHERE time >= today() - %2$d GROUP BY channel"
                        .formatted(days / 2, days));
        panels.put(
                "Chosen shops",
                "SELECT shop, count(), avg(price) FROM orders WHERE shop IN (%s) AND %s GROUP BY shop"
                        .formatted(shops, dates));
        panels.put(
                "Regions, by a join",
                "SELECT s.region, sum(o.price) FROM orders AS o INNER JOIN shops AS s ON o.shop = s.id WHERE o.status = 'paid' AND o.%s GROUP BY s.region"
                        .formatted(recent));
        panels.put(
                "A region's days, by a subquery",
                "SELECT toDate(time) AS day, count() FROM orders WHERE shop IN (SELECT id FROM shops WHERE region = %s) AND %s GROUP BY day ORDER BY day"
                        .formatted(region, recent));
        panels.put(
                "Shops that match a search",
                "SELECT name, sum(price) FROM orders LEFT JOIN shops ON shop = shops.id WHERE name LIKE '%%%d%%' AND %s GROUP BY name"
                        .formatted(random.nextInt(10), dates));
        panels.put(
                "Top products",
                "SELECT product, sum(quantity) AS sold FROM orders WHERE category = %s AND time >= toStartOfMonth(today() - %d) GROUP BY product ORDER BY sold DESC, product LIMIT 10"
                        .formatted(category, days));
        panels.put(
                "Top brands, by a join",
                "SELECT brand, sum(price) AS revenue FROM orders INNER JOIN products ON product = products.id WHERE channel = %s GROUP BY brand ORDER BY revenue DESC, brand LIMIT 10"
                        .formatted(channel));
        panels.put(
                "Distinct products sold",
                "SELECT toStartOfMonth(time) AS month, uniqExact(product) FROM orders WHERE channel = %s GROUP BY month ORDER BY month"
                        .formatted(channel));
        panels.put(
                "Hours of the week",
                "SELECT toDayOfWeek(time) AS weekday, toHour(time) AS hour, count() FROM orders WHERE channel = %s AND %s GROUP BY weekday, hour"
                        .formatted(channel, recent));
        panels.put(
                "A range that ends at any second",
                "SELECT toStartOfDay(time) AS t, count(), sum(price) FROM orders WHERE %s AND channel = %s GROUP BY t ORDER BY t"
                        .formatted(instants, channel));
        panels.put(
                "Running total, by a window",
                "WITH daily AS (SELECT toDate(time) AS day, sum(price) AS revenue FROM orders WHERE category = %s AND %s GROUP BY day) SELECT day, sum(revenue) OVER (ORDER BY day) FROM daily ORDER BY day"
                        .formatted(category, recent));
        panels.put(
                "The best day of each channel",
                "SELECT channel, max(revenue) FROM (SELECT channel, toDate(time) AS day, sum(price) AS revenue FROM orders WHERE country = %s GROUP BY channel, day) GROUP BY channel"
                        .formatted(country));
        panels.put(
                "Delivery times",
                "SELECT country, avg(delivery_hours), max(delivery_hours), countIf(delivery_hours > 72) FROM orders WHERE %s GROUP BY country"
                        .formatted(dates));
        panels.put(
                "The 95th percentile of delivery",
                "SELECT channel, quantileExact(0.95)(delivery_hours) FROM orders WHERE country = %s AND %s GROUP BY channel"
                        .formatted(country, recent));
        return panels;
    }
}
