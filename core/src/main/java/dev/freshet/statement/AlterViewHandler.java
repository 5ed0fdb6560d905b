package dev.freshet.statement;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.sql.Name;
import dev.freshet.sql.Statement;
import dev.freshet.storage.Write;
import dev.freshet.view.StageWriter;
import java.util.List;
import java.util.Objects;

/** ALTER MATERIALIZED VIEW. Nothing that it changes alters a managed view's rows, so the checkpoint stays. */
final class AlterViewHandler {
    private AlterViewHandler() {}

    static void cluster(Execution execution, Statement.ClusterView alter) {
        try (Write write = lock(execution, alter.view())) {
            ViewDefinition old = managed(execution, write.schema(), alter.view());
            ViewDefinition view = old.withStorage(
                    Objects.requireNonNullElse(alter.key(), old.clusterBy()),
                    old.layout().settings(),
                    old.comment());
            write.change(state -> state.with(view));
            StageWriter.compact(write, execution.instance().views().compile(view, write));
            write.commit();
        }
    }

    static void configure(Execution execution, Statement.ConfigureView alter) {
        try (Write write = lock(execution, alter.view())) {
            ViewDefinition old = managed(execution, write.schema(), alter.view());
            ViewDefinition view = old.withStorage(
                    old.clusterBy(),
                    old.settings().without(alter.reset()).with(alter.changed()).changed(),
                    alter.comment() == null ? old.comment() : alter.comment());
            write.change(state -> state.with(view));
            execution.instance().views().compile(view, write);
            WorkloadHandler.checkViewSettings(write, view);
            write.commit();
        }
    }

    private static Write lock(Execution execution, Name name) {
        return execution.write(schema -> List.of(managed(execution, schema, name)));
    }

    private static ViewDefinition managed(Execution execution, Schema schema, Name name) {
        if (execution.get(schema, name) instanceof ViewDefinition view && view.kind() == ViewDefinition.Kind.MANAGED) {
            return view;
        }
        throw new QueryException(
                BAD_ARGUMENTS,
                name.position(),
                execution.qualify(name)
                        + " is not a managed materialized view. Use ALTER TABLE on a table or a view's target");
    }
}
