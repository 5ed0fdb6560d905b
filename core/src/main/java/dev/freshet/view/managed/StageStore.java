package dev.freshet.view.managed;

import dev.freshet.access.Authority;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import java.time.Instant;

/**
 * Where a view's stages are kept, and what writes them. The view's {@code executor} setting chooses one. Any but the local
 * store is registered by a line in {@code META-INF/services/dev.freshet.view.managed.StageStore}.
 */
public interface StageStore {
    record Work(long readRows, long writtenRows) {}

    ObjectSettings.Executor executor();

    /** Whether removed rows are kept, so that a stream can follow the view. */
    boolean keepsRemovedRows();

    /** Completes the settings of a view from those of the statement that defines it. */
    default ManagedView completed(ManagedView view, Settings statement) {
        return view;
    }

    /** Fails, and says why, unless this store can keep the view for this user. */
    default void check(Snapshot snapshot, CompiledView view, Authority user) {}

    /** Lets the snapshot's plans scan the stages that the view has here, if any. */
    default void attach(Snapshot snapshot, long viewId) {}

    /** Writes all the stages from the sources, and the checkpoint. The lag is the view's before this. */
    Work rebuild(Write write, CompiledView view, Lag lag, Instant start);

    /** Writes what has changed since the lag's checkpoint, and the new checkpoint. */
    Work applyChange(Write write, CompiledView view, Lag lag, Instant start);

    /** Stores the rows in order again, without the space of replaced ones. This is no change. */
    void compact(Write write, CompiledView view);

    /** Drops the stages that the view has here, if any. */
    void drop(Write write, ViewDefinition view);

    /** Changes the state of a backup before it is used, if stages that it names lie outside it. */
    default State restored(State saved) {
        return saved;
    }
}
