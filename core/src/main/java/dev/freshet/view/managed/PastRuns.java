package dev.freshet.view.managed;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * How long the last reads, or the last refreshes, of one view took beside their estimates. Once both ways have been timed,
 * the times decide between them. Only the quickest recent run of each counts, as a slow one may have met a busy machine.
 */
final class PastRuns {
    private static final int RUNS_KEPT = 3;

    /** What made the change slow may have passed, so after this many runs of the other way it gets another try. */
    private static final int RUNS_UNTIL_RETRY = 20;

    /** A change is tiny if its estimate is this many times below the other. */
    private static final int TINY = 100;

    record Verdict(boolean prefersChange, String reason) {}

    private record Run(double cost, double millis) {
        double rate() {
            return millis / Math.max(1, cost);
        }
    }

    /** Shorter times tell more of the machine than of the plans. */
    private final double leastMillis;

    private final double leastMillisIfTiny;

    private final Deque<Run> ofChange = new ArrayDeque<>();
    private final Deque<Run> ofWhole = new ArrayDeque<>();
    private int wholeInARow;
    private boolean wholeWasTimed;

    private PastRuns(double leastMillis, double leastMillisIfTiny) {
        this.leastMillis = leastMillis;
        this.leastMillisIfTiny = leastMillisIfTiny;
    }

    static PastRuns ofReads() {
        return new PastRuns(40, 250);
    }

    static PastRuns ofRefreshes() {
        return new PastRuns(80, 80);
    }

    synchronized void record(boolean byChange, double cost, Duration time) {
        wholeWasTimed |= !byChange;
        keep(byChange, cost, time);
    }

    /** Tells of work that includes a run from the tables, and so took at least as long. */
    synchronized void recordAtMost(double cost, Duration time) {
        keep(false, cost, time);
    }

    private void keep(boolean byChange, double cost, Duration time) {
        Deque<Run> runs = byChange ? ofChange : ofWhole;
        runs.addFirst(new Run(cost, (double) time.toNanos() / 1e6));
        if (runs.size() > RUNS_KEPT) {
            runs.removeLast();
        }
        wholeInARow = byChange ? 0 : wholeInARow + 1;
        if (wholeInARow >= RUNS_UNTIL_RETRY) {
            ofChange.clear();
        }
    }

    /** The costs are estimates, of using the change and of starting from the tables. */
    synchronized Verdict choose(double change, double whole) {
        String estimates =
                "estimated costs: %d for the change, %d without it".formatted(Math.round(change), Math.round(whole));
        if (!ofChange.isEmpty() && !ofWhole.isEmpty() && (wholeWasTimed || change <= whole)) {
            double rate = ofWhole.stream().mapToDouble(Run::rate).min().orElseThrow();
            // Much of a small change's time is fixed, so a larger one is not that much slower.
            double changeMillis = ofChange.stream()
                    .mapToDouble(run -> change < run.cost
                            ? change * run.rate()
                            : run.millis + (change - run.cost) * Math.min(rate, run.rate()))
                    .min()
                    .orElseThrow();
            // A first run also pays for cold code.
            double expected = ofChange.size() == 1 ? changeMillis / 2 : changeMillis;
            if (expected > (change * TINY < whole ? leastMillisIfTiny : leastMillis)) {
                return new Verdict(
                        expected <= whole * rate,
                        "%s; by past runs, %d ms against %d ms"
                                .formatted(estimates, Math.round(expected), Math.round(whole * rate)));
            }
        }
        return new Verdict(change <= whole, estimates);
    }
}
