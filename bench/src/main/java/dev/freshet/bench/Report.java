package dev.freshet.bench;

import java.util.List;
import java.util.Locale;

/** The tables of results. */
final class Report {
    private static final double LEAST_MEAN_GAIN = 4;
    private static final double MOST_LOSS = 1.3;
    private static final double MOST_IDLE_LOAD = 0.1;

    private Report() {}

    static void raceHeading(long rows, String clickHouseVersion) {
        line("%,d rows, %d cores, ClickHouse %s", rows, cores(), clickHouseVersion);
        line("%-16s %12s %15s %8s %7s", "Workload", "Freshet ms", "ClickHouse ms", "Ratio", "Target");
    }

    static void race(String name, Race.Medians medians, int target) {
        line(
                "%-16s %12.2f %15.2f %7.2fx %6dx  %s",
                name,
                medians.freshet(),
                medians.clickHouse(),
                medians.ratio(),
                target,
                verdict(medians.ratio() >= target));
    }

    static void tpch(TpchData data, List<TpchRefresh.Times> views) {
        line(
                "TPC-H at scale %s, %s deletes, %d cores",
                data.scale(), data.deletes().name().toLowerCase(Locale.ROOT), cores());
        line(
                "%-5s %14s %10s %11s %20s %13s  %s",
                "View", "Incremental ms", "Auto ms", "Rebuild ms", "Rebuild/incremental", "Auto/rebuild", "Auto chose");
        double incrementalLogs = 0;
        double autoLogs = 0;
        double worst = 0;
        for (TpchRefresh.Times times : views) {
            double gain = times.rebuild() / times.incremental();
            double loss = times.auto() / times.rebuild();
            line(
                    "%-5s %14.1f %10.1f %11.1f %19.2fx %12.2fx  %s",
                    times.view(), times.incremental(), times.auto(), times.rebuild(), gain, loss, times.chosen());
            incrementalLogs += Math.log(gain);
            autoLogs -= Math.log(loss);
            worst = Math.max(worst, loss);
        }
        mean("incremental", Math.exp(incrementalLogs / views.size()));
        mean("auto", Math.exp(autoLogs / views.size()));
        line("Worst auto/rebuild: %.2fx, target at most %.1fx  %s", worst, MOST_LOSS, verdict(worst <= MOST_LOSS));
    }

    static void idle(IdleViews.Load load) {
        line(
                "%,d idle views on one-second schedules: %.1f%% of a core, target under %.0f%%  %s",
                IdleViews.VIEWS,
                100 * load.shareOfCore(),
                100 * MOST_IDLE_LOAD,
                verdict(load.shareOfCore() < MOST_IDLE_LOAD));
        line("Threads: %d without the views, %d with them", load.threadsBefore(), load.threads());
    }

    private static void mean(String mode, double gain) {
        line(
                "Geometric mean of rebuild/%s: %.2fx, target %.0fx  %s",
                mode, gain, LEAST_MEAN_GAIN, verdict(gain >= LEAST_MEAN_GAIN));
    }

    private static String verdict(boolean met) {
        return met ? "met" : "NOT MET";
    }

    private static int cores() {
        return Runtime.getRuntime().availableProcessors();
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void line(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
