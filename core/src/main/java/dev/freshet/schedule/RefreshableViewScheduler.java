package dev.freshet.schedule;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.Timing;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Starts the runs of refreshable views when they are due, one at a time for each view. */
public final class RefreshableViewScheduler {
    private static final long MILLIS_BETWEEN_CHECKS = 50;

    private final Store store;
    private final Workloads workloads;
    private final Attempts attempts;
    private final Task task;
    private final Map<Long, ScheduledView> views = new LinkedHashMap<>();
    private final Map<QualifiedName, ScheduledView> byName = new HashMap<>();
    private Schema schema = Schema.EMPTY;
    private long lastStamp;

    RefreshableViewScheduler(Tasks tasks, Store store, Workloads workloads, Attempts attempts) {
        this.store = store;
        this.workloads = workloads;
        this.attempts = attempts;
        task = tasks.add("Starting scheduled runs", Tasks.PROMPT, this::tick);
        tasks.onClose(this::interruptAll);
        store.listeners().onChange(List.of(State::schema, State::stopped, State::workloads), task::wake);
        store.listeners().onRestore(this::tick);
        store.externalWrites().onSwitch(task::wake);
    }

    private State observe() {
        State state = store.state();
        if (!state.schema().equals(schema)) {
            schema = state.schema();
            byName.clear();
            for (RefreshableView view : schema.all(RefreshableView.class)) {
                ScheduledView known = views.computeIfAbsent(
                        view.id(), id -> new ScheduledView(view, state.runs(id).timing()));
                if (!known.view.equals(view)) {
                    known.redefine(view);
                }
                byName.put(view.name(), known);
                lastStamp = Math.max(
                        lastStamp,
                        known.timing.success() == null
                                ? 0
                                : known.timing.success().endStamp());
            }
            views.values().removeIf(known -> byName.get(known.view.name()) != known);
        }
        return state;
    }

    private ScheduledView find(QualifiedName name) {
        observe();
        ScheduledView view = byName.get(name);
        if (view == null) {
            throw new QueryException(BAD_ARGUMENTS, "Refreshable view " + name + " doesn't exist");
        }
        return view;
    }

    private synchronized long stamp() {
        lastStamp = Math.max(lastStamp + 1, store.clock().millis() * 1000);
        return lastStamp;
    }

    /** Starts what is due. A statement calls this so that its effect shows as soon as it returns. */
    public synchronized void tick() {
        State state = observe();
        for (ScheduledView view : views.values()) {
            view.queued = false;
            if (view.attempt == null && !store.isStopped(state, view.view)) {
                consider(view, state);
                planNextLook(view);
            }
        }
        notifyAll();
    }

    /** A run that ends makes a tick of its own, so only a view that is not running needs one planned. */
    private void planNextLook(ScheduledView view) {
        long now = view.now(store.clock());
        if (view.attempt == null && view.isBusy()) {
            task.wake();
        } else if (view.attempt == null) {
            // One that is overdue waits for a dependency to run or to time out, or for its workload's hours.
            task.wakeIn(view.due() > now ? view.due() - now : Long.MAX_VALUE);
        }
    }

    private void consider(ScheduledView view, State state) {
        long now = view.now(store.clock());
        view.followClock(now);
        boolean manual = view.requested;
        if (manual ? !hasItsTurn(view) : !isDue(view, state, now)) {
            return;
        }
        Timing.Run run = view.nextRun(now, manual);
        if (!manual && view.idle != null && view.idle.holds(state)) {
            long stamp = stamp();
            settle(view, view.timing.started(stamp).succeeded(run, now, new Timing.Success(now, 0, stamp)));
            // Views that depend on this one may have been passed already.
            task.wake();
        } else if (workloads.hasRoom(state, view.view)) {
            boolean started = false;
            try {
                Attempts.Order order = order(
                        view,
                        begin(view, run, now, new Cancellation()),
                        attempts.defaults(),
                        Statement.Extent.USUAL,
                        true);
                started = workloads.start(state, view.view, () -> make(view, order), this::tick);
            } finally {
                // Starting a thread can fail with an Error too.
                if (started) {
                    view.requested = false;
                } else {
                    view.attempt = null;
                    view.queued = true;
                }
            }
        } else {
            view.queued = true;
        }
    }

    private boolean isDue(ScheduledView view, State state, long now) {
        if (!view.timing.retries() && !view.clause.dependsOn().isEmpty()) {
            Dependencies dependencies = Dependencies.of(view, byName);
            if (!dependencies.missing().isEmpty() || !dependencies.awaited(now).isEmpty()) {
                view.readySince = Timing.NEVER;
                return false;
            }
            view.readySince = view.readySince == Timing.NEVER ? now : view.readySince;
        }
        return view.due() <= now
                && (state.workloads().isEmpty()
                        || Workloads.of(state, view.settings)
                                .get(ScheduleSettings.OFF_PEAK)
                                .contain(Instant.ofEpochMilli(now)));
    }

    /** In a cascade, a view waits for its parents, and is left out if one of them fails. */
    private boolean hasItsTurn(ScheduledView view) {
        view.behind.retainAll(views.values());
        if (view.behind.stream().anyMatch(parent -> parent.isBusy() || parent.timing.retries())) {
            return false;
        }
        view.skipped = view.behind.stream()
                .filter(parent -> parent.hasFailed() || !parent.skipped.isEmpty())
                .map(parent -> parent.skipped.isEmpty()
                        ? "its dependency %s failed".formatted(parent.view.name())
                        : parent.skipped)
                .findFirst()
                .orElse("");
        view.behind.clear();
        view.requested = view.skipped.isEmpty();
        return view.requested;
    }

    private ScheduledView.Attempt begin(ScheduledView view, Timing.Run run, long now, Cancellation cancellation) {
        ScheduledView.Attempt attempt = new ScheduledView.Attempt(run, now, stamp(), System.nanoTime(), cancellation);
        view.attempt = attempt;
        view.progress = 0;
        view.skipped = "";
        return attempt;
    }

    private Attempts.Order order(
            ScheduledView view,
            ScheduledView.Attempt attempt,
            Settings settings,
            Statement.Extent extent,
            boolean background) {
        Timing before = view.timing.started(attempt.startStamp());
        long retries = background ? view.settings.get(ScheduleSettings.RETRIES) : 0;
        if (background) {
            attempt.cancellation().limitTo(view.settings, ScheduleSettings.TIMEOUT);
            attempt.cancellation().limitTo(Workloads.of(store.state(), view.settings), ScheduleSettings.TIMEOUT);
            attempt.cancellation()
                    .limitTo(
                            settings.with(view.view.query().syntax().last().settings()),
                            QuerySettings.MAX_EXECUTION_TIME);
        }
        return new Attempts.Order(
                view.view,
                attempt,
                settings,
                extent,
                background,
                () -> before.succeeded(
                        attempt.run(),
                        now(view),
                        new Timing.Success(
                                attempt.startedAt(),
                                Duration.ofNanos(System.nanoTime() - attempt.startNanos())
                                        .toMillis(),
                                stamp())),
                cause -> before.failed(attempt.run(), now(view), cause, retries));
    }

    private synchronized long now(ScheduledView view) {
        return view.now(store.clock());
    }

    /** However the attempt ends, the view is free for the next. */
    private Attempts.Ending make(ScheduledView view, Attempts.Order order) {
        Attempts.Ending ending = new Attempts.Ending(null, null, null);
        try {
            ending = attempts.make(order);
            return ending;
        } finally {
            finish(view, ending);
        }
    }

    private synchronized void finish(ScheduledView view, Attempts.Ending ending) {
        view.attempt = null;
        view.ended++;
        task.wake();
        view.idle = ending.idle();
        if (ending.timing() != null) {
            settle(view, ending.timing());
        }
        notifyAll();
    }

    private static void settle(ScheduledView view, Timing timing) {
        view.timing = timing;
        view.readySince = Timing.NEVER;
        view.chance = ThreadLocalRandom.current().nextDouble(-0.5, 0.5);
        view.progress = timing.failures() == 0 ? 1 : 0;
    }

    /** Runs the view on the caller's thread, also if it is stopped, and without retries. */
    public void runNow(QualifiedName name, Settings settings, Statement.Extent extent, Cancellation cancellation) {
        ScheduledView view;
        Attempts.Order order;
        synchronized (this) {
            view = find(name);
            await(() -> view.attempt == null, cancellation);
            long now = view.now(store.clock());
            order = order(view, begin(view, view.nextRun(now, true), now, cancellation), settings, extent, false);
        }
        Attempts.Ending ending = make(view, order);
        tick();
        if (ending.failure() != null) {
            throw ending.failure();
        }
    }

    /** Queues a run. With {@code cascade}, so it does for all the views that depend on this one, each behind its parents. */
    public synchronized void request(QualifiedName name, boolean cascade) {
        List<ScheduledView> chosen = new ArrayList<>();
        collect(find(name), cascade, new HashSet<>(), chosen);
        for (int i = 0; i < chosen.size(); i++) {
            chosen.get(i).requested = true;
            // Another order, left by a cascade that entered a cycle elsewhere, would have views wait for each other.
            chosen.get(i).behind.removeAll(chosen);
            Dependencies.of(chosen.get(i), byName).parents().stream()
                    .filter(chosen.subList(0, i)::contains)
                    .forEach(chosen.get(i).behind::add);
        }
        tick();
    }

    /** Puts each view before those that depend on it, as far as cycles allow. */
    private void collect(ScheduledView view, boolean withChildren, Set<ScheduledView> seen, List<ScheduledView> order) {
        if (seen.add(view)) {
            views.values().stream()
                    .filter(child -> withChildren && child.view.dependencies().contains(view.view.name()))
                    .forEach(child -> collect(child, true, seen, order));
            order.add(0, view);
        }
    }

    /** Waits until the view is not running or about to, and returns why its last attempt failed, if it did. It does not sit through a back-off. */
    public synchronized Optional<String> await(QualifiedName name, Cancellation cancellation) {
        ScheduledView view = find(name);
        tick();
        boolean isStopped = store.isStopped(store.state(), view.view);
        // A view that runs without a pause must not keep the caller for ever.
        long last = view.ended + (view.attempt == null ? 0 : 1) + (view.requested || view.queued ? 1 : 0);
        await(
                () -> view.ended >= last
                        || (view.attempt == null
                                && (!view.isBusy()
                                        || store.isStopped(store.state(), view.view)
                                        || !views.containsValue(view))),
                cancellation);
        String cause = view.skipped.isEmpty() ? view.timing.exception() : view.skipped;
        return cause.isEmpty() || isStopped ? Optional.empty() : Optional.of(cause);
    }

    private void await(BooleanSupplier condition, Cancellation cancellation) {
        try {
            while (!condition.getAsBoolean()) {
                cancellation.check();
                wait(MILLIS_BETWEEN_CHECKS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new QueryException(QUERY_WAS_CANCELLED, "The query was interrupted while it waited for a refresh");
        }
    }

    /** Cancels the view's attempt, if one is running. */
    public synchronized void interrupt(long viewId) {
        ScheduledView view = views.get(viewId);
        if (view != null && view.attempt != null) {
            view.attempt.cancellation().cancel();
        }
    }

    private synchronized void interruptAll() {
        views.keySet().forEach(this::interrupt);
    }

    /** Freezes the view's clock, or with null gives it the real one back. */
    public synchronized void setFakeTime(QualifiedName name, @Nullable Instant time) {
        ScheduledView view = find(name);
        view.fakeTime = time == null ? null : time.toEpochMilli();
        view.timing = view.timing.notAfter(
                Math.max(view.now(store.clock()), time == null ? Timing.NEVER : view.timing.slot()));
        tick();
    }

    public synchronized List<RunStatus> statuses() {
        State state = observe();
        return views.values().stream()
                .map(view -> RunStatus.of(
                        view,
                        Dependencies.of(view, byName),
                        store.isStopped(state, view.view),
                        view.now(store.clock())))
                .toList();
    }
}
