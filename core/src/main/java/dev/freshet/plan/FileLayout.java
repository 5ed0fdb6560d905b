package dev.freshet.plan;

/** How DuckDB is to read a file. */
public sealed interface FileLayout {
    /** Columns are picked by name. */
    record Parquet() implements FileLayout {}

    /** A row for each node of the Parquet files' schemas, depth first. */
    record ParquetSchema() implements FileLayout {}

    /** One working file of our own writing, which holds batches of columns. They are named c0, c1 and so on. */
    record Batches() implements FileLayout {
        public static String column(int index) {
            return "c" + index;
        }
    }
}
