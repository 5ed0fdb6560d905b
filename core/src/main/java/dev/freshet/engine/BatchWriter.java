package dev.freshet.engine;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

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

    private static final int MOST_ROWS = 1 << 17;
    private static final int MOST_BYTES = 8 << 20;
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int CELL_BYTES = 1 + Long.BYTES;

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

        void reserve(int rows) {
            if (rows > present.length) {
                present = Arrays.copyOf(present, rows > MOST_ROWS ? 2 * rows : Math.min(4 * rows, MOST_ROWS));
                values = Arrays.copyOf(values, present.length);
            }
        }
    }

    private final Path path;
    private final RandomAccessFile file;
    private final List<Column> columns;
    private final Cells[] batch;
    private final ByteBuffer out = ByteBuffer.allocate(BUFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private int rows;
    private int usedColumns;
    private int textBytes;
    private int mark = -1;
    private long flushedRows;

    public BatchWriter(Path path, List<Kind> kinds) {
        this.path = path;
        columns = kinds.stream().map(kind -> new Column("field", kind.type())).toList();
        batch = kinds.stream().map(kind -> new Cells()).toArray(Cells[]::new);
        try {
            file = new RandomAccessFile(path.toFile(), "rw");
        } catch (IOException failure) {
            throw unwritable(failure);
        }
        out.putLong(0).putInt(kinds.size());
        kinds.forEach(kind -> room().put((byte) kind.ordinal()));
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

    /** The text is in UTF-8. */
    public void set(int column, byte[] text, int start, int end) {
        Cells cells = batch[column];
        int length = end - start;
        if (cells.textLength + length > cells.text.length) {
            cells.text = Arrays.copyOf(cells.text, 2 * cells.textLength + length);
        }
        System.arraycopy(text, start, cells.text, cells.textLength, length);
        set(column, (long) cells.textLength << Integer.SIZE | length);
        cells.textLength += length;
        textBytes += length;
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
        if (rows >= MOST_ROWS || rows * usedColumns * CELL_BYTES + textBytes >= MOST_BYTES) {
            flush();
        }
    }

    private void flush() {
        int length = Integer.BYTES;
        for (Cells cells : batch) {
            length += Integer.BYTES + (cells.used ? rows * CELL_BYTES + cells.textLength : 0);
        }
        room().putInt(length).putInt(rows);
        for (Cells cells : batch) {
            room().putInt(cells.used ? cells.textLength : ALL_NULL);
            if (cells.used) {
                cells.reserve(rows);
                put(cells.present, rows);
                put(cells.values, rows);
                put(cells.text, cells.textLength);
                Arrays.fill(cells.present, 0, rows, (byte) 0);
            }
            cells.textLength = 0;
            cells.used = false;
        }
        flushedRows += rows;
        rows = 0;
        usedColumns = 0;
        textBytes = 0;
    }

    private void put(byte[] bytes, int count) {
        for (int done = 0, piece; done < count; done += piece) {
            piece = Math.min(count - done, room().remaining());
            out.put(bytes, done, piece);
        }
    }

    private void put(long[] values, int count) {
        for (int done = 0, piece; done < count; done += piece) {
            piece = Math.min(count - done, room().remaining() / Long.BYTES);
            out.asLongBuffer().put(values, done, piece);
            out.position(out.position() + piece * Long.BYTES);
        }
    }

    /** The buffer, with room for at least a long. */
    private ByteBuffer room() {
        if (out.remaining() < Long.BYTES) {
            write();
        }
        return out;
    }

    private void write() {
        try {
            file.write(out.array(), 0, out.position());
        } catch (IOException failure) {
            throw unwritable(failure);
        }
        out.clear();
    }

    /** Ends the file, and returns the plan that reads it. */
    public Plan finish() {
        if (flushedRows + rows == 0) {
            return Plans.empty(columns);
        }
        boolean isSingle = flushedRows == 0;
        flush();
        write();
        try {
            file.seek(0);
        } catch (IOException failure) {
            throw unwritable(failure);
        }
        out.putLong(flushedRows);
        write();
        return new Plan.FileScan(
                new FileLayout.Batches(isSingle, List.of()),
                List.of(path.toString()),
                Plans.zip(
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
            file.close();
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }
}
