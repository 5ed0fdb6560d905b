package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.ToDoubleBiFunction;

/** Reads and refreshes of the daily rollup in each mode, as the share of changed rows grows. */
public final class Crossover {
    private static final int[] ONE_IN = {10_000, 1000, 100, 10, 4, 2, 1};
    private static final List<String> READ_MODES = List.of("hybrid", "live", "auto");
    private static final List<String> REFRESH_MODES = List.of("incremental", "full", "auto");

    /** A change can be refreshed only once, so each mode has this many equal views. */
    private static final int COPIES = 15;

    /** Milliseconds with the change, from the table, and under auto. */
    record Times(double change, double whole, double auto) {
        double best() {
            return Math.min(change, whole);
        }
    }

    public record Point(double share, Times read, Times refresh) {}

    private final Database freshet;
    private final Sales sales;

    public Crossover(Database freshet, Sales sales) {
        this.freshet = freshet;
        this.sales = sales;
    }

    /** Returns the points for updates. */
    public List<Point> run(Report report) {
        report.heading(
                String.format(Locale.ROOT, "A growing share of %,d sales: auto, the better forced mode", sales.rows()));
        for (int copy = 0; copy < COPIES; copy++) {
            for (String mode : REFRESH_MODES) {
                freshet.execute("CREATE MATERIALIZED VIEW %s%d AS %s".formatted(mode, copy, Sales.ROLLUP));
                freshet.execute("SYSTEM STOP VIEW " + mode + copy);
                freshet.execute("REFRESH MATERIALIZED VIEW " + mode + copy);
            }
        }
        List<Point> updates =
                sweep("updated", oneIn -> "UPDATE sales SET price = price + 1 WHERE id % " + oneIn + " = 0", report);
        sweep(
                "inserted",
                oneIn -> sales.insert(Long.parseLong(
                                freshet.execute("SELECT count() FROM sales").strip())
                        / oneIn),
                report);
        return updates;
    }

    private List<Point> sweep(String kind, IntFunction<String> change, Report report) {
        List<Point> points = new ArrayList<>();
        for (int oneIn : ONE_IN) {
            freshet.execute(change.apply(oneIn));
            Set<String> answers = new HashSet<>();
            // An aggregate works out the whole change each time.
            IntFunction<String> read = copy -> "SELECT sum(orders), sum(revenue), max(day) FROM auto" + copy;
            Times reads = times(
                    1,
                    2 * COPIES + 1,
                    (round, mode) -> Timing.millis(() -> answers.add(freshet.execute(read.apply(round % COPIES)
                            + " SETTINGS view_read_mode = '" + READ_MODES.get(mode) + "'"))));
            Times refreshes = times(
                    0,
                    COPIES,
                    (copy, mode) -> Timing.millis(
                            freshet,
                            "REFRESH MATERIALIZED VIEW %1$s%2$d SETTINGS view_refresh_mode = '%1$s'"
                                    .formatted(REFRESH_MODES.get(mode), copy)));
            answers.add(freshet.execute(read.apply(0)));
            if (answers.size() != 1) {
                throw new BenchmarkException("The modes give different answers: " + answers);
            }
            String title =
                    BigDecimal.valueOf(100.0 / oneIn).stripTrailingZeros().toPlainString() + "% " + kind;
            note(report, "Read, " + title, reads, READ_MODES);
            note(report, "Refresh, " + title, refreshes, REFRESH_MODES);
            points.add(new Point(1.0 / oneIn, reads, refreshes));
        }
        return points;
    }

    private static void note(Report report, String title, Times times, List<String> modes) {
        report.atMost(
                String.format(
                        Locale.ROOT,
                        "%s (%s %.0f, %s %.0f)",
                        title,
                        modes.get(0),
                        times.change(),
                        modes.get(1),
                        times.whole()),
                times.auto(),
                times.best(),
                times.auto() / times.best(),
                1.3);
    }

    /** The modes take turns at going first. */
    private static Times times(int warmUp, int rounds, ToDoubleBiFunction<Integer, Integer> work) {
        double[] medians = Timing.medians(warmUp, rounds, round -> {
            double[] times = new double[READ_MODES.size()];
            for (int i = 0; i < times.length; i++) {
                int mode = (round + i) % times.length;
                times[mode] = work.applyAsDouble(round, mode);
            }
            return times;
        });
        return new Times(medians[0], medians[1], medians[2]);
    }
}
