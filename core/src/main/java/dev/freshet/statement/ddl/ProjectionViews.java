package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ILLEGAL_PROJECTION;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.VersionedSources;
import java.util.List;

/** Makes a table's views agree with its projections. */
final class ProjectionViews {
    private ProjectionViews() {}

    /** Adds the views that are missing. A projection that only sorts has none, as DuckDB's scans need no order. */
    static void add(QueryPlanner planner, Write write, TableDefinition table) {
        for (TableElement.Projection projection : table.elements(TableElement.Projection.class)) {
            if (!table.tableEngine().isMergeTree()) {
                throw new QueryException(ILLEGAL_PROJECTION, "Only the MergeTree engines have projections");
            }
            Query.Select query = Projections.query(table, projection);
            boolean aggregates = query.groupBy() != null
                    || query.items().stream()
                            .flatMap(Syntax::parts)
                            .anyMatch(part -> part instanceof Expr.Call call && Aggregates.isAggregate(call.name()));
            if (aggregates
                    && write.schema()
                            .find(Projections.viewName(table, projection.name()))
                            .isEmpty()) {
                // No right is checked, so the sources must neither reach files and hosts nor run a subquery.
                Analyzer analyzer = new Analyzer(write.schema(), planner.environment(), new VersionedSources(write));
                Plan plan = analyzer.query(query);
                if (Plans.scans(PruneColumns.copy(plan)).stream().anyMatch(scan -> scan.tableId() != table.id())) {
                    throw new QueryException(ILLEGAL_PROJECTION, "A projection can read only its own table");
                }
                ManagedView view = Projections.view(
                        write.newId(),
                        table,
                        projection,
                        plan.columns().stream().map(Column::name).toList());
                write.change(state -> state.with(view));
                planner.compile(view, write);
            }
        }
    }

    /** Removes the views of the projections that the table has no longer. */
    static void remove(Write write, TableDefinition before, TableDefinition after) {
        List<ManagedView> kept = Projections.views(write.schema(), after);
        Projections.views(write.schema(), before).stream()
                .filter(view -> !kept.contains(view))
                .forEach(view -> DropHandler.remove(write, view));
    }
}
