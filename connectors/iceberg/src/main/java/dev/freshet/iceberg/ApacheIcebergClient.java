package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.iceberg.client.IcebergSettings;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** Opens and creates one database's Iceberg tables. */
final class ApacheIcebergClient implements IcebergClient {
    /** For so long, a statement can go on reading a snapshot that is no longer current. */
    private static final Duration READERS_LIFE = Duration.ofHours(1);

    private final Storages storages;
    private final Footers footers = new Footers();
    private final Cache<IcebergAddress, Home> homes = Caffeine.newBuilder()
            .expireAfterAccess(Duration.ofDays(1))
            .executor(Runnable::run)
            .<IcebergAddress, Home>removalListener(
                    (address, home, cause) -> requireNonNull(home).close())
            .build();

    ApacheIcebergClient(Storages storages) {
        this.storages = storages;
    }

    private Home home(IcebergAddress address) {
        return homes.get(
                address,
                key -> key.home() == IcebergAddress.Home.ICEBERG_REST
                        ? new CatalogHome(key, storages)
                        : new FolderHome(key, storages));
    }

    @Override
    public IcebergTable open(IcebergAddress address) {
        return Failures.translate(address, () -> {
            Home home = home(address);
            return new LoadedTable(address, home, home.load(), footers, storages);
        });
    }

    @Override
    public IcebergTable create(
            IcebergAddress address, List<Field> columns, @Nullable Expr partitionBy, boolean takesAny) {
        Schema schema = Columns.schema(columns);
        PartitionSpec spec = Failures.translate(address, () -> Partitioning.spec(schema, partitionBy));
        long version = address.settings().get(IcebergSettings.FORMAT_VERSION);
        if (version != 1 && version != 2) {
            throw new QueryException(NOT_IMPLEMENTED, "The iceberg_format_version of a new table is 1 or 2");
        }
        // Each version of the metadata lists all the snapshots, so keeping every one would take quadratic space.
        Map<String, String> properties = Map.of(
                TableProperties.FORMAT_VERSION,
                Long.toString(version),
                TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                "true");
        boolean isNew = Failures.translate(address, () -> home(address).create(schema, spec, properties));
        IcebergTable lake = open(address);
        String found = describe(lake.columns());
        if (!isNew && !takesAny && !found.equals(describe(Columns.of(schema)))) {
            throw new QueryException(
                    TABLE_ALREADY_EXISTS,
                    "There is already %s, with other columns: %s. To attach it, give none".formatted(address, found));
        }
        return lake;
    }

    @Override
    public List<String> siblings(IcebergAddress address) {
        return Failures.translate(address, () -> home(address).siblings());
    }

    @Override
    public void drop(IcebergAddress address) {
        Failures.run(address, () -> home(address).drop());
        homes.invalidate(address);
    }

    @Override
    public void reset(IcebergAddress address, long snapshot, @Nullable String branch) {
        Failures.run(address, () -> {
            Table table = new BaseTable(home(address).load(), address.toString(), report -> {});
            ManageSnapshots refs = table.manageSnapshots().setCurrentSnapshot(snapshot);
            table.refs().entrySet().stream()
                    .filter(ref -> ref.getValue().isBranch() && !ref.getKey().equals("main"))
                    .map(Map.Entry::getKey)
                    .forEach(refs::removeBranch);
            (branch == null ? refs : refs.createBranch(branch, snapshot)).commit();
            if (branch == null) {
                table.expireSnapshots()
                        .retainLast(2)
                        .expireOlderThan(System.currentTimeMillis() - READERS_LIFE.toMillis())
                        .commit();
            }
        });
    }

    private static String describe(List<ColumnDefinition> columns) {
        return columns.stream()
                .map(column -> Quoting.identifier(column.name()) + " " + column.type())
                .collect(joining(", "));
    }

    @Override
    public void freeDisk() {
        storages.freeDisk();
    }

    @Override
    public void close() {
        homes.invalidateAll();
        storages.close();
    }
}
