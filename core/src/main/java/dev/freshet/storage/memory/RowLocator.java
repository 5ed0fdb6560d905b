package dev.freshet.storage.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.DoomedRows;
import dev.freshet.engine.memory.arrangement.ArrangedTable;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.operator.Keys;
import dev.freshet.engine.memory.operator.Program;
import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Types;
import dev.freshet.type.ValueOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Saves an UPDATE or a DELETE the scan for a key that the table is not sorted by. An index in memory finds the rows, and DuckDB is told
 * their values in the columns by which it can pass over the others. A table gets the index once it is seen to be used that way.
 */
public final class RowLocator {
    /** A smaller table is scanned in a millisecond or two. */
    private static final long MIN_TABLE_ROWS = 100_000;

    private static final int MAX_FOUND_ROWS = 4096;

    private final Write write;
    private final TableDefinition table;
    private final Plan.Scan scan;
    private final Expression condition;

    /** The key, the version that wrote a row, and the first columns of the order in which each version's rows were stored. */
    private final List<Column> columns = new ArrayList<>();

    private final List<Expression> others = new ArrayList<>();
    private @Nullable Keys keys;

    /** @param order gives the columns of the scan by which the table is sorted */
    public RowLocator(Write write, TableDefinition table, Plan.Scan scan, Expression condition, Supplier<List<Column>> order) {
        this.write = write;
        this.table = table;
        this.scan = scan;
        this.condition = condition;
        if (write.state().version(table.id()).rows() >= MIN_TABLE_ROWS && write.store().part(MemoryBudget.class).isOn()) {
            findKey(order.get());
        }
    }

    private void findKey(List<Column> order) {
        ExpressionCompiler compiler = new Program().expressions(scan.columns());
        for (Expression conjunct : Expressions.conjuncts(condition)) {
            Keys own = Keys.of(conjunct, compiler).orElse(null);
            Column key = own == null ? null : scan.columns().get(own.columns().get(0));
            if (!order.isEmpty() && order.get(0).equals(key)) {
                keys = null;
                return;
            }
            if (keys == null && key != null) {
                keys = own;
                columns.add(key);
            } else {
                others.add(conjunct);
            }
        }
        List<Column> sorted = order.stream().limit(2).filter(column -> ValueOrder.covers(column.type()) && !Types.isString(column.type())).toList();
        Stream.concat(Stream.of(HiddenColumn.WRITTEN.in(scan)), (sorted.isEmpty() ? List.of(HiddenColumn.BLOCK_OFFSET.in(scan)) : sorted).stream())
                .filter(column -> !columns.contains(column) && !column.type().isNullable())
                .forEach(columns::add);
    }

    private List<String> names() {
        return columns.stream().map(column -> requireNonNull(scan.stored().get(column))).toList();
    }

    /** The rows that meet the condition, in the form in which DuckDB finds them most quickly. */
    public DoomedRows rows() {
        try {
            ResidentTable resident = keys == null ? null : ResidentTable.of(write, table);
            if (resident != null && resident.any(names()).isPresent()) {
                return among(found(resident.at(write, names())));
            }
        } catch (Declined declined) {
            System.getLogger(RowLocator.class.getName()).log(System.Logger.Level.DEBUG, "A table is scanned, as " + declined.reason());
        }
        return new DoomedRows(scan, null, condition);
    }

    /** The distinct values of the columns in the rows that have one of the keys. */
    private Block found(Arrangement rows) {
        Batch wanted = requireNonNull(keys).values();
        KeyTable sought = new KeyTable(1);
        sought.add(wanted);
        KeyTable distinct = new KeyTable(columns.size());
        new ArrangedTable(rows, write.store().part(MemoryBudget.class).indexes(Effort.STATEMENT), MAX_FOUND_ROWS)
                .read(names(), new Keys(List.of(0), wanted), candidates -> {
                    int[] ids = sought.find(candidates.select(List.of(0)));
                    distinct.add(candidates.take(IntStream.range(0, ids.length).filter(row -> ids[row] != KeyTable.ABSENT).toArray()));
                });
        return BlockConversion.toBlock(distinct.keys(), columns.stream().map(Column::type).toList(), 0, distinct.size());
    }

    /** DuckDB prunes well by a literal, and by a join with a few rows, but hardly by a list. */
    private DoomedRows among(Block found) {
        if (found.size() == 0) {
            return new DoomedRows(scan, null, Expressions.FALSE);
        }
        Plan using = found.size() == 1 ? null : Plans.constants(Plans.fields(Plans.select(scan, columns)), found.rows());
        List<Expression> tests = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            tests.add(Expressions.plainlyEqual(column, using == null ? new Expression.Literal(column.type(), found.get(0, i)) : using.columns().get(i)));
        }
        return new DoomedRows(scan, using, Expressions.and(Lists.concat(tests, others)));
    }

    /** Is told how many rows the statement changed. If a key picked a few, the next such statement should find an index. */
    public void changed(long count) {
        if (keys != null && count <= MAX_FOUND_ROWS) {
            write.afterCommit(() -> {
                ResidentTable resident = ResidentTable.of(write, table);
                resident.use();
                if (resident.uses() > 1 && resident.any(names()).isEmpty()) {
                    ArrangedTable.IndexPolicy policy = write.store().part(MemoryBudget.class).indexes(Effort.BACKGROUND);
                    resident.prepare(write.store(), names(), rows -> new ArrangedTable(rows, policy, 0).prepare(names().subList(0, 1)));
                }
            });
        }
    }
}
