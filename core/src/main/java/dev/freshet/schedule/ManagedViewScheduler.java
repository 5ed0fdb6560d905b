package dev.freshet.schedule;

import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.Lag;
import dev.freshet.view.managed.Refresher;
import dev.freshet.view.managed.ViewCompiler;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts the refresh of each lagging managed view early enough to end within its target_lag. */
public final class ManagedViewScheduler {
    private static final System.Logger LOG = System.getLogger(ManagedViewScheduler.class.getName());
    private static final long FIRST_BACK_OFF_MILLIS = 500;
    private static final long LONGEST_BACK_OFF_MILLIS = 60_000;

    /** What system.materialized_views shows beyond the stored state. */
    public record Status(
            boolean stopped, boolean running, long lagMillis, String lastError, int failuresInARow, long lastMillis) {}

    /** Guarded by the scheduler. Times are from the store's clock. */
    private static final class Tracker {
        @Nullable
        Checkpoint checkpoint;

        long laggingSince;
        long lastDuration;
        long retryAt;
        long backOff = FIRST_BACK_OFF_MILLIS;
        String lastError = "";
        int failuresInARow;

        @Nullable
        Cancellation running;
    }

    private final Store store;
    private final ViewCompiler compiler;
    private final QuerySettings.RefreshMode mode;
    private final Workloads workloads;
    private final Task task;
    private final Map<Long, Tracker> trackers = new HashMap<>();
    private Schema schema = Schema.EMPTY;
    private List<ManagedView> views = List.of();

    ManagedViewScheduler(
            Tasks tasks, Store store, ViewCompiler compiler, QuerySettings.RefreshMode mode, Workloads workloads) {
        this.store = store;
        this.compiler = compiler;
        this.mode = mode;
        this.workloads = workloads;
        task = tasks.add("Starting refreshes", Tasks.PROMPT, this::tick);
        tasks.onClose(this::interruptAll);
        store.listeners()
                .onChange(
                        List.of(State::versions, State::checkpoints, State::schema, State::stopped, State::workloads),
                        task::wake);
        store.listeners().onRestore(this::tick);
        store.externalWrites().onSwitch(task::wake);
    }

    private synchronized void tick() {
        State state = store.state();
        if (!state.schema().equals(schema)) {
            schema = state.schema();
            views = schema.all(ManagedView.class);
            Set<Long> ids = views.stream().map(ManagedView::id).collect(Collectors.toSet());
            trackers.keySet().retainAll(ids);
            compiler.retain(schema.definitions().stream().map(Definition::id).collect(Collectors.toSet()));
        }
        long now = store.clock().millis();
        for (ManagedView view : views) {
            Tracker tracker = observe(view, state, now);
            if (tracker.laggingSince > 0
                    && tracker.running == null
                    && !store.isStopped(state, view)
                    && !waitsForViewBelow(view, state)) {
                consider(view, tracker, state, now);
            }
        }
    }

    /** Starts the refresh of a lagging view, or asks to be woken when it may be able to. */
    private void consider(ManagedView view, Tracker tracker, State state, long now) {
        // A clock that was set back must not put a retry off for ever.
        long untilRetry = tracker.retryAt - now > LONGEST_BACK_OFF_MILLIS ? 0 : tracker.retryAt - now;
        long wait = Math.max(untilRetry, untilDue(view, tracker, now));
        if (wait > 0 || store.isBusy(view.id())) {
            task.wakeIn(wait);
            return;
        }
        Settings limits = Workloads.of(state, view.settings());
        Cancellation cancellation = new Cancellation();
        cancellation.limitTo(limits, ScheduleSettings.TIMEOUT);
        if (!limits.get(ScheduleSettings.OFF_PEAK).contain(Instant.ofEpochMilli(now))) {
            task.wakeLater();
        } else if (workloads.start(state, view, () -> refresh(view, tracker, cancellation), task::wake)) {
            tracker.running = cancellation;
        } else {
            task.wake();
        }
    }

    /** A refresh also advances the views below, which it must not do to one that is stopped. */
    private boolean waitsForViewBelow(ManagedView view, State state) {
        return compiler.find(view, state.schema()).stream()
                .flatMap(compiled -> compiled.fromTheBottom().stream())
                .anyMatch(below -> store.isStopped(state, below.view())
                        && Lag.of(below, state).needsRefresh());
    }

    /** Half the allowance is for gathering changes, and half for queueing and for a refresh slower than the last. */
    private static long untilDue(ManagedView view, Tracker tracker, long now) {
        long allowance = view.settings().get(ObjectSettings.TARGET_LAG).toMillis();
        return tracker.checkpoint == null
                ? 0
                : allowance / 2 - Math.abs(now - tracker.laggingSince) - tracker.lastDuration;
    }

    /** Notes when the view began to lag: at the last change to its tables, the first time that it is seen behind. */
    private Tracker observe(ManagedView view, State state, long now) {
        Tracker tracker = trackers.computeIfAbsent(view.id(), id -> new Tracker());
        Checkpoint checkpoint = state.checkpoint(view.id()).orElse(null);
        if (!Objects.equals(checkpoint, tracker.checkpoint)) {
            tracker.checkpoint = checkpoint;
            tracker.laggingSince = 0;
            tracker.lastError = "";
            tracker.failuresInARow = 0;
            tracker.retryAt = 0;
            tracker.backOff = FIRST_BACK_OFF_MILLIS;
        }
        // Compiling looks at remote tables, which can take long, so that is left to the view's own refresh.
        CompiledView compiled = tracker.lastError.isEmpty() && !state.schema().readsRemote(view)
                ? compile(view, state.schema())
                : compiler.find(view, state.schema()).orElse(null);
        if (compiled != null && !Lag.of(compiled, state).needsRefresh()) {
            tracker.laggingSince = 0;
        } else if (tracker.laggingSince == 0) {
            long changedAt = checkpoint == null
                    ? 0
                    : checkpoint.sources().entrySet().stream()
                            .filter(source -> state.version(source.getKey()).version()
                                    > source.getValue().version())
                            .mapToLong(source -> state.version(source.getKey()).changedAt())
                            .min()
                            .orElse(0);
            tracker.laggingSince = changedAt > 0 ? changedAt : now;
        }
        return tracker;
    }

    /** A view that cannot be compiled counts as lagging, so that its refresh fails and logs the cause. */
    private @Nullable CompiledView compile(ManagedView view, Schema current) {
        return compiler.find(view, current).orElseGet(() -> {
            try (Snapshot snapshot = store.read(new Cancellation())) {
                return compiler.compile(view, snapshot);
            } catch (RuntimeException | Error failure) {
                return null;
            }
        });
    }

    private void refresh(ManagedView view, Tracker tracker, Cancellation cancellation) {
        long start = store.clock().millis();
        String error = "The refresh ended without a result";
        try {
            new Refresher(store, compiler, mode).refresh(view.name(), false, true, cancellation);
            error = "";
        } catch (RuntimeException | Error thrown) {
            QueryException failure = QueryException.of(thrown);
            if (failure.code() == LOGICAL_ERROR) {
                LOG.log(System.Logger.Level.ERROR, "The refresh of " + view.name() + " broke", failure);
            }
            error = failure.code() == QUERY_WAS_CANCELLED ? "" : String.valueOf(failure.getMessage());
        } finally {
            finished(tracker, start, error);
        }
    }

    private synchronized void finished(Tracker tracker, long start, String error) {
        long now = store.clock().millis();
        tracker.running = null;
        tracker.lastError = error;
        tracker.failuresInARow = error.isEmpty() ? 0 : tracker.failuresInARow + 1;
        if (error.isEmpty()) {
            tracker.lastDuration = now - start;
        } else {
            tracker.retryAt = now + tracker.backOff;
            tracker.backOff = Math.min(tracker.backOff * 2, LONGEST_BACK_OFF_MILLIS);
        }
    }

    /** Cancels the view's background refresh, if one is running or queued. */
    public synchronized void interrupt(long viewId) {
        Tracker tracker = trackers.get(viewId);
        if (tracker != null && tracker.running != null) {
            tracker.running.cancel();
        }
    }

    private synchronized void interruptAll() {
        trackers.keySet().forEach(this::interrupt);
    }

    public synchronized Status status(ManagedView view) {
        long now = store.clock().millis();
        Tracker tracker = observe(view, store.state(), now);
        return new Status(
                store.isStopped(store.state(), view),
                tracker.running != null,
                tracker.laggingSince == 0 ? 0 : Math.max(0, now - tracker.laggingSince),
                tracker.lastError,
                tracker.failuresInARow,
                tracker.lastDuration);
    }
}
