package dev.freshet.system.tables;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.table.Partitions;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Place;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import dev.freshet.type.Types;
import dev.freshet.view.managed.VersionedSources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** system.parts. There are no parts here, so it has one active row for each partition that holds rows. */
final class PartsTable {
    private static final String STRUCTURE = """
 database String, table String, partition String, partition_id String, name String, active UInt8, rows UInt64, engine String,
 bytes_on_disk UInt64, bytes UInt64, data_compressed_bytes UInt64, data_uncompressed_bytes UInt64, modification_time DateTime,
 disk_name String, primary_key_bytes_in_memory UInt64, marks_bytes UInt64""";

    private PartsTable() {}

    static Plan plan(Snapshot snapshot, TableSizes.Measure sizes) {
        Analyzer analyzer = VersionedSources.analyzer(snapshot);
        List<Column> columns = Rows.table(STRUCTURE, Stream.empty()).columns();
        return Plans.union(
                columns,
                snapshot.schema().tables().stream()
                        .filter(table -> table.tableEngine().isMergeTree()
                                && !Place.isTemporary(table.name().database())
                                && snapshot.state().version(table.id()).rows() > 0)
                        .map(table -> partitions(
                                table,
                                analyzer,
                                columns,
                                sizes,
                                snapshot.state().version(table.id()).changedAt()))
                        .toList());
    }

    private static Plan partitions(
            TableDefinition table, Analyzer analyzer, List<Column> columns, TableSizes.Measure sizes, long changedAt) {
        Plan scan = table.scan();
        Partitions partitions = new Partitions(analyzer, table, scan);
        List<Column> keys = partitions.key().stream()
                .map(key -> new Column("key", key.type()))
                .toList();
        Map<Expression, Expression> grouped = new HashMap<>();
        IntStream.range(0, keys.size())
                .forEach(i -> grouped.put(partitions.key().get(i), keys.get(i)));
        Column count = new Column("count", Types.INT64);
        Expression id = Expressions.replace(partitions.id(), grouped);
        Expression onDisk = times(count, sizes.rowBytes(table) * sizes.compression());
        Expression none = Expressions.cast(Expressions.literal(0), Types.UINT64);
        return Plans.project(
                new Plan.Aggregate(scan, Maps.zip(keys, partitions.key()), Map.of(count, AggregateCall.countRows())),
                Maps.zip(
                        columns,
                        List.of(
                                Expressions.literal(table.name().database()),
                                Expressions.literal(table.name().table()),
                                Expressions.replace(partitions.text(), grouped),
                                id,
                                id,
                                Expressions.TRUE,
                                Expressions.cast(count, Types.UINT64),
                                Expressions.literal(table.engine()),
                                onDisk,
                                onDisk,
                                onDisk,
                                times(count, sizes.rowBytes(table)),
                                Expressions.call("toDateTime", Expressions.literal(changedAt / 1000)),
                                Expressions.literal("default"),
                                none,
                                none)));
    }

    private static Expression times(Column count, double bytes) {
        return Expressions.cast(
                Expressions.call(
                        "ceil",
                        Expressions.call(
                                "multiply",
                                count,
                                Expressions.cast(Expressions.literal(Double.toString(bytes)), Types.FLOAT64))),
                Types.UINT64);
    }
}
