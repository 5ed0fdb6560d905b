package dev.freshet.advice;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.system.LoggedSelect;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Estimates what a view would have saved and cost, had it been there for the logged queries. */
final class Payoff {
    /** A stored row takes about twice as long to read as a table's, as it has states to merge. */
    private static final double STORED_ROW = 2;

    /** What a read of an empty view takes, with parsing and planning. That is most of a very quick query. */
    private static final double REQUEST_MILLIS = 0.5;

    private static final double MAX_REQUEST_SHARE = 0.9;
    private static final double STAGE_REFRESH_MILLIS = 3;
    private static final double PENDING_CHANGE_MILLIS = 20;
    private static final double CHANGED_ROW_MILLIS = 0.0002;

    /** The share of the query's time that it takes to look up the groups that have lost rows. */
    private static final double LOOKUP_SHARE = 0.1;

    /** A view that keeps changing is refreshed about this often, at the default target_lag. */
    private static final double REFRESH_PERIOD_MILLIS = 2500;

    private Payoff() {}

    /** The time of one read is given as a multiple of that of an empty view. */
    static double saving(double millis, int runs, double readRows, double readTime, long tableRows) {
        double left = Math.max(
                millis * STORED_ROW * readRows / (double) tableRows,
                Math.min(millis * MAX_REQUEST_SHARE, runs * readTime * REQUEST_MILLIS));
        return Math.max(0, millis - left);
    }

    /**
     * The cost of following the changes that the tables have had since the first of the runs.
     *
     * @param subtracts says that removed rows cost no lookup
     * @param fitsMemory says that a read of the lagging view need not have DuckDB work out the change
     */
    static double upkeep(
            List<Shape> shapes,
            List<TableDefinition> tables,
            int stages,
            boolean subtracts,
            boolean fitsMemory,
            Study study) {
        List<LoggedSelect> runs = shapes.stream()
                .flatMap(shape -> shape.runs().stream())
                .sorted(Comparator.comparing(LoggedSelect::start))
                .toList();
        long commits = 0;
        long changed = 0;
        long removed = 0;
        for (TableDefinition table : tables) {
            TableVersion now = study.state().version(table.id());
            TableVersion then = runs.stream()
                    .flatMap(run -> Stream.ofNullable(run.versions().get(table.id())))
                    .findFirst()
                    .orElse(now);
            commits += Math.max(0, now.version() - then.version());
            changed += Math.max(0, now.changesSince(then));
            removed += Math.max(0, now.removed() - then.removed());
        }
        long period = Duration.between(
                        runs.get(0).start(), study.snapshot().clock().instant())
                .toMillis();
        double refreshes = Math.min((double) commits, 1 + (double) Math.max(0, period) / REFRESH_PERIOD_MILLIS);
        double query = shapes.stream().mapToDouble(Shape::millis).sum() / runs.size();
        return stages * (refreshes * STAGE_REFRESH_MILLIS + (double) changed * CHANGED_ROW_MILLIS)
                + (fitsMemory ? 0 : (double) Math.min(commits, runs.size()) * PENDING_CHANGE_MILLIS)
                + (subtracts ? 0 : Math.min(refreshes, (double) removed) * LOOKUP_SHARE * query);
    }
}
