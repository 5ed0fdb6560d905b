package dev.freshet.engine.memory.vector;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Numbers the distinct keys among rows, in the order in which they first come. NULL equals NULL, and floats are compared by their bits. */
public final class KeyTable {
    public static final int ABSENT = -1;

    /** Keys with no more combinations than this for each row are numbered through an array, which saves hashing all but the first of each. */
    private static final int COMBINATIONS_FOR_A_ROW = 4;

    /** Each table mixes in a number of its own, so that no data can be made to collide in all of them. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final int width;
    private final @Nullable StringCodes[] codes;

    /** The key that is being looked for. Each key has its values, and then a bit for each that is NULL. */
    private final long[] sought;

    private long[] keys;
    private int[] slots = new int[16];
    private int size;
    private long misses;

    public KeyTable(int width) {
        if (width >= Long.SIZE) {
            throw new Declined("a key has too many columns");
        }
        this.width = width;
        codes = new StringCodes[width];
        sought = new long[width + 1];
        keys = new long[8 * sought.length];
    }

    public static long mix(long hash, long value) {
        long product = (hash ^ value) * 0x9E3779B97F4A7C15L;
        return product ^ (product >>> 32);
    }

    /** The place of a hash in a table whose length is a power of two. */
    public static int slot(long hash, int length) {
        return (int) ((hash * 0xC2B2AE3D27D4EB4FL) >>> 32) & (length - 1);
    }

    public int size() {
        return size;
    }

    /** The number of each row's key. Keys that are new get the next numbers. */
    public int[] add(Batch rows) {
        return number(rows, true);
    }

    /** The number of each row's key, or {@link #ABSENT}. */
    public int[] find(Batch rows) {
        return number(rows, false);
    }

    /** A count that grows whenever {@link #find} meets a key that is absent. */
    public long misses() {
        return misses;
    }

    /** The distinct keys, each in the row of its number. */
    public Batch keys() {
        return new Batch(size, width, this::column, null);
    }

    private LongVector column(int column) {
        long[] values = new long[size];
        boolean[] nulls = null;
        for (int id = 0; id < size; id++) {
            values[id] = keys[id * sought.length + column];
            if ((keys[id * sought.length + width] >>> column & 1) != 0) {
                nulls = nulls == null ? new boolean[size] : nulls;
                nulls[id] = true;
            }
        }
        return LongVector.of(values, size, nulls).in(codes[column]);
    }

    private int[] number(Batch rows, boolean adds) {
        LongVector[] columns = rows.columns().toArray(new LongVector[0]);
        int[] ids = new int[rows.size()];
        double combinations = 1;
        for (LongVector column : columns) {
            combinations *= column.measured().span() + (column.nulls() == null ? 0.0 : 1.0);
        }
        if (combinations > (double) COMBINATIONS_FOR_A_ROW * ids.length) {
            for (int row = 0; row < ids.length; row++) {
                ids[row] = number(columns, row, adds);
            }
            return ids;
        }
        if (width == 1 && columns[0].nulls() == null && !columns[0].isConstant()) {
            numberValues(columns, ids, new int[(int) combinations], adds);
            return ids;
        }
        for (LongVector column : columns) {
            combine(column, ids);
        }
        numberCombinations(columns, ids, new int[(int) combinations], adds);
        return ids;
    }

    /** Appends the column to each row's combination, as one more digit. */
    private static void combine(LongVector column, int[] combinations) {
        boolean[] nulls = column.nulls();
        if (nulls == null && column.isConstant()) {
            return;
        }
        long[] values = column.values();
        long min = column.min();
        int span = (int) column.span();
        if (nulls == null) {
            for (int row = 0; row < combinations.length; row++) {
                combinations[row] = combinations[row] * span + (int) (values[row] - min);
            }
        } else {
            for (int row = 0; row < combinations.length; row++) {
                combinations[row] = combinations[row] * (span + 1) + (nulls[row] ? span : (int) (values[row] - min));
            }
        }
    }

    /** Replaces each row's combination by its key's number. The last array holds those numbers plus two, and 0 until one is known. */
    private void numberCombinations(LongVector[] columns, int[] ids, int[] known, boolean adds) {
        for (int row = 0; row < ids.length; row++) {
            int combination = ids[row];
            int number = known[combination];
            if (number == 0) {
                number = number(columns, row, adds) + 2;
                known[combination] = number;
            }
            ids[row] = number - 2;
        }
    }

    /** The same in one pass, for the commonest key: a single column without NULL. */
    private void numberValues(LongVector[] columns, int[] ids, int[] known, boolean adds) {
        long[] values = columns[0].values();
        long min = columns[0].min();
        for (int row = 0; row < ids.length; row++) {
            int number = known[(int) (values[row] - min)];
            if (number == 0) {
                number = number(columns, row, adds) + 2;
                known[(int) (values[row] - min)] = number;
            }
            ids[row] = number - 2;
        }
    }

    private int number(LongVector[] columns, int row, boolean adds) {
        long nullBits = 0;
        for (int i = 0; i < width; i++) {
            LongVector column = columns[i];
            if (column.isNull(row)) {
                nullBits |= 1L << i;
                sought[i] = 0;
            } else {
                sought[i] = column.codes() == null ? column.get(row) : code(i, column.string(row), adds);
            }
        }
        sought[width] = nullBits;
        int slot = firstSlot(sought, 0);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            if (isSought(slots[slot] - 1)) {
                return slots[slot] - 1;
            }
        }
        if (!adds) {
            misses++;
            return ABSENT;
        }
        System.arraycopy(sought, 0, keys, size * sought.length, sought.length);
        slots[slot] = ++size;
        if (2 * size == slots.length) {
            grow();
        }
        return size - 1;
    }

    private int code(int column, String value, boolean adds) {
        StringCodes own = codes[column];
        if (own == null) {
            own = new StringCodes();
            codes[column] = own;
        }
        return adds ? own.add(value) : own.find(value);
    }

    private boolean isSought(int id) {
        int start = id * sought.length;
        for (int i = 0; i < sought.length; i++) {
            if (keys[start + i] != sought[i]) {
                return false;
            }
        }
        return true;
    }

    private int firstSlot(long[] values, int start) {
        long hash = seed;
        for (int i = 0; i < sought.length; i++) {
            hash = mix(hash, values[start + i]);
        }
        return slot(hash, slots.length);
    }

    private void grow() {
        slots = new int[slots.length * (size < 4096 ? 4 : 2)];
        keys = Arrays.copyOf(keys, slots.length / 2 * sought.length);
        for (int id = 0; id < size; id++) {
            int slot = firstSlot(keys, id * sought.length);
            while (slots[slot] != 0) {
                slot = (slot + 1) & (slots.length - 1);
            }
            slots[slot] = id + 1;
        }
    }
}
