package dev.freshet.engine.duckdb.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a chunk that repeat an earlier one, so that a kernel computes each value once. DuckDB does that for its own functions
 * on a column that is stored as a dictionary, but hands Java every row.
 *
 * @param distinct are the first rows of their kind
 * @param originals has, for each of the rows, the first that is the same
 */
@SuppressWarnings("ArrayRecordComponent")
record Repeats(int[] distinct, int[] rows, int[] originals) {
    private static final int SLOT_BITS = 12;

    /** If so many rows have no repeat among them, the rest are not looked at. */
    private static final int TRIAL_ROWS = 128;

    private static final long SCATTER = 0x9E3779B97F4A7C15L;

    /** The first argument must be a string. Gives null unless at least half the rows are repeats. */
    static @Nullable Repeats among(VectorReader[] arguments, int[] rows) {
        if (rows.length < TRIAL_ROWS) {
            return null;
        }
        // A slot holds a row plus one. A row that finds its slot taken by another kind counts as new.
        char[] slots = new char[1 << SLOT_BITS];
        int[] distinct = new int[rows.length / 2];
        int[] originals = new int[rows.length];
        int count = 0;
        for (int i = 0; i < rows.length; i++) {
            int row = rows[i];
            long bits = arguments[0].firstHalf(row) * SCATTER + arguments[0].secondHalf(row);
            int slot = (int) ((bits * SCATTER) >>> (Long.SIZE - SLOT_BITS));
            int earlier = slots[slot] - 1;
            if (earlier >= 0 && areSame(arguments, row, earlier)) {
                originals[i] = earlier;
            } else if (count == distinct.length || (i == TRIAL_ROWS && count == i)) {
                return null;
            } else {
                slots[slot] = (char) (row + 1);
                originals[i] = row;
                distinct[count++] = row;
            }
        }
        return new Repeats(Arrays.copyOf(distinct, count), rows, originals);
    }

    private static boolean areSame(VectorReader[] arguments, int row, int other) {
        for (VectorReader argument : arguments) {
            if (!argument.isSame(row, other)) {
                return false;
            }
        }
        return true;
    }
}
