package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.external.spark.SparkWriter;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.statement.admin.WorkloadHandler;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.StageWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** ALTER MATERIALIZED VIEW. Nothing that it changes alters a managed view's rows, so the checkpoint stays, unless the executor changes. */
public final class AlterViewHandler {
    private AlterViewHandler() {}

    public static void cluster(Execution execution, Statement.ClusterView alter) {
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

    public static void configure(Execution execution, Statement.ConfigureView alter) {
        try (Write write = lock(execution, alter.view())) {
            ViewDefinition old = managed(execution, write.schema(), alter.view());
            ViewDefinition view = withSparkRemote(
                    execution,
                    old.withStorage(
                            old.clusterBy(),
                            old.settings()
                                    .without(alter.reset())
                                    .with(alter.changed())
                                    .changed(),
                            alter.comment() == null ? old.comment() : alter.comment()));
            write.change(state -> state.with(view));
            checkSettings(execution, write, view);
            write.commit();
        }
    }

    /** A view for Spark that names no cluster keeps the statement's. */
    static ViewDefinition withSparkRemote(Execution execution, ViewDefinition view) {
        return view.runsOnSpark()
                        && view.settings().get(QuerySettings.SPARK_REMOTE).isEmpty()
                ? view.withStorage(
                        view.clusterBy(),
                        view.settings()
                                .with(Map.of(
                                        QuerySettings.SPARK_REMOTE.name(),
                                        execution.settings().get(QuerySettings.SPARK_REMOTE)))
                                .changed(),
                        view.comment())
                : view;
    }

    static void checkSettings(Execution execution, Write write, ViewDefinition view) {
        CompiledView compiled = execution.instance().views().compile(view, write);
        WorkloadHandler.checkViewSettings(write, view);
        if (view.runsOnSpark()) {
            execution.authority().require(Privilege.SPARK, Place.EVERYWHERE);
            SparkWriter.check(write, compiled);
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
