package dev.freshet.schedule;

import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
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
    private static final int MAX_QUICK = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);

    private static final int MAX_AT_ONCE = 8 * MAX_QUICK;

    /** Refreshes that wait for another system have a default limit of their own, so that they cannot take every place. */
    private record Lane(String workload, boolean isExternal) {
        static Lane of(Schema schema, RefreshingView view) {
            String workload = view.settings().get(ScheduleSettings.WORKLOAD_NAME);

            return new Lane(workload, workload.isEmpty() && (schema.writesRemote(view) || schema.readsRemote(view)));
        }
    }

    private static final class Running {
        final Lane lane;
        final long start = System.nanoTime();

        Running(Lane lane) {
            this.lane = lane;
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

    synchronized boolean hasRoom(State state, RefreshingView view) {
        Lane lane = Lane.of(state.schema(), view);
        long limit = lane.workload.isEmpty() ? 0 : of(state, view.settings()).get(ScheduleSettings.MAX_CONCURRENT);
        List<Running> rivals =
                running.stream().filter(each -> each.lane.equals(lane)).toList();
        return limit > 0
                ? rivals.size() < limit
                : rivals.size() < MAX_AT_ONCE
                        && rivals.stream()
                                        .filter(each -> System.nanoTime() - each.start < SLOW.toNanos())
                                        .count()
                                < MAX_QUICK;
    }

    /** Starts the work if there is room. What comes afterwards runs once its place is free again. */
    synchronized boolean start(State state, RefreshingView view, Runnable work, Runnable afterwards) {
        if (!hasRoom(state, view)) {
            return false;
        }
        Running place = new Running(Lane.of(state.schema(), view));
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
