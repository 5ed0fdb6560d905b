package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.ABORTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Divides a large INSERT into runs, each a statement of the same transaction that sorts only its own rows. One sort of all the rows
 * would hold them all in memory. A run has many row groups unless its rows are very wide, so scans still skip most by the sorting key.
 *
 * <p>A row's number is its place in the source. That keeps the order of arrival, and needs no thread that counts all the rows.
 */
final class InsertRuns {
    /** With fewer rows it is not worth a query to learn how wide they are. */
    private static final long MIN_ROWS = 100_000;

    private static final long MIN_PARQUET_BYTES = 1 << 20;
    private static final int SAMPLE_ROWS = 256;
    private static final int ROW_GROUP_ROWS = 122_880;

    /** The rows that a transaction has added itself have ids far beyond this. */
    private static final long MAX_COMMITTED_ROW_ID = 1L << 48;

    private static final String PARQUET_PLACE = "file_row_number";

    /** The rows of a source from one place up to another, with their numbers. */
    private interface Slices {
        Plan between(long first, long end);
    }

    private final Transaction transaction;
    private final RowPipeline pipeline;
    private final long runBytes;
    private final Consumer<Plan> insert;

    private InsertRuns(Transaction transaction, RowPipeline pipeline, long runBytes, Consumer<Plan> insert) {
        this.transaction = transaction;
        this.pipeline = pipeline;
        this.runBytes = runBytes;
        this.insert = insert;
    }

    /**
     * Has a spool of one block number its rows and put them in order, if the keys were read as numbers. DuckDB's window and sort would
     * take longer than the rest of so small an INSERT. The plan gives the same rows in the same order.
     */
    static Plan sortedInSpool(Plan rows) {
        return RowPipeline.of(rows)
                .flatMap(pipeline -> pipeline.source() instanceof Plan.FileScan scan
                                && scan.layout() instanceof FileLayout.Blocks blocks
                                && blocks.end() == 1
                                && pipeline.isSortedBySpool()
                        ? Optional.of(pipeline.over(numbered(
                                scan,
                                new FileLayout.Blocks(0, 1, pipeline.leadingKeysInSpool(), false, blocks.binary()),
                                pipeline)))
                        : Optional.<Plan>empty())
                .orElse(rows);
    }

    /**
     * Inserts the rows in runs of about so many bytes. It inserts nothing and returns false if they are few or cannot be divided.
     *
     * @param sizes gives a table's number of rows, or 0 if that is not known
     */
    static boolean tryInsert(
            Transaction transaction,
            Plan.Scan target,
            Plan rows,
            ToLongFunction<Plan.Scan> sizes,
            long runBytes,
            Consumer<Plan> insert) {
        RowPipeline pipeline = RowPipeline.of(rows).orElse(null);
        if (pipeline == null || !pipeline.isDivisible()) {
            return false;
        }
        InsertRuns runs = new InsertRuns(transaction, pipeline, runBytes, insert);
        if (pipeline.source() instanceof Plan.FileScan scan) {
            return scan.layout() instanceof FileLayout.Blocks blocks
                    ? runs.fromSpool(scan, blocks)
                    : scan.layout() instanceof FileLayout.Parquet && runs.fromParquet(scan);
        } else if (pipeline.source() instanceof Plan.Scan scan) {
            return !scan.table().equals(target.table()) && sizes.applyAsLong(scan) >= MIN_ROWS && runs.fromTable(scan);
        }
        return pipeline.source() instanceof Plan.Numbers numbers && runs.fromNumbers(numbers);
    }

    private boolean fromSpool(Plan.FileScan scan, FileLayout.Blocks all) {
        if (all.end() == 1) {
            return false;
        }
        List<Integer> sizes = BlockSpool.blockBytes(scan.paths().get(0));
        // DuckDB's sort fetches its rows with far fewer cache misses if each block is in order already.
        List<Integer> order = pipeline.leadingKeysInSpool();
        long bytes = 0;
        for (int first = 0, end = 1; end <= sizes.size(); end++) {
            bytes += sizes.get(end - 1);
            if (bytes >= runBytes || end == sizes.size()) {
                FileLayout.Blocks run =
                        new FileLayout.Blocks(first, end, order, pipeline.endsWithNumber(), all.binary());
                insert.accept(pipeline.sortedOver(numbered(scan, run, pipeline)));
                first = end;
                bytes = 0;
            }
        }
        return true;
    }

    private static Plan numbered(Plan.FileScan scan, FileLayout.Blocks layout, RowPipeline pipeline) {
        Map<Column, String> stored = new LinkedHashMap<>(scan.stored());
        stored.put(
                pipeline.number(),
                FileLayout.Blocks.column(BlockSpool.width(scan.paths().get(0))));
        return new Plan.FileScan(layout, scan.paths(), stored);
    }

    private boolean fromNumbers(Plan.Numbers all) {
        if (all.step() != 1 || all.start() < 0 || all.end() < all.start() || all.end() - all.start() < MIN_ROWS) {
            return false;
        }
        Expression place =
                Expressions.call("minus", Expressions.call("toInt64", all.number()), Expressions.literal(all.start()));
        inRuns(
                all.end() - all.start(),
                (first, end) ->
                        numbered(new Plan.Numbers(all.number(), all.start() + first, all.start() + end, 1), place));
        return true;
    }

    private boolean fromParquet(Plan.FileScan scan) {
        if (scan.paths().size() != 1 || Path.of(scan.paths().get(0)).toFile().length() < MIN_PARQUET_BYTES) {
            return false;
        }
        // A column of the file would hide DuckDB's of the same name.
        Plan names = new Plan.FileScan(
                new FileLayout.ParquetSchema(),
                scan.paths(),
                Map.of(new Column("name", Types.STRING.orNull()), "name"));
        if (transaction.rows(names).stream().anyMatch(row -> PARQUET_PLACE.equalsIgnoreCase((String) row.get(0)))) {
            return false;
        }
        long count = (Long) requireNonNull(transaction.aggregate(scan, AggregateCall.countRows()));
        Column place = new Column("place", Types.INT64);
        Map<Column, String> stored = new LinkedHashMap<>(scan.stored());
        stored.put(place, PARQUET_PLACE);
        if (count >= MIN_ROWS) {
            inRuns(count, slices(new Plan.FileScan(scan.layout(), scan.paths(), stored), place));
        }
        return count >= MIN_ROWS;
    }

    private boolean fromTable(Plan.Scan table) {
        Column place = new Column("place", Types.INT64);
        Plan.Scan scan = DoomedRows.withRowId(table, place);
        if (endOf(scan, place) > MAX_COMMITTED_ROW_ID) {
            return false;
        }
        Slices slices = slices(scan, place);
        long step = runRows(slices);
        // A checkpoint may renumber the rows under a transaction until that writes, so the end is asked for after the
        // first run.
        insert.accept(pipeline.sortedOver(slices.between(0, step)));
        long end = endOf(scan, place);
        for (long first = step; first < end; first += step) {
            insert.accept(pipeline.sortedOver(slices.between(first, first + step)));
        }
        if (end > step && endOf(scan, place) != end) {
            throw new QueryException(ABORTED, "The source's rows were moved while the INSERT read them. Try again");
        }
        return true;
    }

    /** The place after the last row. */
    private long endOf(Plan rows, Column place) {
        Object last = transaction.aggregate(rows, AggregateCall.folding(Reduction.MAX, place));
        return last == null ? 0 : (Long) last + 1;
    }

    private Slices slices(Plan rows, Column place) {
        return (first, end) -> numbered(
                Plans.filter(
                        rows,
                        Expressions.and(List.of(
                                Expressions.call("greaterOrEquals", place, Expressions.literal(first)),
                                Expressions.call("less", place, Expressions.literal(end))))),
                place);
    }

    private Plan numbered(Plan rows, Expression place) {
        return Plans.extend(rows, Map.of(pipeline.number(), Expressions.call("plus", place, Expressions.literal(1))));
    }

    private void inRuns(long count, Slices slices) {
        long step = runRows((first, end) -> slices.between(first, Math.min(end, count)));
        for (long first = 0, end; first < count; first = end) {
            end = first + Math.min(step, count - first);
            insert.accept(pipeline.sortedOver(slices.between(first, end)));
        }
    }

    /** How many rows make a run, going by the first few. A run of whole row groups leaves none half empty. */
    private long runRows(Slices slices) {
        Plan first = pipeline.over(slices.between(0, MAX_COMMITTED_ROW_ID));
        List<List<@Nullable Object>> sample = transaction.rows(new Plan.Limit(first, SAMPLE_ROWS, 0));
        long rows = Math.max(1, runBytes / Math.max(Long.BYTES, bytes(sample) / Math.max(1, sample.size())));
        return rows < ROW_GROUP_ROWS ? rows : rows - rows % ROW_GROUP_ROWS;
    }

    /** About what a value takes in DuckDB's memory. */
    private static long bytes(@Nullable Object value) {
        if (value instanceof List<?> parts) {
            return 2 * Long.BYTES + parts.stream().mapToLong(InsertRuns::bytes).sum();
        }
        return value instanceof String text ? 2 * Long.BYTES + text.length() : Long.BYTES;
    }
}
