package dev.freshet.external.iceberg;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.external.iceberg.client.IcebergAddress;
import dev.freshet.external.iceberg.client.IcebergClient;
import dev.freshet.external.iceberg.client.IcebergRows;
import dev.freshet.external.iceberg.client.IcebergSlice;
import dev.freshet.external.iceberg.client.IcebergTable;
import dev.freshet.external.spark.client.SparkPlan;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The Iceberg tables of one snapshot. Each is looked at when it is first needed, and then stays as it was seen. */
public final class SeenTables {
    private final IcebergVersions lakes;
    private final Snapshot snapshot;
    private final Map<Long, IcebergTable> tables = new HashMap<>();
    private final Map<IcebergAddress, IcebergTable> called = new HashMap<>();
    private final Map<String, IcebergRows> scanned = new HashMap<>();

    public SeenTables(IcebergVersions lakes, Snapshot snapshot) {
        this.lakes = lakes;
        this.snapshot = snapshot;
    }

    /** Brings the versions and the columns of the Iceberg tables among these into the snapshot's state. */
    public void look(Collection<? extends Definition> definitions) {
        for (Definition definition : definitions) {
            if (definition instanceof TableDefinition table && table.isIceberg() && !tables.containsKey(table.id())) {
                take(table, lakes.look(table, snapshot.state()));
            }
        }
    }

    private void take(TableDefinition table, IcebergVersions.Seen seen) {
        tables.put(table.id(), seen.lake());
        put(table.storedName(), seen.lake().rows());
        List<ColumnDefinition> columns = seen.lake().columns();
        snapshot.change(state -> IcebergVersions.apply(state, table.id(), seen, columns));
    }

    /** After a commit of our own. If another has followed it, the table is left to look changed. */
    public void lookAgain(TableDefinition table, long committed) {
        IcebergVersions.Seen seen = lakes.look(table, snapshot.state());
        if (seen.version().snapshot() == committed) {
            take(table, seen);
        }
    }

    /** The table with the columns that it has now. One of our own is as it is. */
    public TableDefinition current(TableDefinition table) {
        if (!table.isIceberg()) {
            return table;
        }
        return table.withColumns(of(table).columns());
    }

    public IcebergTable of(TableDefinition table) {
        look(List.of(table));
        return requireNonNull(tables.get(table.id()));
    }

    /** Nothing for a table of our own. */
    public Optional<IcebergTable> find(long tableId) {
        return Optional.ofNullable(tables.get(tableId));
    }

    public IcebergClient client() {
        return lakes.client();
    }

    /** For a table that has no definition. */
    public IcebergTable open(IcebergAddress address) {
        return called.computeIfAbsent(address, client()::open);
    }

    /** For a table function. */
    public Plan read(IcebergAddress address) {
        IcebergTable lake = open(address);
        Map<Column, String> stored = new LinkedHashMap<>();
        lake.columns().forEach(column -> stored.put(new Column(column.name(), column.type()), column.storedName()));
        return scan(lake.rows(), new Plan.Scan(Plan.Scan.UNVERSIONED, "", stored));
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

    /** For a plan that scans nothing else. */
    public SparkPlan remote(Plan plan) {
        Map<IcebergSlice, String> names = new HashMap<>();
        Plan bound = Plans.replaceScans(
                plan,
                scan -> rows(scan.table())
                        .remote(scan, slice -> names.computeIfAbsent(slice, key -> "slice" + names.size())));
        return new SparkPlan(
                bound, names.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey)));
    }
}
