package dev.freshet.engine.memory.vector;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link Batch}, with each value in its {@link LongForm}. A vector may know bounds of its values before it has
 * computed them, which lets a filter pass over it unread. The bounds also cover what stands in the place of a NULL, which otherwise
 * means nothing. The arrays may be longer than the vector, and nobody changes them.
 */
public final class LongVector {
    private final int size;
    private final boolean @Nullable [] nulls;
    private final @Nullable StringCodes codes;
    private long min;
    private long max;
    private long @Nullable [] values;
    private @Nullable Supplier<long[]> source;

    private LongVector(int size, boolean @Nullable [] nulls, @Nullable StringCodes codes, long min, long max) {
        this.size = size;
        this.nulls = nulls;
        this.codes = codes;
        this.min = min;
        this.max = max;
    }

    public static LongVector of(long[] values, int size, boolean @Nullable [] nulls) {
        LongVector vector = new LongVector(size, nulls, null, Long.MIN_VALUE, Long.MAX_VALUE);
        vector.values = values;
        return vector;
    }

    /** A vector whose values lie between the bounds, and are computed when they are first needed. */
    public static LongVector lazy(int size, boolean @Nullable [] nulls, long min, long max, Supplier<long[]> values) {
        LongVector vector = new LongVector(size, nulls, null, min, max);
        vector.source = values;
        return vector;
    }

    public static LongVector constant(long value, int size, boolean @Nullable [] nulls) {
        return lazy(size, nulls, value, value, () -> {
            long[] filled = new long[size];
            Arrays.fill(filled, value);
            return filled;
        });
    }

    public static LongVector nulls(int size) {
        boolean[] all = new boolean[size];
        Arrays.fill(all, true);
        return constant(0, size, all);
    }

    /** The numbers from the first one up. */
    public static LongVector sequence(long first, int size) {
        return lazy(size, null, first, first + Math.max(0, size - 1), () -> {
            long[] numbers = new long[size];
            for (int row = 0; row < size; row++) {
                numbers[row] = first + row;
            }
            return numbers;
        });
    }

    /** The same values, taken as codes of strings. */
    public LongVector in(@Nullable StringCodes strings) {
        LongVector coded = new LongVector(size, nulls, strings, min, max);
        coded.values = values;
        coded.source = source;
        return coded;
    }

    public int size() {
        return size;
    }

    /** The codes of a vector of strings. One that has only NULLs may have none. */
    public @Nullable StringCodes codes() {
        return codes;
    }

    /** The flags of the rows that are NULL, or null if it is known that none is. */
    public boolean @Nullable [] nulls() {
        return nulls;
    }

    public boolean isNull(int row) {
        return nulls != null && nulls[row];
    }

    public long[] values() {
        if (values == null) {
            values = requireNonNull(source).get();
            source = null;
        }
        return values;
    }

    boolean isComputed() {
        return values != null;
    }

    public long get(int row) {
        return min == max ? min : values()[row];
    }

    public String string(int row) {
        return requireNonNull(codes).get(get(row));
    }

    public long min() {
        return min;
    }

    public long max() {
        return max;
    }

    /** Whether all the values that are not NULL are known to be the same. */
    public boolean isConstant() {
        return min == max;
    }

    /** Finds the bounds if none are known. Afterwards a vector whose values are computed never changes, so threads may share it. */
    public LongVector measured() {
        if (min == Long.MIN_VALUE && max == Long.MAX_VALUE && size > 0) {
            long[] all = values();
            long least = all[0];
            long greatest = least;
            for (int row = 1; row < size; row++) {
                long value = all[row];
                least = value < least ? value : least;
                greatest = value > greatest ? value : greatest;
            }
            if (least != min || greatest != max) {
                min = least;
                max = greatest;
            }
        }
        return this;
    }

    /** How many numbers lie within the bounds, or {@link Long#MAX_VALUE} if that is more. */
    public long span() {
        long difference = max - min;
        return difference < 0 || difference == Long.MAX_VALUE ? Long.MAX_VALUE : difference + 1;
    }

    /** Whether every value that is not NULL lies between the two. */
    public boolean isWithin(long least, long greatest) {
        if (min >= least && max <= greatest) {
            return true;
        }
        long[] all = values();
        for (int row = 0; row < size; row++) {
            if ((all[row] < least || all[row] > greatest) && !isNull(row)) {
                return false;
            }
        }
        return true;
    }

    /** The given rows, in the order given. */
    public LongVector take(int[] rows) {
        return lazy(rows.length, take(nulls, rows), min, max, () -> {
                    long[] all = values();
                    long[] taken = new long[rows.length];
                    for (int i = 0; i < rows.length; i++) {
                        taken[i] = all[rows[i]];
                    }
                    return taken;
                })
                .in(codes);
    }

    public static boolean @Nullable [] take(boolean @Nullable [] flags, int[] rows) {
        if (flags == null) {
            return null;
        }
        boolean[] taken = new boolean[rows.length];
        boolean any = false;
        for (int i = 0; i < rows.length; i++) {
            taken[i] = flags[rows[i]];
            any |= taken[i];
        }
        return any ? taken : null;
    }

    /** For each value of another vector, which has no NULL, the row here that is as far from the first as the value is from its lower bound. */
    public LongVector lookUp(LongVector keys) {
        long first = keys.min;
        if (nulls != null) {
            int[] rows = new int[keys.size];
            Arrays.setAll(rows, row -> (int) (keys.get(row) - first));
            return take(rows);
        }
        return lazy(keys.size, null, min, max, () -> {
                    long[] table = values();
                    long[] places = keys.values();
                    long[] found = new long[keys.size];
                    for (int row = 0; row < found.length; row++) {
                        found[row] = table[(int) (places[row] - first)];
                    }
                    return found;
                })
                .in(codes);
    }

    /** Whether every number within the bounds stands for a value. Bounds that came from a NULL's place may lie beyond the codes. */
    public boolean hasCodesThroughout() {
        return codes == null || (min >= 0 && max < codes.size());
    }

    /** The first row, so many times. */
    public LongVector repeat(int count) {
        return isNull(0) ? nulls(count) : constant(get(0), count, null).in(codes);
    }

    /** Applies the function to each value that is not NULL. */
    public LongVector map(LongUnaryOperator function) {
        if (isConstant() && nulls == null && size > 0) {
            return constant(function.applyAsLong(min), size, null);
        }
        long[] all = values();
        long[] results = new long[size];
        for (int row = 0; row < size; row++) {
            if (nulls == null || !nulls[row]) {
                results[row] = function.applyAsLong(all[row]);
            }
        }
        return of(results, size, nulls);
    }

    /** Applies the function to each pair of values in which neither is NULL. */
    public LongVector zip(LongVector other, LongBinaryOperator function) {
        boolean[] either = nullsWith(other);
        long[] left = values();
        long[] right = other.values();
        long[] results = new long[size];
        for (int row = 0; row < size; row++) {
            if (either == null || !either[row]) {
                results[row] = function.applyAsLong(left[row], right[row]);
            }
        }
        return of(results, size, either);
    }

    /** The flags of the rows in which this vector or the other is NULL. */
    public boolean @Nullable [] nullsWith(LongVector other) {
        if (nulls == null || other.nulls == null) {
            return nulls == null ? other.nulls : nulls;
        }
        boolean[] either = new boolean[size];
        for (int row = 0; row < size; row++) {
            either[row] = nulls[row] || other.nulls[row];
        }
        return either;
    }

    /** Whether a vector of truth values is known to be true in every row. */
    public boolean isAllTrue() {
        return min == 1 && nulls == null;
    }

    /** The rows of a vector of truth values that are true, or with false all the others. */
    public int[] rowsWhere(boolean isTrue) {
        if (isTrue ? max == 0 : isAllTrue()) {
            return new int[0];
        }
        long[] all = values();
        int[] rows = new int[size];
        int count = 0;
        int flip = isTrue ? 0 : 1;
        for (int row = 0; row < size; row++) {
            rows[count] = row;
            count += (nulls != null && nulls[row] ? 0 : (int) all[row]) ^ flip;
        }
        return count == size ? rows : Arrays.copyOf(rows, count);
    }

    /** The truth of whether each row is NULL. */
    public LongVector areNull() {
        if (nulls == null) {
            return constant(0, size, null);
        }
        long[] truths = new long[size];
        for (int row = 0; row < size; row++) {
            truths[row] = nulls[row] ? 1 : 0;
        }
        return of(truths, size, null);
    }

    /** The vectors one after the other. Strings get new codes unless they share theirs. */
    public static LongVector concat(List<LongVector> parts) {
        int size = 0;
        boolean hasNulls = false;
        StringCodes common = null;
        boolean differ = false;
        for (LongVector part : parts) {
            size += part.size;
            hasNulls |= part.nulls != null;
            differ |= common != null && part.codes != null && !common.equals(part.codes);
            common = common == null ? part.codes : common;
        }
        StringCodes strings = differ ? new StringCodes() : common;
        long[] values = new long[size];
        boolean[] nulls = hasNulls ? new boolean[size] : null;
        int start = 0;
        for (LongVector part : parts) {
            System.arraycopy((strings == null ? part : strings.adding(part)).values(), 0, values, start, part.size);
            if (nulls != null && part.nulls != null) {
                System.arraycopy(part.nulls, 0, nulls, start, part.size);
            }
            start += part.size;
        }
        return of(values, size, nulls).in(strings);
    }
}
