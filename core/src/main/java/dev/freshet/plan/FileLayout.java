package dev.freshet.plan;

import java.util.List;
import java.util.Set;

/** How DuckDB is to read a file. */
public sealed interface FileLayout {
    /** Parquet files, whose columns are picked by name. */
    record Parquet() implements FileLayout {}

    /** A row for each node of the Parquet files' schemas, depth first. */
    record ParquetSchema() implements FileLayout {}

    /**
     * Blocks of rows that were staged in Java. Their columns are named c0, c1 and so on, and one more
     * numbers the rows from 1.
     *
     * @param first is the first block that is read, and {@code end} the one after the last
     * @param order are the integer columns by which each block is sorted
     * @param inAnyOrder lets several threads read the blocks
     * @param binary are the columns that have a string which is not UTF-8 text
     */
    record Blocks(int first, int end, List<Integer> order, boolean inAnyOrder, Set<String> binary)
            implements FileLayout {
        /** Names a call that converts an integer column, and keeps distinct values distinct and in their order. */
        public static final String IN_ORDER = "inOrder";

        public static String column(int index) {
            return "c" + index;
        }
    }
}
