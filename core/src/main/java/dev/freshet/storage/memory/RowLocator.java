package dev.freshet.storage.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.DoomedRows;
import dev.freshet.engine.memory.arrangement.ArrangedTable;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.operator.Keys;
import dev.freshet.engine.memory.operator.Program;
import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.function.Stability;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Saves an UPDATE or a DELETE the scan for a key that the table is not sorted by. An index in memory finds the rows, and DuckDB is told where
 * to look for them. It still tests the condition there, and must find as many as memory did. A table gets the index once it is seen to be used that way.
 */
public final class RowLocator {
    /** DuckDB has renumbered rows since memory read them. The write must be rolled back, and the statement run again. */
    public static final class Outdated extends RuntimeException {
        private Outdated() {
            super(null, null, false, false);
        }
    }

    /** A smaller table is scanned in a millisecond or two. */
    private static final long MIN_TABLE_ROWS = 100_000;

    private static final int MAX_FOUND_ROWS = 4096;

    private final Write write;
    private final TableDefinition table;
    private final Plan.Scan scan;
    private final Expression condition;

    /** The key, the version that wrote a row, and the rest of the condition's columns. There are none if the condition has no such key. */
    private final List<Column> columns = new ArrayList<>();

    private @Nullable Keys keys;

    /** Whether DuckDB can prune by the table's order. Then no index is built, though one that is there still tells how many rows will change. */
    private boolean isSorted;

    private OptionalInt expected = OptionalInt.empty();

    /** The rows by their numbers alone, where that is a good way to find them. */
    private @Nullable DoomedRows numbered;

    /** @param order gives the columns of the scan by which the table is sorted */
    public RowLocator(
            Write write, TableDefinition table, Plan.Scan scan, Expression condition, Supplier<List<Column>> order) {
        this.write = write;
        this.table = table;
        this.scan = scan;
        this.condition = condition;
        if (write.state().version(table.id()).rows() >= MIN_TABLE_ROWS
                && write.store().part(MemoryBudget.class).isOn()
                && !Expressions.has(condition, Stability.VOLATILE)
                && !Expressions.hasSubquery(condition)
                && Expressions.columns(condition).stream().allMatch(column -> LongForm.holds(column.type()))) {
            findKey(order.get().stream().findFirst().orElse(null));
        }
    }

    private void findKey(@Nullable Column leading) {
        ExpressionCompiler compiler = new Program().expressions(scan.columns());
        List<Keys> all = Expressions.conjuncts(condition).stream()
                .flatMap(conjunct -> Keys.of(conjunct, compiler).stream())
                .toList();
        List<Column> compared = all.stream()
                .map(each -> scan.columns().get(each.columns().get(0)))
                .toList();
        isSorted = leading != null && compared.contains(leading);
        if (!all.isEmpty()) {
            keys = all.get(0);
            Stream.concat(
                            Stream.of(compared.get(0), HiddenColumn.WRITTEN.in(scan)),
                            Expressions.columns(condition).stream())
                    .distinct()
                    .forEach(columns::add);
        }
    }

    private List<String> names() {
        return columns.stream()
                .map(column -> requireNonNull(scan.stored().get(column)))
                .toList();
    }

    /** The rows that meet the condition, in the form in which DuckDB finds them most quickly. */
    public DoomedRows rows() {
        try {
            ResidentTable resident = keys == null
                            || (isSorted
                                    && write.store().part(MemoryBudget.class).find(table.id(), ResidentTable.class)
                                            == null)
                    ? null
                    : ResidentTable.of(write, table);
            ResidentTable.Version version =
                    resident != null && resident.canLocate(names()) ? resident.at(write, names()) : null;
            if (version != null && version.rowIds() != null) {
                return at(find(version.rows()), version.rowIds());
            }
        } catch (Declined declined) {
            System.getLogger(RowLocator.class.getName())
                    .log(System.Logger.Level.DEBUG, "A table is scanned, as " + declined.reason());
        }
        return new DoomedRows(scan, null, condition);
    }

    /** The rows that {@link #rows} gave, in a form for which DuckDB may read no column. The caller must {@link #verify} what it then finds. */
    public Optional<DoomedRows> unverified() {
        return Optional.ofNullable(numbered);
    }

    /** If as many rows meet the condition as the index found, they are the very same. They have the columns of the scan. */
    public void verify(Batch found) {
        if (numbered != null && (found.size() != expected.orElseThrow() || !allMeetTheCondition(found))) {
            throw outdated();
        }
    }

    /** The condition did not fail on the right rows, so a failure means other rows. */
    private boolean allMeetTheCondition(Batch rows) {
        try {
            return new Program()
                            .expressions(scan.columns())
                            .test(condition)
                            .on(rows)
                            .rowsWhere(false)
                            .length
                    == 0;
        } catch (Declined | ArithmeticException failure) {
            return false;
        }
    }

    private Outdated outdated() {
        Optional.ofNullable(write.store().part(MemoryBudget.class).find(table.id(), ResidentTable.class))
                .ifPresent(ResidentTable::drop);
        return new Outdated();
    }

    /** How many rows meet the condition, if {@link #rows} has found that out. */
    public OptionalInt expected() {
        return expected;
    }

    /** The rows that meet the condition, each as the version that wrote it and its position. */
    private Batch find(Arrangement rows) {
        Scalar test = new Program().expressions(columns).test(condition);
        List<Integer> wanted = List.of(columns.indexOf(HiddenColumn.WRITTEN.in(scan)), columns.size());
        List<Batch> found = new ArrayList<>();
        new ArrangedTable(rows, write.store().part(MemoryBudget.class).indexes(Effort.STATEMENT), MAX_FOUND_ROWS)
                .read(
                        Lists.concat(names(), List.of(Arrangement.POSITION)),
                        new Keys(List.of(0), requireNonNull(keys).values()),
                        candidates ->
                                found.add(candidates.where(test.on(candidates)).select(wanted)));
        return Batch.concat(found, wanted.size()).computed();
    }

    /** A row that came after the load has no known number, but its version narrows it down to a part of the table's end. */
    private DoomedRows at(Batch found, RowIds ids) {
        int[] loaded = IntStream.range(0, found.size())
                .map(row -> (int) found.column(1).get(row))
                .filter(ids::has)
                .toArray();
        long[] versions = IntStream.range(0, found.size())
                .filter(row -> !ids.has((int) found.column(1).get(row)))
                .mapToLong(found.column(0)::get)
                .distinct()
                .toArray();
        Column written = HiddenColumn.WRITTEN.in(scan);
        expected = OptionalInt.of(found.size());
        if (found.size() == 0) {
            return new DoomedRows(scan, null, Expressions.FALSE);
        } else if (loaded.length == 0) {
            return among(written, versions, condition);
        } else if (versions.length == 0) {
            numbered = among(DoomedRows.ROW_ID, ids.of(loaded), Expressions.TRUE);
            return among(DoomedRows.ROW_ID, ids.of(loaded), condition);
        }
        Plan numbers = constants(ids.of(loaded));
        Column rowId = DoomedRows.ROW_ID.copy();
        Plan wanted = constants(versions);
        Plan newer = Plans.filter(
                Plans.matching(
                        Plan.Join.Kind.SEMI,
                        DoomedRows.withRowId(scan, rowId),
                        List.of(written),
                        wanted,
                        wanted.columns()),
                condition);
        Plan both = new Plan.Union(numbers.columns(), List.of(numbers, Plans.select(newer, List.of(rowId))));
        numbered = joined(DoomedRows.ROW_ID, Plans.distinct(both), Expressions.TRUE);
        return joined(DoomedRows.ROW_ID, Plans.distinct(both), condition);
    }

    /** DuckDB passes over row groups for a literal, and for a join on a single integer, but hardly for a list or for a join on more. */
    private DoomedRows among(Column column, long[] values, Expression test) {
        return values.length > 1
                ? joined(column, constants(values), test)
                : new DoomedRows(
                        scan,
                        null,
                        Expressions.and(
                                List.of(Expressions.plainlyEqual(column, Expressions.literal(values[0])), test)));
    }

    private DoomedRows joined(Column column, Plan values, Expression test) {
        return new DoomedRows(
                scan,
                values,
                Expressions.and(List.of(
                        Expressions.plainlyEqual(column, values.columns().get(0)), test)));
    }

    private static Plan constants(long[] values) {
        return Plans.constants(
                List.of(new Field("value", Types.INT64)),
                Arrays.stream(values).mapToObj(List::of).toList());
    }

    /** Is told how many rows the statement has changed. If a key picked a few, later such statements should find an index. */
    public void changed(long count) {
        if (keys == null || (expected.isEmpty() && count > MAX_FOUND_ROWS)) {
            return;
        }
        ResidentTable resident = write.store().part(MemoryBudget.class).find(table.id(), ResidentTable.class);
        if (expected.isPresent() && expected.getAsInt() != count) {
            throw outdated();
        }
        if (expected.isEmpty()
                && !isSorted
                && resident != null
                && resident.definition().equals(table)) {
            resident.use();
            resident.want(names());
            if (resident.uses() > 1) {
                write.afterCommit(() -> resident.prepareToLocate(write.store(), names()));
            }
        }
    }
}
