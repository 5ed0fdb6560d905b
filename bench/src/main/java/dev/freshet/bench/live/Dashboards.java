package dev.freshet.bench.live;

import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The panels on the cube, against a SummingMergeTree that a triggered view feeds. */
final class Dashboards {
    private static final int NEW_ROWS = 100;

    /** ClickHouse tries each of its spellings this often, and Freshet gets as many queries meanwhile. */
    private static final int TRIALS = 10;

    private final Rivals rivals;
    private final Map<Panel, String> settings = new EnumMap<>(Panel.class);

    Dashboards(Rivals rivals) {
        this.rivals = rivals;
        for (Panel panel : Panel.values()) {
            settings.put(panel, rivals.fastest(panel::sql, TRIALS, "", " SETTINGS max_threads = 1"));
            IntStream.range(0, 2 * TRIALS).forEach(i -> rivals.freshet().execute(panel.sql(rivals.literal())));
        }
    }

    void run(Report report) {
        report(report, "Dashboard panels", Timing.medians(1, Rivals.ROUNDS, round -> round(sql -> sql)));
        report(
                report,
                "The panels as queries on the table",
                Timing.medians(1, Rivals.ROUNDS, round -> round(Dashboards::onTable)));
        report(report, "The panels after " + NEW_ROWS + " new rows", Timing.medians(1, Rivals.ROUNDS, round -> {
            byte[] sales = rivals.shop().newSales(NEW_ROWS);
            Shop.insert(rivals.clickHouse(), sales);
            Shop.insert(rivals.freshet(), sales);
            return round(sql -> sql);
        }));
    }

    /** The same question put to the sales, which Freshet answers from the cube by itself. */
    private static String onTable(String sql) {
        return sql.contains("JOIN")
                ? sql
                : sql.replace("sum(orders)", "count()")
                        .replace("sumIf(orders, ", "countIf(")
                        .replace("revenue", "price")
                        .replace("day ", "toDate(time) ")
                        .replace("(day)", "(toDate(time))")
                        .replace("FROM cube", "FROM sales");
    }

    private double[] round(UnaryOperator<String> forFreshet) {
        return Arrays.stream(Panel.values())
                .flatMapToDouble(panel -> {
                    String sql = panel.sql(rivals.literal());
                    return Arrays.stream(rivals.reads(forFreshet.apply(sql), sql + settings.get(panel)));
                })
                .toArray();
    }

    private static void report(Report report, String title, double[] times) {
        List<Panel> panels = List.of(Panel.values());
        for (int i = 0; i < panels.size(); i++) {
            report.figure("  " + panels.get(i).title, times[2 * i], times[2 * i + 1], times[2 * i + 1] / times[2 * i]);
        }
        double ours = Timing.geometricMean(IntStream.range(0, panels.size()).mapToDouble(i -> times[2 * i]));
        double theirs = Timing.geometricMean(IntStream.range(0, panels.size()).mapToDouble(i -> times[2 * i + 1]));
        report.atLeast(title + ", geometric mean", ours, theirs, theirs / ours, 3);
    }
}
