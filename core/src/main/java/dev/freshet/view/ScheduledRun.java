package dev.freshet.view;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.RefreshClause;
import dev.freshet.storage.Store;
import dev.freshet.storage.TableWriter;
import dev.freshet.storage.Write;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One attempt at a run of a refreshable view. Its rows, its place in the schedule and its log entry commit together. */
public final class ScheduledRun {
    private final Store store;
    private final ViewCompiler compiler;
    private final Analyzers analyzers;
    private final long viewId;
    private final Settings settings;
    private final Cancellation cancellation;
    private RefreshLog.@Nullable Attempt log;
    private @Nullable Unchanged unchanged;
    private boolean triedChange;

    public ScheduledRun(
            Store store,
            ViewCompiler compiler,
            Analyzers analyzers,
            long viewId,
            Settings settings,
            Cancellation cancellation) {
        this.store = store;
        this.compiler = compiler;
        this.analyzers = analyzers;
        this.viewId = viewId;
        this.settings = settings;
        this.cancellation = cancellation;
    }

    /** After a run that had nothing to do: what tells that the next one would not either, if anything can. */
    public @Nullable Unchanged unchanged() {
        return unchanged;
    }

    private ViewDefinition view(Schema schema) {
        return schema.find(viewId)
                .map(ViewDefinition.class::cast)
                .orElseThrow(() -> new QueryException(QUERY_WAS_CANCELLED, "The view was dropped"));
    }

    private List<Definition> locks(Schema schema) {
        ViewDefinition view = view(schema);
        TableDefinition target = schema.writable(view.name());
        return Plans.concat(
                List.of(view),
                view.refreshClause().mode() == RefreshClause.Mode.REPLACE ? List.of(target) : schema.cascade(target));
    }

    /** Returns the timing that the supplier gave just before the commit. */
    public Timing run(Timing.Run run, Instant now, boolean full, Supplier<Timing> onSuccess) {
        try {
            return attempt(run, now, full ? "FULL was asked for" : null, onSuccess);
        } catch (QueryException failure) {
            if (!triedChange || cancellation.isDue()) {
                throw failure;
            }
            return attempt(run, now, "the incremental refresh failed: " + failure.getMessage(), onSuccess);
        }
    }

    private Timing attempt(Timing.Run run, Instant now, @Nullable String rebuild, Supplier<Timing> onSuccess) {
        triedChange = false;
        RefreshLog.Attempt entry = new RefreshLog.Attempt(
                view(store.state().schema()).name(), store.clock().instant());
        log = entry;
        readyLake();
        try (Write write = store.write(this::locks, cancellation)) {
            ViewDefinition view = view(write.schema());
            new ViewRights(write.schema())
                    .requireRun(Authority.background(write.state().accounts()), view);
            RunInputs inputs = RunInputs.of(write, compiler, view);
            TableDefinition target = inputs.target();
            LakeTarget lake = inputs.lake();
            RunResult last = write.state().runs(viewId).result();
            boolean replaces = view.refreshClause().mode() == RefreshClause.Mode.REPLACE;
            long previousRows = replaces ? write.state().version(target.id()).rows() : last == null ? 0 : last.rows();
            Environment environment = new Environment(
                    settings,
                    view.query().database(),
                    store.clock().instant(),
                    new Environment.Refresh(run.id(), Instant.ofEpochMilli(run.time()), previousRows));
            RunChoice choice = RunChoice.of(inputs, write.state(), settings, rebuild);
            entry.chose(choice.strategy(), choice.reason());
            boolean isIdle = choice.strategy() == RefreshChoice.Strategy.NO_CHANGE;
            entry.read(inputs.tables(), write.state());
            long targetVersion = write.state().version(target.id()).version();
            boolean isDone = lake != null && !replaces && lake.holds(run, inputs.advancedCursors(write.state()));
            Outcome outcome = isDone
                    ? new Outcome(0, 0, 0)
                    : analyzers.lend(environment, cancellation, analyzerOf -> {
                        Run context = new Run(write, analyzerOf.apply(write), settings, inputs, entry);
                        triedChange =
                                choice.stages() != null && choice.strategy() == RefreshChoice.Strategy.INCREMENTAL;
                        Outcome done = isIdle
                                ? new Outcome(0, 0, 0)
                                : replaces
                                        ? new Replacement(context).run(choice, now)
                                        : new Appending(context).append();
                        triedChange = false;
                        if (lake != null && isIdle && !replaces) {
                            lake.stageNothing(write);
                        }
                        Gates.check(context, replaces ? -1 : targetVersion);
                        return done;
                    });
            cancellation.check();
            if (lake != null) {
                lake.commit(write, run, inputs.advancedCursors(write.state()));
            }
            Timing timing = onSuccess.get();
            Unchanged idle = isIdle && inputs.canIdle() ? inputs.unchanged(write.state()) : null;
            RunResult result = isIdle ? requireNonNull(last) : inputs.result(write, outcome);
            if (isIdle && replaces) {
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

    private void readyLake() {
        State state = store.state();
        if (state.schema().writable(view(state.schema()).name()).isIceberg()
                && !LakeTarget.isReady(state, view(state.schema()))) {
            try (Write write = store.write(schema -> List.of(view(schema)), cancellation)) {
                LakeTarget.getReady(write, view(write.schema()));
                write.commit();
            }
        }
    }

    /** In a write of its own, as the run's was rolled back. */
    public void recordFailure(Timing timing, QueryException failure) {
        try (Write write = store.write(schema -> List.of(), new Cancellation())) {
            write.change(state -> state.withRuns(
                    view(state.schema()).id(),
                    new Runs(timing, state.runs(viewId).result())));
            if (log != null) {
                log.record(write, 0, 0, timing.exception());
            }
            write.commit();
        } catch (QueryException another) {
            failure.addSuppressed(another);
        }
    }

    /** What the steps of one run share. */
    record Run(Write write, Analyzer analyzer, Settings settings, RunInputs inputs, RefreshLog.Attempt log) {
        /** Adds rows to the target, and returns how many it took. */
        long insert(Plan rows, boolean firesViews) {
            LakeTarget lake = inputs.lake();
            if (lake != null) {
                return lake.stage(this, rows);
            }
            TableDefinition target = inputs.target();
            long before = targetVersion().added();
            if (firesViews) {
                cascade().insert(target, TargetColumns.asSelected(rows, target), new InsertCascade.Identity.None());
            } else {
                cascade().fill(target, TargetColumns.asSelected(rows, target));
            }
            return targetVersion().added() - before;
        }

        InsertCascade cascade() {
            return new InsertCascade(write, analyzer, settings);
        }

        TableWriter writer() {
            return new TableWriter(write, inputs.target(), analyzer);
        }

        TableVersion targetVersion() {
            return write.state().version(inputs.target().id());
        }
    }

    /** {@code lateRows} is the new total. */
    record Outcome(long readRows, long writtenRows, long lateRows) {}
}
