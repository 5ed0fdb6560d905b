package dev.freshet.plan;

/** How DuckDB is to read a file. */
public sealed interface FileLayout {
    /** Columns are picked by name. */
    record Parquet() implements FileLayout {}

    /** A row for each node of the Parquet files' schemas, depth first. */
    record ParquetSchema() implements FileLayout {}

    /**
     * Strict CSV of our own writing, whose columns are all text and are named c0, c1 and so on. An empty field is NULL
     * unless it is quoted.
     *
     * @param bytes is the size of the file
     * @param longestRow is in bytes
     * @param multiline says that some field holds a line break
     */
    record Text(int columns, long bytes, int longestRow, boolean multiline) implements FileLayout {
        public static String column(int index) {
            return "c" + index;
        }
    }
}
