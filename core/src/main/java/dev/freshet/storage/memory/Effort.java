package dev.freshet.storage.memory;

/**
 * How much one use of memory may take on before it declines, in rows.
 *
 * @param loadedRows may be read from a table or a stage
 * @param indexedRows may be given a new index
 * @param changedRows may be taken from a table's history
 */
public record Effort(int loadedRows, int indexedRows, int changedRows) {
    /** A statement waits for this work, so it may take about as long as DuckDB would have. */
    public static final Effort STATEMENT = new Effort(1 << 14, 1 << 17, 1 << 16);

    public static final Effort BACKGROUND = new Effort(Integer.MAX_VALUE, Integer.MAX_VALUE, 1 << 19);

    /** A larger table is read only through an index. */
    public static final int MAX_SCANNED_ROWS = 300_000;
}
