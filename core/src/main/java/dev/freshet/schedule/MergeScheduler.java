package dev.freshet.schedule;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.context.Cancellation;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.storage.table.Merges;
import dev.freshet.storage.table.TtlDefiners;
import dev.freshet.system.Counters;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.managed.VersionedSources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Merges and expires rows in the background, a bounded slice under each lock, so that no INSERT waits long. */
final class MergeScheduler {
    private static final System.Logger LOG = System.getLogger(MergeScheduler.class.getName());
    /** Rows gather for this long, so that a stream of small inserts is merged in batches. */
    private static final long PAUSE_MILLIS = 5000;

    private static final long LONGEST_PAUSE_MILLIS = 60_000;
    /** The pause is at least this many times as long as the last pass, which caps the share of time that merging takes. */
    private static final int PAUSE_FACTOR = 10;

    private static final class Progress {
        long mergedUpTo;
        long expiryCheckedUpTo = -1;
        long expiryCheckedAt;
        long expiredAt;
        long dueAt;
    }

    private final Store store;
    private final Counters counters;
    private final Task task;
    private final Cancellation cancellation;
    private final Map<Long, Progress> progress = new HashMap<>();

    private MergeScheduler(Tasks tasks, Store store, Counters counters) {
        this.store = store;
        this.counters = counters;
        cancellation = tasks.closing();
        task = tasks.add("Merging", Tasks.LEISURELY, this::round);
    }

    static void addTo(Tasks tasks, Store store, Counters counters) {
        store.listeners()
                .onChange(
                        List.of(State::versions, State::schema, State::stopped),
                        new MergeScheduler(tasks, store, counters).task::wake);
    }

    private void round() {
        State state = store.state();
        List<TableDefinition> tables = state.schema().tables().stream()
                .filter(table -> table.tableEngine().merges() || Expiry.appliesTo(table))
                .toList();
        progress.keySet().retainAll(tables.stream().map(TableDefinition::id).collect(Collectors.toSet()));
        for (TableDefinition table : tables) {
            if (task.hasJob(table.id())) {
                continue;
            }
            Progress known = progress.computeIfAbsent(table.id(), id -> new Progress());
            long version = state.version(table.id()).version();
            long now = store.clock().millis();
            boolean merge = table.tableEngine().merges() && version > known.mergedUpTo;
            boolean expire = Expiry.appliesTo(table)
                    && version > 0
                    && !ExpiredRows.hasDroppedKeeper(state, table)
                    && isExpiryDue(table, known, version, now);
            if (state.stopped().contains(table.id()) || !(merge || expire)) {
                known.dueAt = 0;
            } else if (known.dueAt == 0) {
                known.dueAt = now + PAUSE_MILLIS;
            } else if (now >= known.dueAt || known.dueAt - now > PAUSE_FACTOR * LONGEST_PAUSE_MILLIS) {
                task.startJob(
                        table.id(), table.name().toString(), Tasks.LEISURELY, () -> pass(table, known, merge, expire));
            }
            // Rows also expire while nothing is committed.
            if (!state.stopped().contains(table.id()) && (merge || (Expiry.appliesTo(table) && version > 0))) {
                task.wakeLater();
            }
        }
    }

    private static boolean isExpiryDue(TableDefinition table, Progress known, long version, long now) {
        return Math.abs(now - known.expiredAt)
                        >= table.settings().get(ObjectSettings.TTL_PAUSE).toMillis()
                && (version > known.expiryCheckedUpTo
                        || Math.abs(now - known.expiryCheckedAt)
                                >= Math.min(
                                        LONGEST_PAUSE_MILLIS,
                                        table.settings()
                                                .get(ObjectSettings.TTL_PAUSE)
                                                .toMillis()));
    }

    private void pass(TableDefinition table, Progress known, boolean merge, boolean expire) {
        long start = store.clock().millis();
        long pause = PAUSE_MILLIS;
        try {
            if (merge) {
                merge(table, known);
            }
            if (expire) {
                expire(table, known);
            }
        } catch (RuntimeException | Error thrown) {
            QueryException failure = QueryException.of(thrown);
            pause = LONGEST_PAUSE_MILLIS;
            if (failure.code() != QUERY_WAS_CANCELLED && isUnchanged(store.state(), table)) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "A merge of " + table.name() + " failed and will be tried again: " + failure.getMessage());
            }
        }
        long now = store.clock().millis();
        known.dueAt = now + Math.max(pause, Math.min(LONGEST_PAUSE_MILLIS, now - start) * PAUSE_FACTOR);
    }

    /** Ends when nothing is left, or when as many rows have been dealt with as there were at the start. */
    private void merge(TableDefinition table, Progress known) {
        for (long budget = store.state().version(table.id()).rows(); budget > 0; ) {
            Merges.Slice slice;
            long version;
            try (Snapshot snapshot = store.read(cancellation)) {
                if (!isUnchanged(snapshot.state(), table)) {
                    return;
                }
                version = snapshot.state().version(table.id()).version();
                slice = merges(table, snapshot).nextSlice(snapshot.transaction(), known.mergedUpTo);
            }
            if (slice.rows() > 0) {
                change(table, write -> merges(table, write).mergeSlice(write, slice));
                counters.add(Counters.Event.MERGE, 1);
                counters.add(Counters.Event.MERGED_ROWS, slice.rows());
            }
            if (slice.isLast()) {
                known.mergedUpTo = version;
                return;
            }
            budget -= slice.rows();
        }
    }

    private void expire(TableDefinition table, Progress known) {
        while (true) {
            try (Snapshot snapshot = store.read(cancellation)) {
                known.expiryCheckedUpTo = snapshot.state().version(table.id()).version();
                known.expiryCheckedAt = store.clock().millis();
                if (!isUnchanged(snapshot.state(), table)
                        || !merges(table, snapshot).hasExpired(snapshot.transaction())) {
                    return;
                }
            }
            AtomicBoolean more = new AtomicBoolean();
            change(table, write -> more.set(merges(table, write).expireSlice(write)));
            known.expiredAt = store.clock().millis();
            if (!more.get()) {
                return;
            }
        }
    }

    private Merges merges(TableDefinition table, Snapshot snapshot) {
        Environment environment = new Environment(
                QuerySettings.DEFAULTS, table.name().database(), store.clock().instant());
        return new Merges(
                table,
                new Analyzer(
                        snapshot.schema(),
                        environment,
                        new VersionedSources(snapshot),
                        TtlDefiners.authority(snapshot.state(), table)));
    }

    private static boolean isUnchanged(State state, TableDefinition table) {
        return state.schema().holds(table) && !state.stopped().contains(table.id());
    }

    /** Gives way to DDL and to SYSTEM STOP MERGES, even at the moment of the commit. */
    private void change(TableDefinition table, Consumer<Write> action) {
        try (Write write =
                store.write(schema -> Lists.concat(List.of(table), ExpiredRows.locks(schema, table)), cancellation)) {
            write.change(state -> {
                if (!isUnchanged(state, table)) {
                    throw new QueryException(QUERY_WAS_CANCELLED, "The table was altered, or its merges were stopped");
                }
                return state;
            });
            action.accept(write);
            write.commit();
        }
    }
}
