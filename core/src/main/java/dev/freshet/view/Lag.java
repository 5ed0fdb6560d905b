package dev.freshet.view;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.incremental.StagedView;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a view's storage stands to its tables. It is worked out from versions alone, with no query.
 *
 * @param checkpoint is null unless the storage was built for the view as it is now compiled
 * @param pendingRows is at least the number of source rows added or removed since the checkpoint
 */
public record Lag(Kind kind, String reason, @Nullable Checkpoint checkpoint, long pendingRows, long sourceRows) {
    /** A changed row costs about this many scanned ones: it is read, signed and merged. */
    private static final int COST_OF_A_CHANGED_ROW = 3;

    public enum Kind {
        CURRENT,
        /** The change since the checkpoint is known, and the view has rules for it. */
        BEHIND,
        NEEDS_REBUILD,
        NOT_STORED
    }

    public static Lag of(CompiledView view, State state) {
        long rows = view.tables().keySet().stream()
                .mapToLong(id -> state.version(id).rows())
                .sum();
        StagedView staged = view.staged();
        if (staged == null) {
            return new Lag(Kind.NOT_STORED, "a filter on now() or today() has no change rule", null, 0, rows);
        }
        Checkpoint checkpoint = state.checkpoint(view.view().id()).orElse(null);
        if (checkpoint == null) {
            return new Lag(Kind.NEEDS_REBUILD, "the view is not built yet", null, rows, rows);
        }
        if (!checkpoint.fingerprint().equals(view.fingerprint())
                || !checkpoint.sources().keySet().equals(view.tables().keySet())) {
            return new Lag(
                    Kind.NEEDS_REBUILD,
                    "history was cut: a table, a column or the view's plan is not the one it was built from",
                    null,
                    rows,
                    rows);
        }
        long pending = 0;
        String cut = null;
        for (Map.Entry<Long, TableVersion> source : checkpoint.sources().entrySet()) {
            TableVersion now = state.version(source.getKey());
            pending += now.changesSince(source.getValue());
            if (source.getValue().version() < now.historyFrom()) {
                cut = "history of %s was cut after the checkpoint, as by TRUNCATE or change_retention"
                        .formatted(view.tables().get(source.getKey()));
            }
        }
        if (pending == 0) {
            return new Lag(Kind.CURRENT, "no table has changed since the checkpoint", checkpoint, 0, rows);
        }
        String obstacle = staged.obstacle()
                .map(operator -> "there is no change rule for " + operator)
                .orElse(cut);
        return obstacle != null
                ? new Lag(Kind.NEEDS_REBUILD, obstacle, checkpoint, pending, rows)
                : new Lag(
                        Kind.BEHIND,
                        pending + " rows changed since the checkpoint, of " + rows,
                        checkpoint,
                        pending,
                        rows);
    }

    boolean changeIsCheaper() {
        return pendingRows * COST_OF_A_CHANGED_ROW <= sourceRows;
    }

    public boolean needsRefresh() {
        return kind == Kind.BEHIND || kind == Kind.NEEDS_REBUILD;
    }
}
