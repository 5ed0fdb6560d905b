package dev.freshet.engine.duckdb.block;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.collect.Maps;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps rows until DuckDB reads them through {@link BlockScan}, with nothing left to parse. The columns are Int64, Float64 or String.
 * Rows that fill several blocks go to a working file. A single block stays in memory, since making and deleting a file would cost a
 * small INSERT a tenth of its time. Whoever deletes the working file must also {@link #discard} the spool. That happens when the
 * statement ends, so a plan that reads a spool must not be kept.
 */
public final class BlockSpool implements AutoCloseable {
    /** Java copies what a file reads or writes into native memory, and for a larger piece would map fresh pages each time. */
    private static final int PIECE_BYTES = 120 << 10;

    /** The bytes that all spools may keep in memory, so that writers who wait for a lock cannot fill the heap. */
    private static final Semaphore MEMORY = new Semaphore(32 << 20);

    /** The finished spools, by the paths under which plans name them. */
    private static final Map<String, BlockSpool> FINISHED = new ConcurrentHashMap<>();

    /** A block's place in the file, in which the blocks of several writers may alternate. */
    record Extent(long offset, int bytes, int rows) {}

    private final Path path;
    private final List<Type> types;
    private final List<Column> columns;
    private @Nullable SpoolWriter writer;
    private @Nullable RandomAccessFile file;
    private boolean isClosed;
    private List<Extent> extents = List.of();

    /** The number of rows before each block, and at last that of all. */
    private long[] rowsBefore = {0};

    private @Nullable SpoolBlock held;
    private int heldBytes;

    public BlockSpool(Path path, List<Type> types) {
        this.path = path;
        this.types = types;
        columns = types.stream().map(type -> new Column("field", type.orNull())).toList();
    }

    /** The columns of the plan that {@link #finish} gives. */
    public List<Column> columns() {
        return columns;
    }

    /** The writer whose rows are the spool's. */
    public SpoolWriter writer() {
        if (writer == null) {
            writer = new SpoolWriter(this, true);
        }
        return writer;
    }

    /** A writer for another thread. Its rows count once the spool's own writer has {@linkplain SpoolWriter#take taken} them. */
    public SpoolWriter sideWriter() {
        return new SpoolWriter(this, false);
    }

    synchronized Extent write(byte[] block, int length, int rows) {
        if (isClosed) {
            throw new IllegalStateException("The spool is closed");
        }
        try {
            if (file == null) {
                file = new RandomAccessFile(path.toFile(), "rw");
            }
            Extent extent = new Extent(file.getFilePointer(), length, rows);
            for (int at = 0; at < extent.bytes; at += PIECE_BYTES) {
                file.write(block, at, Math.min(PIECE_BYTES, extent.bytes - at));
            }
            return extent;
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    /** Ends the rows, and returns the plan that reads them. */
    public Plan finish() {
        SpoolWriter last = writer();
        writer = null;
        int rows = last.buffer().size();
        if (rows == 0 && !last.hasFlushed()) {
            return Plans.empty(columns);
        }
        int bytes = Math.toIntExact(last.buffer().bytes());
        if (!last.hasFlushed() && MEMORY.tryAcquire(bytes)) {
            heldBytes = bytes;
            last.pack();
            held = new SpoolBlock(last.buffer().packed(), types.size());
            extents = List.of(new Extent(0, bytes, rows));
        } else {
            last.flush();
            extents = last.extents();
        }
        rowsBefore = new long[extents.size() + 1];
        for (int i = 0; i < extents.size(); i++) {
            rowsBefore[i + 1] = rowsBefore[i] + extents.get(i).rows;
        }
        FINISHED.put(path.toString(), this);
        Set<String> binaryNames =
                last.binary().stream().mapToObj(FileLayout.Blocks::column).collect(Collectors.toUnmodifiableSet());
        List<String> names = IntStream.range(0, columns.size())
                .mapToObj(FileLayout.Blocks::column)
                .toList();
        return new Plan.FileScan(
                new FileLayout.Blocks(0, extents.size(), List.of(), false, binaryNames),
                List.of(path.toString()),
                Maps.zip(columns, names));
    }

    /** Forgets the spool of this path, if there is one. Returns whether it was in memory, in which case there is no file. */
    public static boolean discard(Path path) {
        BlockSpool spool = FINISHED.remove(path.toString());
        if (spool != null) {
            MEMORY.release(spool.heldBytes);
        }
        return spool != null && spool.held != null;
    }

    /** Forgets the spool of this path, and deletes its file if it has one. A file that stays goes with the working folder. */
    public static void delete(Path path) {
        if (!discard(path) && !path.toFile().delete()) {
            System.getLogger(BlockSpool.class.getName())
                    .log(System.Logger.Level.DEBUG, "A working file was not deleted");
        }
    }

    /** The number of rows in the spool of this path, if there is one. */
    public static OptionalLong size(String path) {
        BlockSpool spool = FINISHED.get(path);
        return spool == null ? OptionalLong.empty() : OptionalLong.of(spool.rowsBefore(spool.extents.size()));
    }

    /** The rows of a scan of a spool, if they are in memory and the scan reads the spool's own columns in their order. */
    public static Optional<Block> held(Plan.FileScan scan) {
        return scan.layout() instanceof FileLayout.Blocks blocks
                        && blocks.order().isEmpty()
                ? Optional.of(named(scan.paths().get(0)))
                        .filter(spool -> spool.columns.equals(scan.columns()))
                        .map(spool -> spool.held == null ? null : spool.held.toBlock(spool.types))
                : Optional.empty();
    }

    /** The size of each block in the spool of this path. */
    public static List<Integer> blockBytes(String path) {
        return named(path).extents.stream().map(Extent::bytes).toList();
    }

    /** The number of columns in the spool of this path. */
    public static int width(String path) {
        return named(path).types.size();
    }

    static BlockSpool named(String path) {
        return requireNonNull(FINISHED.get(path), "A plan reads rows that were discarded");
    }

    List<Type> types() {
        return types;
    }

    long rowsBefore(int block) {
        return rowsBefore[block];
    }

    /**
     * Opens the file for each block, since a scan is not told when its query stops early.
     *
     * @param spent is a block that the caller no longer needs, and whose memory may be used again
     */
    SpoolBlock read(int index, @Nullable SpoolBlock spent) throws IOException {
        if (held != null) {
            return held;
        }
        Extent extent = extents.get(index);
        byte[] bytes = spent != null && spent.bytes().length >= extent.bytes
                ? spent.bytes()
                : new byte[extent.bytes + extent.bytes / 8];
        try (RandomAccessFile in = new RandomAccessFile(path.toFile(), "r")) {
            in.seek(extent.offset);
            for (int at = 0; at < extent.bytes; at += PIECE_BYTES) {
                in.readFully(bytes, at, Math.min(PIECE_BYTES, extent.bytes - at));
            }
        }
        return new SpoolBlock(bytes, types.size());
    }

    private static QueryException unwritable(IOException failure) {
        return new QueryException(
                NOT_ENOUGH_SPACE,
                "The database's folder cannot hold a working copy of the data: " + FileErrors.describe(failure),
                failure);
    }

    /** Ends the writing. The rows stay until they are discarded. */
    @Override
    public synchronized void close() {
        isClosed = true;
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }
}
