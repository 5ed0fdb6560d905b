package dev.freshet.statement.query;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.plan.Plan;
import dev.freshet.query.PlanOutline;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.tables.SystemTables;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.RefreshChoice;
import dev.freshet.view.managed.Refresher;
import dev.freshet.view.refreshable.RunChoice;
import java.util.ArrayList;
import java.util.List;

/** EXPLAIN SELECT and EXPLAIN REFRESH. */
public final class ExplainHandler {
    private ExplainHandler() {}

    public static void query(Execution execution, Statement.Explain explain) {
        try (Snapshot snapshot = execution.read()) {
            QueryPlanner planner = new QueryPlanner(execution, snapshot, explain.query(), false);
            Plan plan = planner.rows();
            emit(
                    execution,
                    snapshot,
                    Lists.concat(
                            planner.describe(execution::shows),
                            new PlanOutline(snapshot.schema(), execution::shows).lines(plan)));
        }
    }

    public static void refresh(Execution execution, Statement.ExplainRefresh explain) {
        try (Snapshot snapshot = execution.read()) {
            Definition named = execution.get(snapshot.schema(), explain.view());
            if (named instanceof ViewDefinition scheduled && scheduled.kind() == ViewDefinition.Kind.REFRESHABLE) {
                emit(
                        execution,
                        snapshot,
                        RunChoice.explain(snapshot, execution.instance().views(), scheduled, execution.settings()));
                return;
            }
            ViewDefinition definition = Refresher.managedView(snapshot.schema(), named.name());
            CompiledView view = execution.instance().views().compile(definition, snapshot);
            RefreshChoice choice = RefreshChoice.of(
                    view, snapshot.state(), execution.settings().get(QuerySettings.VIEW_REFRESH_MODE), null);
            List<String> lines = new ArrayList<>(RefreshChoice.explain(
                    definition.name(),
                    choice.strategy(),
                    choice.reason(),
                    view.staged().stages()));
            if (view.usesClock()) {
                lines.add("At each read: the filter on the clock, and all above it");
            }
            view.fromTheBottom().stream()
                    .filter(below ->
                            below != view && execution.shows(below.view().name()))
                    .forEach(below ->
                            lines.add("Refreshed with it: " + below.view().name()));
            emit(execution, snapshot, lines);
        }
    }

    private static void emit(Execution execution, Snapshot snapshot, List<String> lines) {
        execution.emit(
                snapshot, SystemTables.table("explain String", lines.stream().map(line -> SystemTables.row(line))));
    }
}
