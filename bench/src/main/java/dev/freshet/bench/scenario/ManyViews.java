package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;

/** What fifty managed views cost the inserts into their table, each of 1,000 rows. */
public final class ManyViews {
    private static final int VIEWS = 50;
    private static final int ROWS = 1000;
    private static final int ROUNDS = 151;

    /** Several times what lies between two refreshes of a view. */
    private static final Duration REFRESHING = Duration.ofSeconds(8);

    private ManyViews() {}

    public static void run(Database freshet, Report report) {
        report.heading("An insert under " + VIEWS + " views, and under none");
        Sales sales = new Sales(0);
        freshet.execute("CREATE TABLE plain " + Sales.COLUMNS);
        freshet.execute("CREATE TABLE viewed " + Sales.COLUMNS);
        for (int i = 0; i < VIEWS; i++) {
            freshet.execute("CREATE MATERIALIZED VIEW v%d AS %s"
                    .formatted(i, Sales.ROLLUP.replace("sales WHERE", "viewed WHERE price > " + i + " AND")));
            freshet.execute("SYSTEM STOP VIEW v" + i);
            freshet.execute("REFRESH MATERIALIZED VIEW v" + i);
        }
        Timing.Pair stopped = Timing.turnAbout(
                20, ROUNDS, round -> insert(freshet, sales, "plain"), round -> insert(freshet, sales, "viewed"));
        report.atMost("With the views stopped", stopped.other(), stopped.base(), stopped.ratio(), 1.1);

        IntStream.range(0, VIEWS).forEach(i -> freshet.execute("SYSTEM START VIEW v" + i));
        DoubleSummaryStatistics times = new DoubleSummaryStatistics();
        while (times.getSum() < (double) REFRESHING.toMillis()) {
            times.accept(insert(freshet, sales, "viewed"));
        }
        report.figure(
                "With the views refreshing, on average",
                times.getAverage(),
                stopped.base(),
                times.getAverage() / stopped.base());
        IntStream.range(0, VIEWS).forEach(i -> freshet.execute("DROP VIEW v" + i));
    }

    private static double insert(Database freshet, Sales sales, String table) {
        byte[] data = sales.text(Sales.Format.JSON, ROWS);
        return Timing.millis(() -> freshet.insert("INSERT INTO " + table + " FORMAT JSONEachRow", data));
    }
}
