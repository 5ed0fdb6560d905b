package dev.freshet.engine.memory.vector;

import static java.util.Objects.requireNonNull;

import dev.freshet.type.EngineStrings;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/**
 * Numbers distinct strings, so that a vector can hold their codes. The strings are in the form of {@link EngineStrings}, as in DuckDB.
 * One thread at a time may add, while any others read.
 */
public final class StringCodes {
    public static final int ABSENT = -1;

    /** No more bytes of strings than this are taken onto the heap without asking the memory budget. */
    public static final int MAX_BATCH_BYTES = 1 << 24;

    private static final int BYTES_FOR_A_STRING = 56;

    private volatile String[] values = new String[4];

    /** An open hash table of codes plus one. A reader takes a code that is newer than the size it read for an empty slot. */
    private volatile int[] slots = new int[8];

    private volatile int size;
    private volatile boolean isText = true;
    private long bytes;

    public String get(long code) {
        return values[(int) code];
    }

    int size() {
        return size;
    }

    /** Whether no string has bytes that are not UTF-8. */
    public boolean isText() {
        return isText;
    }

    public long bytes() {
        return bytes;
    }

    public int find(String value) {
        int known = size;
        String[] strings = values;
        int[] table = slots;
        for (int slot = firstSlot(value, table); ; slot = (slot + 1) & (table.length - 1)) {
            int code = table[slot] - 1;
            if (code < 0 || code >= known) {
                return ABSENT;
            }
            if (strings[code].equals(value)) {
                return code;
            }
        }
    }

    public int add(String value) {
        int found = find(value);
        if (found != ABSENT) {
            return found;
        }
        int code = size;
        if (code == values.length) {
            values = Arrays.copyOf(values, 2 * code);
            int[] larger = new int[4 * code];
            for (int earlier = 0; earlier < code; earlier++) {
                enter(earlier, larger);
            }
            slots = larger;
        }
        values[code] = value;
        enter(code, slots);
        if (value.endsWith(EngineStrings.MARK)) {
            isText = false;
        }
        // Java keeps a string in one byte a character only if all of them are Latin.
        bytes += BYTES_FOR_A_STRING + (long) value.length() * (isLatin(value) ? 1 : 2);
        size = code + 1;
        return code;
    }

    /** Adds the string, and declines once all of them together take more than so many bytes. */
    public int addWithin(String value, long maxBytes) {
        int code = add(value);
        if (bytes > maxBytes) {
            throw Declined.longStrings();
        }
        return code;
    }

    private static boolean isLatin(String value) {
        for (int i = 0; i < value.length(); i++) {
            if (value.charAt(i) > 0xFF) {
                return false;
            }
        }
        return true;
    }

    private void enter(int code, int[] table) {
        int slot = firstSlot(values[code], table);
        while (table[slot] != 0) {
            slot = (slot + 1) & (table.length - 1);
        }
        table[slot] = code + 1;
    }

    private static int firstSlot(String value, int[] table) {
        return KeyTable.slot(KeyTable.mix(0, value.hashCode()), table.length);
    }

    /** The vector's strings under these codes, to which those that are new are added. */
    public LongVector adding(LongVector vector) {
        return recode(vector, this::add);
    }

    /** The vector's strings under these codes, with {@link #ABSENT} for those that have none. */
    public LongVector finding(LongVector vector) {
        return recode(vector, this::find);
    }

    private LongVector recode(LongVector vector, ToIntFunction<String> coder) {
        return this.equals(vector.codes())
                ? vector
                : vector.map(code ->
                                coder.applyAsInt(requireNonNull(vector.codes()).get(code)))
                        .in(this);
    }
}
