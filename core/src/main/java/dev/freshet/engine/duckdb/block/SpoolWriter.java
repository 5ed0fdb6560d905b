package dev.freshet.engine.duckdb.block;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Adds rows to a {@link BlockSpool}, one after another, for one thread at a time. A cell that is not set is NULL. */
public final class SpoolWriter {
    /** Rows that fit in one block stay in memory and are sorted in Java, so a spool's first block may be large. */
    private static final int MAX_FIRST_BYTES = 16 << 20;

    /** Later ones are small enough for a core's cache. */
    private static final int MAX_BYTES = 1 << 20;

    private static final int MAX_ROWS = 1 << 17;

    /** A wide table's block needs many rows all the same, since DuckDB has costs for each column of each chunk. */
    private static final int MIN_ROWS = 2048;

    private final BlockSpool spool;
    private final SpoolBuffer buffer;
    private final List<BlockSpool.Extent> extents = new ArrayList<>();

    /** The columns with a string that DuckDB cannot take as it is. */
    private final BitSet binary = new BitSet();

    private int maxBytes;
    private int mark = -1;

    SpoolWriter(BlockSpool spool, boolean isFirst) {
        this.spool = spool;
        buffer = new SpoolBuffer(spool.types().size());
        maxBytes = isFirst ? MAX_FIRST_BYTES : MAX_BYTES;
    }

    /** A column of floats takes the long as a value's bits. */
    public void setLong(int column, long value) {
        buffer.set(column, value);
    }

    public void setDouble(int column, double value) {
        buffer.set(column, Double.doubleToRawLongBits(value));
    }

    public void setBytes(int column, byte[] from, int start, int end) {
        buffer.set(column, from, start, end);
    }

    public void setBytes(int column, byte[] value) {
        buffer.set(column, value, 0, value.length);
    }

    public void endRow() {
        buffer.endRow();
        if (mark < 0) {
            flushIfFull();
        }
    }

    /** The rows from here to the next mark stay in memory, so that they can be taken back. */
    public void mark() {
        flushIfFull();
        mark = buffer.size();
    }

    public void returnToMark() {
        buffer.truncate(mark);
    }

    private void flushIfFull() {
        long bytes = buffer.bytes();
        if (buffer.size() >= MAX_ROWS
                || (bytes >= maxBytes && (buffer.size() >= MIN_ROWS || bytes >= MAX_FIRST_BYTES))) {
            flush();
        }
    }

    /** Writes the rows that are in memory to the spool's file. */
    public void flush() {
        int rows = buffer.size();
        if (rows > 0) {
            int length = pack();
            extents.add(spool.write(buffer.packed(), length, rows));
            maxBytes = MAX_BYTES;
        }
    }

    /** Whether some rows have gone to the file. */
    public boolean hasFlushed() {
        return !extents.isEmpty();
    }

    /** Moves the rows of another writer of the same spool behind those of this one. The other may then be used again. */
    public void take(SpoolWriter other) {
        flush();
        other.flush();
        extents.addAll(other.extents);
        binary.or(other.binary);
        other.clear();
    }

    /** Forgets all its rows. */
    public void clear() {
        buffer.clear();
        extents.clear();
        binary.clear();
    }

    int pack() {
        buffer.findBinary(binary);
        return buffer.pack();
    }

    SpoolBuffer buffer() {
        return buffer;
    }

    List<BlockSpool.Extent> extents() {
        return extents;
    }

    BitSet binary() {
        return binary;
    }
}
