package dev.freshet.statement;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCOMPATIBLE_COLUMNS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Partitions;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.Alteration;
import dev.freshet.sql.SqlText;
import dev.freshet.storage.DeduplicationLog;
import dev.freshet.storage.TableWriter;
import dev.freshet.storage.Write;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DROP, DETACH, ATTACH, REPLACE and MOVE PARTITION. Managed views see them as removals and additions; triggered views do not fire. */
final class PartitionChanges {
    private final Execution execution;
    private final Write write;
    private final TableDefinition table;
    private final Analyzer analyzer;

    PartitionChanges(Execution execution, Write write, TableDefinition table) {
        this.execution = execution;
        this.write = write;
        this.table = table;
        this.analyzer = execution.analyzer(write);
    }

    void apply(Alteration.OnPartition command) {
        if (!table.tableEngine().isMergeTree()) {
            throw new QueryException(NOT_IMPLEMENTED, "The engine " + table.engine() + " has no partitions");
        }
        Alteration.Partition partition = command.partition();
        TableDefinition other = command.other() == null ? null : execution.table(write.schema(), command.other());
        if (other != null) {
            requireAlike(other);
        }
        switch (command.action()) {
            case DROP -> drop(partition);
            case DETACH -> {
                if (!write.transaction().hasTable(detached().table())) {
                    write.transaction().createTable(detached());
                }
                write.transaction().insert(detached(), rows(table, table.scan(), partition));
                drop(partition);
            }
            case ATTACH -> {
                if (other != null) {
                    append(table, other, rows(other, other.scan(), partition));
                } else {
                    attachDetached(partition);
                }
            }
            case REPLACE -> replace(requireNonNull(other), partition);
            case MOVE -> {
                Plan rows = write.transaction().materialize(rows(table, table.scan(), partition));
                drop(partition);
                append(requireNonNull(other), table, rows);
            }
        }
    }

    private Plan.Scan detached() {
        return table.scan().from(TableDefinition.detachedName(table.id()));
    }

    private Plan rows(TableDefinition owner, Plan.Scan scan, Alteration.Partition partition) {
        return Plans.filter(scan, new Partitions(analyzer, owner, scan).matches(partition));
    }

    private void drop(Alteration.Partition partition) {
        Plan.Scan scan = table.scan();
        Partitions partitions = new Partitions(analyzer, table, scan);
        Expression matches = partitions.matches(partition);
        if (DeduplicationLog.window(table) > 0) {
            new DeduplicationLog(write, table)
                    .clear(Plans.distinct(Plans.project(
                            Plans.filter(scan, matches), Map.of(new Column("id", Types.STRING), partitions.id()))));
        }
        new TableWriter(write, table, analyzer).delete(scan, matches);
    }

    private void attachDetached(Alteration.Partition partition) {
        Plan.Scan scan = detached();
        Expression matches = new Partitions(analyzer, table, scan).matches(partition);
        if (write.transaction().hasTable(scan.table())) {
            append(table, table, Plans.filter(scan, matches));
            write.transaction().delete(scan, matches);
        }
    }

    private void replace(TableDefinition source, Alteration.Partition partition) {
        Plan rows = write.transaction().materialize(rows(source, source.scan(), partition));
        drop(partition);
        if (append(table, source, rows) == 0 && !execution.settings().get(QuerySettings.REPLACE_FROM_EMPTY)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    source.name()
                            + " has no rows in that partition. To empty it, use DROP PARTITION or set allow_replace_partition_from_empty_source = 1");
        }
    }

    /** The rows become one new block, and keep their order among themselves, which merges go by. */
    private long append(TableDefinition to, TableDefinition from, Plan rows) {
        List<String> names =
                from.storedColumns().stream().map(ColumnDefinition::name).toList();
        List<Column> columns = to.storedColumns().stream()
                .map(column -> rows.columns().get(names.indexOf(column.name())))
                .toList();
        TableWriter writer = new TableWriter(write, to, analyzer);
        return writer.append(writer.stamp(Plans.select(Plans.sort(rows, TableWriter.identity(rows)), columns)));
    }

    private void requireAlike(TableDefinition other) {
        Function<TableDefinition, Set<Field>> columns = each -> each.storedColumns().stream()
                .map(column -> new Field(column.name(), column.type()))
                .collect(Collectors.toSet());
        if (!columns.apply(table).equals(columns.apply(other))) {
            throw new QueryException(
                    INCOMPATIBLE_COLUMNS,
                    "The tables %s and %s have different columns".formatted(table.name(), other.name()));
        }
        Function<TableDefinition, List<Object>> keys = each -> List.of(
                each.sortingKey().stream().map(SqlText::of).toList(),
                Stream.ofNullable(each.layout().partitionBy()).map(SqlText::of).toList());
        if (!other.tableEngine().isMergeTree() || !keys.apply(table).equals(keys.apply(other))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The tables %s and %s have different sorting or partition keys"
                            .formatted(table.name(), other.name()));
        }
    }
}
