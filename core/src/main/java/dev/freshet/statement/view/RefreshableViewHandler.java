package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_COLUMN;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewRights;
import dev.freshet.connector.RemoteKind;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.query.QueryPlanner;
import dev.freshet.schedule.RefreshableViewScheduler;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Caller;
import dev.freshet.statement.ddl.KeptHistory;
import dev.freshet.statement.ddl.ViewsAbove;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import dev.freshet.view.TargetColumns;
import dev.freshet.view.check.Comparison;
import dev.freshet.view.check.TargetCheck;
import dev.freshet.view.refreshable.Gates;
import dev.freshet.view.refreshable.IncrementalSource;
import dev.freshet.view.refreshable.RetainedHistory;
import dev.freshet.view.refreshable.RunChoice;
import dev.freshet.view.refreshable.TrailingWindow;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The statements on a refreshable view. A change of its schedule or its query waits for no run, and disturbs none. */
record RefreshableViewHandler(
        RefreshableView view,
        Caller caller,
        QueryPlanner planner,
        RefreshableViewScheduler scheduler,
        ViewDefinitions definitions)
        implements ViewHandler {
    @Override
    public void create(Statement statement) {
        Statement.CreateMaterializedView create = (Statement.CreateMaterializedView) statement;
        if (create.populate()
                || !create.clusterBy().isEmpty()
                || (create.target() != null && !create.layout().equals(TableLayout.NONE))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    create.name().position(),
                    "A view with REFRESH takes no POPULATE or CLUSTER BY, and with TO it takes its layout from its target");
        }
        definitions
                .creation()
                .run(
                        create.name(),
                        create.onExists(),
                        schema -> List.of(),
                        write -> {
                            RefreshableView defined = view.with(definitions.define(
                                    write, planner.beforeRun().describer(write), view, create));
                            if (create.empty()) {
                                write.change(state -> state.withRuns(
                                        defined.id(), new Runs(Timing.skippingFirstRun(write.now()), null)));
                            }
                            if (write.schema().find(view.name()).orElse(null) instanceof RefreshableView old
                                    && old.target().equals(defined.target())) {
                                if (view.replaces() && view.refresh().lookback() == null) {
                                    RetainedHistory.requireNone(planner, write, old);
                                }
                                takeOver(write, old, defined);
                            }
                            return defined;
                        },
                        (write, created) -> {
                            TableDefinition target = ViewDefinitions.target(write.schema(), created);
                            if (target.isRemote()) {
                                RemoteKind.of(target).requireWritable(target, caller.settings());
                            }
                            checkDefinition(write, created);
                        });
        scheduler.tick();
    }

    @Override
    public Comparison check(Snapshot snapshot) {
        if (!view.replaces()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "View %s appends, so its target is not meant to equal its query".formatted(view.name()));
        }
        return TargetCheck.ofReplacing(
                snapshot, planner.reading(QuerySettings.ReadMode.LIVE).analyzer(snapshot), view);
    }

    @Override
    public void refresh(Statement.Extent extent) {
        scheduler.runNow(view.name(), caller.settings(), extent, caller.cancellation());
    }

    @Override
    public List<String> explainRefresh(Snapshot snapshot) {
        return RunChoice.explain(snapshot, planner.queries().compiler(), view, caller.settings());
    }

    /** The target has the rows that the old view appended, so its successor goes on from the same cursors. */
    private static void takeOver(Write write, RefreshableView old, RefreshableView view) {
        if (!old.appendsIncrementally() || !view.appendsIncrementally()) {
            return;
        }
        RunResult last = write.state().runs(old.id()).result();
        if (last != null
                && last.targetId()
                        != ViewDefinitions.target(write.schema(), view).id()) {
            return;
        }
        // A remote target knows its writer by the marks, and may have rows of a run that never committed here.
        Map<String, String> marks = write.state().marks(old.id());
        write.change(state -> Attachments.inherit(
                        state, last == null ? Set.of() : last.cursors().keySet(), old.id(), view.id())
                .withRuns(view.id(), new Runs(state.runs(view.id()).timing(), last))
                .withMarks(view.id(), marks.isEmpty() ? null : marks));
    }

    @Override
    public void modifyRefresh(Name name, RefreshClause clause) {
        if (clause.mode() != view.refresh().mode()) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    name.position(),
                    "MODIFY REFRESH cannot add or remove APPEND or INCREMENTAL: repeat them as they are");
        }
        modify(write -> {
            if (clause.lookback() == null) {
                RetainedHistory.requireNone(planner, write, view);
            }
            return view.withRefresh(clause.in(caller.database()));
        });
    }

    @Override
    public void modifyQuery(Name name, Query query) {
        modify(write ->
                view.with(definitions.withQuery(write, planner.beforeRun().describer(write), view, query)));
    }

    private void modify(Function<Write, RefreshableView> change) {
        try (Write write = caller.write(schema -> KeptHistory.locks(schema, view.name()))) {
            ViewsAbove above = new ViewsAbove(planner, definitions.creation().reply(), write);
            write.require(state -> {
                if (!state.schema().holds(view)) {
                    throw new QueryException(
                            ABORTED, view.name() + " was changed by another statement meanwhile. Try again");
                }
            });
            RefreshableView changed = change.apply(write);
            write.change(state -> state.with(changed));
            checkDefinition(write, changed);
            above.requireReadable(List.of(view.name()), HAVE_DEPENDENT_OBJECTS);
            write.commit();
        }
        scheduler.tick();
    }

    private void checkDefinition(Write write, RefreshableView view) {
        new ViewRights(write.schema()).requireRun(caller.authority(), view);
        TableDefinition target = RemoteKind.current(write, ViewDefinitions.target(write.schema(), view));
        TrailingWindow.requireLocal(view, target);
        ViewDefinitions.requireColumns(view.query(), view, target, THERE_IS_NO_COLUMN);
        Analyzer analyzer = planner.beforeRun().describer(write);
        Plan rows = analyzer.definition(view);
        TargetColumns.asSelected(rows, target);
        RefreshClause clause = view.refresh();
        if (clause.mode() == RefreshClause.Mode.APPEND_INCREMENTAL) {
            IncrementalSource.check(view, write.schema(), rows);
        }
        RefreshClause.Lookback lookback = clause.lookback();
        if (lookback != null
                && !(view.query().columns().contains(lookback.column())
                        && Types.isTemporal(target.column(lookback.column()).type()))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "LOOKBACK needs a Date or DateTime column of the query, and %s is none"
                            .formatted(Quoting.backQuoted(lookback.column())));
        }
        if (!view.expectations().isEmpty()) {
            Gates.plan(analyzer, view, 0);
        }
        ViewDefinitions.checkSettings(write, view);
        write.require(state -> {
            for (RefreshableView other : state.schema().all(RefreshableView.class)) {
                boolean replaces = view.replaces() || other.replaces();
                if (replaces && other.id() != view.id() && other.target().equals(view.target())) {
                    throw new QueryException(
                            BAD_ARGUMENTS,
                            "%s is the target of the view %s already. Only APPEND views can share one"
                                    .formatted(view.target(), other.name()));
                }
            }
        });
    }
}
