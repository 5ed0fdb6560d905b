package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.StageStores;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/** ALTER MATERIALIZED VIEW. Nothing that it changes alters a managed view's rows, so the checkpoint stays, unless the executor changes. */
public record AlterViewHandler(Caller caller, QueryPlanner planner) {
    public void cluster(Statement.ClusterView alter) {
        change(
                alter.view(),
                old -> new ManagedView(
                        old.header(), Objects.requireNonNullElse(alter.key(), old.clusterBy()), old.givenSettings()),
                (write, view) -> StageStores.of(view).compact(write, planner.compile(view, write)));
    }

    public void configure(Statement.ConfigureView alter) {
        change(
                alter.view(),
                old -> {
                    String comment = alter.comment() == null ? old.comment() : alter.comment();
                    ManagedView view = new ManagedView(
                            new ViewDefinition.Header(old.id(), old.name(), old.query(), old.columns(), comment),
                            old.clusterBy(),
                            old.settings()
                                    .without(alter.reset())
                                    .with(alter.changed())
                                    .changed());
                    return StageStores.of(view).completed(view, caller.settings());
                },
                (write, view) -> check(planner, write, view));
    }

    private void change(Name name, UnaryOperator<ManagedView> change, BiConsumer<Write, ManagedView> afterwards) {
        try (Write write = caller.write(schema -> List.of(managed(schema, name)))) {
            ManagedView view = change.apply(managed(write.schema(), name));
            write.change(state -> state.with(view));
            afterwards.accept(write, view);
            write.commit();
        }
    }

    /** Fails unless the view compiles, and its settings can be kept to. */
    static void check(QueryPlanner planner, Write write, ManagedView view) {
        CompiledView compiled = planner.compile(view, write);
        ViewDefinitions.checkSettings(write, view);
        StageStores.of(view).check(write, compiled, planner.authority());
    }

    private ManagedView managed(Schema schema, Name name) {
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
