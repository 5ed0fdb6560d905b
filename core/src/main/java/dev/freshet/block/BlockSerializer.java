package dev.freshet.block;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Turns blocks of primitive vectors into bytes and back, for working files. The bytes are not a stored format.
 *
 * <p>They start with the number of rows. Each column then has its length, which is 0 if all its values are NULL, a flag for each
 * row, and the values. A string is its length and its bytes, or else the complement of its slot among the recent strings.
 */
public final class BlockSerializer {
    private BlockSerializer() {}

    public static void write(Block block, DataOutput target) throws IOException {
        int rows = block.size();
        long capacity = Integer.BYTES;
        for (ColumnVector column : block.columns()) {
            capacity += Integer.BYTES + (column.present.length == 0 ? 0 : rows * (1L + Long.BYTES));
            for (int row = 0; column instanceof ColumnVector.Strings strings && row < rows; row++) {
                capacity += strings.isNull(row) ? 0 : strings.values[row].length;
            }
        }
        ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(capacity)).order(ByteOrder.nativeOrder());
        out.putInt(rows);
        for (ColumnVector column : block.columns()) {
            int start = out.putInt(0).position();
            if (column.present.length > 0) {
                write(column, rows, out);
                out.putInt(start - Integer.BYTES, out.position() - start);
            }
        }
        target.write(out.array(), 0, out.position());
    }

    private static void write(ColumnVector column, int rows, ByteBuffer out) {
        for (int row = 0; row < rows; row++) {
            out.put((byte) (column.present[row] ? 1 : 0));
        }
        if (column instanceof ColumnVector.Strings strings) {
            byte[][] recent = new byte[BlockBuilder.RECENT_STRINGS][];
            for (int row = 0; row < rows; row++) {
                if (strings.present[row]) {
                    byte[] value = strings.values[row];
                    int slot = BlockBuilder.recentSlot(value, 0, value.length);
                    if (Arrays.equals(recent[slot], value)) {
                        out.putInt(~slot);
                    } else {
                        out.putInt(value.length).put(value);
                        recent[slot] = value;
                    }
                }
            }
            return;
        }
        if (column instanceof ColumnVector.Doubles doubles) {
            out.asDoubleBuffer().put(doubles.values, 0, rows);
        } else {
            out.asLongBuffer().put(((ColumnVector.Longs) column).values, 0, rows);
        }
        out.position(out.position() + rows * Long.BYTES);
    }

    /** Columns that are not wanted are passed over, and have only NULLs. */
    public static Block read(byte[] bytes, List<Type> types, IntPredicate isWanted) {
        ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        int rows = in.getInt();
        List<ColumnVector> columns = new ArrayList<>();
        for (Type type : types) {
            int length = in.getInt();
            int end = in.position() + length;
            columns.add(
                    length > 0 && isWanted.test(columns.size())
                            ? read(in, type, rows)
                            : ColumnVector.Boxed.nulls(type));
            in.position(end);
        }
        return new Block(columns, rows);
    }

    private static ColumnVector read(ByteBuffer in, Type type, int rows) {
        boolean[] present = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            present[row] = in.get() != 0;
        }
        if (Types.isString(type)) {
            return new ColumnVector.Strings(type, present, readStrings(in, present));
        }
        if (Types.isFloat(type)) {
            double[] values = new double[rows];
            in.asDoubleBuffer().get(values);
            return new ColumnVector.Doubles(type, present, values);
        }
        long[] values = new long[rows];
        in.asLongBuffer().get(values);
        return new ColumnVector.Longs(type, present, values);
    }

    private static byte[][] readStrings(ByteBuffer in, boolean[] present) {
        byte[][] values = new byte[present.length][];
        byte[][] recent = new byte[BlockBuilder.RECENT_STRINGS][];
        for (int row = 0; row < present.length; row++) {
            if (present[row]) {
                int length = in.getInt();
                values[row] = length < 0 ? recent[~length] : new byte[length];
                if (length >= 0) {
                    in.get(values[row]);
                    recent[BlockBuilder.recentSlot(values[row], 0, length)] = values[row];
                }
            }
        }
        return values;
    }
}
