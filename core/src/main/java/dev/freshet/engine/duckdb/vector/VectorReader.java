package dev.freshet.engine.duckdb.vector;

import static dev.freshet.type.ByteScans.WORDS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.block.PackedStrings;
import dev.freshet.type.EngineStrings;
import java.nio.ByteBuffer;
import java.util.Arrays;
import net.openhft.hashing.Access;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads one flat vector straight from DuckDB's memory. It may be used only while its chunk is open. Rows that are given in an array
 * must ascend. Unless a method says otherwise, no row may be NULL: such a row holds garbage, which for a string would be taken as an address.
 */
public final class VectorReader {
    /** A string is its length in four bytes. Then come either its bytes, or four of them and the address of all. */
    static final int STRING_WIDTH = 16;

    static final int MAX_INLINE_LENGTH = 12;

    static final long HIGH_BITS = 0x8080808080808080L;

    /** Reads at an address when it is given no object. */
    private static final Access<Object> MEMORY = Access.unsafe();

    private static final int MARK =
            ByteBuffer.wrap(EngineStrings.MARK.getBytes(UTF_8)).getInt();

    private final DuckDBColumnType type;
    private final ByteBuffer data;
    private final @Nullable ByteBuffer validity;

    public VectorReader(DuckDBReadableVector vector) {
        this(vector.getType(), DriverInternals.data(vector), DriverInternals.validity(vector));
    }

    VectorReader(DuckDBColumnType type, ByteBuffer data, @Nullable ByteBuffer validity) {
        this.type = type;
        this.data = data;
        this.validity = validity;
    }

    public boolean mayHaveNulls() {
        return validity != null;
    }

    public boolean isNull(int row) {
        return validity != null && (validity.getLong(row / Long.SIZE * Long.BYTES) >>> row & 1) == 0;
    }

    /** Tells which of so many rows from the first on are not NULL. */
    public boolean[] presence(int first, int count) {
        boolean[] present = new boolean[count];
        if (validity == null) {
            Arrays.fill(present, true);
        } else {
            for (int i = 0; i < count; i++) {
                present[i] = !isNull(first + i);
            }
        }
        return present;
    }

    /** The number that stands for a value of at most 64 bits that is no float. */
    public long integer(int row) {
        return switch (type) {
            case BOOLEAN, TINYINT -> data.get(row);
            case UTINYINT -> Byte.toUnsignedLong(data.get(row));
            case SMALLINT -> data.getShort(row * Short.BYTES);
            case USMALLINT -> Short.toUnsignedLong(data.getShort(row * Short.BYTES));
            case INTEGER, DATE -> data.getInt(row * Integer.BYTES);
            case UINTEGER -> Integer.toUnsignedLong(data.getInt(row * Integer.BYTES));
            case BIGINT, UBIGINT, TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS -> data.getLong(row * Long.BYTES);
            default -> throw new IllegalStateException(type + " is no integer");
        };
    }

    /** The same for so many rows from the first on. These may be NULL, and their numbers then mean nothing. */
    public long[] integers(int first, int count) {
        long[] values = new long[count];
        // The common types have loops of their own, which the compiler can unroll.
        switch (type) {
            case BIGINT, UBIGINT, TIMESTAMP, TIMESTAMP_NS -> data.asLongBuffer().get(first, values);
            case INTEGER, DATE, UINTEGER -> {
                long mask = type == DuckDBColumnType.UINTEGER ? 0xFFFF_FFFFL : -1;
                for (int i = 0; i < count; i++) {
                    values[i] = data.getInt((first + i) * Integer.BYTES) & mask;
                }
            }
            case SMALLINT, USMALLINT -> {
                long mask = type == DuckDBColumnType.USMALLINT ? 0xFFFF : -1;
                for (int i = 0; i < count; i++) {
                    values[i] = data.getShort((first + i) * Short.BYTES) & mask;
                }
            }
            default -> Arrays.setAll(values, i -> integer(first + i));
        }
        return values;
    }

    public double real(int row) {
        return type == DuckDBColumnType.FLOAT ? data.getFloat(row * Float.BYTES) : data.getDouble(row * Double.BYTES);
    }

    /** Whether two rows hold the same bits. Long strings do only if they are one string in memory, as those of a dictionary are. */
    boolean isSame(int row, int other) {
        return switch (type) {
            case VARCHAR -> firstHalf(row) == firstHalf(other) && secondHalf(row) == secondHalf(other);
            case FLOAT, DATE -> data.getInt(row * Integer.BYTES) == data.getInt(other * Integer.BYTES);
            default -> data.getLong(row * Long.BYTES) == data.getLong(other * Long.BYTES);
        };
    }

    /** The first eight of a value's 16 bytes: a number's lower bits, or a list's start. */
    long firstHalf(int row) {
        return data.getLong(row * 2 * Long.BYTES);
    }

    long secondHalf(int row) {
        return data.getLong((row * 2 + 1) * Long.BYTES);
    }

    private static boolean isRun(int[] rows) {
        return rows.length > 0 && rows[rows.length - 1] - rows[0] == rows.length - 1;
    }

    /** The values of a DATE, or of a type of 64 bits. */
    public long[] longs(int[] rows) {
        long[] values = new long[rows.length];
        if (type == DuckDBColumnType.DATE) {
            for (int i = 0; i < rows.length; i++) {
                values[i] = data.getInt(rows[i] * Integer.BYTES);
            }
        } else if (isRun(rows)) {
            data.asLongBuffer().get(rows[0], values);
        } else {
            for (int i = 0; i < rows.length; i++) {
                values[i] = data.getLong(rows[i] * Long.BYTES);
            }
        }
        return values;
    }

    public double[] doubles(int[] rows) {
        double[] values = new double[rows.length];
        for (int i = 0; i < rows.length; i++) {
            values[i] = real(rows[i]);
        }
        return values;
    }

    /** The bytes of a string as it is stored. */
    public int length(int row) {
        return data.getInt(row * STRING_WIDTH);
    }

    /** A string's bytes as they are stored. */
    @SuppressWarnings("NullAway") // MEMORY takes null for an address.
    byte[] stored(int row) {
        int place = row * STRING_WIDTH;
        int length = data.getInt(place);
        byte[] bytes = new byte[length];
        if (length <= MAX_INLINE_LENGTH) {
            for (int at = 0; at < length; at++) {
                bytes[at] = data.get(place + Integer.BYTES + at);
            }
            return bytes;
        }
        long address = data.getLong(place + Long.BYTES);
        for (int at = 0; at < length - Long.BYTES; at += Long.BYTES) {
            WORDS.set(bytes, at, MEMORY.getLong(null, address + at));
        }
        WORDS.set(bytes, length - Long.BYTES, MEMORY.getLong(null, address + length - Long.BYTES));
        return bytes;
    }

    /** The own bytes of so many strings from the first on. These rows may be NULL, and are then empty. */
    public PackedStrings strings(int first, int count) {
        int[] rows = new int[count];
        int present = 0;
        for (int row = first; row < first + count; row++) {
            rows[present] = row;
            present += isNull(row) ? 0 : 1;
        }
        if (present == count) {
            return strings(rows);
        }
        PackedStrings some = strings(Arrays.copyOf(rows, present));
        int[] offsets = new int[count + 1];
        for (int i = 0, next = 0; i < count; i++) {
            offsets[i + 1] = isNull(first + i) ? offsets[i] : some.end(next++);
        }
        return new PackedStrings(some.bytes(), offsets);
    }

    /** The strings' own bytes, also of those that are stored in the form of {@link EngineStrings}. */
    @SuppressWarnings("NullAway") // MEMORY takes null for an address.
    public PackedStrings strings(int[] rows) {
        int[] offsets = new int[rows.length + 1];
        for (int i = 0; i < rows.length; i++) {
            offsets[i + 1] = Math.addExact(offsets[i], length(rows[i]));
        }
        // A short string is copied as two whole words, whose excess the next string overwrites.
        byte[] bytes = new byte[Math.addExact(offsets[rows.length], STRING_WIDTH)];
        long seen = 0;
        for (int i = 0; i < rows.length; i++) {
            int place = rows[i] * STRING_WIDTH;
            int start = offsets[i];
            int length = offsets[i + 1] - start;
            long last = data.getLong(place + Long.BYTES);
            if (length <= MAX_INLINE_LENGTH) {
                long first = data.getLong(place + Integer.BYTES);
                WORDS.set(bytes, start, first);
                WORDS.set(bytes, start + Integer.BYTES, last);
                seen |= first | last;
                continue;
            }
            for (int at = 0; at < length - Long.BYTES; at += Long.BYTES) {
                WORDS.set(bytes, start + at, MEMORY.getLong(null, last + at));
            }
            // The last word overlaps the one before it, so that nothing beyond the string is read.
            long tail = MEMORY.getLong(null, last + length - Long.BYTES);
            WORDS.set(bytes, start + length - Long.BYTES, tail);
            seen |= tail;
        }
        PackedStrings stored = new PackedStrings(bytes, offsets);
        return (seen & HIGH_BITS) != 0 && hasForms(stored, rows.length) ? decoded(stored, rows.length) : stored;
    }

    private static boolean hasForms(PackedStrings stored, int count) {
        ByteBuffer bytes = ByteBuffer.wrap(stored.bytes());
        for (int row = 0; row < count; row++) {
            int tail = stored.end(row) - Integer.BYTES;
            if (tail >= stored.start(row) && bytes.getInt(tail) == MARK) {
                return true;
            }
        }
        return false;
    }

    private static PackedStrings decoded(PackedStrings stored, int count) {
        int[] offsets = new int[count + 1];
        for (int row = 0; row < count; row++) {
            offsets[row + 1] = EngineStrings.decode(
                    stored.bytes(), stored.start(row), stored.end(row), stored.bytes(), offsets[row]);
        }
        return new PackedStrings(stored.bytes(), offsets);
    }
}
