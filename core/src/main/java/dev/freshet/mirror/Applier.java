package dev.freshet.mirror;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.connector.source.LogEvent;
import dev.freshet.connector.source.LogPosition;
import dev.freshet.connector.source.LogReader;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.memory.RowLocator;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Applies a source's log for as long as that goes. It commits only between the source's transactions, and takes all that have come
 * meanwhile into one commit. A transaction that outgrows memory is written in parts, within one write.
 */
final class Applier implements AutoCloseable {
    private static final long MAX_PENDING_BYTES = 48 << 20;
    private static final long MAX_CURRENT_LAG_BYTES = 1 << 20;
    private static final long MAX_BATCH_NANOS = Duration.ofSeconds(1).toNanos();

    /** A place in the log that brought no rows is stored no more often, unless someone waits for it. */
    private static final long IDLE_COMMIT_NANOS = Duration.ofSeconds(2).toNanos();

    private final Store store;
    private final String name;
    private final Source source;
    private final Progress progress;
    private final Cancellation cancellation;
    private final Map<String, TableShape> shapes = new HashMap<>();
    private final Map<String, ResumedCopy> resumed = new HashMap<>();
    private final Map<String, NetChanges> pending = new LinkedHashMap<>();

    /** The write, if it has had to begin before its commit is due. */
    private @Nullable MirrorWrite open;

    /** The place of a copy that is in the open write. The other tables must be taken exactly there before the commit. */
    private @Nullable LogPosition copiedAt;

    private long transactionStart;
    private long pendingBytes;
    private long changes;
    private long committedAt = System.nanoTime();
    private long firstChangeAt;
    private long stored;
    private String storedOrigin = "";
    private long sourceTime;

    Applier(Store store, String name, Source source, Progress progress, Cancellation cancellation) {
        this.store = store;
        this.name = name;
        this.source = source;
        this.progress = progress;
        this.cancellation = cancellation;
    }

    /** The write for copies of tables that are being read, which must not show before the others have caught up with them. */
    MirrorWrite writeForCopies(LogPosition snapshot) {
        copiedAt = snapshot;
        return write();
    }

    private MirrorWrite write() {
        if (open == null) {
            open = new MirrorWrite(store, name, cancellation);
        }
        return open;
    }

    /** Returns only if the log turns out to be lost. */
    void follow(LogPosition start, Collection<SourceTable> tables) {
        Mirror mirror = open == null ? store.state().mirror(name).orElseThrow() : open.mirror();
        Map<SourceTable, Long> starts = new HashMap<>();
        for (SourceTable table : tables) {
            shapes.put(table.name(), new TableShape(table));
            starts.put(table, mirror.table(table.name()).earliestCopiedAt());
            if (!mirror.table(table.name()).parts().isEmpty()) {
                resumed.put(table.name(), new ResumedCopy(table, mirror.table(table.name())));
            }
        }
        long readableAt = mirror.followed().stream()
                .map(mirror::table)
                .filter(table -> table.status() == MirroredTable.Status.COPYING)
                .mapToLong(MirroredTable::copiedAt)
                .max()
                .orElse(0);
        // One less makes the first commit due even if the log has nothing new.
        stored = start.offset() - 1;
        LogPosition reached = start;
        boolean isInTransaction = false;
        try (LogReader log = source.follow(start, starts)) {
            while (true) {
                cancellation.check();
                LogEvent event = log.next();
                if (event instanceof LogEvent.Lost) {
                    return;
                } else if (event instanceof LogEvent.Begin begin) {
                    if (copiedAt != null && begin.start() >= copiedAt.offset()) {
                        reached = commitCopies(log, copiedAt);
                    }
                    isInTransaction = true;
                    transactionStart = begin.start();
                } else if (event instanceof LogEvent.Commit commit) {
                    isInTransaction = false;
                    reached = commit.end();
                    sourceTime = commit.time().toEpochMilli();
                } else if (event instanceof LogEvent.Progress further) {
                    reached = further.end().offset() >= reached.offset() ? further.end() : reached;
                } else if (event != null) {
                    lacking(event).ifPresent(this::take);
                }
                if (!isInTransaction) {
                    settle(log, reached, event == null, readableAt);
                }
            }
        }
    }

    private Optional<LogEvent> lacking(LogEvent event) {
        ResumedCopy copy = event instanceof LogEvent.Change change
                ? resumed.get(change.table())
                : event instanceof LogEvent.Truncate truncate ? resumed.get(truncate.table()) : null;
        return copy == null ? Optional.of(event) : copy.lacking(event, transactionStart);
    }

    private void take(LogEvent event) {
        if (event instanceof LogEvent.Unlogged unlogged) {
            throw new OutOfStep(unlogged.tables(), "the log does not spell out a change");
        }
        firstChangeAt = changes++ == 0 ? System.nanoTime() : firstChangeAt;
        if (event instanceof LogEvent.Change change) {
            pendingBytes += pendingOf(change.table()).add(change);
        } else if (event instanceof LogEvent.Truncate truncate) {
            pendingOf(truncate.table()).truncate();
        }
        if (pendingBytes >= MAX_PENDING_BYTES) {
            writePending(false);
        }
    }

    private NetChanges pendingOf(String table) {
        return pending.computeIfAbsent(table, key -> new NetChanges(requireNonNull(shapes.get(table))));
    }

    /** Between transactions, commits if that is due. */
    private void settle(LogReader log, LogPosition reached, boolean isQuiet, long readableAt) {
        long now = System.nanoTime();
        if (copiedAt != null) {
            if (reached.offset() >= copiedAt.offset()) {
                commitCopies(log, copiedAt);
            }
            return;
        }
        boolean isAwaited = (stored < progress.wantedOffset() && reached.offset() >= progress.wantedOffset())
                || (stored < readableAt && reached.offset() >= readableAt);
        boolean isDue = changes > 0
                ? isQuiet
                        || open != null
                        || pendingBytes >= MAX_PENDING_BYTES / 2
                        || now - firstChangeAt >= MAX_BATCH_NANOS
                : (reached.offset() > stored || !reached.origin().equals(storedOrigin))
                        && (isAwaited || now - committedAt >= IDLE_COMMIT_NANOS);
        // A source is also quiet while it works through a long transaction.
        long time = isQuiet && progress.backlog().lagBytes() < MAX_CURRENT_LAG_BYTES
                ? store.clock().millis()
                : sourceTime;
        if (isDue) {
            // A change of a table that left no trace in the log would make these rows a state that the source never
            // had.
            Set<String> outdated = log.outdatedTables();
            if (!outdated.isEmpty()) {
                throw new OutOfStep(outdated, "the source's definition has changed");
            }
            commit(log, reached, time);
        } else if (isQuiet) {
            progress.reached(time, 0);
        }
        if (isDue || isQuiet) {
            progress.measure(source, stored);
        }
    }

    /** The snapshot has shown the signatures as of this place, so a table that is changed without pause still gets its turn. */
    private LogPosition commitCopies(LogReader log, LogPosition snapshot) {
        copiedAt = null;
        commit(log, snapshot, sourceTime);
        return snapshot;
    }

    private void commit(LogReader log, LogPosition position, long time) {
        try {
            writePending(open == null);
        } catch (RowLocator.Outdated renumbered) {
            close();
            writePending(false);
        }
        write().moveTo(position);
        write().commit();
        close();
        stored = position.offset();
        storedOrigin = position.origin();
        committedAt = System.nanoTime();
        progress.reached(time, changes);
        changes = 0;
        log.confirm(stored);
    }

    private void writePending(boolean locates) {
        MirrorWrite write = write();
        pending.forEach(
                (table, net) -> new KeyedWriter(write.write(), write.table(table), net.shape(), locates).apply(net));
        pending.clear();
        pendingBytes = 0;
    }

    /** Rolls back what has not been committed. */
    @Override
    public void close() {
        MirrorWrite ending = open;
        open = null;
        if (ending != null) {
            ending.close();
        }
    }
}
