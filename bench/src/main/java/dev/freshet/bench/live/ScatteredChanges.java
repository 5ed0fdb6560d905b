package dev.freshet.bench.live;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.Locale;
import java.util.function.Supplier;

/** A correction and then a read of a view, against ClickHouse's lightweight UPDATE and the view's query. */
record ScatteredChanges(Rivals rivals) {
    static final int ROWS = 100;

    private static final String ZONES =
            "SELECT month, zone, orders, revenue FROM %s WHERE revenue != %s ORDER BY month, zone";
    private static final String TOP_BUYERS =
            "SELECT buyer, spent, most FROM %s WHERE spent != %s ORDER BY spent DESC, buyer LIMIT 10";

    void run(Report report) {
        Shop shop = rivals.shop();
        String join = rivals.fastest(
                literal -> ZONES.formatted("(" + Shop.BY_ZONE + ")", literal),
                1,
                "",
                " SETTINGS join_algorithm = 'hash'");
        Supplier<double[]> zones = () -> reads(ZONES, "by_zone", Shop.BY_ZONE, join);
        race(report, "UPDATE 1 row, read the join view", 100, () -> update(shop, 1), zones);
        race(report, "UPDATE " + ROWS + " scattered rows, read it", 50, () -> update(shop, ROWS), zones);
        race(
                report,
                "Move one buyer, read it",
                100,
                () -> "UPDATE buyers SET zone = 'zone %s' WHERE id = %s"
                        .formatted(rivals.literal() % 25, shop.someBuyer()),
                zones);
        race(
                report,
                "UPDATE 1 row, read the top 10 buyers",
                50,
                () -> update(shop, 1),
                () -> reads(TOP_BUYERS, "by_buyer", Shop.BY_BUYER, ""));
    }

    static String update(Shop shop, int rows) {
        return "UPDATE sales SET price = price + 1 WHERE id "
                + (rows == 1 ? "= %s" : "IN (%s)").formatted(shop.someIds(rows));
    }

    private double[] reads(String pattern, String view, String query, String settings) {
        long literal = rivals.literal();
        return rivals.reads(pattern.formatted(view, literal), pattern.formatted("(" + query + ")", literal) + settings);
    }

    /** ClickHouse first merges the patches of the workload before, which would slow it. */
    private void race(Report report, String title, double target, Supplier<String> updates, Supplier<double[]> reads) {
        Sales.merge(rivals.clickHouse());
        double[] times = Timing.medians(1, Rivals.ROUNDS, round -> {
            String update = updates.get();
            double theirs = Timing.millis(rivals.clickHouse(), update);
            double ours = Timing.millis(rivals.freshet(), update);
            double[] read = reads.get();
            return new double[] {ours + read[0], theirs + read[1], read[0]};
        });
        report.atLeast(
                String.format(Locale.ROOT, "%s (read %.1f)", title, times[2]),
                times[0],
                times[1],
                times[1] / times[0],
                target);
    }

    /** The views' upkeep after the same scattered change, on the sales and on a tenth of them. The UPDATE itself is not counted. */
    static void growth(Database large, Shop shop, Database small, Shop tenth, Report report) {
        Timing.Pair times = Timing.turnAbout(
                5, 2 * Rivals.ROUNDS - 1, round -> upkeep(small, tenth, round), round -> upkeep(large, shop, round));
        report.atMost(
                "Upkeep of " + ROWS + " scattered changes: large, a tenth",
                times.other(),
                times.base(),
                times.ratio(),
                1.3);
    }

    private static double upkeep(Database database, Shop shop, int round) {
        database.execute(update(shop, ROWS));
        return Timing.millis(database, Panel.CELL.sql(round))
                + Timing.millis(database, ZONES.formatted("by_zone", round))
                + Timing.millis(database, "SELECT spent, most FROM by_buyer WHERE buyer = " + shop.someBuyer());
    }
}
