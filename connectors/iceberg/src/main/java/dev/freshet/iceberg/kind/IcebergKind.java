package dev.freshet.iceberg.kind;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.SUPPORT_IS_DISABLED;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableVersion;
import dev.freshet.connector.Host;
import dev.freshet.connector.RemoteKind;
import dev.freshet.connector.RemoteTarget;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.SettingGroup;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.Engine;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.format.read.InputRows;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergChange;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.iceberg.client.IcebergSettings;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.incremental.Change;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.system.Visibility;
import dev.freshet.type.Field;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tables that are stored in the Iceberg format: in a folder, in a bucket, or behind a REST catalog. */
public final class IcebergKind implements RemoteKind {
    @Override
    public String name() {
        return "Iceberg";
    }

    @Override
    public List<Engine> engines() {
        return List.of(
                new Engine(this, List.of("IcebergLocal"), 1, 2, List.of(Privilege.FILE), true),
                new Engine(this, List.of("IcebergS3", "Iceberg"), 1, 5, List.of(Privilege.S3), true),
                new Engine(this, List.of("IcebergREST"), 2, 2, List.of(Privilege.URL, Privilege.S3), false));
    }

    @Override
    public SettingGroup settings() {
        return IcebergSettings.GROUP;
    }

    @Override
    public void open(Host host) {
        host.store().addPart(IcebergVersions.class, new IcebergVersions(host));
        IcebergPoller.addTo(host.tasks(), host.store());
        host.systemTables()
                .add(
                        "iceberg_history",
                        Visibility.ofDefinitions("table", Privilege.SHOW_TABLES),
                        read -> HistoryTable.plan(read.snapshot()));
    }

    /** A definition without columns attaches to an Iceberg table that is there. */
    @Override
    public TableDefinition create(
            Write write, TableDefinition declared, Analyzer analyzer, @Nullable Plan rows, boolean ifNotExists) {
        TableLayout layout = declared.layout();
        if (!declared.constraints().isEmpty()
                || !layout.ttl().isEmpty()
                || declared.columns().stream()
                        .map(ColumnDefinition::declaration)
                        .anyMatch(column -> column.expression() != null || column.ttl() != null)) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "An Iceberg table takes no DEFAULT, MATERIALIZED, ALIAS, CONSTRAINT or TTL, as its other writers would not know of them");
        }
        if (declared.settings().get(IcebergSettings.LOCAL_FILES)) {
            analyzer.authority().require(Privilege.FILE, Place.EVERYWHERE);
        }
        if (rows != null) {
            requireWritable(declared, analyzer.environment().settings());
        }
        IcebergClient client = SeenTables.in(write).client();
        List<Field> columns = declared.ordinaryFields();
        ColumnDefinition.requireDistinct(columns.stream().map(Field::name).toList(), Position.NONE);
        if (!columns.isEmpty()) {
            write.requireExternalWrites();
        }
        IcebergTable iceberg = columns.isEmpty()
                ? client.open(IcebergAddress.of(declared))
                : client.create(
                        IcebergAddress.of(checkKeys(declared, analyzer)),
                        columns,
                        layout.partitionBy(),
                        ifNotExists && rows == null);
        TableDefinition table = checkKeys(declared.withColumns(iceberg.columns()), analyzer);
        if (rows != null) {
            if (!iceberg.ancestors().isEmpty()) {
                throw new QueryException(
                        TABLE_ALREADY_EXISTS,
                        "AS SELECT needs a new table, but %s has been written to".formatted(IcebergAddress.of(table)));
            }
            new IcebergWriter(
                            write,
                            table,
                            iceberg,
                            analyzer,
                            InputRows.byPosition(rows, table.ordinaryFields())
                                    .withoutWrapping()
                                    .complete(table, analyzer))
                    .commit();
        }
        return table;
    }

    private static TableDefinition checkKeys(TableDefinition table, Analyzer analyzer) {
        Scope scope = analyzer.scope(table, table.scan());
        table.sortingKey().forEach(key -> analyzer.scalar(key, scope));
        return table;
    }

    @Override
    public void requireWritable(TableDefinition table, Settings settings) {
        if (!settings.get(QuerySettings.INSERT_INTO_ICEBERG)
                && !settings.get(QuerySettings.INSERT_INTO_ICEBERG_FORMERLY)) {
            throw new QueryException(
                    SUPPORT_IS_DISABLED,
                    "Writing to the Iceberg table %s needs the setting allow_insert_into_iceberg = 1"
                            .formatted(table.name()));
        }
    }

    @Override
    public long insert(Write write, TableDefinition table, Analyzer analyzer, InputRows rows) {
        if (!write.schema().streamsAmong(analyzer.named()).isEmpty()
                || !analyzer.environment()
                        .settings()
                        .get(QuerySettings.DEDUPLICATION_TOKEN)
                        .isEmpty()) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "An INSERT into an Iceberg table can neither consume a stream nor take a deduplication token. For exactly once, use REFRESH .. APPEND INCREMENTAL");
        }
        IcebergWriter writer = new IcebergWriter(
                write,
                table,
                SeenTables.in(write).of(table),
                analyzer,
                rows.withoutWrapping().complete(table, analyzer));
        writer.commit();
        return writer.rows();
    }

    @Override
    public List<ColumnDefinition> look(Snapshot snapshot, TableDefinition table) {
        return SeenTables.in(snapshot).of(table).columns();
    }

    @Override
    public Plan read(Snapshot snapshot, TableEngine engine) {
        return SeenTables.in(snapshot).read(IcebergAddress.of(engine, Map.of()));
    }

    @Override
    public Change change(Snapshot snapshot, TableDefinition table, Plan.Scan scan, TableVersion since) {
        SeenTables seen = SeenTables.in(snapshot);
        IcebergChange change = seen.of(table).since(since.snapshot(), HiddenColumn.identifies(scan));
        return Change.ofParts(
                scan,
                seen.scan(change.kept(), scan),
                seen.scan(change.removed(), scan),
                seen.scan(change.added(), scan));
    }

    @Override
    public boolean descendsFrom(Snapshot snapshot, TableDefinition table, TableVersion earlier) {
        return earlier.snapshot() == IcebergSnapshot.NONE
                || SeenTables.in(snapshot).of(table).ancestors().stream()
                        .anyMatch(each -> each.id() == earlier.snapshot());
    }

    @Override
    public void prepareTarget(Store store, Function<Schema, RefreshableView> view, Cancellation cancellation) {
        IcebergTarget.prepare(store, view, cancellation);
    }

    @Override
    public RemoteTarget target(Snapshot snapshot, RefreshableView view, TableDefinition table) {
        return new IcebergTarget(snapshot, view, table);
    }

    @Override
    public State restored(State saved) {
        return IcebergTarget.markRestored(saved);
    }
}
