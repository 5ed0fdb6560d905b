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
     * @param order are the integer columns by which to sort, which needs a single block
     * @param binary are the columns that have a string which is not UTF-8 text
     */
    record Blocks(boolean isSingle, List<Integer> order, Set<String> binary) implements FileLayout {
        /** Names a call that converts an integer column, and keeps distinct values distinct and in their order. */
        public static final String IN_ORDER = "inOrder";

        public static String column(int index) {
            return "c" + index;
        }
    }
}
