package dev.freshet.schedule;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.RemovedRows;
import dev.freshet.storage.table.Retention;
import dev.freshet.view.managed.RefreshLog;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** Keeps the side tables, the journal, the refresh log and the data file from growing. */
final class Janitor {
    private static final int ROUNDS_BETWEEN_LOG_TRIMS = 600;
    private static final Duration LEAST_JUMP = Duration.ofMinutes(1);

    private final Store store;
    private final TableTasks tasks;
    private final Cancellation cancellation;
    private long rounds;
    private long lastMillis;
    private long lastNanos = System.nanoTime();
    private OptionalLong jumpedAtNanos = OptionalLong.empty();

    Janitor(Store store, TableTasks tasks, Cancellation cancellation) {
        this.tasks = tasks;
        this.store = store;
        this.cancellation = cancellation;
        lastMillis = store.clock().millis();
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
                store.isDiskShort());
    }

    void round() {
        State state = store.state();
        Retention retention = retention();
        for (Definition table : state.schema().definitions()) {
            // Waiting for a view would keep its next refresh from starting.
            if (RemovedRows.hasOutdated(state, table, retention)
                    && (table instanceof TableDefinition || !store.isBusy(table.id()))) {
                tasks.run(table, () -> forget(table, retention));
            }
        }
        RefreshLog.flush(store, cancellation);
        store.compactJournal(cancellation);
        store.vacuum(cancellation);
        if (++rounds % ROUNDS_BETWEEN_LOG_TRIMS == 0) {
            RefreshLog.trim(store, cancellation);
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
