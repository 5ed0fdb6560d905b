package dev.freshet.engine.duckdb.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.block.PackedStrings;
import dev.freshet.type.EngineStrings;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.openhft.hashing.Access;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/**
 * Reads one flat vector straight from DuckDB's memory. It may be used only while its chunk is open. The methods take the rows to
 * read, in ascending order, and none of them may be NULL: such a row holds garbage, which for a string would be taken as an address.
 */
public final class VectorReader {
    /** A string is its length in four bytes. Then come either its bytes, or four of them and the address of all. */
    static final int STRING_WIDTH = 16;

    static final int MAX_INLINE_LENGTH = 12;

    static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final long HIGH_BITS = 0x8080808080808080L;

    /** Reads at an address when it is given no object. */
    private static final Access<Object> MEMORY = Access.unsafe();

    private static final int MARK =
            ByteBuffer.wrap(EngineStrings.MARK.getBytes(UTF_8)).getInt();

    private final DuckDBColumnType type;
    private final ByteBuffer data;
    private final @Nullable ByteBuffer validity;

    public VectorReader(DuckDBReadableVector vector) {
        type = vector.getType();
        data = DriverInternals.data(vector);
        validity = DriverInternals.validity(vector);
    }

    public boolean mayHaveNulls() {
        return validity != null;
    }

    public boolean isNull(int row) {
        return validity != null && (validity.getLong(row / Long.SIZE * Long.BYTES) >>> row & 1) == 0;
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
            values[i] = type == DuckDBColumnType.FLOAT
                    ? data.getFloat(rows[i] * Float.BYTES)
                    : data.getDouble(rows[i] * Double.BYTES);
        }
        return values;
    }

    /** The bytes of a string as it is stored. */
    public int length(int row) {
        return data.getInt(row * STRING_WIDTH);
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
