package dev.freshet.monitor;

import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import dev.freshet.schedule.RunStatus;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.view.refreshable.Gates;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds what is wrong with one view now. The map goes from an alert's kind to its message. */
final class AlertRules {
    private static final int FAILURES_IN_A_ROW = 3;

    /** Rewriting fewer rows than this is no burden, whatever changed. */
    private static final long MANY_ROWS = 100_000;

    private final Settings settings;
    private final Map<String, String> found = new LinkedHashMap<>();

    AlertRules(Settings settings) {
        this.settings = settings;
    }

    Map<String, String> found() {
        return found;
    }

    void freshness(ViewHealth health, long now) {
        long most = settings.get(ScheduleSettings.MAX_STALENESS).toMillis();
        ViewHealth.Watermark watermark = health.watermark();
        if (most > 0 && health.ageMillis() > most) {
            found.put(
                    "stale",
                    "its result is %d s old, and max_staleness is %d s"
                            .formatted(health.ageMillis() / 1000, most / 1000));
        } else if (most > 0
                && watermark != null
                && watermark.time() != null
                && now - watermark.time().toEpochMilli() > most) {
            found.put(
                    "stale",
                    "its newest data is from %s, and max_staleness is %d s".formatted(watermark.text(), most / 1000));
        }
        long stall = settings.get(ScheduleSettings.MAX_STALL).isZero()
                ? most
                : settings.get(ScheduleSettings.MAX_STALL).toMillis();
        if (stall > 0 && watermark != null && now - watermark.since() > stall) {
            found.put(
                    "stalled_watermark",
                    "its watermark has stood at %s for %d s"
                            .formatted(watermark.text(), (now - watermark.since()) / 1000));
        }
    }

    void failures(int inARow, String exception) {
        if (inARow >= FAILURES_IN_A_ROW) {
            found.put(
                    "repeated_failures",
                    "%d attempts in a row have failed, the last with: %s".formatted(inARow, exception));
        }
    }

    void retainedLog(long bytes) {
        long most = settings.get(MirrorSettings.MAX_RETAINED);
        if (most > 0 && bytes > most) {
            found.put(
                    "retained_log",
                    "its source keeps %d bytes of log for the mirror, which can fill the disk there".formatted(bytes));
        }
    }

    void duration(long millis, Duration allowed, String allowance) {
        if (!allowed.isZero() && millis > allowed.toMillis()) {
            found.put("overrun", "a refresh takes %d ms, which is longer than its %s".formatted(millis, allowance));
        }
    }

    void runs(RunStatus status, @Nullable RunResult result) {
        Timing timing = status.timing();
        failures(timing.failuresInARow(), timing.exception());
        if (Gates.isFailure(timing.exception())) {
            found.put("failed_gate", timing.exception());
        }
        if (!status.blockedBy().isEmpty()) {
            found.put("blocked_dependency", status.blockedBy());
        }
        long running = status.runningSince() == Timing.NEVER ? 0 : status.now() - status.runningSince();
        RefreshClause clause = status.view().refresh();
        if (clause.every()) {
            duration(
                    Math.max(
                            running,
                            timing.success() == null ? 0 : timing.success().millis()),
                    clause.period().roughly(),
                    "period");
        }
        long factor = settings.get(ScheduleSettings.MAX_AMPLIFICATION);
        if (result != null
                && factor > 0
                && result.version() > 1
                && result.writtenRows() >= MANY_ROWS
                && result.writtenRows() / factor > result.changedRows()) {
            found.put(
                    "write_amplification",
                    "its last run wrote %d rows for %d changed source rows"
                            .formatted(result.writtenRows(), result.changedRows()));
        }
    }
}
