package dev.freshet.storage.table;

import dev.freshet.block.Block;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.DoomedRows;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.storage.memory.ResidentTable;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Has a small change come back from the statement that makes it, if memory follows the table. It goes to the table's log with the commit,
 * so that the next read needs no query.
 */
final class ChangeCapture {
    /** Each captured row costs the writer about a microsecond, so a larger INSERT is left to the first reader. */
    static final int MAX_INSERTED_ROWS = 256;

    /** Removed rows may be kept nowhere else. */
    private static final int MAX_REMOVED_ROWS = 8192;

    /** A row with a longer string is left out of the report, and so its change is not captured. */
    private static final int MAX_STRING_BYTES = 4096;

    private final Write write;
    private final ResidentTable resident;
    private final Set<String> names;
    private final TableVersion before;

    private ChangeCapture(Write write, ResidentTable resident, Set<String> names) {
        this.write = write;
        this.resident = resident;
        this.names = names;
        this.before = write.state().version(resident.definition().id());
    }

    /** A capture for the table's next version, if one is wanted. */
    static Optional<ChangeCapture> of(Write write, TableDefinition table) {
        ResidentTable resident = write.store().part(MemoryBudget.class).find(table.id(), ResidentTable.class);
        Set<String> names =
                resident != null && resident.definition().equals(table) ? resident.wantedOfAWrite() : Set.of();
        return resident == null || names.isEmpty()
                ? Optional.empty()
                : Optional.of(new ChangeCapture(write, resident, names));
    }

    /** Whether the plan is known to have so few rows that an INSERT of them can be captured. */
    static boolean isSmall(Plan plan) {
        return maxRows(plan) <= MAX_INSERTED_ROWS;
    }

    private static double maxRows(Plan plan) {
        if (plan instanceof Plan.Values values) {
            return values.rows().size();
        } else if (plan instanceof Plan.Numbers numbers) {
            return Math.abs(((double) numbers.end() - (double) numbers.start()) / (double) numbers.step());
        } else if (plan instanceof Plan.FileScan scan) {
            return (double) BlockSpool.size(scan.paths().get(0)).orElse(Long.MAX_VALUE);
        } else if (plan instanceof Plan.Limit limit) {
            return Math.min((double) limit.count(), maxRows(limit.input()));
        }
        boolean canGrow = plan instanceof Plan.Scan
                || plan instanceof Plan.Join
                || plan instanceof Plan.Unnest
                || (plan instanceof Plan.Aggregate aggregate
                        && !aggregate.groupingSets().isEmpty());
        return canGrow
                ? Double.POSITIVE_INFINITY
                : plan.inputs().stream().mapToDouble(ChangeCapture::maxRows).sum();
    }

    /** The wanted columns of a scan of the whole table. */
    Plan.Scan wanted(Plan.Scan whole) {
        Map<Column, String> stored = new LinkedHashMap<>(whole.stored());
        stored.values().retainAll(names);
        return new Plan.Scan(whole.tableId(), whole.table(), stored);
    }

    /** Takes the rows that were inserted, which have the columns of the scan. This must follow the table's new version. */
    void inserted(Plan.Scan scan, Batch rows) {
        moved(scan, Batch.nulls(0, rows.width()), rows);
    }

    /** The same for rows that were removed, and those that took their place. */
    void moved(Plan.Scan scan, Batch removed, Batch added) {
        List<String> all = List.copyOf(scan.stored().values());
        List<String> kept = all.stream().filter(names::contains).toList();
        List<Integer> places = kept.stream().map(all::indexOf).toList();
        Batch rows = Batch.concat(
                List.of(removedBy(removed.select(places), before.version() + 1), removedBy(added.select(places), 0)),
                kept.size() + 1);
        TableVersion after = write.state().version(resident.definition().id());
        if (rows.size() > 0) {
            write.afterCommit(() -> resident.committed(
                    before, after, Lists.concat(kept, List.of(HiddenColumn.REMOVED.storedName())), rows));
        }
    }

    /**
     * Moves rows as {@link Transaction#move} does, and captures them unless they are too many.
     *
     * @param successors gives the rows that take the place of deleted ones, with the scan's columns, or is null if none do
     * @param advance is told the number of deleted rows, and publishes the table's new version
     */
    void move(
            DoomedRows doomed,
            Function<Plan, List<Transaction.Insertion>> insertions,
            @Nullable UnaryOperator<Plan> successors,
            LongConsumer advance) {
        Plan.Scan scan = wanted(doomed.table());
        int width = scan.columns().size();
        Block report = write.transaction().move(doomed, insertions, moved -> {
            Column total = new Column("count", Types.INT64);
            Plan counted = new Plan.Aggregate(moved, Map.of(), Map.of(total, AggregateCall.countRows()));
            Expression areFew = Expressions.call("lessOrEquals", total, Expressions.literal(MAX_REMOVED_ROWS));
            Plan some = new Plan.Join(Plan.Join.Kind.SEMI, moved, Plans.filter(counted, areFew), Expressions.TRUE);
            Plan rows = Plans.copies(some, scan.columns());
            if (successors != null) {
                Plan withOld = Plans.extend(some, Maps.zip(rows.columns(), scan.columns()));
                rows = Plans.select(successors.apply(withOld), Lists.concat(rows.columns(), scan.columns()));
            }
            // The report has the rows if they are few, and in any case one more with their number.
            List<Column> columns = Lists.concat(rows.columns(), List.of(total));
            Plan reported = Plans.withShortStrings(rows, MAX_STRING_BYTES);
            return Plans.union(columns, List.of(Plans.padded(reported, columns), Plans.padded(counted, columns)));
        });
        Batch all = BlockConversion.toBatch(report);
        LongVector totals = all.column(all.width() - 1);
        long count = totals.get(totals.areNull().rowsWhere(false)[0]);
        write.transaction().noteDeleted(count);
        advance.accept(count);
        if (count == report.size() - 1) {
            Batch rows = all.where(totals.areNull());
            Batch updated = successors == null
                    ? Batch.nulls(0, width)
                    : rows.derive(width, (both, column) -> both.column(width + column));
            moved(scan, rows.derive(width, Batch::column), updated);
        }
    }

    private static Batch removedBy(Batch rows, long version) {
        return rows.beside(Batch.of(rows.size(), List.of(LongVector.constant(version, rows.size(), null))));
    }
}
