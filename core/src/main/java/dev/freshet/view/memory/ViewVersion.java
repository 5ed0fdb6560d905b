package dev.freshet.view.memory;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.vector.Declined;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A view's stages in memory, as of some versions of its tables.
 *
 * @param stages are by the names of their tables
 * @param isWhole says that it has every stage, and can be advanced
 * @param pinned is there for a view on remote tables, and is the checkpoint that alone tells what the stages stand for
 */
record ViewVersion(
        Map<Long, TableVersion> tables,
        Map<String, Arrangement> stages,
        boolean isWhole,
        @Nullable Checkpoint pinned) {
    boolean isAt(State state, long viewId) {
        if (pinned != null) {
            return pinned.equals(state.checkpoints().get(viewId));
        }
        for (Map.Entry<Long, TableVersion> table : tables.entrySet()) {
            if (!table.getValue().hasRowsOf(state.version(table.getKey()))) {
                return false;
            }
        }
        return true;
    }

    boolean isAheadOf(State state) {
        return pinned == null
                && tables.entrySet().stream()
                        .anyMatch(table -> table.getValue().version()
                                > state.version(table.getKey()).version());
    }

    /** The rows that were added to the tables or removed from them between this version and the state. */
    long lagBehind(State state) {
        long rows = 0;
        for (Map.Entry<Long, TableVersion> table : tables.entrySet()) {
            rows += state.version(table.getKey()).changesSince(table.getValue());
        }
        return rows;
    }

    Arrangement stage(String table) {
        Arrangement rows = stages.get(table);
        if (rows == null) {
            throw new Declined("a stage is not in memory yet");
        }
        return rows;
    }
}
