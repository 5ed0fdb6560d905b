package dev.freshet.engine.duckdb.block;

import dev.freshet.type.ByteScans;
import dev.freshet.type.EngineStrings;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;

/** The rows that will be a spool's next block. Its arrays serve one block after another, and no value is an object. */
final class SpoolBuffer {
    private static final int CELL_BYTES = 1 + Long.BYTES;
    private static final int FIRST_ROWS = 4;

    private final Cells[] columns;
    private byte[] packed = {};
    private int rows;
    private int usedColumns;
    private long textBytes;

    /** One column, as {@link SpoolBlock} describes it. The arrays grow as cells are set. */
    private static final class Cells {
        boolean isUsed;
        byte[] present = {};
        long[] values = {};
        byte[] text = {};
        int textLength;
    }

    SpoolBuffer(int width) {
        columns = new Cells[width];
        Arrays.setAll(columns, column -> new Cells());
    }

    void set(int column, long value) {
        Cells cells = columns[column];
        if (rows >= cells.present.length || !cells.isUsed) {
            reserve(cells, rows + 1);
        }
        cells.present[rows] = 1;
        cells.values[rows] = value;
    }

    private void reserve(Cells cells, int size) {
        usedColumns += cells.isUsed ? 0 : 1;
        cells.isUsed = true;
        if (size > cells.present.length) {
            int capacity = Math.max(Math.max(FIRST_ROWS, size), 2 * cells.present.length);
            cells.present = Arrays.copyOf(cells.present, capacity);
            cells.values = Arrays.copyOf(cells.values, capacity);
        }
    }

    void set(int column, byte[] from, int start, int end) {
        Cells cells = columns[column];
        int length = end - start;
        if (cells.text.length - cells.textLength < length) {
            cells.text =
                    Arrays.copyOf(cells.text, Math.max(Math.addExact(cells.textLength, length), 2 * cells.textLength));
        }
        ByteScans.append(from, start, cells.text, cells.textLength, length);
        set(column, (long) cells.textLength << Integer.SIZE | length);
        cells.textLength += length;
        textBytes += length;
    }

    void endRow() {
        rows++;
    }

    int size() {
        return rows;
    }

    long bytes() {
        return (long) rows * usedColumns * CELL_BYTES + textBytes;
    }

    /** Takes back all but the first rows, and whatever has been set in the current one. */
    void truncate(int size) {
        for (Cells cells : columns) {
            int capacity = cells.present.length;
            Arrays.fill(cells.present, Math.min(size, capacity), Math.min(rows + 1, capacity), (byte) 0);
        }
        rows = size;
    }

    /** Adds the columns that have a string which DuckDB cannot take as it is. */
    void findBinary(BitSet binary) {
        for (int column = 0; column < columns.length; column++) {
            if (!binary.get(column) && !isPlain(columns[column])) {
                binary.set(column);
            }
        }
    }

    private boolean isPlain(Cells cells) {
        if (ByteScans.isAscii(cells.text, 0, cells.textLength)) {
            return true;
        }
        for (int row = 0; row < Math.min(rows, cells.present.length); row++) {
            int start = (int) (cells.values[row] >>> Integer.SIZE);
            if (cells.present[row] != 0 && !EngineStrings.isPlain(cells.text, start, start + (int) cells.values[row])) {
                return false;
            }
        }
        return true;
    }

    /** Turns the rows into the bytes of a {@link SpoolBlock}, and starts anew. Returns their length. */
    int pack() {
        int length = Math.toIntExact(Integer.BYTES * (1L + columns.length) + bytes());
        if (packed.length < length) {
            packed = new byte[packed.length == 0 ? length : length + length / 8];
        }
        ByteBuffer out = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN).putInt(rows);
        for (Cells cells : columns) {
            out.putInt(cells.isUsed ? rows * CELL_BYTES + cells.textLength : 0);
            if (cells.isUsed) {
                reserve(cells, rows);
                out.put(cells.present, 0, rows).asLongBuffer().put(cells.values, 0, rows);
                out.position(out.position() + rows * Long.BYTES).put(cells.text, 0, cells.textLength);
            }
        }
        clear();
        return length;
    }

    /** The bytes of the last {@link #pack}, which the next one overwrites. */
    byte[] packed() {
        return packed;
    }

    void clear() {
        truncate(0);
        for (Cells cells : columns) {
            cells.isUsed = false;
            cells.textLength = 0;
        }
        usedColumns = 0;
        textBytes = 0;
    }
}
