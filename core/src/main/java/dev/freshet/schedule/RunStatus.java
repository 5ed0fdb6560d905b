package dev.freshet.schedule;

import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Settings;

/**
 * What the system tables show of a refreshable view. Times are milliseconds on its own clock, or {@link Timing#NEVER}.
 *
 * @param runningSince is NEVER unless it is running
 * @param blockedBy says which dependency is missing, or has failed and is being waited for, and is otherwise empty
 */
public record RunStatus(
        ViewDefinition view,
        Settings settings,
        String status,
        Timing timing,
        long now,
        long runningSince,
        long nextRun,
        double progress,
        String blockedBy) {}
