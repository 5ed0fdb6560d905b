package dev.freshet.iceberg;

import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergFiles;
import dev.freshet.iceberg.client.IcebergSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotAncestryValidator;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.LocationProvider;

/** Working files that are to join a table, whose metadata was this when they were written. */
record StagedFiles(
        IcebergAddress address,
        Home home,
        TableMetadata metadata,
        Function<Iterable<Snapshot>, List<IcebergSnapshot>> describe,
        List<FileWriter.Written> written)
        implements IcebergFiles {
    private static final System.Logger LOG = System.getLogger(StagedFiles.class.getName());

    @Override
    public long rows() {
        return written.stream().mapToLong(file -> file.metrics().recordCount()).sum();
    }

    @Override
    public long commit(
            boolean replaces,
            Map<String, String> summary,
            Map<String, String> properties,
            Predicate<List<IcebergSnapshot>> guard) {
        return Failures.translate(address, () -> {
            TableOperations operations = home.load();
            if (!Objects.equals(operations.current().uuid(), metadata.uuid())) {
                throw new ValidationException("It was dropped and created again meanwhile");
            }
            TableFiles io = (TableFiles) operations.io();
            List<DataFile> files = new ArrayList<>();
            Transaction transaction = new BaseTable(operations, address.toString(), report -> {}).newTransaction();
            boolean mayStand = false;
            try {
                written.forEach(file -> files.add(upload(file, operations.locationProvider(), io)));
                SnapshotUpdate<?> update = replaces ? overwrite(transaction, files) : append(transaction, files);
                summary.forEach(update::set);
                update.validateWith(validator(guard));
                update.commit();
                long snapshot = transaction.table().currentSnapshot().snapshotId();
                if (!properties.isEmpty()) {
                    UpdateProperties changes = transaction.updateProperties();
                    properties.forEach(changes::set);
                    changes.commit();
                }
                mayStand = true;
                transaction.commitTransaction();
                return snapshot;
            } catch (RuntimeException failure) {
                if (!mayStand || failure instanceof CommitFailedException || failure instanceof ValidationException) {
                    discard(files, io);
                }
                throw failure;
            }
        });
    }

    private static AppendFiles append(Transaction transaction, List<DataFile> files) {
        AppendFiles append = transaction.newAppend();
        files.forEach(append::appendFile);
        return append;
    }

    private static OverwriteFiles overwrite(Transaction transaction, List<DataFile> files) {
        OverwriteFiles overwrite = transaction
                .newOverwrite()
                .overwriteByRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue());
        files.forEach(overwrite::addFile);
        return overwrite;
    }

    /** Without one, the library would put a stale append on top of whatever has come since. */
    private SnapshotAncestryValidator validator(Predicate<List<IcebergSnapshot>> guard) {
        return new SnapshotAncestryValidator() {
            @Override
            public boolean validate(Iterable<Snapshot> ancestors) {
                return guard.test(describe.apply(ancestors));
            }

            @Override
            public String errorMessage() {
                return "the view's cursor has moved since this run began";
            }
        };
    }

    private DataFile upload(FileWriter.Written file, LocationProvider locations, TableFiles io) {
        String name = UUID.randomUUID() + ".parquet";
        PartitionKey partition = file.partition();
        String location = partition == null
                ? locations.newDataLocation(name)
                : locations.newDataLocation(metadata.spec(), partition, name);
        DataFiles.Builder described = DataFiles.builder(metadata.spec())
                .withPath(location)
                .withFormat(FileFormat.PARQUET)
                .withFileSizeInBytes(file.path().toFile().length())
                .withMetrics(file.metrics());
        io.upload(file.path(), location);
        return (partition == null ? described : described.withPartition(partition)).build();
    }

    private static void discard(List<DataFile> files, TableFiles io) {
        try {
            files.forEach(file -> io.deleteFile(file.location()));
        } catch (RuntimeException failure) {
            LOG.log(System.Logger.Level.WARNING, "Data files of a commit that failed are left behind", failure);
        }
    }
}
