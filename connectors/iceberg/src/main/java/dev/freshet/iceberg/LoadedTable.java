package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.external.spark.IcebergName;
import dev.freshet.external.spark.IcebergSlice;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergChange;
import dev.freshet.iceberg.client.IcebergFiles;
import dev.freshet.iceberg.client.IcebergRows;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.iceberg.client.IcebergTable;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;

/** One version of a table's metadata. */
final class LoadedTable implements IcebergTable {
    private final IcebergAddress address;
    private final Home home;
    private final TableMetadata metadata;
    private final TableFiles files;
    private final Table table;
    private final Footers footers;
    private final Storages storages;
    private final List<ColumnDefinition> columns;

    LoadedTable(IcebergAddress address, Home home, TableOperations operations, Footers footers, Storages storages) {
        this.address = address;
        this.home = home;
        this.metadata = operations.current();
        this.files = (TableFiles) operations.io();
        this.table = new BaseTable(new StaticTableOperations(metadata, files), address.toString(), report -> {});
        this.footers = footers;
        this.storages = storages;
        this.columns = Columns.of(metadata.schema());
    }

    @Override
    public List<ColumnDefinition> columns() {
        return columns;
    }

    @Override
    public List<IcebergSnapshot> ancestors() {
        return describe(SnapshotUtil.currentAncestors(table));
    }

    @Override
    public List<IcebergSnapshot> snapshots() {
        return describe(metadata.snapshots()).stream()
                .sorted(Comparator.comparing(IcebergSnapshot::committedAt))
                .toList();
    }

    List<IcebergSnapshot> describe(Iterable<Snapshot> snapshots) {
        Map<Long, Instant> madeCurrent = new HashMap<>();
        metadata.snapshotLog()
                .forEach(entry -> madeCurrent.put(entry.snapshotId(), Instant.ofEpochMilli(entry.timestampMillis())));
        List<IcebergSnapshot> described = new ArrayList<>();
        for (Snapshot each : snapshots) {
            Long parent = each.parentId();
            described.add(new IcebergSnapshot(
                    each.snapshotId(),
                    // ClickHouse gives the first snapshot this parent.
                    parent != null && parent != -1
                            ? parent
                            : isFirst(each) ? IcebergSnapshot.NONE : IcebergSnapshot.UNKNOWN,
                    Columns.number(String.valueOf(each.manifestListLocation())),
                    Instant.ofEpochMilli(each.timestampMillis()),
                    madeCurrent.get(each.snapshotId()),
                    Objects.requireNonNullElse(each.operation(), ""),
                    Objects.requireNonNullElse(each.summary(), Map.of())));
        }
        return described;
    }

    /** Format version 1 has no sequence numbers, so there the first is told by having no rows before it and no older snapshot. */
    private boolean isFirst(Snapshot root) {
        if (root.sequenceNumber() > 0) {
            return root.sequenceNumber() == 1;
        }
        Map<String, String> summary = Objects.requireNonNullElse(root.summary(), Map.of());
        return summary.getOrDefault("total-records", "0").equals(summary.getOrDefault("added-records", "0"))
                && !summary.containsKey("deleted-records")
                && metadata.snapshots().stream().noneMatch(other -> other.timestampMillis() < root.timestampMillis());
    }

    @Override
    public Map<String, String> properties() {
        return metadata.properties();
    }

    long head() {
        Snapshot current = metadata.currentSnapshot();
        return current == null ? IcebergSnapshot.NONE : current.snapshotId();
    }

    @Override
    public IcebergRows rows() {
        return rows(head());
    }

    @Override
    public IcebergRows rows(long snapshot) {
        return rows(new Slice(snapshot, IcebergSnapshot.NONE, null, Set.of()));
    }

    @Override
    public long head(String branch) {
        return requireNonNull(metadata.ref(branch)).snapshotId();
    }

    @Override
    public IcebergName name() {
        return home.name();
    }

    @Override
    public boolean reaches(long snapshot, boolean byIdentity) {
        return snapshot == IcebergSnapshot.NONE
                || snapshot == head()
                || ancestors().stream()
                        .anyMatch(each ->
                                each.parent() == snapshot && (retains(snapshot) || (each.isRewrite() && !byIdentity)));
    }

    boolean retains(long snapshot) {
        return metadata.snapshot(snapshot) != null;
    }

    @Override
    public IcebergChange since(long snapshot, boolean byIdentity) {
        return Failures.translate(address, () -> SnapshotDifference.of(this, snapshot, byIdentity));
    }

    @Override
    public IcebergFiles stage(Plan rows, Transaction transaction) {
        files.requireWritable();
        return Failures.translate(
                address,
                () -> new StagedFiles(
                        address,
                        home,
                        metadata,
                        this::describe,
                        new FileWriter(metadata, reader(transaction)).write(rows)));
    }

    /** The data files of a snapshot, each with the delete files that apply to it. */
    List<FileScanTask> tasks(long snapshot, org.apache.iceberg.expressions.Expression filter) {
        if (snapshot == IcebergSnapshot.NONE) {
            return List.of();
        }
        if (!retains(snapshot)) {
            throw new QueryException(
                    FILE_DOESNT_EXIST, "The snapshot %d of %s has expired".formatted(snapshot, address));
        }
        TableScan scan = table.newScan().ignoreResiduals();
        if (snapshot == head()) {
            return list(scan.filter(filter).planFiles());
        }
        // The library would look the filter's names up in the old snapshot's schema.
        boolean sameSchema = Objects.equals(metadata.snapshot(snapshot).schemaId(), metadata.currentSchemaId());
        return list(
                (sameSchema ? scan.filter(filter) : scan).useSnapshot(snapshot).planFiles());
    }

    /** It needs only the manifests of the new snapshots. */
    List<FileScanTask> appendedAfter(long snapshot) {
        return list(table.newIncrementalAppendScan()
                .fromSnapshotExclusive(snapshot)
                .toSnapshot(head())
                .planFiles());
    }

    /** In a fixed order, since the library plans in several threads. */
    static List<FileScanTask> list(CloseableIterable<FileScanTask> tasks) {
        try (tasks) {
            List<FileScanTask> all = new ArrayList<>();
            tasks.forEach(all::add);
            all.sort(Comparator.comparing((FileScanTask task) ->
                            Objects.requireNonNullElse(task.file().dataSequenceNumber(), 0L))
                    .thenComparing(task -> task.file().location()));
            return all;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    IcebergRows rows(Selection selection) {
        Map<String, NestedField> fields = new HashMap<>();
        IntStream.range(0, columns.size())
                .forEach(i -> fields.put(
                        columns.get(i).storedName(), metadata.schema().columns().get(i)));
        return new IcebergRows() {
            @Override
            public Plan plan(Plan.Scan scan, List<Expression> conditions, Transaction transaction) {
                return Failures.translate(address, () -> {
                    org.apache.iceberg.expressions.Expression filter =
                            new Filters(scan, fields, transaction).of(conditions);
                    TaskReader reader = new TaskReader(metadata, files, reader(transaction), fields);
                    return selection.plan(
                            scan, (slice, part) -> reader.plan(slice.tasks(snapshot -> tasks(snapshot, filter)), part));
                });
            }

            @Override
            public Plan remote(Plan.Scan scan, Function<IcebergSlice, String> names) {
                return Failures.translate(
                        address, () -> selection.plan(scan, new RemoteSlices(table, name(), fields, names)::plan));
            }
        };
    }

    private ParquetReader reader(Transaction transaction) {
        String mapping = metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
        return new ParquetReader(
                footers, storages.workFiles(transaction), mapping == null ? null : NameMappingParser.fromJson(mapping));
    }
}
