package dev.freshet.block;

import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column of a {@link Block}. A loop that must be fast tests the vector's class once and then reads primitives.
 * Any other code calls {@link #get}. The arrays may be longer than the block, and what they hold in the place of a NULL means nothing.
 */
public abstract sealed class ColumnVector {
    final Type type;
    final boolean[] present;

    private ColumnVector(Type type, boolean[] present) {
        this.type = type;
        this.present = present;
    }

    /** The function gives each row's value, in the Java class that the type names. */
    public static ColumnVector of(Type type, int size, IntFunction<@Nullable Object> values) {
        BlockBuilder builder = new BlockBuilder(List.of(type));
        for (int row = 0; row < size; row++) {
            builder.set(0, values.apply(row));
            builder.endRow();
        }
        return builder.build().column(0);
    }

    /** Keeps the arrays. The type must be one that {@link Longs} holds. */
    public static ColumnVector ofLongs(Type type, boolean[] present, long[] values) {
        return new Longs(type, present, values);
    }

    public static ColumnVector ofDoubles(Type type, boolean[] present, double[] values) {
        return new Doubles(type, present, values);
    }

    public static ColumnVector ofStrings(Type type, boolean[] present, PackedStrings values) {
        byte[][] arrays = new byte[present.length][];
        Arrays.fill(arrays, values.bytes());
        return new Strings(
                type, present, arrays, values.offsets(), Arrays.copyOfRange(values.offsets(), 1, present.length + 1));
    }

    public final Type type() {
        return type;
    }

    public final boolean isNull(int row) {
        return row >= present.length || !present[row];
    }

    /** The value in the Java class that its {@link Type} names. */
    public final @Nullable Object get(int row) {
        return isNull(row) ? null : box(row);
    }

    /** Compares two values that are not NULL. Both vectors have one type, which {@link ValueOrder} covers. */
    public final int compare(int row, ColumnVector other, int otherRow) {
        if (this instanceof Longs left && other instanceof Longs right) {
            return left.codec.isUnsigned()
                    ? Long.compareUnsigned(left.values[row], right.values[otherRow])
                    : Long.compare(left.values[row], right.values[otherRow]);
        }
        return this instanceof Strings left && other instanceof Strings right
                ? Arrays.compareUnsigned(
                        left.array(row),
                        left.start(row),
                        left.end(row),
                        right.array(otherRow),
                        right.start(otherRow),
                        right.end(otherRow))
                : ValueOrder.compare(box(row), other.box(otherRow));
    }

    final ColumnVector take(int[] rows) {
        boolean[] taken = new boolean[rows.length];
        for (int i = 0; i < rows.length; i++) {
            taken[i] = !isNull(rows[i]);
        }
        return present.length == 0 ? this : take(rows, taken);
    }

    abstract ColumnVector take(int[] rows, boolean[] taken);

    abstract Object box(int row);

    /** Integers, dates, times and decimals of up to 64 bits, as {@link LongCodec} has them. */
    public static final class Longs extends ColumnVector {
        final long[] values;
        private final LongCodec codec;

        Longs(Type type, boolean[] present, long[] values) {
            super(type, present);
            this.values = values;
            this.codec = LongCodec.of(type).orElseThrow();
        }

        public long getLong(int row) {
            return values[row];
        }

        @Override
        Object box(int row) {
            return codec.decoder().apply(values[row]);
        }

        @Override
        Longs take(int[] rows, boolean[] taken) {
            long[] chosen = new long[rows.length];
            Arrays.setAll(chosen, i -> values[rows[i]]);
            return new Longs(type, taken, chosen);
        }
    }

    /** Float64, and Float32 widened. */
    public static final class Doubles extends ColumnVector {
        final double[] values;
        private final boolean isNarrow;

        Doubles(Type type, boolean[] present, double[] values) {
            super(type, present);
            this.values = values;
            this.isNarrow = type.base().equals(Types.FLOAT32);
        }

        public double getDouble(int row) {
            return values[row];
        }

        @Override
        Object box(int row) {
            return isNarrow ? (Object) (float) values[row] : (Object) values[row];
        }

        @Override
        Doubles take(int[] rows, boolean[] taken) {
            double[] chosen = new double[rows.length];
            Arrays.setAll(chosen, i -> values[rows[i]]);
            return new Doubles(type, taken, chosen);
        }
    }

    /** Strings as their own bytes, which need not be UTF-8. Each is a range of an array, which other rows may share. */
    public static final class Strings extends ColumnVector {
        private final byte[][] arrays;
        private final int[] starts;
        private final int[] ends;

        Strings(Type type, boolean[] present, byte[][] arrays, int[] starts, int[] ends) {
            super(type, present);
            this.arrays = arrays;
            this.starts = starts;
            this.ends = ends;
        }

        /** Each string is a whole array. */
        static Strings of(Type type, boolean[] present, byte[][] arrays) {
            int[] ends = new int[arrays.length];
            Arrays.setAll(ends, row -> present[row] ? arrays[row].length : 0);
            return new Strings(type, present, arrays, new int[arrays.length], ends);
        }

        /** The caller must not change it. */
        public byte[] array(int row) {
            return arrays[row];
        }

        public int start(int row) {
            return starts[row];
        }

        public int end(int row) {
            return ends[row];
        }

        @Override
        Object box(int row) {
            return ByteStrings.of(arrays[row], starts[row], ends[row] - starts[row]);
        }

        @Override
        Strings take(int[] rows, boolean[] taken) {
            return new Strings(
                    type,
                    taken,
                    Arrays.stream(rows).mapToObj(row -> arrays[row]).toArray(byte[][]::new),
                    Arrays.stream(rows).map(row -> starts[row]).toArray(),
                    Arrays.stream(rows).map(row -> ends[row]).toArray());
        }
    }

    /**
     * Values with no primitive form: 128-bit numbers, UUIDs, composites and aggregate states. A column of any type is also boxed
     * if it has only NULLs, or if arithmetic has taken one of its values beyond what a long holds.
     */
    public static final class Boxed extends ColumnVector {
        private final Object[] values;

        Boxed(Type type, boolean[] present, Object[] values) {
            super(type, present);
            this.values = values;
        }

        /** Takes no memory, however many rows it serves. */
        static Boxed nulls(Type type) {
            return new Boxed(type, new boolean[0], new Object[0]);
        }

        @Override
        Object box(int row) {
            return values[row];
        }

        @Override
        Boxed take(int[] rows, boolean[] taken) {
            Object[] chosen = new Object[rows.length];
            Arrays.setAll(chosen, i -> values[rows[i]]);
            return new Boxed(type, taken, chosen);
        }
    }
}
