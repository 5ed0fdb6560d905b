package dev.freshet.block;

import static java.util.Objects.requireNonNull;

import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers rows into blocks, one row after another. A cell that is not set is NULL. */
public final class BlockBuilder {
    private static final int RECENT_STRINGS = 256;

    private static final int MAX_SHARED_BYTES = 24;

    /** Up to this many rows the arrays grow fourfold, and beyond it twofold. */
    private static final int FAST_GROWTH_ROWS = 1 << 17;

    private final Cells[] columns;
    private int rows;

    /** One column of the block that is being built. Only one of the arrays of values is in use, and it grows as cells are set. */
    private final class Cells {
        final Type type;
        final @Nullable LongCodec codec;
        boolean[] present = {};
        long @Nullable [] longs;
        double @Nullable [] doubles;
        byte @Nullable [][] strings;
        Object @Nullable [] boxed;
        byte[][] recent = {};

        Cells(Type type) {
            this.type = type;
            this.codec = LongCodec.of(type).orElse(null);
            if (codec != null) {
                longs = new long[0];
            } else if (Types.isFloat(type)) {
                doubles = new double[0];
            } else if (Types.isString(type)) {
                strings = new byte[0][];
            } else {
                boxed = new Object[0];
            }
        }

        /** Marks the current row's cell as set. */
        Cells use() {
            if (rows >= present.length) {
                resize(rows >= FAST_GROWTH_ROWS ? 2 * rows : Math.min(4 * (rows + 1), FAST_GROWTH_ROWS));
            }
            present[rows] = true;
            return this;
        }

        void resize(int capacity) {
            present = Arrays.copyOf(present, capacity);
            longs = longs == null ? null : Arrays.copyOf(longs, capacity);
            doubles = doubles == null ? null : Arrays.copyOf(doubles, capacity);
            strings = strings == null ? null : Arrays.copyOf(strings, capacity);
            boxed = boxed == null ? null : Arrays.copyOf(boxed, capacity);
        }

        /** Leaves the primitive form for the rest of this block. */
        Object[] box() {
            if (boxed == null) {
                ColumnVector earlier = build();
                boxed = new Object[present.length];
                Arrays.setAll(boxed, row -> row < rows ? earlier.get(row) : null);
            }
            return boxed;
        }

        ColumnVector build() {
            if (present.length == 0) {
                return ColumnVector.Boxed.nulls(type);
            }
            if (present.length < rows) {
                resize(rows);
            }
            if (boxed != null) {
                return new ColumnVector.Boxed(type, present, boxed);
            }
            if (longs != null) {
                return new ColumnVector.Longs(type, present, longs);
            }
            return doubles != null
                    ? new ColumnVector.Doubles(type, present, doubles)
                    : ColumnVector.Strings.of(type, present, requireNonNull(strings));
        }
    }

    public BlockBuilder(List<Type> types) {
        columns = new Cells[types.size()];
        Arrays.setAll(columns, column -> new Cells(types.get(column)));
    }

    public void setLong(int column, long value) {
        requireNonNull(columns[column].use().longs)[rows] = value;
    }

    public void setDouble(int column, double value) {
        requireNonNull(columns[column].use().doubles)[rows] = value;
    }

    private void setBytes(int column, byte[] value) {
        requireNonNull(columns[column].use().strings)[rows] = value;
    }

    /** Copies a string from a part of the array. A short one that recurs is kept once. */
    public void setBytes(int column, byte[] from, int start, int end) {
        if (end - start > MAX_SHARED_BYTES) {
            setBytes(column, Arrays.copyOfRange(from, start, end));
            return;
        }
        Cells cells = columns[column].use();
        if (cells.recent.length == 0) {
            cells.recent = new byte[RECENT_STRINGS][];
        }
        int slot = recentSlot(from, start, end);
        byte[] value = cells.recent[slot];
        if (value == null || !Arrays.equals(value, 0, value.length, from, start, end)) {
            value = Arrays.copyOfRange(from, start, end);
            cells.recent[slot] = value;
        }
        requireNonNull(cells.strings)[rows] = value;
    }

    private static int recentSlot(byte[] text, int start, int end) {
        return start == end ? 0 : (end - start + 31 * text[start] + 7 * text[end - 1]) & (RECENT_STRINGS - 1);
    }

    /** Takes a value in the Java class that the column's type names. Such a column must not get {@link #setLong} as well. */
    public void set(int column, @Nullable Object value) {
        Cells cells = columns[column];
        if (value == null) {
            return;
        }
        if (cells.boxed == null && cells.codec != null && cells.codec.fits().test(value)) {
            setLong(column, cells.codec.encoder().applyAsLong(value));
        } else if (cells.doubles != null) {
            setDouble(column, ((Number) value).doubleValue());
        } else if (cells.strings != null) {
            setBytes(column, ByteStrings.bytes((String) value));
        } else {
            cells.use().box()[rows] = value;
        }
    }

    /** Takes a value from a vector of the column's type. */
    void copy(int column, ColumnVector from, int row) {
        if (from.isNull(row)) {
            return;
        }
        if (from instanceof ColumnVector.Longs longs && columns[column].boxed == null) {
            setLong(column, longs.getLong(row));
        } else if (from instanceof ColumnVector.Strings strings) {
            setBytes(column, strings.array(row), strings.start(row), strings.end(row));
        } else {
            set(column, from.get(row));
        }
    }

    public void endRow() {
        rows++;
    }

    /** Hands the rows over without copying them, and starts an empty block. */
    public Block build() {
        Block block = new Block(Arrays.stream(columns).map(Cells::build).toList(), rows);
        Arrays.setAll(columns, column -> new Cells(columns[column].type));
        rows = 0;
        return block;
    }
}
