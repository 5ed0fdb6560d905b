package dev.freshet.engine.memory.arrangement;

import dev.freshet.engine.memory.vector.LongVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of one {@link Chunk}. A plain segment has a long for each value. A packed one has, in so many bits, how many units each value
 * lies above the least.
 */
@SuppressWarnings("ArrayRecordComponent") // Segments are never compared, and share their arrays on purpose.
record Segment(long[] words, int bits, long min, long max, long unit, boolean @Nullable [] nulls) {
    static final Segment EMPTY = new Segment(new long[0], Long.SIZE, Long.MAX_VALUE, Long.MIN_VALUE, 1, null);
    private static final int OVERHEAD_BYTES = 72;

    long bytes() {
        return OVERHEAD_BYTES + (long) Long.BYTES * words.length + (nulls == null ? 0 : nulls.length);
    }

    boolean isNull(int row) {
        return nulls != null && nulls[row];
    }

    long get(int row) {
        if (bits == Long.SIZE) {
            return words[row];
        }
        int start = row * bits;
        int word = start >>> 6;
        // Java takes a shift's count modulo 64, so the second word moves in two steps.
        long units = words[word] >>> start | words[word + 1] << 1 << ~start;
        return min + unit * (units & ((1L << bits) - 1));
    }

    /** The first so many rows. */
    LongVector read(int size) {
        return LongVector.lazy(size, nulls, min, max, () -> {
            if (bits == Long.SIZE) {
                return words;
            }
            long[] values = new long[size];
            for (int row = 0; row < size; row++) {
                values[row] = get(row);
            }
            return values;
        });
    }

    LongVector read(int[] rows) {
        return LongVector.lazy(rows.length, LongVector.take(nulls, rows), min, max, () -> {
            long[] values = new long[rows.length];
            for (int i = 0; i < rows.length; i++) {
                values[i] = get(rows[i]);
            }
            return values;
        });
    }

    /**
     * A plain segment of so many rows, with some of the vector's after them. It writes into the same arrays if they have room, where those who
     * read the earlier segment never look.
     */
    Segment append(int size, LongVector vector, int from, int count) {
        int capacity = Math.max(words.length, Math.min(Chunk.ROWS, 2 * Integer.highestOneBit(size + count)));
        long[] values = capacity == words.length ? words : Arrays.copyOf(words, capacity);
        boolean[] flags = nulls == null || nulls.length == capacity ? nulls : Arrays.copyOf(nulls, capacity);
        long[] given = vector.values();
        long least = min;
        long greatest = max;
        for (int i = 0; i < count; i++) {
            long value = given[from + i];
            if (vector.isNull(from + i)) {
                flags = flags == null ? new boolean[capacity] : flags;
                flags[size + i] = true;
                value = 0;
            }
            values[size + i] = value;
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        }
        return new Segment(values, Long.SIZE, least, greatest, 1, flags);
    }

    /** A full segment in as few bits as its values need. Whole seconds that are held as microseconds get a unit of a million. */
    Segment packed() {
        if (max - min < 0) {
            return this;
        }
        long common = 0;
        for (int row = 0; row < Chunk.ROWS && common != 1; row++) {
            for (long other = common == 0 ? words[row] - min : (words[row] - min) % common; other != 0; ) {
                long remainder = common % other;
                common = other;
                other = remainder;
            }
        }
        long step = Math.max(1, common);
        int width = Long.SIZE - Long.numberOfLeadingZeros((max - min) / step);
        long[] packed = new long[Chunk.ROWS * width / Long.SIZE + 2];
        for (int row = 0; row < Chunk.ROWS && width > 0; row++) {
            long units = step == 1 ? words[row] - min : (words[row] - min) / step;
            int start = row * width;
            packed[start >>> 6] |= units << start;
            packed[(start >>> 6) + 1] |= units >>> 1 >>> ~start;
        }
        return new Segment(packed, width, min, max, step, nulls);
    }
}
