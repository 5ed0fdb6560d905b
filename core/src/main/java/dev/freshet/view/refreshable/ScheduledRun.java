package dev.freshet.view.refreshable;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewRights;
import dev.freshet.collect.Lists;
import dev.freshet.connector.RemoteKind;
import dev.freshet.connector.RemoteTarget;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.mirror.MirroredTables;
import dev.freshet.query.Queries;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.RefreshChoice;
import dev.freshet.view.managed.RefreshLog;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt at a run of a refreshable view. Its rows, its place in the schedule and its log entry commit together. */
public final class ScheduledRun {
    private final Store store;
    private final Queries queries;
    private final long viewId;
    private final Settings settings;
    private final Cancellation cancellation;
    private RefreshLog.@Nullable Attempt log;
    private @Nullable Unchanged unchanged;
    private boolean triedChange;

    public ScheduledRun(Queries queries, long viewId, Settings settings, Cancellation cancellation) {
        this.store = queries.store();
        this.queries = queries;
        this.viewId = viewId;
        this.settings = settings;
        this.cancellation = cancellation;
    }

    /** If this run had nothing to do, returns the test that tells the same of the next one. It is null if no such test is possible. */
    public @Nullable Unchanged unchanged() {
        return unchanged;
    }

    private RefreshableView view(Schema schema) {
        return schema.find(viewId)
                .map(RefreshableView.class::cast)
                .orElseThrow(() -> new QueryException(QUERY_WAS_CANCELLED, "The view was dropped"));
    }

    private List<Definition> locks(Schema schema) {
        RefreshableView view = view(schema);
        TableDefinition target = schema.writable(view.name());
        return Lists.concat(List.of(view), view.replaces() ? List.of(target) : schema.cascade(target));
    }

    /** Returns the timing that the supplier gave just before the commit. */
    public Timing run(Timing.Run run, Instant now, Statement.Extent extent, Supplier<Timing> onSuccess) {
        try {
            return attempt(run, now, extent, extent == Statement.Extent.USUAL ? null : "FULL was asked for", onSuccess);
        } catch (QueryException failure) {
            if (!triedChange || cancellation.isDue()) {
                throw failure;
            }
            return attempt(run, now, extent, "the incremental refresh failed: " + failure.getMessage(), onSuccess);
        }
    }

    private Timing attempt(
            Timing.Run run,
            Instant now,
            Statement.Extent extent,
            @Nullable String rebuild,
            Supplier<Timing> onSuccess) {
        triedChange = false;
        RefreshLog.Attempt entry = new RefreshLog.Attempt(
                view(store.state().schema()).name(), store.clock().instant());
        log = entry;
        Schema schema = store.state().schema();
        TableDefinition target = schema.writable(view(schema).name());
        if (target.isRemote()) {
            RemoteKind.of(target).prepareTarget(store, this::view, cancellation);
        }
        try (Write write = store.write(this::locks, cancellation)) {
            RefreshableView view = view(write.schema());
            new ViewRights(write.schema())
                    .requireRun(Authority.background(write.state().accounts()), view);
            MirroredTables.requireCurrentUnder(write.state(), view);
            RunInputs inputs = RunInputs.of(write, queries.compiler(), view);
            Environment environment = environment(run, inputs, write.state());
            RunChoice choice = RunChoice.of(inputs, write.state(), settings, rebuild);
            entry.chose(choice.strategy(), choice.reason());
            entry.read(inputs.tables(), write.state());

            RemoteTarget remote = inputs.remote();
            RunOutcome outcome = remote != null && remote.holds(run, inputs.advancedCursors(write.state()))
                    ? RunOutcome.NOTHING
                    : queries.lend(
                            environment,
                            cancellation,
                            analyzerOf -> writeTarget(
                                    new RunContext(write, analyzerOf.apply(write), settings, inputs, entry.start()),
                                    choice,
                                    extent,
                                    now));
            cancellation.check();
            if (remote != null) {
                remote.commit(write, run, inputs.advancedCursors(write.state()));
            }

            Timing timing = onSuccess.get();
            Unchanged idle = choice.isIdle() && inputs.canIdle() ? inputs.unchanged(write.state()) : null;
            RunResult result = choice.isIdle() ? requireNonNull(inputs.last()) : inputs.result(write, outcome);
            if (choice.isIdle() && inputs.replaces()) {
                store.note(entry.entry(0, 0, ""));
            } else {
                write.change(state -> state.withRuns(viewId, new Runs(timing, result)));
                entry.record(write, outcome.readRows(), outcome.writtenRows(), "");
                write.commit();
            }
            unchanged = idle;
            return timing;
        }
    }

    private Environment environment(Timing.Run run, RunInputs inputs, State state) {
        RunResult last = inputs.last();
        long previousRows =
                inputs.replaces() ? state.version(inputs.target().id()).rows() : last == null ? 0 : last.rows();
        return new Environment(
                settings,
                inputs.view().query().database(),
                store.clock().instant(),
                new Environment.Refresh(run.id(), Instant.ofEpochMilli(run.time()), previousRows));
    }

    /** The gates see the whole of a target that is replaced, and otherwise what the run appended. */
    private RunOutcome writeTarget(RunContext run, RunChoice choice, Statement.Extent extent, Instant now) {
        boolean replaces = run.inputs().replaces();
        long before = run.write().state().version(run.inputs().target().id()).version();
        triedChange = choice.stages() != null && choice.strategy() == RefreshChoice.Strategy.INCREMENTAL;
        RunOutcome outcome = replaces
                ? new Replacement(run).run(choice, extent, now, requireNonNull(log))
                : new Appending(run).append(choice);
        triedChange = false;
        Gates.check(run, replaces ? -1 : before);
        return outcome;
    }

    /** Stores the failure in a write of its own, as the run's was rolled back. */
    public void recordFailure(Timing timing, QueryException failure) {
        try (Write write = store.write(schema -> List.of(), new Cancellation())) {
            write.change(state -> state.withRuns(
                    view(state.schema()).id(),
                    new Runs(timing, state.runs(viewId).result())));
            if (log != null) {
                log.record(write, 0, 0, timing.exception());
            }
            write.commit();
        } catch (RuntimeException | Error another) {
            failure.addSuppressed(another);
        }
    }
}
