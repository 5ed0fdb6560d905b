package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;

import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.block.BlockScan;
import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;

/** One open DuckDB database and its transactions. */
public final class Engine implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Engine.class.getName());
    private static final int MAX_IDLE_CONNECTIONS = 64;

    /** Each checkpoint rewrites every table's last row group, so larger steps cost less for each row. DuckDB's default is the least. */
    private static final long MAX_LOG_BYTES = 64L << 20;

    private static final long MIN_LOG_BYTES = 16L << 20;
    private static final long MAX_WRITE_BUFFER_BYTES = 32L << 20;

    /** DuckDB cannot spill with less memory than about this for each thread. */
    private static final long BYTES_FOR_A_THREAD = 128L << 20;

    /** A larger run would let scans skip more row groups, but its sort takes about half as much again in memory. */
    private static final long MAX_RUN_BYTES = 256L << 20;

    private final long memoryLimit;
    private final long threads;
    private final Connections connections;
    private final Path workingPrefix;
    private final AtomicLong workingFiles = new AtomicLong();
    /** The oldest connection serves first, as it has the most statements prepared. */
    private final Queue<Link> idle =
            new PriorityBlockingQueue<>(MAX_IDLE_CONNECTIONS, Comparator.comparingLong(Link::number));

    private final AtomicLong links = new AtomicLong();
    private final AtomicLong layout = new AtomicLong();
    private final LongAdder deletedRows = new LongAdder();
    private final BinaryColumns binaryColumns = new BinaryColumns();
    private final Set<Runner> open = ConcurrentHashMap.newKeySet();
    private final Set<Integer> shapes = ParsedStatements.newShapeSet();
    private final ExecutorService tidier = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "freshet-tidier");
        thread.setDaemon(true);
        return thread;
    });
    private volatile boolean usable = true;
    private volatile boolean closed;

    /** A connection, with the statements that every transaction needs already prepared. */
    record Link(
            long number,
            Connection connection,
            PreparedStatement begin,
            PreparedStatement commit,
            PreparedStatement rollback,
            ParsedStatements parsed) {}

    /** @param memoryLimit is DuckDB's, in bytes */
    public Engine(Path file, Path spillFolder, long memoryLimit) {
        LogFile.check(file);
        this.memoryLimit = memoryLimit;
        // A name of its own keeps this instance's files from those of one that was given up.
        workingPrefix = spillFolder.resolveSibling("rows-" + UUID.randomUUID());
        Properties options = new Properties();
        options.put("autoinstall_known_extensions", "false");
        options.put("autoload_known_extensions", "false");
        options.put("temp_directory", spillFolder.toString());
        options.put("jdbc_stream_results", "true");
        // By default a transaction takes its snapshot at its first read, which would be too late to pair it with a
        // state.
        options.put("immediate_transaction_mode", "true");
        options.put("default_null_order", "nulls_last");
        // The first costs small queries a third of their time. The second can put an aggregate without keys right
        // under a join, whose rows DuckDB then takes to be as few as that aggregate's input. A sum above it wraps
        // round, or fails its HAVING.
        options.put("disabled_optimizers", "compressed_materialization,projection_pullup");
        options.put("checkpoint_threshold", Math.max(MIN_LOG_BYTES, Math.min(MAX_LOG_BYTES, memoryLimit / 16)) + "B");
        options.put("memory_limit", memoryLimit + "B");
        threads = Math.max(1, Math.min(Runtime.getRuntime().availableProcessors(), memoryLimit / BYTES_FOR_A_THREAD));
        options.put("threads", Long.toString(threads));
        // Without them, memory that DuckDB has freed stays with the process.
        options.put("allocator_background_threads", "true");
        // By default each thread of an INSERT holds five row groups, uncompressed, before it writes any.
        options.put("write_buffer_row_group_memory_limit", Math.min(MAX_WRITE_BUFFER_BYTES, memoryLimit / 16) + "B");
        try {
            connections = new Connections(file, options);
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        }
        try {
            // An instance that was given up must not write its memory to the file as it closes. By then it may refuse
            // statements, so the checkpoint is switched off now, and on again by a clean close.
            run("PRAGMA disable_checkpoint_on_shutdown");
            NativeLibrary.sweep();
            connections.briefly(connection -> {
                JavaCallbacks.register(connection, memoryLimit);
                BlockScan.register(connection);
                return true;
            });
        } catch (SQLException failure) {
            connections.close();
            throw EngineErrors.translate(failure);
        }
    }

    /** Starts a transaction, which sees exactly the commits that ended before it. */
    public Transaction begin(Cancellation cancellation) {
        try {
            Link link = idle.poll();
            if (link == null) {
                link = newLink();
            }
            long layoutBefore = layout();
            Runner runner = new Runner(this, link, cancellation);
            open.add(runner);
            try {
                link.begin().execute();
            } catch (SQLException failure) {
                release(runner, link, false, List.of());
                throw failure;
            }
            return new Transaction(this, link, runner, layoutBefore);
        } catch (SQLException failure) {
            throw failed(failure);
        }
    }

    private Link newLink() throws SQLException {
        Connection connection = connections.open();
        try {
            ScanCounter.prepare(connection);
            return new Link(
                    links.incrementAndGet(),
                    connection,
                    connection.prepareStatement("BEGIN"),
                    connection.prepareStatement("COMMIT"),
                    connection.prepareStatement("ROLLBACK"),
                    new ParsedStatements(connection, shapes));
        } catch (SQLException failure) {
            connections.close(connection);
            throw failure;
        }
    }

    public Attachment attach(Path file, boolean readOnly) {
        return new Attachment(this, file, readOnly ? ", READ_ONLY" : "");
    }

    /** Creates a file with the smallest blocks that DuckDB has, for when most tables will have few rows. */
    public Attachment attachSmall(Path file) {
        return new Attachment(this, file, ", BLOCK_SIZE 16384");
    }

    /** Moves the log into the data file. This returns false while another transaction writes, or still sees rows that were replaced. */
    public boolean tryCheckpoint() {
        return tryCheckpoint("");
    }

    boolean tryCheckpoint(String attached) {
        try {
            execute("CHECKPOINT " + attached);
            return true;
        } catch (QueryException failure) {
            if (String.valueOf(failure.getCause()).contains("Cannot CHECKPOINT")) {
                return false;
            }
            throw failure;
        }
    }

    /** Counts the rows that were deleted. Whoever reclaims their room resets the count. */
    public LongAdder deletedRows() {
        return deletedRows;
    }

    /** A new name for a working file. */
    Path workingFile() {
        return Path.of(workingPrefix + "-" + workingFiles.incrementAndGet());
    }

    BinaryColumns binaryColumns() {
        return binaryColumns;
    }

    Set<Runner> openTransactions() {
        return Set.copyOf(open);
    }

    /** Turns true once the transactions that are open now have ended. */
    public BooleanSupplier transactionsEnded() {
        Set<Runner> present = openTransactions();
        return () -> Collections.disjoint(open, present);
    }

    /** Turns true once the background work that is waiting now has been done. */
    public BooleanSupplier backgroundEnded() {
        AtomicBoolean reached = new AtomicBoolean();
        inBackground(() -> reached.set(true));
        return reached::get;
    }

    /** The bytes inside the data file that hold nothing and can be used again. */
    public long freeBytes() {
        try {
            return connections.briefly(connection -> {
                try (Statement statement = connection.createStatement();
                        ResultSet size = statement.executeQuery(
                                "SELECT free_blocks * block_size FROM pragma_database_size() WHERE database_name = current_database()")) {
                    return size.next() ? size.getLong(1) : 0;
                }
            });
        } catch (SQLException failure) {
            throw failed(failure);
        }
    }

    /** Runs a statement outside any transaction. */
    void execute(String sql) {
        try {
            run(sql);
        } catch (SQLException failure) {
            throw failed(failure);
        }
    }

    private boolean run(String sql) throws SQLException {
        return connections.briefly(connection -> {
            try (Statement statement = connection.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    /** DuckDB invalidates the database after some failures, such as a checkpoint that ran out of disk or memory. The engine is then
     * unusable, as it is after {@link #giveUp}. Opening the file again loses nothing. */
    public boolean isUsable() {
        return usable;
    }

    /**
     * Whether the engine may go on after this failure of a commit. If a commit fails amid its appends, DuckDB leaves their values in
     * the columns, where they would be read as those of later rows. After other failures it may have applied the commit. Only a failure
     * to write the log is safe, because the appends are complete by then and DuckDB undoes them.
     */
    public boolean isSoundAfter(QueryException failedCommit) {
        return usable && EngineErrors.isFailureToLog(failedCommit);
    }

    boolean isClosed() {
        return closed;
    }

    public void giveUp() {
        usable = false;
    }

    /** Interrupts the statements that should stop. DuckDB ignores this at some moments, so it must be repeated. The others report their progress. */
    public void watchStatements() {
        watchMemory();
        open.forEach(Runner::interruptIfCancelled);
        open.forEach(Runner::reportProgress);
    }

    private void watchMemory() {
        List<MemoryWatch> limited =
                open.stream().flatMap(runner -> runner.memory().stream()).toList();
        if (!limited.isEmpty()) {
            try {
                long bytes = workingBytes();
                limited.forEach(watch -> watch.check(bytes));
            } catch (SQLException failure) {
                LOG.log(System.Logger.Level.DEBUG, "The memory in use could not be read", failure);
            }
        }
    }

    long workingBytes() throws SQLException {
        return connections.briefly(MemoryWatch::workingBytes);
    }

    long memoryLimit() {
        return memoryLimit;
    }

    long threads() {
        return threads;
    }

    /** The size of the runs in which a large INSERT is sorted. */
    long runBytes() {
        return Math.min(MAX_RUN_BYTES, memoryLimit / 4);
    }

    long cachedBytes() throws SQLException {
        return connections.briefly(MemoryWatch::cachedBytes);
    }

    /** Has DuckDB give up its oldest cached blocks until so many bytes of them are left. It does nothing while a statement runs. */
    synchronized void shrinkCache(long bytes) throws SQLException {
        long lower = workingBytes() + bytes;
        if (lower < memoryLimit && open.stream().noneMatch(Runner::isWorking)) {
            // Both go in one call, as the moment between them must be short. If the first fails, the limit has not
            // changed.
            run("SET memory_limit = '%dB'; SET memory_limit = '%dB'".formatted(lower, memoryLimit));
        }
    }

    /** Grows whenever tables are created, altered or dropped, which outdates the plans of prepared statements, and idle transactions. */
    long layout() {
        return layout.get();
    }

    void nextLayout() {
        layout.incrementAndGet();
    }

    QueryException failed(SQLException failure) {
        // An error may quote a user's text, so its words alone must not end everyone's statements.
        if (EngineErrors.findsStaleClaim(failure) || (EngineErrors.invalidatesDatabase(failure) && !answers())) {
            usable = false;
        }
        QueryException translated = EngineErrors.translate(failure);
        // A connection that is closed under its user fails in many words.
        return !usable && translated.code() == LOGICAL_ERROR ? EngineErrors.reopening(failure) : translated;
    }

    private boolean answers() {
        try {
            return run("SELECT 1");
        } catch (SQLException failure) {
            return false;
        }
    }

    /** Runs work whose only use is to save a later statement time. The work may fail, or never run. */
    public void inBackground(Runnable work) {
        try {
            tidier.execute(() -> {
                try {
                    if (usable) {
                        work.run();
                    }
                } catch (QueryException failure) {
                    LOG.log(System.Logger.Level.DEBUG, "Work done ahead failed", failure);
                }
            });
        } catch (RejectedExecutionException closing) {
            LOG.log(System.Logger.Level.DEBUG, "The database is closing", closing);
        }
    }

    /** Returns a connection to the pool. The tidying statements run first, in the background. */
    void release(Runner runner, Link link, boolean reusable, List<String> tidying) {
        open.remove(runner);
        if (!reusable || tidying.isEmpty()) {
            pool(link, reusable);
            return;
        }
        try {
            tidier.execute(() -> {
                try (Statement statement = link.connection().createStatement()) {
                    statement.execute(String.join("; ", tidying));
                    pool(link, true);
                } catch (SQLException failure) {
                    pool(link, false);
                }
            });
        } catch (RejectedExecutionException closing) {
            pool(link, false);
        }
    }

    private void pool(Link link, boolean reusable) {
        if (reusable && usable && idle.size() < MAX_IDLE_CONNECTIONS) {
            idle.add(link);
        } else {
            connections.close(link.connection());
        }
    }

    @Override
    public void close() {
        try {
            if (usable) {
                run("PRAGMA enable_checkpoint_on_shutdown");
            }
        } catch (SQLException failure) {
            LOG.log(System.Logger.Level.DEBUG, "The log stays, to be replayed at the next start", failure);
        }
        usable = false;
        closed = true;
        open.forEach(Runner::interruptIfCancelled);
        tidier.shutdown();
        connections.close();
        try {
            // Background work could still publish what it read from this instance.
            tidier.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
