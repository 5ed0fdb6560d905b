package dev.freshet.engine.duckdb.block;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.collect.Maps;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a working file, from which {@link BatchReader} hands them to DuckDB with nothing left to parse. A cell that is
 * not set is NULL.
 *
 * <p>The file has its number of rows, its number of columns and their kinds, and then batches. A batch has its length, its
 * number of rows, and for each column the length of its text, or {@link #ALL_NULL}. Otherwise there follow a flag for each row,
 * a long for each row, and the text. The long of a text is its start and its length.
 */
public final class BatchWriter implements AutoCloseable {
    static final int ALL_NULL = -1;
    static final List<Kind> KINDS = List.of(Kind.values());

    private static final int MAX_ROWS = 1 << 17;
    private static final int MAX_BYTES = 8 << 20;

    private static final int CELL_BYTES = 1 + Long.BYTES;
    private static final int SHORT_TEXT_BYTES = 24;
    private static final int RECENT_TEXTS = 256;

    public enum Kind {
        INTEGER,
        /** Set by its bits. */
        FLOAT,
        TEXT;

        private Type type() {
            return (this == TEXT ? Types.STRING : this == FLOAT ? Types.FLOAT64 : Types.INT64).orNull();
        }
    }

    /** One column of the current batch. The arrays grow only as far as cells are set. */
    private static final class Cells {
        byte[] present = {};
        long[] values = {};
        byte[] text = {};
        int textLength;
        boolean used;

        /** Where recent short texts stand, by their hashes. One that recurs is stored once. */
        long[] recent = {};

        void reserve(int rows) {
            if (rows > present.length) {
                present = Arrays.copyOf(present, rows > MAX_ROWS ? 2 * rows : Math.min(4 * rows, MAX_ROWS));
                values = Arrays.copyOf(values, present.length);
            }
        }
    }

    private final Path path;
    private final List<Kind> kinds;
    private final List<Column> columns;
    private final Cells[] batch;
    private final Set<String> binary = new HashSet<>();
    private @Nullable RandomAccessFile file;
    private ByteBuffer out = ByteBuffer.allocate(0);
    private int rows;
    private int usedColumns;
    private int textBytes;
    private int mark = -1;
    private long flushedRows;

    public BatchWriter(Path path, List<Kind> kinds) {
        this.path = path;
        columns = kinds.stream().map(kind -> new Column("field", kind.type())).toList();
        batch = kinds.stream().map(kind -> new Cells()).toArray(Cells[]::new);
        this.kinds = kinds;
    }

    /** Those of the plan that {@link #finish} gives. */
    public List<Column> columns() {
        return columns;
    }

    public void set(int column, long value) {
        Cells cells = batch[column];
        cells.reserve(rows + 1);
        cells.present[rows] = 1;
        cells.values[rows] = value;
        if (!cells.used) {
            cells.used = true;
            usedColumns++;
        }
    }

    /** Sets a string, which may be any bytes. */
    public void set(int column, byte[] bytes, int start, int end) {
        if (EngineStrings.isPlain(bytes, start, end)) {
            setStored(column, bytes, start, end);
        } else {
            byte[] stored = EngineStrings.encode(ByteStrings.of(bytes, start, end - start))
                    .getBytes(UTF_8);
            binary.add(FileLayout.Batches.column(column));
            setStored(column, stored, 0, stored.length);
        }
    }

    private void setStored(int column, byte[] text, int start, int end) {
        Cells cells = batch[column];
        int length = end - start;
        if (length > SHORT_TEXT_BYTES) {
            set(column, append(cells, text, start, length));
            return;
        }
        if (cells.recent.length == 0) {
            cells.recent = new long[RECENT_TEXTS];
        }
        int slot = length == 0 ? 0 : (length + 31 * text[start] + 7 * text[end - 1]) & (RECENT_TEXTS - 1);
        int known = (int) (cells.recent[slot] >>> Integer.SIZE);
        if (!Arrays.equals(cells.text, known, known + (int) cells.recent[slot], text, start, end)) {
            cells.recent[slot] = append(cells, text, start, length);
        }
        set(column, cells.recent[slot]);
    }

    private long append(Cells cells, byte[] text, int start, int length) {
        int at = cells.textLength;
        if (at + length > cells.text.length) {
            cells.text = Arrays.copyOf(cells.text, 2 * at + length);
        }
        System.arraycopy(text, start, cells.text, at, length);
        cells.textLength += length;
        textBytes += length;
        return (long) at << Integer.SIZE | length;
    }

    public void endRow() {
        rows++;
        if (mark < 0) {
            flushIfFull();
        }
    }

    /** The rows from here to the next mark stay in memory, so that they can be taken back. */
    public void mark() {
        flushIfFull();
        mark = rows;
    }

    public void returnToMark() {
        for (Cells cells : batch) {
            Arrays.fill(
                    cells.present,
                    Math.min(mark, cells.present.length),
                    Math.min(rows + 1, cells.present.length),
                    (byte) 0);
        }
        rows = mark;
    }

    private void flushIfFull() {
        if (rows >= MAX_ROWS || rows * usedColumns * CELL_BYTES + textBytes >= MAX_BYTES) {
            flush();
        }
    }

    private void flush() {
        pack();
        write();
    }

    /** Moves the batch to the buffer. */
    private void pack() {
        int length = Integer.BYTES;
        for (Cells cells : batch) {
            length += Integer.BYTES + (cells.used ? rows * CELL_BYTES + cells.textLength : 0);
        }
        if (length > out.capacity()) {
            out = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        }
        out.clear().putInt(rows);
        for (Cells cells : batch) {
            out.putInt(cells.used ? cells.textLength : ALL_NULL);
            if (cells.used) {
                cells.reserve(rows);
                out.put(cells.present, 0, rows).asLongBuffer().put(cells.values, 0, rows);
                out.position(out.position() + rows * Long.BYTES).put(cells.text, 0, cells.textLength);
                Arrays.fill(cells.present, 0, rows, (byte) 0);
            }
            cells.textLength = 0;
            Arrays.fill(cells.recent, 0);
            cells.used = false;
        }
        flushedRows += rows;
        rows = 0;
        usedColumns = 0;
        textBytes = 0;
    }

    /** Appends the buffer to the file, whose number of rows then includes it. */
    private void write() {
        try {
            if (file == null) {
                file = new RandomAccessFile(path.toFile(), "rw");
                ByteBuffer head = ByteBuffer.allocate(Long.BYTES + Integer.BYTES + kinds.size())
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(0)
                        .putInt(kinds.size());
                kinds.forEach(kind -> head.put((byte) KINDS.indexOf(kind)));
                file.write(head.array());
            }
            file.seek(0);
            file.writeLong(Long.reverseBytes(flushedRows));
            file.seek(file.length());
            file.writeInt(Integer.reverseBytes(out.position()));
            file.write(out.array(), 0, out.position());
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    /** Ends the file, and returns the plan that reads it. */
    public Plan finish() {
        if (flushedRows + rows == 0) {
            return Plans.empty(columns);
        }
        boolean isSingle = flushedRows == 0;
        pack();
        if (!isSingle || !HeldBatches.hold(path, new HeldBatches.Held(flushedRows, kinds, out))) {
            write();
        }
        return new Plan.FileScan(
                new FileLayout.Batches(isSingle, List.of(), Set.copyOf(binary)),
                List.of(path.toString()),
                Maps.zip(
                        columns,
                        IntStream.range(0, columns.size())
                                .mapToObj(FileLayout.Batches::column)
                                .toList()));
    }

    private static QueryException unwritable(IOException failure) {
        return new QueryException(
                NOT_ENOUGH_SPACE,
                "The database's folder cannot hold a working copy of the data: " + FileErrors.describe(failure),
                failure);
    }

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
