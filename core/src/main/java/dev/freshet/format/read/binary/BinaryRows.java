package dev.freshet.format.read.binary;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Row;
import dev.freshet.format.read.OrderedTasks;
import dev.freshet.format.read.StagedRows;

/** Stages the rows of a binary table. Once they are many, its blocks are decoded on several threads. */
final class BinaryRows {
    /** A smaller block is not worth handing over, and would be a small one in the spool too. */
    private static final int MIN_PART_ROWS = 2048;

    private final int[] cells;
    private final boolean[] numbers;

    /**
     * @param cells has the cell of each staged field
     * @param numbers tells the cells that may come as numbers
     */
    BinaryRows(int[] cells, boolean[] numbers) {
        this.cells = cells;
        this.numbers = numbers;
    }

    void stage(BinaryTable table, StagedRows staged) {
        Row row = newRow(1);
        try (OrderedTasks<StagedRows> parts = new OrderedTasks<>()) {
            while (true) {
                BinaryTable.Part part;
                try {
                    part = staged.isLarge() ? table.split(MIN_PART_ROWS) : null;
                    if (part == null && !table.next(row)) {
                        break;
                    }
                } catch (QueryException failure) {
                    // An error in an earlier row comes first.
                    takeAll(parts, staged);
                    throw failure;
                }
                if (part == null) {
                    takeAll(parts, staged);
                    staged.add(row, cells, "");
                } else {
                    start(part, row.line(), staged, parts);
                }
                row.reset(row.line() + (part == null ? 1 : part.rows()));
            }
            takeAll(parts, staged);
        }
    }

    private void start(BinaryTable.Part part, long firstRow, StagedRows staged, OrderedTasks<StagedRows> parts) {
        if (parts.isFull()) {
            staged.take(parts.take());
        }
        StagedRows own = staged.newPart();
        parts.add(() -> {
            for (Row row = newRow(firstRow); part.table().next(row); row.reset(row.line() + 1)) {
                own.add(row, cells, "");
            }
            own.flush();
            return own;
        });
    }

    private static void takeAll(OrderedTasks<StagedRows> parts, StagedRows staged) {
        while (!parts.isEmpty()) {
            staged.take(parts.take());
        }
    }

    private Row newRow(long number) {
        Row row = Row.binary();
        row.takeNumbers(numbers);
        row.reset(number);
        return row;
    }
}
