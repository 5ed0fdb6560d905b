package dev.freshet.engine.memory.arrangement;

import dev.freshet.engine.memory.vector.LongVector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A run of an arrangement's rows, in one version. A removed row keeps its place and is marked. */
final class Chunk {
    static final int BITS = 12;
    static final int ROWS = 1 << BITS;
    static final int MASK = ROWS - 1;

    final Segment[] columns;
    final int size;
    private final long @Nullable [] removed;

    /** The number of rows that are not removed. */
    final int liveCount;

    private volatile int @Nullable [] live;

    /** Each column without the removed rows, for the chunks that keep such copies. */
    private final AtomicReferenceArray<long @Nullable []> copies;

    Chunk(Segment[] columns, int size, long @Nullable [] removed) {
        this.columns = columns;
        this.size = size;
        this.removed = removed;
        this.liveCount = size - (removed == null ? 0 : BitSet.valueOf(removed).cardinality());
        this.copies = new AtomicReferenceArray<>(removed == null ? 0 : columns.length);
    }

    static Chunk empty(int width) {
        Segment[] columns = new Segment[width];
        Arrays.fill(columns, Segment.EMPTY);
        return new Chunk(columns, 0, null);
    }

    long bytes() {
        long bytes = 0;
        for (Segment column : columns) {
            bytes += column.bytes() * (removed != null && column.bits() == Long.SIZE ? 2 : 1);
        }
        return bytes + (removed == null ? 0 : ROWS / Byte.SIZE);
    }

    boolean isRemoved(int row) {
        return removed != null && (removed[row >>> 6] >>> row & 1) != 0;
    }

    /** The rows that are not removed. With {@code keeps}, the list stays for the next reader. */
    int[] liveRows(boolean keeps) {
        int[] rows = live;
        if (rows == null) {
            rows = new int[liveCount];
            for (int row = 0, count = 0; count < rows.length; row++) {
                rows[count] = row;
                count += isRemoved(row) ? 0 : 1;
            }
            live = keeps ? rows : null;
        }
        return rows;
    }

    /**
     * A column of the rows that are not removed, of which there are so many. A plain one is copied once for all readers, who would each spend
     * most of their time on that.
     */
    LongVector readLive(int column, int count, Supplier<int[]> rows) {
        Segment segment = columns[column];
        if (count == size) {
            return segment.read(size);
        }
        return LongVector.lazy(
                count,
                segment.nulls() == null ? null : LongVector.take(segment.nulls(), rows.get()),
                segment.min(),
                segment.max(),
                () -> {
                    long[] values = copies.get(column);
                    if (values == null) {
                        values = segment.read(rows.get()).values();
                        copies.set(column, segment.bits() == Long.SIZE ? values : null);
                    }
                    return values;
                });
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
