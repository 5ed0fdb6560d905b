package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;

import dev.freshet.error.QueryException;

/** Makes DuckDB fail as it does without disk or memory. Reopening the database ends the fault. */
public final class Faults {
    private Faults() {}

    /** The next commit starts a checkpoint that fails, and that happens after the commit was logged or in place of that. */
    public static void failNextCheckpoint(Transaction transaction, boolean afterLogging) {
        transaction.execute("SET GLOBAL debug_checkpoint_abort = 'before_header'");
        transaction.execute("SET GLOBAL checkpoint_threshold = '1B'");
        transaction.execute(
                "SET GLOBAL auto_checkpoint_skip_wal_threshold = " + (afterLogging ? Integer.MAX_VALUE : 0));
    }

    /** Leaves so many bytes beside those in use, and no room to spill. */
    public static void leaveMemory(Transaction transaction, long bytes) {
        transaction.execute("SET GLOBAL max_temp_directory_size = '1B'");
        transaction.execute("SET VARIABLE used = (SELECT sum(memory_usage_bytes) FROM duckdb_memory())");
        transaction.execute("SET GLOBAL memory_limit = (getvariable('used') + %d) || 'B'".formatted(bytes));
    }

    public static void restoreMemory(Transaction transaction) {
        transaction.execute("SET GLOBAL memory_limit = '1GB'");
    }

    /** Until the transaction ends. A statement that ran out of memory may leave such a claim for good. */
    public static void claim(Transaction transaction, String table) {
        transaction.execute("DROP TABLE " + table);
    }

    /** Its commit takes effect and then fails, with DuckDB still usable. No setting of DuckDB's does that. */
    public static void failAfterCommit(Transaction transaction) {
        transaction.atEnd(() -> {
            throw new QueryException(MEMORY_LIMIT_EXCEEDED, "No memory is left");
        });
    }
}
