package dev.freshet.engine.memory.vector;

import dev.freshet.block.RadixSort;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Arrays;

/** Orders values as DuckDB does. NaN is the greatest float, the two zeros are equal, and strings go by their bytes. */
public final class Collation {
    private Collation() {}

    /** Longs that order as the values do. For strings they are ranks, which mean something only within this vector. */
    public static LongVector keys(Type storage, LongVector values) {
        if (storage instanceof Type.Floating) {
            return values.map(bits -> {
                long plain = LongForm.bits(LongForm.real(bits) + 0.0);
                return plain < 0 ? plain ^ Long.MAX_VALUE : plain;
            });
        }
        if (storage.equals(Types.UINT64)) {
            return unsigned(values);
        }
        return values.codes() == null ? values : ranks(values);
    }

    private static LongVector unsigned(LongVector values) {
        if (values.min() < 0) {
            return values.map(bits -> bits ^ Long.MIN_VALUE);
        }
        return LongVector.lazy(
                values.size(), values.nulls(), values.min() ^ Long.MIN_VALUE, values.max() ^ Long.MIN_VALUE, () -> {
                    long[] flipped = Arrays.copyOf(values.values(), values.size());
                    for (int row = 0; row < flipped.length; row++) {
                        flipped[row] ^= Long.MIN_VALUE;
                    }
                    return flipped;
                });
    }

    private static LongVector ranks(LongVector values) {
        StringCodes present = new StringCodes();
        LongVector dense = present.adding(values).measured();
        if (dense.areNull().rowsWhere(false).length == 0) {
            return dense.in(null);
        }
        Integer[] sorted = new Integer[(int) dense.max() + 1];
        Arrays.setAll(sorted, code -> code);
        Arrays.sort(sorted, (left, right) -> compare(present.get(left), present.get(right)));
        long[] ranks = new long[sorted.length];
        for (int rank = 0; rank < sorted.length; rank++) {
            ranks[sorted[rank]] = rank;
        }
        return dense.map(code -> ranks[(int) code]);
    }

    /** Strings in DuckDB's form are always text, so their bytes order as their characters do. */
    public static int compare(String left, String right) {
        return ByteStrings.compare(left, right);
    }

    /** Sorts the numbers of all the rows by one more key, which counts before those that they are sorted by already. */
    public static int[] sort(int[] rows, LongVector keys, boolean descending, boolean nullsFirst) {
        long[] values = new long[rows.length];
        long[] given = keys.values();
        long flip = descending ? -1 : 0;
        for (int row = 0; row < values.length; row++) {
            values[row] = keys.isNull(row) ? 0 : given[row] ^ flip;
        }
        int[] sorted = RadixSort.sort(rows, values);
        if (keys.nulls() == null) {
            return sorted;
        }
        Arrays.setAll(values, row -> keys.isNull(row) == nullsFirst ? 0 : 1);
        return RadixSort.sort(sorted, values);
    }
}
