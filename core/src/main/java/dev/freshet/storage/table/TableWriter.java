package dev.freshet.storage.table;

import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.MergeRules;
import dev.freshet.analyze.names.Scope;
import dev.freshet.block.Block;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.DoomedRows;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.memory.operator.MemoryTable;
import dev.freshet.engine.memory.operator.Program;
import dev.freshet.engine.memory.operator.Run;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.storage.memory.RowLocator;
import dev.freshet.storage.memory.SnapshotInputs;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one path by which a table's rows change. Each change is a new version. While a view or a stream needs them, removed
 * rows move to its side table; otherwise a removal cuts the history, so a view that registers meanwhile rebuilds.
 */
public final class TableWriter {
    private final Write write;
    private final Transaction transaction;
    private final TableDefinition table;
    private final Analyzer analyzer;
    private boolean locates;

    public TableWriter(Write write, TableDefinition table, Analyzer analyzer) {
        write.requireLocked(table);
        table.requireOwnRows();
        this.write = write;
        this.transaction = write.transaction();
        this.table = table;
        this.analyzer = analyzer;
    }

    /** Lets updates and deletions find their rows by an index in memory. The caller must then expect {@link RowLocator.Outdated}. */
    public TableWriter locating() {
        locates = true;
        return this;
    }

    public static void create(Write write, TableDefinition table) {
        write.transaction().createTable(table.scan());
        write.transaction().createTable(RemovedRows.scan(table));
    }

    public static void drop(Write write, TableDefinition table) {
        write.requireLocked(table);
        write.transaction().dropTable(table.storedName());
        write.transaction().dropTable(TableDefinition.removedName(table.id()));
        write.transaction().dropTable(TableDefinition.detachedName(table.id()));
        write.transaction().dropTable(TableDefinition.mergedName(table.storedName()));
        new DeduplicationLog(write, table).clear();
    }

    private TableVersion version() {
        return write.state().version(table.id());
    }

    private Expression nextVersion() {
        return Expressions.literal(version().version() + 1);
    }

    private boolean isConsumed() {
        return new Consumers(write.state(), table).wantRemovedRows();
    }

    private void advance(long added, long removed) {
        if (added + removed > 0) {
            publish(version().next(added, removed, removed > 0 && isConsumed(), write.now()));
        }
    }

    private void publish(TableVersion next) {
        write.change(state -> state.withVersion(table.id(), next));
    }

    /** Gives rows that have the table's stored columns the hidden ones too, as the next block. */
    public Plan stamp(Plan rows) {
        return stamp(rows, nextVersion());
    }

    public static Plan stamp(Plan rows, Expression version) {
        Column number = new Column("number", Types.INT64);
        Map<Column, Expression> outputs = Plans.identity(rows.columns());
        outputs.put(HiddenColumn.BLOCK_NUMBER.column(), version);
        outputs.put(HiddenColumn.BLOCK_OFFSET.column(), Expressions.call("minus", number, Expressions.literal(1)));
        outputs.put(HiddenColumn.WRITTEN.column(), version);
        return Plans.project(Plans.numbered(rows, number, List.of(), List.of()), outputs);
    }

    /** Appends rows that were just stamped, and returns their number. */
    public long append(Plan block) {
        write.requireRoom();
        Plan.Scan scan = table.scan();
        Plan rows = sorted(block, List.of(HiddenColumn.BLOCK_OFFSET.in(block)));
        ChangeCapture capture = ChangeCapture.of(write, table).orElse(null);
        boolean isSmall = !Plans.isEmpty(block) && ChangeCapture.isSmall(block);
        Batch known = isSmall ? inMemory(rows, Map.of()) : null;
        // Without rows, the memory engine has not yet declined the types that it cannot hold.
        known = known != null && known.size() == 0 ? null : known;
        if (known != null) {
            transaction.insertLater(scan, known);
        } else if (isSmall && capture != null) {
            Plan.Scan wanted = capture.wanted(scan);
            known = BlockConversion.toBatch(transaction.insertReturning(scan, rows, wanted));
            scan = wanted;
        }
        long added = known == null
                ? transaction.insertInRuns(
                        scan,
                        rows,
                        source -> write.state().version(source.tableId()).rows())
                : known.size();
        advance(added, 0);
        if (capture != null && known != null) {
            capture.inserted(scan, known);
        }
        return added;
    }

    /**
     * Computes a few rows in the memory engine, if it can. DuckDB then has no INSERT to plan, and statements that share a commit share one too.
     *
     * @param tables are those that the plan may scan, by their names
     */
    private @Nullable Batch inMemory(Plan rows, Map<String, MemoryTable> tables) {
        if (!write.store().part(MemoryBudget.class).isOn()) {
            return null;
        }
        Run.Inputs inputs = new SnapshotInputs(
                write,
                scan -> Optional.ofNullable(tables.get(scan.table()))
                        .orElseThrow(() -> new Declined("it reads a table")));
        try {
            return new Program()
                    .run(
                            rows,
                            new Run(inputs, new Run.Limits(Long.MAX_VALUE, Long.MAX_VALUE, 0), write.cancellation()));
        } catch (Declined declined) {
            return null;
        }
    }

    /** Removes some of the scan's rows and adds what the function makes of them, which keeps their identities. Returns how many went. */
    public long replace(Plan.Scan scan, Plan rows, UnaryOperator<Plan> replacement) {
        Plan old = transaction.materialize(rows);
        log(scan, old);
        long removed = transaction.deleteMatching(scan, identity(scan), old, identity(scan));
        Map<Column, Expression> outputs = Plans.identity(scan.columns());
        outputs.put(HiddenColumn.WRITTEN.in(scan), nextVersion());
        advance(
                removed == 0
                        ? 0
                        : transaction.insert(table.scan(), sorted(Plans.project(replacement.apply(old), outputs))),
                removed);
        return removed;
    }

    /** As {@link #replace}, where the rows that the function leaves out are deleted and not merged. */
    long rewrite(Plan.Scan scan, Plan rows, UnaryOperator<Plan> replacement) {
        if (!MergedRows.exist(transaction, table)) {
            return replace(scan, rows, replacement);
        }
        Plan old = transaction.materialize(rows);
        long removed = replace(scan, old, replacement);
        if (removed > 0) {
            forgetMerged(scan, old, Plans.empty(scan.columns()));
        }
        return removed;
    }

    private void forgetMerged(Plan.Scan scan, Plan deleted, Plan named) {
        MergedRows.forget(transaction, table, scan, MergeRules.keys(analyzer, table, scan), deleted, named);
    }

    /** Removes some of the scan's rows, and returns their number. */
    public long remove(Plan.Scan scan, Plan rows) {
        return rewrite(scan, rows, old -> Plans.empty(old.columns()));
    }

    /** For each of the rows, which have the stored columns, removes one with the same values. */
    public void removeEqual(Plan rows) {
        Plan.Scan scan = table.scan();
        Plan doomed = transaction.materialize(rows);
        List<Expression> values =
                Expressions.exactly(scan.columns().subList(0, doomed.columns().size()));
        Map<Column, Expression> exact = new LinkedHashMap<>();
        Expressions.exactly(doomed.columns()).forEach(value -> exact.put(new Column("value", value.type()), value));
        Plan unwanted = Plans.project(doomed, exact);
        Column copy = new Column("copy", Types.INT64);
        Plan candidates = Plans.numbered(
                Plans.matching(Plan.Join.Kind.SEMI, scan, values, unwanted, unwanted.columns()),
                copy,
                values,
                List.of());
        Plan wanted = Plans.numbered(unwanted, copy.copy(), List.copyOf(unwanted.columns()), List.of());
        Plan found = Plans.matching(
                Plan.Join.Kind.SEMI, candidates, Lists.concat(values, List.of(copy)), wanted, wanted.columns());
        long removed = remove(scan, Plans.select(found, scan.columns()));
        if (!Long.valueOf(removed).equals(transaction.aggregate(doomed, AggregateCall.countRows()))) {
            throw new QueryException(LOGICAL_ERROR, table.name() + " lacks rows that were to be removed");
        }
    }

    /** Rows in the order of the sorting key, which lets DuckDB skip row groups; equal ones in the order of insertion. */
    private Plan sorted(Plan rows) {
        return sorted(rows, identity(rows));
    }

    private Plan sorted(Plan rows, List<Column> arrival) {
        if (table.sortingKey().isEmpty() && !table.tableEngine().merges()) {
            return rows;
        }
        return Plans.sort(rows, Lists.concat(sortingKey(rows), arrival));
    }

    private List<Expression> sortingKey(Plan rows) {
        Scope scope = analyzer.scope(table, rows);
        return table.sortingKey().stream()
                .map(part -> analyzer.scalar(part, scope))
                .toList();
    }

    public static List<Column> identity(Plan rows) {
        return List.of(HiddenColumn.BLOCK_NUMBER.in(rows), HiddenColumn.BLOCK_OFFSET.in(rows));
    }

    /** Removes the rows of the scan that meet the condition, and with them the rows that were merged into them. */
    public void delete(Plan.Scan scan, Expression condition) {
        if (!MergedRows.exist(transaction, table)) {
            deleteKeepingParts(scan, condition);
            return;
        }
        Plan doomed = transaction.materialize(Plans.filter(scan, condition));
        Plan named = transaction.materialize(MergedRows.meeting(scan, condition));
        advance(0, remove(scan, condition, doomed));
        forgetMerged(scan, doomed, named);
    }

    /** Removes the rows of the scan that meet the condition. Append-only streams still get the rows that were merged into them. */
    public void deleteKeepingParts(Plan.Scan scan, Expression condition) {
        if (!Expressions.hasSubquery(condition)) {
            move(scan, condition, null, true);
            return;
        }
        Plan doomed = Plans.filter(scan, condition);
        advance(0, remove(scan, condition, transaction.materialize(doomed)));
    }

    /**
     * Removes the rows that meet a condition without subqueries, and adds their successors, all in one statement.
     *
     * @param successors gives the scan's columns new values and passes any others on. It is null for a deletion.
     * @param repeats says that it gives the same values when it is evaluated again
     */
    private void move(Plan.Scan scan, Expression condition, @Nullable UnaryOperator<Plan> successors, boolean repeats) {
        Optional<RowLocator> locator = Optional.of(scan)
                .filter(any -> locates)
                .map(any -> new RowLocator(
                        write, table, scan, condition, () -> List.copyOf(Expressions.columns(sortingKey(scan)))));
        DoomedRows doomed = locator.map(RowLocator::rows).orElseGet(() -> new DoomedRows(scan, null, condition));
        Function<Plan, List<Transaction.Insertion>> insertions = rows -> Stream.concat(
                        Stream.ofNullable(isConsumed() ? logging(scan, rows) : null),
                        Stream.ofNullable(successors)
                                .map(each -> new Transaction.Insertion(table.scan(), each.apply(rows))))
                .toList();
        LongConsumer finish = count -> {
            locator.ifPresent(each -> each.changed(count));
            advance(successors == null ? 0 : count, count);
        };
        Optional<ChangeCapture> capture = repeats ? ChangeCapture.of(write, table) : Optional.empty();
        boolean areFew = locator.isPresent()
                && locator.get().expected().orElse(Integer.MAX_VALUE) <= ChangeCapture.MAX_INSERTED_ROWS;
        if (capture.isPresent()
                && areFew
                && scan.columns().stream().allMatch(column -> LongForm.holds(column.type()))) {
            moveThroughMemory(locator.get(), doomed, successors, capture.get(), finish);
        } else if (capture.isPresent()) {
            capture.get().move(doomed, insertions, successors, finish);
        } else if (successors != null || isConsumed()) {
            finish.accept(transaction.move(doomed, insertions));
        } else {
            finish.accept(transaction.delete(doomed));
        }
    }

    /**
     * An update removes the rows and adds them again, with their identity and some new values.
     *
     * @param drawn are values that the assignments share. Each is computed once for a row, and may use those before it.
     */
    public void update(
            Plan.Scan scan, Expression condition, Map<Column, Expression> drawn, Map<Column, Expression> assignments) {
        Map<Column, Expression> newValues = new LinkedHashMap<>();
        Map<Column, Expression> outputs = Plans.identity(scan.columns());
        assignments.forEach((column, value) -> {
            Column computed = column.copy();
            newValues.put(computed, value);
            outputs.put(column, computed);
        });
        outputs.put(HiddenColumn.WRITTEN.in(scan), nextVersion());
        UnaryOperator<Plan> withNewValues = rows -> Plans.extend(Plans.extendInTurn(rows, drawn), newValues);
        List<Expression> values = Lists.concat(drawn.values(), assignments.values());
        if (Expressions.hasSubquery(condition) || values.stream().anyMatch(Expressions::hasSubquery)) {
            Plan rows = transaction.materialize(withNewValues.apply(Plans.filter(scan, condition)));
            long count = remove(scan, condition, rows);
            if (count > 0) {
                transaction.insert(table.scan(), Plans.project(rows, outputs));
            }
            advance(count, count);
            return;
        }
        UnaryOperator<Plan> successors = rows -> {
            Map<Column, Expression> all = Plans.identity(rows.columns());
            all.putAll(outputs);
            return Plans.project(withNewValues.apply(rows), all);
        };
        move(scan, condition, successors, values.stream().allMatch(TableWriter::isRepeatable));
    }

    /** The same, where a function gives each of the rows its new values, and passes any other columns on. Nothing may have a subquery. */
    public void update(Plan.Scan scan, Expression condition, UnaryOperator<Plan> withNewValues) {
        UnaryOperator<Plan> successors = rows -> {
            Map<Column, Expression> all = Plans.identity(rows.columns());
            all.put(HiddenColumn.WRITTEN.in(scan), nextVersion());
            return Plans.project(withNewValues.apply(rows), all);
        };
        move(scan, condition, successors, true);
    }

    /** Whether the condition picks the same rows when it is evaluated again. */
    private static boolean isRepeatable(Expression condition) {
        return !Expressions.hasSubquery(condition) && !Expressions.has(condition, Stability.VOLATILE);
    }

    /** A few rows come back from their deletion and go out again as values, since DuckDB takes longer to plan the one statement than to run three. */
    private void moveThroughMemory(
            RowLocator locator,
            DoomedRows doomed,
            @Nullable UnaryOperator<Plan> successors,
            ChangeCapture capture,
            LongConsumer finish) {
        Plan.Scan scan = doomed.table();
        Block deleted = transaction.deleteReturning(locator.unverified().orElse(doomed));
        Batch old = BlockConversion.toBatch(deleted);
        locator.verify(old);

        if (isConsumed()) {
            insertFrom(logging(scan, scan), scan, deleted, old);
        }
        Batch added = successors == null
                ? Batch.nulls(0, scan.columns().size())
                : insertFrom(new Transaction.Insertion(table.scan(), successors.apply(scan)), scan, deleted, old);
        finish.accept(deleted.size());
        capture.moved(scan, old, added);
    }

    /** Runs an insertion in which the scan stands for the given rows, which come in both forms, and returns what it has inserted. */
    private Batch insertFrom(Transaction.Insertion insertion, Plan.Scan scan, Block given, Batch converted) {
        Batch rows = inMemory(
                insertion.rows(),
                Map.of(scan.table(), MemoryTable.of(List.copyOf(scan.stored().values()), converted)));
        if (rows == null) {
            Plan values = Plans.rename(Plans.constants(Plans.fields(scan), given.rows()), scan.columns());
            return BlockConversion.toBatch(transaction.insertReturning(
                    insertion.table(), Plans.replaceScans(insertion.rows(), any -> values), insertion.table()));
        }
        if (rows.size() > 0) {
            transaction.insertLater(insertion.table(), rows);
        }
        return rows;
    }

    private void log(Plan.Scan scan, Plan rows) {
        if (isConsumed()) {
            Transaction.Insertion logging = logging(scan, rows);
            transaction.insert(logging.table(), logging.rows());
        }
    }

    private Transaction.Insertion logging(Plan.Scan scan, Plan rows) {
        return new Transaction.Insertion(
                RemovedRows.scan(table),
                RemovedRows.stamp(Plans.select(rows, scan.columns()), nextVersion(), write.now()));
    }

    private long remove(Plan.Scan scan, Expression condition, Plan rows) {
        log(scan, rows);
        // Finding rows by their identity reads that of every row, whereas the condition often prunes.
        return isRepeatable(condition)
                ? transaction.delete(scan, condition)
                : transaction.deleteMatching(scan, identity(scan), rows, identity(scan));
    }

    /** Empties the table. Only a stream needs its rows logged: a view rebuilds from nothing more quickly than it subtracts. */
    public void truncate() {
        new DeduplicationLog(write, table).clear();
        if (table.tableEngine().merges()) {
            transaction.dropTable(TableDefinition.mergedName(table.storedName()));
        }
        TableVersion before = version();
        if (new Consumers(write.state(), table).have(Consumers.Need.CHANGES)) {
            delete(table.scan(), Expressions.TRUE);
        } else if (before.rows() > 0) {
            create(write, table);
            TableVersion next = before.next(0, before.rows(), false, write.now());
            publish(next.forgetting(next.version(), 0));
        }
    }

    /** Empties the table for columns that have nothing to do with the present ones. This cuts its history. */
    public void startAnewAs(TableDefinition next) {
        create(write, next);
        TableVersion emptied = version().next(0, version().rows(), false, write.now());
        publish(emptied.forgetting(emptied.version(), 0));
    }

    /** Stores the rows in key order, without the space of removed ones. Their history stays, so this is no change. */
    public void recluster() {
        Plan.Scan scan = table.scan();
        transaction.rewriteTable(scan, sorted(scan));
    }
}
