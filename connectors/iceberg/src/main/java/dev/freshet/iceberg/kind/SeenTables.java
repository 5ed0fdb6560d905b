package dev.freshet.iceberg.kind;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.iceberg.client.IcebergRows;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The Iceberg tables of one snapshot. Each is looked at when it is first needed, and then stays as it was seen. */
public final class SeenTables {
    private final IcebergVersions versions;
    private final Snapshot snapshot;
    private final Map<Long, IcebergTable> tables = new HashMap<>();
    private final Map<IcebergAddress, IcebergTable> called = new HashMap<>();
    private final Map<String, IcebergRows> scanned = new HashMap<>();

    private SeenTables(Snapshot snapshot) {
        this.versions = snapshot.store().part(IcebergVersions.class);
        this.snapshot = snapshot;
    }

    public static SeenTables in(Snapshot snapshot) {
        return snapshot.part(SeenTables.class, SeenTables::new);
    }

    private void take(TableDefinition table, IcebergVersions.Seen seen) {
        tables.put(table.id(), seen.iceberg());
        put(table.storedName(), seen.iceberg().rows());
        List<ColumnDefinition> columns = seen.iceberg().columns();
        snapshot.change(state -> IcebergVersions.apply(state, table.id(), seen, columns));
    }

    /** Takes in the table's state after a commit of our own. If another commit has followed that, the table is left to look changed. */
    void lookAgain(TableDefinition table, long committed) {
        IcebergVersions.Seen seen = versions.look(table, snapshot.state());
        if (seen.version().snapshot() == committed) {
            take(table, seen);
        }
    }

    /** The first call for a table brings its version and its columns into the snapshot's state. */
    public IcebergTable of(TableDefinition table) {
        if (!tables.containsKey(table.id())) {
            take(table, versions.look(table, snapshot.state()));
        }
        return requireNonNull(tables.get(table.id()));
    }

    public IcebergClient client() {
        return versions.client();
    }

    /** Opens a table that has no definition in the catalog, once for each snapshot. */
    public IcebergTable open(IcebergAddress address) {
        return called.computeIfAbsent(address, client()::open);
    }

    /** Scans a table that has no definition in the catalog, as a table function does. */
    public Plan read(IcebergAddress address) {
        IcebergTable iceberg = open(address);
        Map<Column, String> stored = new LinkedHashMap<>();
        iceberg.columns().forEach(column -> stored.put(new Column(column.name(), column.type()), column.storedName()));
        return scan(iceberg.rows(), new Plan.Scan(Plan.Scan.UNVERSIONED, "", stored));
    }

    /** Reads these rows with the columns of another scan. */
    public Plan scan(@Nullable IcebergRows rows, Plan.Scan like) {
        if (rows == null) {
            return Plans.empty(like.columns());
        }
        String table = "files" + scanned.size();
        put(table, rows);
        return like.from(table);
    }

    /** Lets plans scan the rows under this name. */
    public void put(String table, IcebergRows rows) {
        scanned.put(table, rows);
        snapshot.transaction()
                .virtualTables()
                .put(table, (scan, conditions) -> rows.plan(scan, conditions, snapshot.transaction()));
    }

    public IcebergRows rows(String table) {
        return requireNonNull(scanned.get(table), table);
    }
}
