package dev.freshet.schedule;

import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Timing;
import dev.freshet.context.Cancellation;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.view.refreshable.Unchanged;
import java.time.Clock;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One refreshable view as its scheduler sees it, and guarded by it. Times are milliseconds on the view's own clock. */
final class ScheduledView {
    private static final long LEAST_JUMP_MILLIS = 60_000;

    /** An attempt that is under way. */
    record Attempt(Timing.Run run, long startedAt, long startStamp, long startNanos, Cancellation cancellation) {}

    RefreshableView view;
    RefreshClause clause;
    Settings settings;
    Slots slots;

    /** Ahead of what is stored by the runs that found nothing to do. */
    Timing timing;

    @Nullable
    Long fakeTime;

    @Nullable
    Attempt attempt;

    long ended;
    boolean requested;

    /** Whether it is due, and waits only for room in its workload. */
    boolean queued;

    /** The parents that must finish before this view runs in a CASCADE. */
    final Set<ScheduledView> behind = new HashSet<>();

    /** Why a CASCADE did not get as far as this view. */
    String skipped = "";

    /** Since when all its dependencies have had a new result. */
    long readySince = Timing.NEVER;

    /** While these definitions stand and no table has changed, a run would have nothing to do. */
    @Nullable
    Unchanged idle;

    volatile double progress;

    /** The share of RANDOMIZE by which the next run is moved. It lies between -1/2 and 1/2, and is drawn anew for each run. */
    double chance = ThreadLocalRandom.current().nextDouble(-0.5, 0.5);

    ScheduledView(RefreshableView view, Timing timing) {
        this.view = view;
        this.timing = timing;
        clause = view.refresh();
        settings = view.settings();
        slots = new Slots(clause.period(), clause.offset());
    }

    void redefine(RefreshableView other) {
        view = other;
        clause = other.refresh();
        settings = other.settings();
        slots = new Slots(clause.period(), clause.offset());
    }

    long now(Clock clock) {
        return fakeTime == null ? clock.millis() : fakeTime;
    }

    /** After the clock was set back, the schedule goes on from the present. Only APPEND waits, since it would fill its slots twice. */
    void followClock(long now) {
        if (fakeTime == null && timing.endedAt() > now + LEAST_JUMP_MILLIS) {
            timing = clause.every() && clause.mode() == RefreshClause.Mode.APPEND ? timing : timing.notAfter(now);
        }
    }

    /** When the schedule alone would have it run next. {@link Timing#NEVER} is at once. */
    long due() {
        if (timing.retries()) {
            long longest = settings.get(ScheduleSettings.LONGEST_BACK_OFF);
            double pause = settings.get(ScheduleSettings.FIRST_BACK_OFF) * Math.pow(2, timing.failures() - 1);
            return timing.endedAt() + (long) Math.min(pause, (double) longest);
        }
        long from = clause.every() ? timing.slot() : clause.dependsOn().isEmpty() ? timing.endedAt() : readySince;
        if (from == Timing.NEVER) {
            return from;
        }
        long time = clause.every()
                ? slots.after(from)
                : clause.period().after(Instant.ofEpochMilli(from)).toEpochMilli();
        return time + (long) (chance * (double) clause.spread().roughly().toMillis());
    }

    /** A scheduled run may start early, and then completes the slot that it is early for. A manual one completes the present slot. */
    Timing.Run nextRun(long now, boolean manual) {
        if (timing.retries() && !manual) {
            return timing.run();
        }
        long slot =
                !clause.every() ? now : manual ? slots.at(now) : Math.max(slots.at(now), slots.after(timing.slot()));
        return new Timing.Run(timing.run().id() + 1, manual ? now : slot, slot);
    }

    boolean isBusy() {
        return attempt != null || requested || queued;
    }

    boolean hasFailed() {
        return timing.failures() > 0;
    }
}
