package dev.freshet.schedule;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.RemovedRows;
import dev.freshet.storage.Store;
import dev.freshet.storage.Write;
import dev.freshet.view.RefreshLog;
import java.util.List;

/** Keeps the side tables, the journal and the refresh log from growing. */
final class Janitor {
    private static final int ROUNDS_BETWEEN_LOG_TRIMS = 600;

    private final Store store;
    private final Cancellation cancellation;
    private long rounds;

    Janitor(Store store, Cancellation cancellation) {
        this.store = store;
        this.cancellation = cancellation;
    }

    void round() {
        State state = store.state();
        for (Definition table : state.schema().definitions()) {
            // A view's refresh can hold its lock for long.
            if (RemovedRows.hasOutdated(state, table, store.clock().millis())
                    && (table instanceof TableDefinition || !store.isBusy(table.id()))) {
                forget(table);
            }
        }
        RefreshLog.flush(store, cancellation);
        store.compactJournal(cancellation);
        if (++rounds % ROUNDS_BETWEEN_LOG_TRIMS == 0) {
            RefreshLog.trim(store, cancellation);
        }
    }

    private void forget(Definition table) {
        try (Write write = store.write(schema -> List.of(table), cancellation)) {
            if (write.schema().find(table.name()).filter(table::equals).isPresent()) {
                RemovedRows.forget(write, table);
                write.commit();
            }
        }
    }
}
