package dev.freshet.view.managed;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.freshet.error.ErrorCode.S3_ERROR;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Brings a managed view up to date, and with it all those under it, from one snapshot, so that the branches of a diamond
 * agree. The rows, the checkpoints and the log entries commit together. Tables are not locked.
 */
public final class Refresher {
    /** Running out of these says nothing against the change plan. */
    private static final Set<ErrorCode> NOT_THE_PLANS_FAULT =
            Set.of(QUERY_WAS_CANCELLED, TIMEOUT_EXCEEDED, ABORTED, NETWORK_ERROR, S3_ERROR);

    private final Store store;
    private final ViewCompiler compiler;
    private final QuerySettings.RefreshMode mode;

    /** The views that are to be rebuilt whatever their lag, with the reasons. */
    private final Map<QualifiedName, String> rebuilds = new HashMap<>();

    private RefreshLog.@Nullable Attempt attempt;
    private @Nullable QualifiedName incremental;

    public Refresher(Store store, ViewCompiler compiler, QuerySettings.RefreshMode mode) {
        this.store = store;
        this.compiler = compiler;
        this.mode = mode;
    }

    private static ManagedView managedView(Schema schema, QualifiedName name) {
        if (schema.get(name) instanceof ManagedView view) {
            return view;
        }
        throw new QueryException(BAD_ARGUMENTS, name + " is not a managed materialized view");
    }

    /** What a refresh of the view writes, and so must lock. */
    public static List<Definition> locks(Schema schema, ManagedView view) {
        return schema.under(view).stream().filter(ManagedView.class::isInstance).toList();
    }

    /** A refresh in the background gives way to SYSTEM STOP VIEW, even at the moment of its commit. */
    public void refresh(QualifiedName name, boolean rebuild, boolean background, Cancellation cancellation) {
        if (rebuild) {
            rebuilds.put(name, "FULL was asked for");
        } else if (notesNoChange(name)) {
            return;
        }
        while (true) {
            attempt = null;
            try (Write write = store.write(schema -> locks(schema, managedView(schema, name)), cancellation)) {
                attempt = new RefreshLog.Attempt(name, store.clock().instant());
                CompiledView view = compiler.compile(managedView(write.schema(), name), write);
                if (notesNoChange(view, write.state())) {
                    return;
                }
                for (CompiledView each : view.fromTheBottom()) {
                    if (each == view || Lag.of(each, write.state()).needsRefresh()) {
                        if (background) {
                            write.change(state -> requireRunning(state, each.view()));
                        }
                        advance(write, each);
                    }
                }
                write.commit();
                return;
            } catch (RuntimeException | Error thrown) {
                QueryException failure = QueryException.of(thrown);
                // A change plan may meet rows that the query would have passed over.
                if (incremental == null
                        || !(thrown instanceof QueryException)
                        || NOT_THE_PLANS_FAULT.contains(failure.code())) {
                    if (attempt != null && !(background && failure.code() == QUERY_WAS_CANCELLED)) {
                        attempt.recordFailure(store, failure);
                    }
                    throw failure;
                }
                rebuilds.put(incremental, "the incremental refresh failed: " + failure.getMessage());
                incremental = null;
            }
        }
    }

    /** Logs a refresh that has nothing to do, if the view is compiled and current. That needs neither a lock nor a transaction. */
    private boolean notesNoChange(QualifiedName name) {
        State state = store.state();
        CompiledView view =
                compiler.find(managedView(state.schema(), name), state.schema()).orElse(null);
        return view != null && !state.schema().readsRemote(view.view()) && notesNoChange(view, state);
    }

    private boolean notesNoChange(CompiledView view, State state) {
        RefreshChoice choice = RefreshChoice.of(
                view,
                state,
                QuerySettings.RefreshMode.INCREMENTAL,
                rebuilds.get(view.view().name()));
        if (choice.strategy() != RefreshChoice.Strategy.NO_CHANGE) {
            return false;
        }
        RefreshLog.Attempt idle =
                new RefreshLog.Attempt(view.view().name(), store.clock().instant());
        idle.chose(choice, view, state);
        store.note(idle.entry(0, 0, ""));
        return true;
    }

    /** Refreshes the view as a part of another statement, which holds its {@link #locks}. */
    public void refreshWithin(Write write, ManagedView view) {
        for (CompiledView each : compiler.compile(view, write).fromTheBottom()) {
            if (Lag.of(each, write.state()).needsRefresh()) {
                advance(write, each);
            }
        }
    }

    private void advance(Write write, CompiledView view) {
        QualifiedName name = view.view().name();
        RefreshLog.Attempt own = new RefreshLog.Attempt(name, store.clock().instant());
        attempt = own;
        RefreshChoice choice = RefreshChoice.of(view, write, mode, rebuilds.get(name));
        own.chose(choice, view, write.state());
        new ViewRights(write.schema())
                .requireRun(Authority.background(write.state().accounts()), view.view());
        incremental = choice.strategy() == RefreshChoice.Strategy.INCREMENTAL ? name : null;
        StageStore.Work work = apply(write, view, choice, own.start());
        incremental = null;
        own.record(write, work.readRows(), work.writtenRows(), "");
    }

    /** Writes the stages in the chosen way, and notes how long that took. */
    public static StageStore.Work apply(Write write, CompiledView view, RefreshChoice choice, Instant now) {
        if (choice.strategy() == RefreshChoice.Strategy.NO_CHANGE) {
            return new StageStore.Work(0, 0);
        }
        StageStore stages = StageStores.of(view.view());
        boolean byChange = choice.strategy() == RefreshChoice.Strategy.INCREMENTAL;
        double costOfChange = byChange ? Costs.of(view, write.state()).refresh() : 0;
        long start = System.nanoTime();
        StageStore.Work work = byChange
                ? stages.applyChange(write, view, choice.lag(), now)
                : stages.rebuild(write, view, choice.lag(), now);
        Duration time = Duration.ofNanos(System.nanoTime() - start);
        view.refreshes()
                .record(
                        byChange,
                        byChange ? costOfChange : Costs.of(view, write.state()).rebuild(),
                        time);
        return work;
    }

    private static State requireRunning(State state, ViewDefinition view) {
        if (state.stopped().contains(view.id())) {
            throw new QueryException(QUERY_WAS_CANCELLED, "The view was stopped");
        }
        return state;
    }
}
