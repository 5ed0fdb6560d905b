package dev.freshet.system.tables;

import dev.freshet.plan.Plan;
import dev.freshet.storage.folder.DiskSpace;
import dev.freshet.system.Activities;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.system.Visibility;
import java.io.File;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** The system tables from which monitoring tools learn of the disk and the load. */
final class MachineTables {
    /** Merges take a fraction of a second and keep no state that could be shown. */
    private static final String MERGES =
            "database String, table String, elapsed Float64, progress Float64, num_parts UInt64, result_part_name String, partition_id String, is_mutation UInt8, total_size_bytes_compressed UInt64, bytes_read_uncompressed UInt64, bytes_written_uncompressed UInt64, rows_read UInt64, rows_written UInt64, memory_usage UInt64";

    private MachineTables() {}

    static void addTo(SystemCatalog catalog, DiskSpace disk, Activities activities) {
        catalog.add("disks", Visibility.GRANTED, read -> disks(disk));
        catalog.add(
                "storage_policies",
                Visibility.OPEN,
                read -> Rows.table(
                        "policy_name String, volume_name String, volume_priority UInt64, disks Array(String)",
                        Stream.of(Rows.row("default", "default", BigInteger.ONE, List.of("default")))));
        catalog.add("merges", Visibility.OPEN, read -> Rows.table(MERGES, Stream.empty()));
        catalog.add("metrics", Visibility.GRANTED, read -> metrics(read, activities));
    }

    private static Plan disks(DiskSpace disk) {
        File folder = disk.folder();
        return Rows.table(
                "name String, path String, free_space UInt64, total_space UInt64, unreserved_space UInt64, keep_free_space UInt64, type String",
                Stream.of(Rows.row(
                        "default",
                        folder.getAbsolutePath() + File.separator,
                        BigInteger.valueOf(folder.getUsableSpace()),
                        BigInteger.valueOf(folder.getTotalSpace()),
                        BigInteger.valueOf(Math.max(0, disk.spareBytes())),
                        BigInteger.valueOf(disk.reserve()),
                        "Local")));
    }

    private static Plan metrics(SystemCatalog.Request read, Activities activities) {
        Runtime java = Runtime.getRuntime();
        return Rows.table(
                "metric String, value Int64, description String",
                Stream.of(
                        Rows.row(
                                "Query",
                                (long) activities.running(read.reader(), true).size(),
                                "Statements that are running."),
                        Rows.row(
                                "AttachedDatabase",
                                read.schema().listedDatabases().count(),
                                "Databases."),
                        Rows.row(
                                "AttachedTable",
                                (long) read.schema().tables().size(),
                                "Tables, with those that views keep."),
                        Rows.row(
                                "HeapBytes",
                                java.totalMemory() - java.freeMemory(),
                                "Java's heap in use, without DuckDB's memory."),
                        Rows.row(
                                "DataBytes",
                                read.snapshot().store().disk().usedBytes(),
                                "The size of the data file and its log.")));
    }
}
