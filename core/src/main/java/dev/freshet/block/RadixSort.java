package dev.freshet.block;

/** Orders rows by signed longs. Equal rows keep their order. */
public final class RadixSort {
    private static final int DIGIT_BITS = 12;
    private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

    private RadixSort() {}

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
