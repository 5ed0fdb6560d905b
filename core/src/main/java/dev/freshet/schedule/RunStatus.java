package dev.freshet.schedule;

import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Timing;
import dev.freshet.context.Settings;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the system tables show of a refreshable view. Times are milliseconds on its own clock, or {@link Timing#NEVER}.
 *
 * @param runningSince is NEVER unless it is running
 * @param blockedBy says which dependency is missing, or has failed and is being waited for, and is otherwise empty
 */
public record RunStatus(
        RefreshableView view,
        Settings settings,
        String status,
        Timing timing,
        long now,
        long runningSince,
        long nextRun,
        double progress,
        String blockedBy) {
    static RunStatus of(ScheduledView view, Dependencies dependencies, boolean isStopped, long now) {
        List<ScheduledView> awaited = view.timing.retries() || (view.clause.every() && view.due() > now)
                ? List.of()
                : dependencies.awaited(now);
        ScheduledView.Attempt attempt = view.attempt;
        String status = attempt != null
                ? "Running"
                : isStopped
                        ? "Disabled"
                        : !dependencies.missing().isEmpty()
                                ? "MissingDependencies"
                                : awaited.isEmpty() ? "Scheduled" : "WaitingForDependencies";
        String blockedBy = Stream.concat(
                        dependencies.missing().stream().map(name -> name + " is not a refreshable view"),
                        awaited.stream()
                                .filter(ScheduledView::hasFailed)
                                .map(parent -> parent.view.name() + " has failed: " + parent.timing.exception()))
                .collect(joining("; "));
        long due = view.due();
        boolean isOpen = !view.clause.every() && !view.clause.dependsOn().isEmpty();
        return new RunStatus(
                view.view,
                view.settings,
                status,
                view.timing,
                now,
                attempt == null ? Timing.NEVER : attempt.startedAt(),
                due == Timing.NEVER && !isOpen ? now : due,
                view.progress,
                blockedBy);
    }
}
