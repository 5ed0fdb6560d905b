package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.analyze.expired.KeptQuery;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.ObjectSettings;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.StageStores;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The settings, the comment and the order of a managed view. */
public record AlterViewHandler(Caller caller, QueryPlanner planner, Reply reply) {
    public void cluster(Statement.ClusterView alter) {
        try (Write write = caller.write(schema -> List.of(managed(caller, schema, alter.view())))) {
            ManagedView old = managed(caller, write.schema(), alter.view());
            ManagedView view = old.withClusterBy(Objects.requireNonNullElse(alter.key(), old.clusterBy()));
            write.change(state -> state.with(view));
            StageStores.of(view).compact(write, planner.compile(view, write));
            write.commit();
        }
    }

    /** Only one setting changes what the view stores, and so involves the views above it. */
    public void configure(Statement.ConfigureView alter) {
        String keeping = ObjectSettings.KEEP_EXPIRED_ROWS.name();
        if (alter.changed().containsKey(keeping) || alter.reset().contains(keeping)) {
            new ManagedViewChange(caller, planner, reply, alter.view(), Set.of())
                    .run((write, old) -> configured(old, alter));
            return;
        }
        try (Write write = caller.write(schema -> List.of(managed(caller, schema, alter.view())))) {
            ManagedView view = configured(managed(caller, write.schema(), alter.view()), alter);
            write.change(state -> state.with(view));
            checkSettings(planner, write, view);
            write.commit();
        }
    }

    private ManagedView configured(ManagedView old, Statement.ConfigureView alter) {
        String comment = alter.comment() == null ? old.comment() : alter.comment();
        ManagedView view = old.with(
                        new ViewDefinition.Header(old.id(), old.name(), old.query(), old.columns(), comment))
                .withSettings(old.settings().without(alter.reset()).with(alter.changed()));
        return StageStores.of(view).completed(view, caller.settings());
    }

    /** Fails unless the view's definer may run it, and its settings can be kept to. */
    static void check(QueryPlanner planner, Write write, ManagedView view) {
        new ViewRights(write.schema()).requireRun(planner.authority(), view);
        checkSettings(planner, write, view);
    }

    private static void checkSettings(QueryPlanner planner, Write write, ManagedView view) {
        if (view.keepsExpiredRows() && view.executor() != ObjectSettings.Executor.LOCAL) {
            throw KeptQuery.refusal(view.name(), "they commit with the table's rows, which needs executor = 'local'");
        }
        CompiledView compiled = planner.compile(view, write);
        ViewDefinitions.checkSettings(write, view);
        StageStores.of(view).check(write, compiled, planner.authority());
    }

    static ManagedView managed(Caller caller, Schema schema, Name name) {
        if (caller.get(schema, name) instanceof ManagedView view) {
            return view;
        }
        throw new QueryException(
                BAD_ARGUMENTS,
                name.position(),
                caller.qualify(name)
                        + " is not a managed materialized view. Use ALTER TABLE on a table or a view's target");
    }
}
