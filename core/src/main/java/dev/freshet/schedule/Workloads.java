package dev.freshet.schedule;

import dev.freshet.catalog.State;
import dev.freshet.catalog.Workload;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Decides which background refreshes may start, and runs them. It has a thread for each that is running, and no others. */
final class Workloads {
    /** After this long a refresh no longer counts against the default limit, so that slow ones hold up no others. */
    private static final Duration SLOW = Duration.ofSeconds(1);

    /** Half the cores, which leaves the rest to queries. */
    private static final int MOST_QUICK = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);

    private static final int MOST_AT_ONCE = 8 * MOST_QUICK;

    private static final class Running {
        final String workload;
        final long start = System.nanoTime();

        Running(String workload) {
            this.workload = workload;
        }
    }

    private final Executor threads;
    private final Set<Running> running = new HashSet<>();

    Workloads(Executor threads) {
        this.threads = threads;
    }

    /** The limits of the workload that a view's settings name. */
    static Settings of(State state, Settings view) {
        Workload workload = state.workloads().get(view.get(ScheduleSettings.WORKLOAD_NAME));
        return workload == null ? ScheduleSettings.WORKLOAD.of(Map.of()) : workload.settings();
    }

    synchronized boolean hasRoom(State state, Settings view) {
        String name = view.get(ScheduleSettings.WORKLOAD_NAME);
        long limit = name.isEmpty() ? 0 : of(state, view).get(ScheduleSettings.MAX_CONCURRENT);
        List<Running> rivals =
                running.stream().filter(each -> each.workload.equals(name)).toList();
        return limit > 0
                ? rivals.size() < limit
                : rivals.size() < MOST_AT_ONCE
                        && rivals.stream()
                                        .filter(each -> System.nanoTime() - each.start < SLOW.toNanos())
                                        .count()
                                < MOST_QUICK;
    }

    /** Starts the work if there is room. What comes afterwards runs once its place is free again. */
    synchronized boolean start(State state, Settings view, Runnable work, Runnable afterwards) {
        if (!hasRoom(state, view)) {
            return false;
        }
        Running place = new Running(view.get(ScheduleSettings.WORKLOAD_NAME));
        try {
            threads.execute(() -> {
                try {
                    work.run();
                } finally {
                    leave(place);
                    afterwards.run();
                }
            });
        } catch (RejectedExecutionException closing) {
            return false;
        }
        running.add(place);
        return true;
    }

    private synchronized void leave(Running place) {
        running.remove(place);
    }
}
