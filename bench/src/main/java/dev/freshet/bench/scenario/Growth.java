package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.List;
import java.util.stream.DoubleStream;

/** The same change under the same views, on the sales and on a tenth of them. */
public final class Growth {
    private static final int WARM_UP = 3;
    private static final int ROUNDS = 15;

    /** The reads are aggregates, which work out the whole change each time. */
    private static final List<String> STATEMENTS = List.of(
            "SELECT sum(orders), sum(revenue) FROM daily SETTINGS view_read_mode = 'hybrid'",
            "SELECT sum(orders), sum(revenue) FROM monthly SETTINGS view_read_mode = 'hybrid'",
            "REFRESH MATERIALIZED VIEW daily",
            "REFRESH MATERIALIZED VIEW monthly");

    private static final List<String> TITLES = List.of(
            "Hybrid read of the rollup",
            "Hybrid read of the join view",
            "Refresh of the rollup",
            "Refresh of the join view");

    private Growth() {}

    public static void run(Database large, Database small, Sales sales, Report report) {
        report.heading("Ten times the sales, with the same change: large, small");
        double[] medians = Timing.medians(WARM_UP, ROUNDS, round -> {
            String insert = sales.insert(sales.small());
            large.execute(insert);
            small.execute(insert);
            return STATEMENTS.stream()
                    .flatMapToDouble(sql -> {
                        // They take turns at going first.
                        double first = Timing.millis(round % 2 == 0 ? large : small, sql);
                        double second = Timing.millis(round % 2 == 0 ? small : large, sql);
                        return round % 2 == 0 ? DoubleStream.of(first, second) : DoubleStream.of(second, first);
                    })
                    .toArray();
        });
        for (int i = 0; i < TITLES.size(); i++) {
            report.atMost(TITLES.get(i), medians[2 * i], medians[2 * i + 1], medians[2 * i] / medians[2 * i + 1], 1.5);
        }
    }
}
