package dev.freshet.external.iceberg;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;

/** Looks at the Iceberg tables that managed views follow, so that the views' lag shows and their refreshes start. Reads look for themselves. */
public final class IcebergPoller {
    private static final System.Logger LOG = System.getLogger(IcebergPoller.class.getName());

    private final Store store;
    private final ExecutorService workers;
    private final Cancellation closing;
    private final Set<Long> looking = ConcurrentHashMap.newKeySet();
    private final Set<Long> failing = ConcurrentHashMap.newKeySet();

    public IcebergPoller(Store store, ExecutorService workers, Cancellation closing) {
        this.store = store;
        this.workers = workers;
        this.closing = closing;
    }

    public void round() {
        Schema schema = store.state().schema();
        store.lakes().retain(schema);
        for (TableDefinition table : schema.lakes()) {
            if (!schema.consumers(table.name()).isEmpty() && looking.add(table.id())) {
                workers.execute(() -> look(table));
            }
        }
    }

    private void look(TableDefinition table) {
        try {
            if (hasChanged(table)) {
                try (Write write = store.write(schema -> List.of(), closing)) {
                    write.lakes().look(List.of(table));
                    write.commit();
                }
            }
            failing.remove(table.id());
        } catch (QueryException failure) {
            if (!closing.isDue() && failing.add(table.id())) {
                LOG.log(System.Logger.Level.WARNING, "Cannot follow " + table.name() + ": " + failure.getMessage());
            }
        } finally {
            looking.remove(table.id());
        }
    }

    private boolean hasChanged(TableDefinition table) {
        try (Snapshot snapshot = store.read(closing)) {
            State before = snapshot.state();
            snapshot.lakes().look(List.of(table));
            return !snapshot.state().equals(before);
        }
    }
}
