package dev.freshet.statement;

import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.Statement;
import dev.freshet.storage.Snapshot;
import dev.freshet.system.SystemTables;
import dev.freshet.view.CompiledView;
import dev.freshet.view.RefreshChoice;
import dev.freshet.view.Refresher;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** EXPLAIN SELECT and EXPLAIN REFRESH. */
final class ExplainHandler {
    private ExplainHandler() {}

    static void query(Execution execution, Statement.Explain explain) {
        try (Snapshot snapshot = execution.read()) {
            Set<String> reads = new LinkedHashSet<>();
            Plan plan = execution
                    .analyzer(snapshot, read -> {
                        reads.add(
                                "View %s: %s (%s)".formatted(read.view().view().name(), read.route(), read.reason()));
                        return read.plan(snapshot);
                    })
                    .query(explain.query());
            emit(execution, snapshot, Plans.concat(reads, new PlanOutline(snapshot.schema()).lines(plan)));
        }
    }

    static void refresh(Execution execution, Statement.ExplainRefresh explain) {
        try (Snapshot snapshot = execution.read()) {
            ViewDefinition definition = Refresher.managedView(
                    snapshot.schema(),
                    execution.get(snapshot.schema(), explain.view()).name());
            CompiledView view = execution.instance().views().compile(definition, snapshot);
            RefreshChoice choice = RefreshChoice.of(
                    view, snapshot.state(), execution.settings().get(QuerySettings.VIEW_REFRESH_MODE), false);
            List<String> lines = new ArrayList<>(
                    List.of("View %s: %s (%s)".formatted(definition.name(), choice.strategy(), choice.reason())));
            if (view.staged() != null) {
                view.staged().stages().forEach(stage -> lines.add("Stage " + lines.size() + ": " + stage.describe()));
                view.staged().obstacle().ifPresent(operator -> lines.add("There is no change rule for " + operator));
            }
            emit(execution, snapshot, lines);
        }
    }

    private static void emit(Execution execution, Snapshot snapshot, List<String> lines) {
        execution.emit(
                snapshot, SystemTables.table("explain String", lines.stream().map(line -> SystemTables.row(line))));
    }
}
