package dev.freshet.plan;

/** How DuckDB is to read a file. */
public sealed interface FileLayout {
    /** Columns are picked by name. */
    record Parquet() implements FileLayout {}
}
