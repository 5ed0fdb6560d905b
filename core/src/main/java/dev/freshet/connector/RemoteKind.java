package dev.freshet.connector;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.Cancellation;
import dev.freshet.incremental.Change;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.system.Rows;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** A kind of table whose rows another system stores. Each state of a table that is seen gets a version, so that views can follow it. */
public interface RemoteKind extends ExternalKind {
    static RemoteKind of(TableDefinition table) {
        return (RemoteKind) ExternalKind.of(table);
    }

    /** Brings the versions and the columns of the remote tables among these into the snapshot's state. */
    static void lookAt(Snapshot snapshot, Collection<? extends Definition> definitions) {
        for (Definition definition : definitions) {
            if (definition instanceof TableDefinition table) {
                current(snapshot, table);
            }
        }
    }

    /** A table of any kind with the columns that it has now. A remote table's scan can be run only after this call. */
    static TableDefinition current(Snapshot snapshot, TableDefinition table) {
        return table.isRemote() ? table.withColumns(of(table).look(snapshot, table)) : table;
    }

    @Override
    default Rows rows() {
        return Rows.REMOTE;
    }

    /**
     * Fixes the table for the life of the snapshot, and returns its columns. The snapshot's state gets its version, and the
     * snapshot's transaction a virtual table for its scan.
     */
    List<ColumnDefinition> look(Snapshot snapshot, TableDefinition table);

    /** The rows of a table function. */
    Plan read(Snapshot snapshot, TableEngine engine);

    /** What the scan has kept, lost and gained since an earlier version. */
    Change change(Snapshot snapshot, TableDefinition table, Plan.Scan scan, TableVersion since);

    /** Whether the table's present state descends from an earlier version, so that {@link #change} can be asked. */
    boolean descendsFrom(Snapshot snapshot, TableDefinition table, TableVersion earlier);

    /** Is called before each run of a view that writes to such a table. It may make a commit of its own. */
    void prepareTarget(Store store, Function<Schema, RefreshableView> view, Cancellation cancellation);

    /** The table as the target of one run of the view. */
    RemoteTarget target(Snapshot snapshot, RefreshableView view, TableDefinition table);
}
