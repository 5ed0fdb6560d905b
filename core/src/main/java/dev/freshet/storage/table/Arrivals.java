package dev.freshet.storage.table;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.stream.Stream;

/**
 * How far one reader has come through the rows that were inserted into a table. Such readers are streams and APPEND INCREMENTAL views.
 * They go by block number, which an update leaves as it is. The components' names are the stored format.
 *
 * @param upTo is the last block that the reader has passed
 * @param known are later blocks of rows that it had before they were detached and attached again
 */
public record Arrivals(long upTo, List<Long> known) {
    public static Arrivals of(State state, long tableId, long readerId, long upTo) {
        return new Arrivals(
                upTo,
                Attachments.of(state, tableId).knownTo(readerId).stream()
                        .filter(block -> block > upTo)
                        .toList());
    }

    boolean has(long block) {
        return block <= upTo || known.contains(block);
    }

    /** True for the rows that the reader has yet to get. */
    public Expression isNew(Column block) {
        return Expressions.and(Stream.concat(
                        Stream.of(Expressions.call("greater", block, Expressions.literal(upTo))),
                        known.stream().map(each -> Expressions.call("notEquals", block, Expressions.literal(each))))
                .toList());
    }

    /** Returns the rows of the scan that the reader has yet to get, as they were before any merge. The scan may have any of the table's columns. */
    public Plan newRows(Transaction transaction, TableDefinition table, Plan.Scan scan) {
        Column block = HiddenColumn.BLOCK_NUMBER.column();
        Column offset = HiddenColumn.BLOCK_OFFSET.column();
        Plan.Scan live = scan.with(block, block.name()).with(offset, offset.name());
        return Plans.select(
                table.tableEngine().merges()
                        ? MergedRows.unmerged(transaction, live, List.of(block, offset), isNew(block))
                        : Plans.filter(live, isNew(block)),
                scan.columns());
    }
}
