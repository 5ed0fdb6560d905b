package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.THERE_IS_NO_COLUMN;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.error.QueryException;
import dev.freshet.external.iceberg.IcebergTarget;
import dev.freshet.external.iceberg.IcebergWriter;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Execution;
import dev.freshet.statement.admin.WorkloadHandler;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.statement.ddl.Dependents;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import dev.freshet.view.TargetColumns;
import dev.freshet.view.refreshable.Gates;
import dev.freshet.view.refreshable.IncrementalSource;
import dev.freshet.view.refreshable.RetainedHistory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/** Creates refreshable views, and changes their schedules and queries. A change waits for no run, and disturbs none. */
public final class RefreshableViewHandler {
    private RefreshableViewHandler() {}

    /** For checking a query that is yet to run. */
    private static Analyzer describer(Execution execution, Write write) {
        return beforeRun(execution).describer(write);
    }

    /** A query may call refreshId() and refreshTime(), which need values outside a run too. */
    private static Execution beforeRun(Execution execution) {
        return execution.with(new Environment.Refresh(1, execution.environment().now(), 0));
    }

    static void create(Execution execution, Statement.CreateMaterializedView create) {
        if (create.populate()
                || !create.clusterBy().isEmpty()
                || (create.target() != null && !create.layout().equals(TableLayout.NONE))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    create.name().position(),
                    "A view with REFRESH takes no POPULATE or CLUSTER BY, and with TO it takes its layout from its target");
        }
        Creation.run(
                execution,
                create.name(),
                create.onExists(),
                schema -> List.of(),
                write -> {
                    Analyzer analyzer = describer(execution, write);
                    Plan plan = analyzer.query(create.query());
                    ViewDefinition view = TargetViews.define(execution, write, create, plan, analyzer.named());
                    if (create.empty()) {
                        write.change(state ->
                                state.withRuns(view.id(), new Runs(Timing.skippingFirstRun(write.now()), null)));
                    }
                    if (write.schema().find(view.name()).orElse(null) instanceof ViewDefinition old) {
                        if (erasesTargetOf(view, old)) {
                            requireNoOnlyCopy(execution, write, old);
                        }
                        takeOver(write, old, view);
                    }
                    return view;
                },
                write -> {
                    ViewDefinition view = (ViewDefinition) write.schema().get(execution.qualify(create.name()));
                    IcebergWriter.requireAllowed(execution.settings(), TargetViews.target(write.schema(), view));
                    check(execution, write, view);
                });
        execution.instance().background().schedules().tick();
    }

    /** Fails if the object is a view whose own table, which goes with it, has the only copy of some rows. */
    public static void requireReplaceable(Execution execution, Write write, Definition old) {
        if (old instanceof ViewDefinition view
                && view.kind() == ViewDefinition.Kind.REFRESHABLE
                && view.target().table().startsWith(ViewDefinition.INNER_PREFIX)) {
            requireNoOnlyCopy(execution, write, view);
        }
    }

    private static boolean erasesTargetOf(ViewDefinition view, ViewDefinition old) {
        return old.kind() == ViewDefinition.Kind.REFRESHABLE
                && old.target().equals(view.target())
                && view.refreshClause().mode() == RefreshClause.Mode.REPLACE
                && view.refreshClause().lookback() == null;
    }

    private static void requireNoOnlyCopy(Execution execution, Write write, ViewDefinition view) {
        if (view.refreshClause().lookback() != null) {
            RetainedHistory.requireNone(beforeRun(execution).analyzer(write), write, view);
        }
    }

    /** The target has the rows that the old view appended, so its successor goes on from the same cursors. */
    private static void takeOver(Write write, ViewDefinition old, ViewDefinition view) {
        if (!old.appendsIncrementally()
                || !view.appendsIncrementally()
                || !old.target().equals(view.target())) {
            return;
        }
        RunResult last = write.state().runs(old.id()).result();
        if (last != null
                && last.targetId() != TargetViews.target(write.schema(), view).id()) {
            return;
        }
        // An Iceberg target knows its writer by the marks, and may have rows of a run that never committed here.
        Map<String, String> marks = write.state().marks(old.id());
        write.change(state -> Attachments.inherit(
                        state, last == null ? Set.of() : last.cursors().keySet(), old.id(), view.id())
                .withRuns(view.id(), new Runs(state.runs(view.id()).timing(), last))
                .withMarks(view.id(), marks.isEmpty() ? null : marks));
    }

    public static void modifyRefresh(Execution execution, Name name, RefreshClause clause) {
        modify(execution, name, (write, view) -> {
            if (clause.mode() != view.refreshClause().mode()) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        name.position(),
                        "MODIFY REFRESH cannot add or remove APPEND or INCREMENTAL: repeat them as they are");
            }
            if (clause.lookback() == null) {
                requireNoOnlyCopy(execution, write, view);
            }
            return view.withRefresh(clause.in(execution.environment().database()));
        });
    }

    public static void modifyQuery(Execution execution, Name name, Query query) {
        modify(
                execution,
                name,
                (write, view) -> TargetViews.withQuery(execution, describer(execution, write), write, view, query));
    }

    private static void modify(
            Execution execution, Name name, BiFunction<Write, ViewDefinition, ViewDefinition> change) {
        try (Write write = execution.write(schema -> List.of())) {
            if (!(execution.get(write.schema(), name) instanceof ViewDefinition old
                    && old.kind() == ViewDefinition.Kind.REFRESHABLE)) {
                throw new QueryException(
                        NOT_IMPLEMENTED, name.position(), "MODIFY REFRESH is for views that were created with REFRESH");
            }
            ViewDefinition view = change.apply(write, old);
            write.change(state -> {
                if (!state.schema().holds(old)) {
                    throw new QueryException(
                            ABORTED, old.name() + " was changed by another statement meanwhile. Try again");
                }
                return state.with(view);
            });
            check(execution, write, view);
            Dependents.requireReadable(execution, write, List.of(view.name()), HAVE_DEPENDENT_OBJECTS);
            write.commit();
        }
        execution.instance().background().schedules().tick();
    }

    private static void check(Execution execution, Write write, ViewDefinition view) {
        new ViewRights(write.schema()).requireRun(execution.authority(), view);
        TableDefinition target = write.lakes().current(TargetViews.target(write.schema(), view));
        IcebergTarget.requireWritable(view, target);
        TargetViews.requireColumns(view, target, THERE_IS_NO_COLUMN);
        Analyzer analyzer = describer(execution, write);
        Plan rows = analyzer.definition(view);
        TargetColumns.asSelected(rows, target);
        RefreshClause clause = view.refreshClause();
        if (clause.mode() == RefreshClause.Mode.APPEND_INCREMENTAL) {
            IncrementalSource.check(view, write.schema(), rows);
        }
        RefreshClause.Lookback lookback = clause.lookback();
        if (lookback != null
                && !(view.queryColumns().contains(lookback.column())
                        && Types.isTemporal(target.column(lookback.column()).type()))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "LOOKBACK needs a Date or DateTime column of the query, and %s is none"
                            .formatted(Quoting.backQuoted(lookback.column())));
        }
        if (!view.expectations().isEmpty()) {
            Gates.plan(analyzer, view, 0);
        }
        WorkloadHandler.checkViewSettings(write, view);
        write.change(state -> {
            for (ViewDefinition other : state.schema().views(ViewDefinition.Kind.REFRESHABLE)) {
                boolean replaces = clause.mode() == RefreshClause.Mode.REPLACE
                        || other.refreshClause().mode() == RefreshClause.Mode.REPLACE;
                if (replaces && other.id() != view.id() && other.target().equals(view.target())) {
                    throw new QueryException(
                            BAD_ARGUMENTS,
                            "%s is the target of the view %s already. Only APPEND views can share one"
                                    .formatted(view.target(), other.name()));
                }
            }
            return state;
        });
    }
}
