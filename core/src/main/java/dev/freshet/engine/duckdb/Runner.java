package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.ABORTED;

import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.vector.Chunk;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.error.QueryException;
import dev.freshet.task.DeepThread;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.QueryProgress;
import org.jspecify.annotations.Nullable;

/** Sends one transaction's statements to its connection. It knows whether any has failed, and lets another thread stop the one that runs. */
final class Runner {

    private static final System.Logger LOG = System.getLogger(Runner.class.getName());

    /** Shorter SQL cannot nest deeply enough to fill an ordinary thread's stack. */
    private static final int MIN_DEEP_LENGTH = 1500;

    interface Step<T> {
        T take() throws SQLException;
    }

    interface Preparation {
        /** The statement with its parameters set, if it is kept prepared. */
        Optional<PreparedStatement> find() throws SQLException;
    }

    interface Work<T> {
        /** Takes the rows or the count from a statement that has run. */
        T finish(Statement statement) throws SQLException;
    }

    interface Ending {
        /** Runs after a statement's last row. */
        void run() throws SQLException;
    }

    private final Engine engine;
    private final Engine.Link link;
    private volatile Cancellation cancellation;
    private @Nullable Statement running;
    private boolean isCommitting;
    private volatile @Nullable MemoryWatch memory;

    // Any error aborts the transaction, and DuckDB's COMMIT would still report success.
    private boolean failed;

    Runner(Engine engine, Engine.Link link, Cancellation cancellation) {
        this.engine = engine;
        this.link = link;
        this.cancellation = cancellation;
    }

    void serve(Cancellation other) {
        cancellation = other;
        memory = null;
    }

    Cancellation cancellation() {
        return cancellation;
    }

    boolean hasFailed() {
        return failed;
    }

    <T> T run(String sql, Preparation preparation, Work<T> work) {
        return guarded(sql, statement -> work.finish(withRoom(sql, () -> execute(sql, preparation, statement))));
    }

    private Statement execute(String sql, Preparation preparation, Statement statement) throws SQLException {
        PreparedStatement parsed = preparation.find().orElse(null);
        setRunning(parsed == null ? statement : parsed);
        if (parsed == null) {
            statement.execute(sql);
            return statement;
        }
        parsed.execute();
        return parsed;
    }

    /** An overflow of the stack inside DuckDB ends the process, and the threads of a program that embeds Freshet have small ones. */
    private static <T> T withRoom(String sql, Step<T> step) throws SQLException {
        if (sql.length() < MIN_DEEP_LENGTH || Thread.currentThread() instanceof DeepThread) {
            return step.take();
        }
        CompletableFuture<T> outcome = new CompletableFuture<>();
        new DeepThread("freshet-planning", () -> {
                    try {
                        outcome.complete(step.take());
                    } catch (SQLException | RuntimeException | Error failure) {
                        outcome.completeExceptionally(failure);
                    }
                })
                .start();
        try {
            return outcome.join();
        } catch (CompletionException wrapper) {
            if (wrapper.getCause() instanceof SQLException failure) {
                throw failure;
            } else if (wrapper.getCause() instanceof Error failure) {
                throw failure;
            }
            throw wrapper.getCause() instanceof RuntimeException failure ? failure : wrapper;
        }
    }

    /**
     * Runs a statement that gives rows. The copier takes each chunk out of DuckDB's memory, and the consumer gets the copies.
     * If either declines the rows, the transaction stays usable. The driver's result sets are of no use here: they are slow, and drop an error that precedes the first row.
     */
    <T> void stream(
            String sql,
            Step<PreparedStatement> preparation,
            Function<Chunk, T> copier,
            Consumer<T> consumer,
            Ending ending) {
        Optional<Declined> declined = guarded(sql, unused -> {
            DuckDBPreparedStatement query = withRoom(sql, preparation).unwrap(DuckDBPreparedStatement.class);
            setRunning(query);
            try (DuckDBChunkedResult chunks = withRoom(sql, query::query)) {
                for (Optional<T> copy = Chunk.next(chunks, copier);
                        copy.isPresent();
                        copy = Chunk.next(chunks, copier)) {
                    consumer.accept(copy.get());
                    check();
                }
            } catch (Declined reason) {
                return Optional.of(reason);
            }
            // No result counts as whole if DuckDB may have been interrupted.
            check();
            ending.run();
            return Optional.empty();
        });
        if (declined.isPresent()) {
            throw declined.get();
        }
    }

    private <T> T guarded(String sql, Work<T> work) {
        check();
        LOG.log(System.Logger.Level.TRACE, sql);
        boolean failedBefore = failed;
        failed = true;
        try (Statement statement = link.connection().createStatement()) {
            if (memory == null && cancellation.memoryLimit() > 0) {
                memory = new MemoryWatch(cancellation, engine.workingBytes());
            }
            if (cancellation.progress().isPresent()) {
                statement.execute(
                        "SET enable_progress_bar = true; SET enable_progress_bar_print = false; SET progress_bar_time = 0");
            }
            T result = work.finish(statement);
            // The rows may have ended only because the connection was closed.
            requireOpen();
            failed = failedBefore;
            return result;
        } catch (SQLException failure) {
            QueryException translated = engine.failed(failure);
            check();
            throw translated;
        } finally {
            setRunning(null);
        }
    }

    private boolean mustStop() {
        return engine.isClosed() || cancellation.isDue();
    }

    private void check() {
        cancellation.check();
        requireOpen();
    }

    /** A closing engine leaves the cancellation alone: background work goes on with it after a reopening. */
    private void requireOpen() {
        if (engine.isClosed()) {
            throw reopened();
        }
    }

    static QueryException reopened() {
        return new QueryException(ABORTED, "The database was closed or reopened while the statement ran. Try again");
    }

    /** A commit may start a checkpoint, so it counts as work until the transaction is released. */
    synchronized void beginCommit() {
        isCommitting = true;
    }

    synchronized boolean isWorking() {
        return running != null || isCommitting;
    }

    private synchronized void setRunning(@Nullable Statement statement) {
        running = statement;
    }

    /** The watch on the statement that runs now, if that has a limit. */
    synchronized Optional<MemoryWatch> memory() {
        return Optional.ofNullable(running == null ? null : memory);
    }

    synchronized void interruptIfCancelled() {
        if (running != null && mustStop()) {
            try {
                running.cancel();
            } catch (SQLException failure) {
                LOG.log(System.Logger.Level.DEBUG, "The statement ended as it was cancelled", failure);
            }
        }
    }

    synchronized void reportProgress() {
        Statement statement = running;
        if (statement != null) {
            cancellation.progress().ifPresent(listener -> {
                try {
                    QueryProgress progress =
                            statement.unwrap(DuckDBPreparedStatement.class).getQueryProgress();
                    listener.accept(progress == null ? 0 : Math.max(0, Math.min(1, progress.getPercentage() / 100)));
                } catch (SQLException failure) {
                    LOG.log(System.Logger.Level.DEBUG, "The statement ended as its progress was read", failure);
                }
            });
        }
    }
}
