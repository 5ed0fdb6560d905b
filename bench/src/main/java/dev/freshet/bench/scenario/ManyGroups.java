package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.util.Locale;
import java.util.function.IntFunction;

/** A view with a group for every four sales, of which a refresh changes one in 500. */
public final class ManyGroups {
    private static final int ROUNDS = 7;
    private static final int ONE_IN = 500;
    private static final String REFRESH = "REFRESH MATERIALIZED VIEW totals";
    private static final String QUERY = "SELECT k, count() AS n, sum(x) AS total FROM events GROUP BY k";

    private ManyGroups() {}

    public static void run(Database freshet, long groups, Report report) {
        long changed = groups / ONE_IN;
        report.heading(String.format(Locale.ROOT, "A view of %,d groups, of which %,d change", groups, changed));
        freshet.execute("CREATE TABLE events (k UInt32, x UInt32) ENGINE = MergeTree ORDER BY tuple()");
        freshet.execute("INSERT INTO events SELECT number %% %d, number %% 1000 FROM numbers(%d)"
                .formatted(groups, 2 * groups));
        freshet.execute("CREATE MATERIALIZED VIEW totals AS " + QUERY);
        freshet.execute("SYSTEM STOP VIEW totals");
        double rebuild = Timing.median(0, 3, round -> Timing.millis(freshet, REFRESH + " FULL"));
        double near = refresh(freshet, changed, round -> "number + " + round * 61L * changed);
        report.atLeast("Neighbouring keys: refresh, rebuild", near, rebuild, rebuild / near, 10);
        double scattered = refresh(freshet, changed, round -> "number * " + ONE_IN + " + " + round);
        report.atLeast("Scattered keys: refresh, rebuild", scattered, rebuild, rebuild / scattered, 3);
        Timing.Pair reads = Timing.turnAbout(
                3,
                ROUNDS,
                round -> Timing.millis(freshet, "SELECT * FROM totals WHERE k = " + round * 1_299_709L % groups),
                round -> Timing.millis(
                        freshet, "SELECT max(k), max(n), max(total) FROM totals WHERE total != " + round));
        report.atLeast("One group by its key, a scan of the view", reads.base(), reads.other(), reads.ratio(), 5);
        Answers.requireSame(
                "The view's totals",
                freshet.execute("SELECT count(), sum(n), sum(total) FROM totals"),
                freshet.execute("SELECT %d, count(), sum(x) FROM events SETTINGS enable_materialized_view_rewrite = 0"
                        .formatted(groups)));
        freshet.execute("DROP VIEW totals");
        freshet.execute("DROP TABLE events");
    }

    private static double refresh(Database freshet, long changed, IntFunction<String> key) {
        return Timing.median(1, ROUNDS, round -> {
            freshet.execute("INSERT INTO events SELECT %s, 1 FROM numbers(%d)".formatted(key.apply(round), changed));
            return Timing.millis(freshet, REFRESH);
        });
    }
}
