package dev.freshet.view.managed;

import dev.freshet.catalog.State;
import dev.freshet.incremental.Pending;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.Optional;

/** What a refresh learns from the views that are in memory. It is a {@linkplain Store#part part} of the store. */
public interface KnownChanges {
    /** A stage's change, and the number of rows that the stage has after it. */
    record Known(Pending change, long rows) {}

    /** The change of each stage since the write's checkpoint, if memory knows it. The refresh then has only to write it down. */
    Optional<List<Known>> of(Write write, CompiledView view);

    /** Whether memory holds so much of the view, and is so near to the state, that a rebuild would cost its readers more than it saves. */
    boolean isWorthKeeping(CompiledView view, State state);

    /** Says that the write rebuilds the view, after which nothing from before may be trusted. */
    void rebuilding(Write write, CompiledView view);

    /** Why a refresh could not take its change from memory now, or nothing if it could. */
    Optional<String> obstacle(Snapshot snapshot, CompiledView view);
}
