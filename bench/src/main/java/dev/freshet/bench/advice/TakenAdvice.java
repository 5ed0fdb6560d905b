package dev.freshet.bench.advice;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.util.ArrayList;
import java.util.List;

/** Takes all of Freshet's advice, unedited. */
public final class TakenAdvice {
    private TakenAdvice() {}

    /** Returns once the views are built. A limit of 0 on their number is none. */
    public static void take(Database freshet, int maxViews, Report report) {
        List<String[]> advice = new ArrayList<>();
        double advising = Timing.millis(() -> freshet.execute(
                        "SELECT statement, view, length(queries), size_rows FROM system.view_advice FORMAT TSVRaw")
                .lines()
                .forEach(line -> advice.add(line.split("\t", -1))));
        advice.forEach(row -> freshet.execute(row[0]));
        double building =
                Timing.millis(() -> advice.forEach(row -> freshet.execute("REFRESH MATERIALIZED VIEW " + row[1])));
        report.under("Reading the advice", advising, "ms", 0);
        report.under("Building its views", building, "ms", 0);
        report.under("Views", advice.size(), "", maxViews == 0 ? 0 : maxViews + 1);
        for (String[] row : advice) {
            String stored =
                    freshet.execute("SELECT stored_rows FROM system.materialized_views WHERE view = '" + row[1] + "'");
            report.under(
                    "  " + row[1],
                    Double.parseDouble(stored),
                    "rows, estimated at %s, for %s shapes".formatted(row[3], row[2]),
                    0);
        }
    }
}
