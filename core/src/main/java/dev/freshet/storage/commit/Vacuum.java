package dev.freshet.storage.commit;

import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Engine;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Gets deleted rows out of the data file. DuckDB drops them only in a checkpoint that has no writer beside it, and no reader
 * from before the last commit. Steady traffic never leaves such a moment, so one is made. For one background thread.
 */
final class Vacuum {
    private static final long LEAST_DELETED_ROWS = 250_000;
    private static final Duration LEAST_PAUSE = Duration.ofMinutes(1);
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final Duration POLL = Duration.ofMillis(2);

    private final Locks locks;
    private final IdleSnapshots idle;
    private long triedAtNanos = System.nanoTime() - LEAST_PAUSE.toNanos();

    Vacuum(Locks locks, IdleSnapshots idle) {
        this.locks = locks;
        this.idle = idle;
    }

    /** Returns whether many deleted rows remain. */
    boolean runIfDue(Engine engine, Cancellation cancellation) {
        if (engine.deletedRows().sum() >= LEAST_DELETED_ROWS
                && System.nanoTime() - triedAtNanos >= LEAST_PAUSE.toNanos()) {
            triedAtNanos = System.nanoTime();
            idle.suspendDuring(() -> run(engine, cancellation));
        }
        return engine.deletedRows().sum() >= LEAST_DELETED_ROWS;
    }

    private void run(Engine engine, Cancellation cancellation) {
        // A long statement would spoil it, and then writers would have waited in vain.
        if (!await(engine.transactionsEnded(), engine, cancellation)) {
            return;
        }
        try {
            locks.withoutWriters(PATIENCE, () -> {
                // To DuckDB, dropping a writer's temporary tables is one more commit.
                if (await(engine.backgroundEnded(), engine, cancellation)
                        && await(engine.transactionsEnded(), engine, cancellation)
                        && engine.tryCheckpoint()) {
                    engine.deletedRows().reset();
                }
            });
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean await(BooleanSupplier condition, Engine engine, Cancellation cancellation) {
        long start = System.nanoTime();
        while (engine.isUsable() && !cancellation.isDue() && System.nanoTime() - start < PATIENCE.toNanos()) {
            idle.closeAll();
            if (condition.getAsBoolean()) {
                return true;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return false;
    }
}
