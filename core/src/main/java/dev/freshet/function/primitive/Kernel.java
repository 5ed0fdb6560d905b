package dev.freshet.function.primitive;

import dev.freshet.block.PackedStrings;
import dev.freshet.type.ByteStrings;

/** The body of a {@link JavaFunction}, which works on many rows at a time. Several threads may run it at once. */
public interface Kernel {
    void run(Chunk chunk);

    /**
     * At least one row, in which no argument is NULL. Arguments are counted from 0, and each is read when it is asked for. Strings
     * are the values' own bytes, whatever form the engine stores them in.
     */
    interface Chunk {
        int size();

        /** A new array, which the kernel may overwrite with its results. */
        long[] longs(int argument);

        double[] doubles(int argument);

        PackedStrings strings(int argument);

        /** An argument that the caller has made a constant. */
        long constantLong(int argument);

        String constantString(int argument);

        void give(long[] results);

        void give(double[] results);

        /** Appends to a row's string, which starts empty. Rows must be given in their order. */
        void give(int row, byte[] bytes, int start, int end);

        default void give(int row, String value) {
            byte[] bytes = ByteStrings.bytes(value);
            give(row, bytes, 0, bytes.length);
        }

        /** Makes a row NULL, whatever else is given for it. */
        void giveNull(int row);
    }
}
