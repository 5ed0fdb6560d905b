package dev.freshet.catalog;

import org.jspecify.annotations.Nullable;

/**
 * How far a refreshable view has come in its schedule. The components' names are the stored format. Times are milliseconds
 * since 1970 on the view's own clock, or {@link #NEVER}.
 *
 * @param slot is the last slot that was dealt with, well or not; {@code goodSlot} is the last that succeeded
 * @param run is the latest run, which keeps its identity through its retries
 * @param endedAt is when the last attempt ended
 * @param failures counts the failed attempts of that run; {@code failuresInARow} counts those since the last success
 * @param startStamp is that of the last run that succeeded or is running. Stamps order the runs of all views, whatever their clocks say.
 * @param retries says that the run is to be tried again
 */
public record Timing(
        long slot,
        long goodSlot,
        Run run,
        long endedAt,
        int failures,
        int failuresInARow,
        boolean retries,
        String exception,
        long startStamp,
        @Nullable Success success) {
    public static final long NEVER = Long.MIN_VALUE;
    public static final Timing NEW =
            new Timing(NEVER, NEVER, new Run(0, NEVER, NEVER), NEVER, 0, 0, false, "", 0, null);

    /** The id and the time are what refreshId() and refreshTime() give. The run completes the slot. */
    public record Run(long id, long time, long slot) {}

    public record Success(long startedAt, long millis, long endStamp) {}

    /** Returns the timing of a view that has just run, which is how EMPTY skips the first run. */
    public static Timing skippingFirstRun(long now) {
        return new Timing(now, now, NEW.run, now, 0, 0, false, "", now * 1000, null);
    }

    public Timing succeeded(Run finished, long now, Success outcome) {
        long done = Math.max(slot, finished.slot);
        return new Timing(done, done, finished, now, 0, 0, false, "", startStamp, outcome);
    }

    public Timing failed(Run finished, long now, String cause, long mostRetries) {
        int attempts = finished.id == run.id ? failures + 1 : 1;
        boolean again = mostRetries < 0 || attempts <= mostRetries;
        return new Timing(
                again ? slot : Math.max(slot, finished.slot),
                goodSlot,
                finished,
                now,
                attempts,
                failuresInARow + 1,
                again,
                cause,
                startStamp,
                success);
    }

    /** Returns this timing with every later time moved back to now, for a clock that was set back. */
    public Timing notAfter(long now) {
        return new Timing(
                Math.min(slot, now),
                Math.min(goodSlot, now),
                run,
                Math.min(endedAt, now),
                failures,
                failuresInARow,
                retries,
                exception,
                startStamp,
                success);
    }

    public Timing started(long stamp) {
        return new Timing(slot, goodSlot, run, endedAt, failures, failuresInARow, retries, exception, stamp, success);
    }
}
