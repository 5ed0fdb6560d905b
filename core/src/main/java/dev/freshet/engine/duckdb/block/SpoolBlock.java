package dev.freshet.engine.duckdb.block;

import dev.freshet.block.Block;
import dev.freshet.block.BlockBuilder;
import dev.freshet.block.RadixSort;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * One block of a spool, read in place. Its bytes are not a stored format.
 *
 * <p>They start with the number of rows. Each column then has its length, which is 0 if all its values are NULL, a flag for each
 * row, a long for each row, and its strings end to end. A string's long holds its start and its length, and a float's its bits.
 */
final class SpoolBlock {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int ABSENT = -1;

    private final byte[] bytes;
    private final int size;

    /** Where each column's flags start. */
    private final int[] starts;

    SpoolBlock(byte[] bytes, int width) {
        this.bytes = bytes;
        size = (int) INTS.get(bytes, 0);
        starts = new int[width];
        for (int column = 0, at = Integer.BYTES; column < width; column++) {
            int length = (int) INTS.get(bytes, at);
            starts[column] = length == 0 ? ABSENT : at + Integer.BYTES;
            at += Integer.BYTES + length;
        }
    }

    int size() {
        return size;
    }

    /** The array in which the strings lie. */
    byte[] bytes() {
        return bytes;
    }

    boolean isNull(int column, int row) {
        return starts[column] == ABSENT || bytes[starts[column] + row] == 0;
    }

    long getLong(int column, int row) {
        return (long) LONGS.get(bytes, starts[column] + size + row * Long.BYTES);
    }

    int start(int column, int row) {
        return starts[column] + size * (1 + Long.BYTES) + (int) (getLong(column, row) >>> Integer.SIZE);
    }

    int length(int column, int row) {
        return (int) getLong(column, row);
    }

    /** The numbers of the rows, in the order of the given columns of integers. Equal rows keep their order, and NULL goes last. */
    int[] order(List<Integer> keyColumns) {
        int[] places = new int[size];
        Arrays.setAll(places, row -> row);
        for (int i = keyColumns.size() - 1; i >= 0; i--) {
            int column = keyColumns.get(i);
            long[] keys = new long[size];
            Arrays.setAll(keys, row -> isNull(column, row) ? Long.MAX_VALUE : getLong(column, row));
            places = RadixSort.sort(places, keys);
        }
        return places;
    }

    Block toBlock(List<Type> types) {
        BlockBuilder builder = new BlockBuilder(types);
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < starts.length; column++) {
                if (isNull(column, row)) {
                    continue;
                }
                if (Types.isString(types.get(column))) {
                    builder.setBytes(column, bytes, start(column, row), start(column, row) + length(column, row));
                } else if (Types.isFloat(types.get(column))) {
                    builder.setDouble(column, Double.longBitsToDouble(getLong(column, row)));
                } else {
                    builder.setLong(column, getLong(column, row));
                }
            }
            builder.endRow();
        }
        return builder.build();
    }
}
