package dev.freshet.iceberg.kind;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Looks at the Iceberg tables that managed views follow, so that the views' lag shows and their refreshes start. Iceberg tells
 * nobody of its commits, so it must be asked. Reads look for themselves.
 */
final class IcebergPoller {
    private static final System.Logger LOG = System.getLogger(IcebergPoller.class.getName());

    private final Store store;
    private final Cancellation closing;
    private final Task task;
    private final Set<Long> failing = ConcurrentHashMap.newKeySet();

    private IcebergPoller(Tasks tasks, Store store) {
        this.store = store;
        closing = tasks.closing();
        task = tasks.add("Polling Iceberg", Tasks.LEISURELY, this::round);
    }

    static void addTo(Tasks tasks, Store store) {
        store.listeners().onChange(List.of(State::schema), new IcebergPoller(tasks, store).task::wake);
    }

    /** The end of each look wakes the task for the next. */
    private void round() {
        Schema schema = store.state().schema();
        store.part(IcebergVersions.class).retain(schema);
        for (TableDefinition table : schema.remoteTables()) {
            if (table.kind() instanceof IcebergKind
                    && !schema.managedViewsOn(table.name()).isEmpty()) {
                task.startJob(table.id(), table.name().toString(), Duration.ZERO, () -> look(table));
            }
        }
    }

    private void look(TableDefinition table) {
        try {
            if (hasChanged(table)) {
                try (Write write = store.write(schema -> List.of(), closing)) {
                    SeenTables.in(write).of(table);
                    write.commit();
                }
            }
            failing.remove(table.id());
        } catch (QueryException failure) {
            if (!closing.isDue() && failing.add(table.id())) {
                LOG.log(System.Logger.Level.WARNING, "Cannot follow " + table.name() + ": " + failure.getMessage());
            }
        }
    }

    private boolean hasChanged(TableDefinition table) {
        try (Snapshot snapshot = store.read(closing)) {
            State before = snapshot.state();
            SeenTables.in(snapshot).of(table);
            return !snapshot.state().equals(before);
        }
    }
}
