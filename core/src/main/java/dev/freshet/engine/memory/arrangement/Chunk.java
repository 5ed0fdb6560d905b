package dev.freshet.engine.memory.arrangement;

import dev.freshet.engine.memory.vector.LongVector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run of an arrangement's rows, in one version. A removed row keeps its place and is marked. */
final class Chunk {
    static final int BITS = 12;
    static final int ROWS = 1 << BITS;
    static final int MASK = ROWS - 1;

    final Segment[] columns;
    final int size;
    private final long @Nullable [] removed;
    private volatile int @Nullable [] live;

    Chunk(Segment[] columns, int size, long @Nullable [] removed) {
        this.columns = columns;
        this.size = size;
        this.removed = removed;
    }

    static Chunk empty(int width) {
        Segment[] columns = new Segment[width];
        Arrays.fill(columns, Segment.EMPTY);
        return new Chunk(columns, 0, null);
    }

    long bytes() {
        long bytes = 0;
        for (Segment column : columns) {
            bytes += column.bytes();
        }
        return bytes + (removed == null ? 0 : ROWS / Byte.SIZE);
    }

    boolean isRemoved(int row) {
        return removed != null && (removed[row >>> 6] >>> row & 1) != 0;
    }

    /** The rows that are not removed, or null for all. With {@code keeps}, the list stays for the next reader. */
    int @Nullable [] liveRows(boolean keeps) {
        int[] rows = live;
        if (rows == null && removed != null) {
            rows = new int[size];
            int count = 0;
            for (int row = 0; row < size; row++) {
                rows[count] = row;
                count += (int) (~removed[row >>> 6] >>> row & 1);
            }
            rows = Arrays.copyOf(rows, count);
            live = keeps ? rows : null;
        }
        return rows;
    }

    /** This chunk without the rows at some of the positions. */
    Chunk without(int[] positions, int from, int to) {
        long[] marks = removed == null ? new long[ROWS / Long.SIZE] : removed.clone();
        for (int i = from; i < to; i++) {
            int row = positions[i] & MASK;
            if (row >= size || (marks[row >>> 6] >>> row & 1) != 0) {
                throw new IllegalStateException("A row is removed that an arrangement does not have");
            }
            marks[row >>> 6] |= 1L << row;
        }
        return new Chunk(columns, size, marks);
    }

    Chunk with(List<LongVector> values, int from, int count, boolean packs) {
        Segment[] longer = new Segment[columns.length];
        for (int column = 0; column < longer.length; column++) {
            Segment segment = columns[column].append(size, values.get(column), from, count);
            longer[column] = packs && size + count == ROWS ? segment.packed() : segment;
        }
        return new Chunk(longer, size + count, removed);
    }
}
