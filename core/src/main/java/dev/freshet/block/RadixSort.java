package dev.freshet.block;

import java.util.Arrays;
import java.util.List;

/** Orders a block's rows by columns of signed longs. Equal rows keep their order, and NULL goes last. */
public final class RadixSort {
    private static final int DIGIT_BITS = 12;
    private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

    private RadixSort() {}

    /** The numbers of the rows, in the order of the given columns. */
    public static int[] order(Block block, List<Integer> keyColumns) {
        int[] places = new int[block.size()];
        Arrays.setAll(places, row -> row);
        for (int i = keyColumns.size() - 1; i >= 0; i--) {
            // A column that is not longs has only NULLs.
            if (block.column(keyColumns.get(i)) instanceof ColumnVector.Longs column) {
                long[] keys = new long[block.size()];
                Arrays.setAll(keys, row -> column.isNull(row) ? Long.MAX_VALUE : column.getLong(row));
                places = sort(places, keys);
            }
        }
        return places;
    }

    /** Sorts the places by their keys, and looks only at the bits in which keys differ. There is a place for each key, and the given array may be overwritten. */
    public static int[] sort(int[] places, long[] keys) {
        long differing = 0;
        boolean ascending = true;
        for (int i = 1; i < places.length; i++) {
            differing |= keys[places[i]] ^ keys[places[0]];
            ascending &= keys[places[i]] >= keys[places[i - 1]];
        }
        int[] from = places;
        int[] to = new int[ascending ? 0 : places.length];
        for (int shift = Long.numberOfTrailingZeros(differing);
                !ascending && shift < Long.SIZE && differing >>> shift != 0;
                shift += DIGIT_BITS) {
            int[] starts = new int[DIGIT_MASK + 2];
            for (long key : keys) {
                starts[digit(key, shift) + 1]++;
            }
            for (int digit = 0; digit <= DIGIT_MASK; digit++) {
                starts[digit + 1] += starts[digit];
            }
            for (int place : from) {
                to[starts[digit(keys[place], shift)]++] = place;
            }
            int[] sorted = to;
            to = from;
            from = sorted;
        }
        return from;
    }

    /** With its sign bit flipped, a long orders as an unsigned one. */
    private static int digit(long key, int shift) {
        return (int) ((key ^ Long.MIN_VALUE) >>> shift) & DIGIT_MASK;
    }
}
