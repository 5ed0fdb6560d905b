package dev.freshet.iceberg.stages;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.iceberg.kind.SeenTables;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.Lag;
import dev.freshet.view.managed.StageStore;
import java.time.Instant;
import java.util.Map;

/** Stages in Iceberg tables beside the view's sources, which Spark writes. */
public final class SparkStages implements StageStore {
    @Override
    public ObjectSettings.Executor executor() {
        return ObjectSettings.Executor.SPARK;
    }

    @Override
    public boolean keepsRemovedRows() {
        return false;
    }

    /** A view that names no cluster keeps the statement's. */
    @Override
    public ManagedView completed(ManagedView view, Settings statement) {
        Setting<String> remote = QuerySettings.SPARK_REMOTE;
        return view.settings().get(remote).isEmpty()
                ? view.withSettings(view.settings().with(Map.of(remote.name(), statement.get(remote))))
                : view;
    }

    /** The check does not ask the cluster, so a view can be created while that is down. */
    @Override
    public void check(Snapshot snapshot, CompiledView view, Authority user) {
        user.require(Privilege.SPARK, Place.EVERYWHERE);
        if (view.view().settings().get(QuerySettings.SPARK_REMOTE).isEmpty()) {
            throw new QueryException(
                    BAD_ARGUMENTS, "executor = 'spark' needs the setting spark_remote, such as 'sc://host:15002'");
        }
        SparkWriter.allowedRemote(snapshot, view);
        if (view.view() instanceof ManagedView managed && !managed.clusterBy().isEmpty()) {
            throw new QueryException(NOT_IMPLEMENTED, "A view with executor = 'spark' takes no CLUSTER BY");
        }
        SparkWriter.sources(snapshot, view)
                .forEach(table -> SeenTables.in(snapshot).of(table).name());
        view.staged().stages().forEach(stage -> SparkWriter.connector().check(stage.build(), view.query()));
    }

    @Override
    public void attach(Snapshot snapshot, long viewId) {
        StageTables.attach(snapshot, viewId);
    }

    @Override
    public Work rebuild(Write write, CompiledView view, Lag lag, Instant start) {
        try (SparkWriter writer = new SparkWriter(write, view, true)) {
            writer.rebuild(start);
            return new Work(lag.sourceRows(), writer.writtenRows());
        }
    }

    @Override
    public Work applyChange(Write write, CompiledView view, Lag lag, Instant start) {
        try (SparkWriter writer = new SparkWriter(write, view, false)) {
            writer.applyChange(requireNonNull(lag.checkpoint()), start);
            return new Work(lag.pendingRows(), writer.writtenRows());
        }
    }

    @Override
    public void compact(Write write, CompiledView view) {
        throw new QueryException(
                NOT_IMPLEMENTED,
                "A view with executor = 'spark' takes no CLUSTER BY or RECLUSTER. REFRESH .. FULL writes it anew");
    }

    @Override
    public void drop(Write write, ViewDefinition view) {
        StageTables.drop(write, view.id());
    }

    /** A restored view builds anew, as its stages may be gone, or still in use by the database that was backed up. */
    @Override
    public State restored(State saved) {
        State state = saved;
        for (Definition view : saved.schema().withDetached()) {
            if (view instanceof ManagedView && StageTables.of(saved, view.id()).isPresent()) {
                state = state.withMarks(view.id(), null).withCheckpoint(view.id(), null);
            }
        }
        return state;
    }
}
