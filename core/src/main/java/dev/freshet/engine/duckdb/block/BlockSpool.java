package dev.freshet.engine.duckdb.block;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.block.BlockBuilder;
import dev.freshet.block.BlockSerializer;
import dev.freshet.block.ColumnVector;
import dev.freshet.collect.Maps;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.IntPredicate;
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
    private static final int MAX_BLOCK_ROWS = 1 << 17;
    private static final int MAX_BLOCK_BYTES = 8 << 20;

    /** The bytes that all spools may keep in memory, so that writers who wait for a lock cannot fill the heap. */
    private static final Semaphore MEMORY = new Semaphore(32 << 20);

    /** The finished spools, by the paths under which plans name them. */
    private static final Map<String, BlockSpool> FINISHED = new ConcurrentHashMap<>();

    private final Path path;
    private final List<Type> types;
    private final List<Column> columns;
    private final BlockBuilder builder;

    /** The columns with a string that DuckDB cannot take as it is. */
    private final BitSet binary = new BitSet();

    /** Where each block starts in the file, and where the last one ends. */
    private final List<Long> offsets = new ArrayList<>(List.of(0L));

    private @Nullable RandomAccessFile file;
    private @Nullable Block held;
    private int heldBytes;
    private long rows;
    private int mark = -1;

    public BlockSpool(Path path, List<Type> types) {
        this.path = path;
        this.types = types;
        columns = types.stream().map(type -> new Column("field", type.orNull())).toList();
        builder = new BlockBuilder(types);
    }

    /** The columns of the plan that {@link #finish} gives. */
    public List<Column> columns() {
        return columns;
    }

    /** Takes the cells of the current row, which {@link #endRow} ends. */
    public BlockBuilder cells() {
        return builder;
    }

    public void endRow() {
        builder.endRow();
        if (mark < 0) {
            spillIfFull();
        }
    }

    /** The rows from here to the next mark stay in memory, so that they can be taken back. */
    public void mark() {
        spillIfFull();
        mark = builder.size();
    }

    public void returnToMark() {
        builder.truncate(mark);
    }

    private void spillIfFull() {
        if (builder.size() >= MAX_BLOCK_ROWS || builder.bytes() >= MAX_BLOCK_BYTES) {
            spill(nextBlock());
        }
    }

    private Block nextBlock() {
        Block block = builder.build();
        rows += block.size();
        for (int column = 0; column < types.size(); column++) {
            if (block.column(column) instanceof ColumnVector.Strings strings && !isPlain(strings, block.size())) {
                binary.set(column);
            }
        }
        return block;
    }

    private static boolean isPlain(ColumnVector.Strings strings, int size) {
        for (int row = 0; row < size; row++) {
            if (!strings.isNull(row)
                    && !EngineStrings.isPlain(strings.getBytes(row), 0, strings.getBytes(row).length)) {
                return false;
            }
        }
        return true;
    }

    private void spill(Block block) {
        try {
            if (file == null) {
                file = new RandomAccessFile(path.toFile(), "rw");
            }
            BlockSerializer.write(block, file);
            offsets.add(file.getFilePointer());
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    /** Ends the rows, and returns the plan that reads them. */
    public Plan finish() {
        if (rows + builder.size() == 0) {
            return Plans.empty(columns);
        }
        boolean isSingle = rows == 0;
        int bytes = Math.toIntExact(builder.bytes());
        Block last = nextBlock();
        if (isSingle && MEMORY.tryAcquire(bytes)) {
            held = last;
            heldBytes = bytes;
        } else {
            spill(last);
        }
        FINISHED.put(path.toString(), this);
        Set<String> binaryNames =
                binary.stream().mapToObj(FileLayout.Blocks::column).collect(Collectors.toUnmodifiableSet());
        List<String> names = IntStream.range(0, columns.size())
                .mapToObj(FileLayout.Blocks::column)
                .toList();
        return new Plan.FileScan(
                new FileLayout.Blocks(isSingle, List.of(), binaryNames),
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
        return spool == null ? OptionalLong.empty() : OptionalLong.of(spool.rows);
    }

    /** The rows of a scan of a spool, if they are in memory and the scan reads the spool's own columns in their order. */
    public static Optional<Block> held(Plan.FileScan scan) {
        return scan.layout() instanceof FileLayout.Blocks blocks
                        && blocks.order().isEmpty()
                ? Optional.of(named(scan.paths().get(0)))
                        .filter(spool -> spool.columns.equals(scan.columns()))
                        .map(spool -> spool.held)
                : Optional.empty();
    }

    static BlockSpool named(String path) {
        return requireNonNull(FINISHED.get(path), "A plan reads rows that were discarded");
    }

    List<Type> types() {
        return types;
    }

    long rows() {
        return rows;
    }

    boolean isBinary(int column) {
        return binary.get(column);
    }

    /** Opens the file for each block, since a scan is not told when its query stops early. */
    Block block(int index, IntPredicate isWanted) throws IOException {
        if (held != null) {
            return held;
        }
        try (RandomAccessFile in = new RandomAccessFile(path.toFile(), "r")) {
            byte[] bytes = new byte[(int) (offsets.get(index + 1) - offsets.get(index))];
            in.seek(offsets.get(index));
            in.readFully(bytes);
            return BlockSerializer.read(bytes, types, isWanted);
        }
    }

    private static QueryException unwritable(IOException failure) {
        return new QueryException(
                NOT_ENOUGH_SPACE,
                "The database's folder cannot hold a working copy of the data: " + FileErrors.describe(failure),
                failure);
    }

    /** Ends the writing. The rows stay until they are discarded. */
    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }
}
