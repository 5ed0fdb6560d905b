package dev.freshet.engine;

/** Makes DuckDB fail as it does on a full disk. Reopening the database ends the fault. */
public final class Faults {
    private Faults() {}

    /** The next commit starts a checkpoint that fails, and that happens after the commit was logged or in place of that. */
    public static void failNextCheckpoint(Transaction transaction, boolean afterLogging) {
        transaction.execute("SET GLOBAL debug_checkpoint_abort = 'before_header'");
        transaction.execute("SET GLOBAL checkpoint_threshold = '1B'");
        transaction.execute(
                "SET GLOBAL auto_checkpoint_skip_wal_threshold = " + (afterLogging ? Integer.MAX_VALUE : 0));
    }
}
