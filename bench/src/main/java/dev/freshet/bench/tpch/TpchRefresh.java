package dev.freshet.bench.tpch;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Keeps each TPC-H query as a managed view, and times its reads against the query and its refresh against Freshet's own rebuild. */
public final class TpchRefresh {
    private static final int WARM_UP = 8;
    private static final int ROUNDS = 5;

    /** These read neither orders nor line items, and so have nothing to do. */
    private static final Set<Integer> IDLE = Set.of(2, 11, 16);

    /** Otherwise the query would be answered from the very view that it is to check. */
    private static final String WITHOUT_REWRITE = " SETTINGS enable_materialized_view_rewrite = 0";

    private final Database freshet;
    private final TpchData data;
    private final List<String> queries;
    private int changes;

    public TpchRefresh(Database freshet, TpchData data) {
        this.freshet = freshet;
        this.data = data;
        queries = TpchQueries.all(data.scale());
    }

    public void run(Report report) {
        data.load(freshet);
        int count = queries.size();
        for (int i = 0; i < count; i++) {
            freshet.execute("CREATE MATERIALIZED VIEW " + view(i) + " AS " + queries.get(i));
            freshet.execute("SYSTEM STOP VIEW " + view(i));
            freshet.execute("REFRESH MATERIALIZED VIEW " + view(i));
        }
        compareAnswers();
        for (int round = 0; round < WARM_UP; round++) {
            change();
            IntStream.range(0, count).forEach(i -> refresh(i, "incremental"));
        }
        reads(report);
        double[] medians = Timing.medians(0, ROUNDS, round -> round());
        report.heading("TPC-H at scale %s, %s deletes: refresh, rebuild"
                .formatted(data.scale(), data.deletes().name().toLowerCase(Locale.ROOT)));
        double[] auto = Arrays.copyOfRange(medians, 0, count);
        double[] incremental = Arrays.copyOfRange(medians, count, 2 * count);
        double[] rebuild = Arrays.copyOfRange(medians, 2 * count, 3 * count);
        for (int i = 0; i < count; i++) {
            report.figure(
                    String.format(Locale.ROOT, "%s (auto %.0f)", view(i), auto[i]),
                    incremental[i],
                    rebuild[i],
                    rebuild[i] / incremental[i]);
        }
        report.atLeast(
                "Geometric mean of those with work",
                mean(incremental),
                mean(rebuild),
                mean(rebuild) / mean(incremental),
                6);
        report.figure("Geometric mean under auto", mean(auto), mean(rebuild), mean(rebuild) / mean(auto));
        int worst = IntStream.range(0, count)
                .boxed()
                .max(Comparator.comparingDouble(i -> auto[i] / rebuild[i]))
                .orElseThrow();
        report.atMost(
                "The worst under auto, " + view(worst), auto[worst], rebuild[worst], auto[worst] / rebuild[worst], 1.3);
    }

    /** Times the read of each view that follows a commit. The views are read one after the other, as a dashboard would. */
    private void reads(Report report) {
        double[] query = Timing.medians(
                0,
                3,
                round -> queries.stream()
                        .mapToDouble(sql -> Timing.millis(freshet, sql + WITHOUT_REWRITE))
                        .toArray());
        double[] many = Timing.medians(1, ROUNDS, round -> {
            change();
            return readAll();
        });
        double[] one = Timing.medians(2, 11, round -> {
            data.oneOrder(round).forEach(freshet::execute);
            return readAll();
        });
        report.heading("TPC-H, from a commit to an exact read: the view, its query");
        for (int i = 0; i < query.length; i++) {
            report.figure(
                    String.format(Locale.ROOT, "%s (one order %.2f)", view(i), one[i]),
                    many[i],
                    query[i],
                    query[i] / many[i]);
        }
        report.atLeast(
                "0.1% changed, geometric mean of those with work",
                mean(many), mean(query), mean(query) / mean(many), 15);
        report.atLeast("One order changed", mean(one), mean(query), mean(query) / mean(one), 40);
        compareAnswers();
    }

    private double[] readAll() {
        return IntStream.range(0, queries.size())
                .mapToDouble(i -> Timing.millis(freshet, "SELECT * FROM " + view(i)))
                .toArray();
    }

    private static double mean(double[] times) {
        return Timing.geometricMean(IntStream.range(0, times.length)
                .filter(i -> !IDLE.contains(i + 1))
                .mapToDouble(i -> times[i]));
    }

    private static String view(int index) {
        return "q" + (index + 1);
    }

    /** Compares each view with its query, before and after the view's refresh. */
    private void compareAnswers() {
        change();
        for (int i = 0; i < queries.size(); i++) {
            String expected = freshet.execute(queries.get(i) + WITHOUT_REWRITE);
            Answers.requireSame(view(i) + " before its refresh", read(i), expected);
            refresh(i, "incremental");
            Answers.requireSame(view(i) + " after its refresh", read(i), expected);
        }
    }

    /** Each view's time under auto, then each one's incrementally, and then each rebuild, which must leave the same rows. */
    private double[] round() {
        int count = queries.size();
        double[] times = new double[3 * count];
        change();
        for (int i = 0; i < count; i++) {
            times[i] = refresh(i, "auto");
        }
        change();
        for (int i = 0; i < count; i++) {
            times[count + i] = refresh(i, "incremental");
            String refreshed = read(i);
            times[2 * count + i] = Timing.millis(freshet, "REFRESH MATERIALIZED VIEW " + view(i) + " FULL");
            Answers.requireSame(view(i) + " after its refreshes", refreshed, read(i));
        }
        return times;
    }

    private void change() {
        data.changes(changes++).forEach(freshet::execute);
    }

    private double refresh(int index, String mode) {
        return Timing.millis(
                freshet, "REFRESH MATERIALIZED VIEW %s SETTINGS view_refresh_mode = '%s'".formatted(view(index), mode));
    }

    private String read(int index) {
        return freshet.execute("SELECT * FROM " + view(index) + " SETTINGS view_read_mode = 'hybrid'");
    }
}
