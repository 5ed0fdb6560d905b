package dev.freshet.statement.dml;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INCOMPATIBLE_COLUMNS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.MergeRules;
import dev.freshet.analyze.table.Partitions;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.connector.RemoteKind;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.mirror.MirroredTables;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Attachments;
import dev.freshet.storage.table.DeduplicationLog;
import dev.freshet.storage.table.Origins;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DROP, DETACH, ATTACH, REPLACE and MOVE PARTITION. Managed views see them as removals and additions; triggered views do not fire. */
public final class PartitionChanges {
    /** Each stretch costs a statement, so beyond this many the blocks that a receipt may cover or a rollback may take are no longer kept apart. */
    private static final int MAX_STRETCHES = 200;

    private final Caller caller;
    private final Write write;
    private final TableDefinition table;
    private final Analyzer analyzer;

    public PartitionChanges(Caller caller, Analyzer analyzer, Write write, TableDefinition table) {
        this.caller = caller;
        this.write = write;
        this.table = table;
        this.analyzer = analyzer;
    }

    public void apply(Alteration.OnPartition command) {
        if (!table.tableEngine().isMergeTree()) {
            throw new QueryException(NOT_IMPLEMENTED, "The engine " + table.engine() + " has no partitions");
        }
        Alteration.Partition partition = command.partition();
        TableDefinition other = command.other() == null ? null : caller.table(write.schema(), command.other());
        if (other != null) {
            requireAlike(other);
            MirroredTables.requireCurrent(write.state(), other, caller.authority());
        }
        switch (command.action()) {
            case DROP -> drop(partition);
            case DETACH -> detach(partition);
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
        new TableWriter(write, table, analyzer).delete(scan, forgetBlocks(scan, partition));
    }

    /** Takes the partition out of the deduplication window, and returns the condition for its rows. */
    private Expression forgetBlocks(Plan.Scan scan, Alteration.Partition partition) {
        Partitions partitions = new Partitions(analyzer, table, scan);
        Expression matches = partitions.matches(partition);
        if (DeduplicationLog.window(table) > 0) {
            new DeduplicationLog(write, table).clear(id -> partitions.isIdOf(id, partition));
        }
        return matches;
    }

    /** A row that is put aside has, in place of the version that wrote it, the one that detached it. */
    private void detach(Alteration.Partition partition) {
        if (!write.transaction().hasTable(detached().table())) {
            write.transaction().createTable(detached());
        }
        Plan.Scan scan = table.scan();
        write.transaction()
                .insert(
                        detached(),
                        Attachments.detach(write, table, scan, rows(table, scan, partition), remoteCursors()));
        new TableWriter(write, table, analyzer).deleteKeepingParts(scan, forgetBlocks(scan, partition));
    }

    /** The views that append the table's new rows to a remote table, which also keeps their cursors. */
    private Stream<RefreshableView> remoteReaders() {
        return Attachments.readers(write.schema(), table).stream()
                .filter(RefreshableView.class::isInstance)
                .map(RefreshableView.class::cast)
                .filter(write.schema()::writesRemote);
    }

    /** Asks the targets of those views how far each has read the table, and gives the versions by view. */
    private Map<Long, Long> remoteCursors() {
        return remoteReaders().collect(Collectors.toMap(RefreshableView::id, view -> {
            TableDefinition target = write.schema().writable(view.name());
            return RemoteKind.of(target)
                    .target(write, view, target)
                    .cursors()
                    .getOrDefault(table.id(), TableVersion.NEW)
                    .version();
        }));
    }

    /** The rows from a place on, in the order of block and detachment, that the same readers have had or may yet acknowledge. */
    private record Stretch(long block, long detachedAt, Attachments.Past past) {
        Expression isReached(Plan rows) {
            return Expressions.call(
                    "greaterOrEquals",
                    Expressions.call("tuple", HiddenColumn.BLOCK_NUMBER.in(rows), HiddenColumn.WRITTEN.in(rows)),
                    Expressions.call("tuple", Expressions.literal(block), Expressions.literal(detachedAt)));
        }
    }

    private List<Stretch> stretches(Plan rows) {
        BiFunction<Long, Long, Attachments.Past> pasts = Attachments.pasts(
                write.state(), table, remoteReaders().map(ViewDefinition::id).collect(Collectors.toSet()));
        List<Column> place = List.of(HiddenColumn.BLOCK_NUMBER.in(rows), HiddenColumn.WRITTEN.in(rows));
        List<Stretch> stretches = new ArrayList<>();
        write.transaction().forEachRow(Plans.sort(Plans.distinct(Plans.select(rows, place)), place), row -> {
            long block = (Long) requireNonNull(row.get(0));
            long detachedAt = (Long) requireNonNull(row.get(1));
            Attachments.Past past = pasts.apply(detachedAt, block);
            Stretch last = stretches.isEmpty() ? null : stretches.get(stretches.size() - 1);
            if (last == null
                    || !last.past.readers().equals(past.readers())
                    || (!last.past.equals(past) && stretches.size() < MAX_STRETCHES)) {
                stretches.add(new Stretch(block, detachedAt, past));
            } else {
                stretches.set(
                        stretches.size() - 1, new Stretch(last.block, last.detachedAt, last.past.sharedWith(past)));
            }
        });
        return stretches;
    }

    private void attachDetached(Alteration.Partition partition) {
        Plan.Scan scan = detached();
        Expression matches = new Partitions(analyzer, table, scan).matches(partition);
        if (!write.transaction().hasTable(scan.table())) {
            return;
        }

        Column detachedAt = HiddenColumn.WRITTEN.in(scan);
        Plan rows = Plans.filter(scan, matches);
        Map<Long, Attachments.Past> known = new TreeMap<>();
        List<Stretch> stretches = stretches(rows);
        for (int i = 0; i < stretches.size(); i++) {
            Expression inside = Expressions.and(List.of(
                    stretches.get(i).isReached(rows),
                    i + 1 == stretches.size()
                            ? Expressions.TRUE
                            : Expressions.isNotTrue(stretches.get(i + 1).isReached(rows))));
            append(table, table, Plans.filter(rows, inside));
            known.put(write.state().version(table.id()).version(), stretches.get(i).past);
        }
        write.transaction().delete(scan, matches);
        Attachments.attached(
                write,
                table,
                known,
                write.transaction().rows(Plans.distinct(Plans.select(scan, List.of(detachedAt)))).stream()
                        .map(row -> (Long) requireNonNull(row.get(0)))
                        .collect(Collectors.toSet()));
    }

    private void replace(TableDefinition source, Alteration.Partition partition) {
        Plan rows = write.transaction().materialize(rows(source, source.scan(), partition));
        if (Long.valueOf(0).equals(write.transaction().aggregate(rows, AggregateCall.countRows()))
                && !caller.settings().get(QuerySettings.REPLACE_FROM_EMPTY)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    source.name()
                            + " has no rows in that partition. To empty it, use DROP PARTITION or set allow_replace_partition_from_empty_source = 1");
        }
        if (Attachments.readers(write.schema(), table).isEmpty()) {
            drop(partition);
            append(table, source, rows);
            return;
        }
        Plan.Scan scan = table.scan();
        Plan old = Plans.filter(scan, forgetBlocks(scan, partition));
        Plan incoming = Plans.select(
                rows,
                Lists.concat(
                        columnsFor(table, source, rows),
                        rows.columns()
                                .subList(
                                        table.storedColumns().size(),
                                        rows.columns().size())));
        // A row that comes back as it was stays, or the table's readers would get it a second time.
        Plan added = write.transaction().materialize(unmatched(incoming, old));
        new TableWriter(write, table, analyzer).remove(scan, unmatched(old, incoming));
        append(table, table, added);
    }

    /**
     * The rows for which the other side has no equal one left. A merge goes by the order of rows, so there one must also be alone with
     * its key on both sides.
     */
    private Plan unmatched(Plan rows, Plan others) {
        Column copy = new Column("copy", Types.INT64);
        Column otherCopy = copy.copy();
        Plan partners = counted(others, otherCopy);
        if (table.tableEngine().merges()) {
            partners = Plans.filter(partners, Expressions.call("equals", otherCopy, Expressions.literal(1)));
        }
        Map<Column, Expression> keys = new LinkedHashMap<>();
        Lists.concat(values(others), List.of(otherCopy)).forEach(key -> keys.put(new Column("key", key.type()), key));
        return Plans.select(
                Plans.matching(
                        Plan.Join.Kind.ANTI,
                        counted(rows, copy),
                        Lists.concat(values(rows), List.of(copy)),
                        Plans.project(partners, keys),
                        List.copyOf(keys.keySet())),
                rows.columns());
    }

    private List<Expression> values(Plan rows) {
        return Expressions.exactly(
                rows.columns().subList(0, table.storedColumns().size()));
    }

    /** Adds each row's place among its equals, or in a merging table the number of rows with its key. */
    private Plan counted(Plan rows, Column count) {
        WindowCall call = table.tableEngine().merges()
                ? new WindowCall(AggregateCall.countRows(), MergeRules.keys(analyzer, table, rows), List.of(), null)
                : WindowCall.rowNumber(
                        values(rows),
                        TableWriter.identity(rows).stream()
                                .map(SortKey::ascending)
                                .toList());
        return new Plan.Windowed(rows, Map.of(count, call));
    }

    /** The rows become one new block, and keep their order among themselves, which merges go by. */
    private void append(TableDefinition to, TableDefinition from, Plan rows) {
        TableWriter writer = new TableWriter(write, to, analyzer);
        Plan ordered = Plans.sort(rows, TableWriter.identity(rows));
        if (writer.append(writer.stamp(Plans.select(ordered, columnsFor(to, from, rows)))) > 0) {
            Origins.noteDirect(write, to);
        }
    }

    private static List<Column> columnsFor(TableDefinition to, TableDefinition from, Plan rows) {
        List<String> names =
                from.storedColumns().stream().map(ColumnDefinition::name).toList();
        return to.storedColumns().stream()
                .map(column -> rows.columns().get(names.indexOf(column.name())))
                .toList();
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
