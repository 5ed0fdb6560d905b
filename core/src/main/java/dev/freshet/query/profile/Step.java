package dev.freshet.query.profile;

import java.util.List;

/**
 * One step of a query that has run, in the reader's names.
 *
 * @param table is what it scans, or else empty
 * @param columns are those that it reads, tests, or groups or sorts by
 * @param rows are those that it gave
 * @param nanos is its own time, without that of its inputs
 */
public record Step(String name, String table, List<String> columns, long rows, long nanos, List<Step> inputs) {
    /** Projections are not shown, so their time goes to the step that feeds them. */
    Step plus(long moreNanos) {
        return new Step(name, table, columns, rows, nanos + moreNanos, inputs);
    }
}
