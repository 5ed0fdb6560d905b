package dev.freshet.view.managed;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a view's storage stands to its tables, through any views below it. It is worked out from versions alone, with no query.
 *
 * @param checkpoint is null unless the storage was built for the view as it is now compiled
 * @param pendingRows is at least the number of source rows added or removed since the checkpoint
 */
public record Lag(Kind kind, String reason, @Nullable Checkpoint checkpoint, long pendingRows, long sourceRows) {
    public enum Kind {
        CURRENT,
        /** The change since the checkpoint is known. */
        BEHIND,
        NEEDS_REBUILD
    }

    public static Lag of(CompiledView view, State state) {
        Map<Long, Lag> lags = new HashMap<>();
        for (CompiledView each : view.fromTheBottom()) {
            lags.put(each.id(), of(each, state, lags));
        }
        return requireNonNull(lags.get(view.id()));
    }

    private static Lag of(CompiledView view, State state, Map<Long, Lag> below) {
        long rows = view.sources().keySet().stream()
                .mapToLong(id -> state.version(id).rows())
                .sum();
        Checkpoint checkpoint = state.checkpoint(view.id()).orElse(null);
        if (checkpoint == null) {
            return new Lag(Kind.NEEDS_REBUILD, "the view is not built yet", null, rows, rows);
        }
        if (!checkpoint.fingerprint().equals(view.fingerprint())
                || !checkpoint.sources().keySet().equals(view.sources().keySet())) {
            return new Lag(
                    Kind.NEEDS_REBUILD,
                    "history was cut: a table, a column or the view's plan is not the one it was built from",
                    null,
                    rows,
                    rows);
        }
        long pending = 0;
        long pendingBelow = 0;
        String cut = null;
        for (Map.Entry<Long, TableVersion> source : checkpoint.sources().entrySet()) {
            QualifiedName name = view.sources().get(source.getKey());
            TableVersion now = state.version(source.getKey());
            Lag inner = below.get(source.getKey());
            pending += now.changesSince(source.getValue());
            // The branches of a diamond lag by the same rows.
            pendingBelow = Math.max(pendingBelow, inner == null ? 0 : inner.pendingRows);
            if (inner != null && inner.kind == Kind.NEEDS_REBUILD) {
                cut = inner.reason.startsWith("the view below")
                        ? inner.reason
                        : "the view below, %s, needs a rebuild: %s".formatted(name, inner.reason);
            } else if (source.getValue().version()
                    < Math.max(now.historyFrom(), view.identifies(source.getKey()) ? now.placesFrom() : 0)) {
                cut = "history of %s was cut after the checkpoint, as by %s"
                        .formatted(
                                name,
                                source.getValue().snapshot() == 0
                                        ? "TRUNCATE or change_retention"
                                        : "a rollback or the expiry of snapshots");
            }
        }
        pending += pendingBelow;
        if (cut != null) {
            return new Lag(Kind.NEEDS_REBUILD, cut, checkpoint, pending, rows);
        }
        return pending == 0
                ? new Lag(Kind.CURRENT, "no table has changed since the checkpoint", checkpoint, 0, rows)
                : new Lag(
                        Kind.BEHIND,
                        pending + " rows changed since the checkpoint, of " + rows,
                        checkpoint,
                        pending,
                        rows);
    }

    public boolean needsRefresh() {
        return kind != Kind.CURRENT;
    }
}
