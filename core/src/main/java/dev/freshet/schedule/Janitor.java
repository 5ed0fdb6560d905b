package dev.freshet.schedule;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.DroppedTables;
import dev.freshet.storage.table.RemovedRows;
import dev.freshet.storage.table.Retention;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.managed.RefreshLog;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps the side tables, the journal, the refresh log and the data file from growing, and deletes dropped tables for good. */
final class Janitor {
    private static final int FLUSHES_BETWEEN_LOG_TRIMS = 20;
    private static final Duration LEAST_JUMP = Duration.ofMinutes(1);

    private final Store store;
    private final Task task;
    private final Cancellation cancellation;
    private final AtomicBoolean needsRoom = new AtomicBoolean();

    private long flushes;
    private long lastMillis;
    private long lastNanos = System.nanoTime();
    private OptionalLong jumpedAtNanos = OptionalLong.empty();

    private Janitor(Tasks tasks, Store store) {
        this.store = store;
        cancellation = tasks.closing();
        lastMillis = store.clock().millis();
        task = tasks.add("Cleaning up", Tasks.LEISURELY, this::round);
    }

    static void addTo(Tasks tasks, Store store) {
        Janitor janitor = new Janitor(tasks, store);
        store.listeners().onCommit(commit -> janitor.task.wake());
        // The shortage is remembered, as it ends when the INSERT that met it rolls back.
        store.listeners().onDiskShort(() -> {
            if (!store.state().dropped().isEmpty()) {
                janitor.needsRoom.set(true);
                janitor.task.wake();
            }
        });
    }

    private Retention retention() {
        long now = store.clock().millis();
        long nanos = System.nanoTime();
        if (Duration.ofMillis(now - lastMillis).minusNanos(nanos - lastNanos).compareTo(LEAST_JUMP) > 0) {
            jumpedAtNanos = OptionalLong.of(nanos);
        }
        lastMillis = now;
        lastNanos = nanos;
        return new Retention(
                now,
                jumpedAtNanos.isPresent()
                        ? Duration.ofNanos(nanos - jumpedAtNanos.getAsLong()).toMillis()
                        : Long.MAX_VALUE,
                store.disk().isShort());
    }

    private void round() {
        State state = store.state();
        Retention retention = retention();
        purge(retention);
        for (Definition table : state.schema().definitions()) {
            // Waiting for a view would keep its next refresh from starting.
            if (RemovedRows.hasOutdated(state, table, retention)
                    && (table instanceof TableDefinition || !store.isBusy(table.id()))) {
                task.startJob(table.id(), table.name().toString(), Tasks.LEISURELY, () -> forget(table, retention));
            }
        }
        if (RefreshLog.flush(store, cancellation) && flushes++ % FLUSHES_BETWEEN_LOG_TRIMS == 0) {
            RefreshLog.trim(store, cancellation);
        }
        store.compactJournal(cancellation);
        // Removed rows that are kept may yet expire, or have to give way to a full disk.
        if (store.vacuum(cancellation)
                || !store.state().dropped().isEmpty()
                || state.versions().values().stream().anyMatch(version -> version.oldestRemovalAt() > 0)) {
            task.wakeLater();
        }
    }

    private void purge(Retention retention) {
        boolean all = needsRoom.getAndSet(false);
        List<State.Dropped> due = store.state().dropped().values().stream()
                .filter(each ->
                        all || each.keptMillis() <= Math.min(retention.now() - each.at(), retention.steadyMillis()))
                .toList();
        if (!due.isEmpty()) {
            try (Write write = store.write(schema -> DroppedTables.parts(due), cancellation)) {
                DroppedTables.purge(write, due);
                write.commit();
                if (all) {
                    store.disk().noteRoomMade();
                }
            }
        }
    }

    private void forget(Definition table, Retention retention) {
        try (Write write = store.write(schema -> List.of(table), cancellation)) {
            if (write.schema().holds(table)) {
                RemovedRows.forget(write, table, retention);
                write.commit();
            }
        }
    }
}
