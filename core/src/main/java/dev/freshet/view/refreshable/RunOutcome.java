package dev.freshet.view.refreshable;

/**
 * What one {@link ScheduledRun} did.
 *
 * @param lateRows is the new total of the rows that came too late for a LOOKBACK
 */
record RunOutcome(long readRows, long writtenRows, long lateRows) {
    static final RunOutcome NOTHING = new RunOutcome(0, 0, 0);
}
