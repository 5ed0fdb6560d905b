package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.check.Comparison;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.KnownChanges;
import dev.freshet.view.managed.RefreshChoice;
import dev.freshet.view.managed.StageStores;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The statements on a managed view. A new one stores nothing at first: it reads Live until it is built. */
record ManagedViewHandler(
        ManagedView view, Caller caller, QueryPlanner planner, Reply reply, ViewDefinitions definitions)
        implements ViewHandler {
    @Override
    public void create(Statement statement) {
        Statement.CreateMaterializedView create = (Statement.CreateMaterializedView) statement;
        TableLayout layout = create.layout();
        if (layout.orderBy() != null
                || layout.primaryKey() != null
                || layout.partitionBy() != null
                || !layout.ttl().isEmpty()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    create.name().position(),
                    "ORDER BY, PARTITION BY and TTL need an ENGINE. A managed view is ordered with CLUSTER BY");
        }
        ObjectSettings.VIEW.of(layout.settings());
        definitions
                .creation()
                .run(
                        create.name(),
                        create.onExists(),
                        schema -> List.of(),
                        write -> {
                            ManagedView defined = view.with(definitions.define(
                                    write, planner.describer(write), view, create.name(), create.security()));
                            requireSources(write, defined);
                            return StageStores.of(defined).completed(defined, caller.settings());
                        },
                        (write, created) -> AlterViewHandler.check(
                                planner, write, (ManagedView) write.schema().get(created.name())));
    }

    /** Sources are not locked, so one may have been dropped by the time of the commit. */
    private static void requireSources(Write write, ManagedView view) {
        write.require(state -> view.sources().stream()
                .filter(source -> !source.database().equals(Schema.SYSTEM))
                .forEach(state.schema()::get));
    }

    @Override
    public void modifyQuery(Name name, Query query) {
        Set<QualifiedName> sources;
        try (Snapshot snapshot = caller.read()) {
            Analyzer analyzer = planner.describer(snapshot);
            analyzer.query(query);
            sources = analyzer.named();
        }
        new ManagedViewChange(caller, planner, reply, name, sources).run((write, old) -> {
            if (old.keepsExpiredRows()) {
                // The view alone has those rows, and a new query could move them past its policies and column grants.
                caller.authority().require(Privilege.SELECT, old.name().place());
                caller.authority().requireAllColumns(old.name().place());
                caller.authority().requireUnfiltered(old.name().place(), "changing its query");
            }
            ManagedView changed = old.with(definitions.withQuery(write, planner.describer(write), old, query));
            requireSources(write, changed);
            return changed;
        });
    }

    @Override
    public void deleteExpired(Name name, Expr where) {
        new ExpiredRowErasure(caller, planner).run(name, where);
    }

    @Override
    public Comparison check(Snapshot snapshot) {
        return Comparison.of(
                snapshot.transaction(),
                rows(QuerySettings.ReadMode.HYBRID, snapshot),
                rows(QuerySettings.ReadMode.LIVE, snapshot));
    }

    private Plan rows(QuerySettings.ReadMode mode, Snapshot snapshot) {
        return Comparison.finalized(planner.reading(mode).analyzer(snapshot).relation(view.name()));
    }

    @Override
    public void refresh(Statement.Extent extent) {
        planner.refresher().refresh(view.name(), extent != Statement.Extent.USUAL, false, caller.cancellation());
    }

    @Override
    public List<String> explainRefresh(Snapshot snapshot) {
        CompiledView compiled = planner.compile(view, snapshot);
        RefreshChoice choice =
                RefreshChoice.of(compiled, snapshot, caller.settings().get(QuerySettings.VIEW_REFRESH_MODE), null);
        List<String> lines = new ArrayList<>(RefreshChoice.explain(
                view.name(),
                choice.strategy(),
                choice.reason(),
                compiled.staged().stages()));
        if (choice.strategy() == RefreshChoice.Strategy.INCREMENTAL
                && view.executor() == ObjectSettings.Executor.LOCAL) {
            lines.add("Engine: "
                    + snapshot.store()
                            .part(KnownChanges.class)
                            .obstacle(snapshot, compiled)
                            .map(reason -> "DuckDB (not memory, as " + reason + ")")
                            .orElse("memory"));
        }
        if (compiled.usesClock()) {
            lines.add("At each read: the filter on the clock, and all above it");
        }
        compiled.fromTheBottom().stream()
                .filter(below ->
                        below.id() != view.id() && caller.shows(below.view().name()))
                .forEach(below -> lines.add("Refreshed with it: " + below.view().name()));
        return lines;
    }
}
