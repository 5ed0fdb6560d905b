package dev.freshet.engine.duckdb.vector;

import static dev.freshet.engine.duckdb.vector.VectorReader.MAX_INLINE_LENGTH;
import static dev.freshet.engine.duckdb.vector.VectorReader.STRING_WIDTH;
import static dev.freshet.type.ByteScans.WORDS;

import dev.freshet.type.ByteScans;
import dev.freshet.type.EngineStrings;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** Writes one flat vector straight into DuckDB's memory. It may be used only while its chunk is open, and must be finished. */
public final class VectorWriter {
    /** Strings wait until they have this many bytes, and then cross into DuckDB together. */
    private static final int MAX_WAITING_BYTES = 1 << 20;

    private static final int FIRST_CAPACITY = 1 << 14;

    private final DuckDBWritableVector vector;
    private final DuckDBColumnType type;
    private final ByteBuffer data;
    private final int size;
    private final BitSet nulls = new BitSet(0);

    /** The strings of the rows from {@link #first} up to {@link #next}. */
    private byte[] waiting;

    private final long[] lengths;
    private int used;
    private int first;
    private int next;
    private int longest;
    private int notText;

    public VectorWriter(DuckDBWritableVector vector, int size) {
        this(vector, size, null);
    }

    /** @param finished is a writer whose memory this one takes over */
    public VectorWriter(DuckDBWritableVector vector, int size, @Nullable VectorWriter finished) {
        waiting = finished == null ? new byte[0] : finished.waiting;
        this.vector = vector;
        this.size = size;
        type = vector.getType();
        data = DriverInternals.data(vector);
        lengths = new long[type == DuckDBColumnType.VARCHAR ? size : 0];
        ByteBuffer validity = DriverInternals.validity(vector);
        for (int word = 0; word < validity.capacity(); word += Long.BYTES) {
            validity.putLong(word, -1);
        }
    }

    /** Sets the rows, which ascend, of a DATE or of a type of 64 bits. */
    public void set(int[] rows, long[] values) {
        if (type == DuckDBColumnType.DATE) {
            for (int i = 0; i < rows.length; i++) {
                data.putInt(rows[i] * Integer.BYTES, Math.toIntExact(values[i]));
            }
        } else if (rows.length == size) {
            data.asLongBuffer().put(values, 0, size);
        } else {
            for (int i = 0; i < rows.length; i++) {
                data.putLong(rows[i] * Long.BYTES, values[i]);
            }
        }
    }

    public void set(int[] rows, double[] values) {
        for (int i = 0; i < rows.length; i++) {
            data.putDouble(rows[i] * Double.BYTES, values[i]);
        }
    }

    /** Appends any bytes to a row's string, which starts empty. Rows must come in their order. */
    public void append(int row, byte[] bytes, int start, int end) {
        int length = end - start;
        if (waiting.length - used < length + STRING_WIDTH) {
            makeRoom(row, length);
        }
        ByteScans.append(bytes, start, waiting, used, length);
        used += length;
        lengths[row - first] += length;
        longest = Math.max(longest, (int) lengths[row - first]);
        next = row + 1;
    }

    private void makeRoom(int row, int length) {
        if (row >= next && used > 0 && used + (long) length > MAX_WAITING_BYTES) {
            flush();
        }
        int needed = Math.addExact(used + STRING_WIDTH, length);
        if (waiting.length < needed) {
            waiting = Arrays.copyOf(waiting, Math.max(needed, Math.max(FIRST_CAPACITY, 2 * used)));
        }
    }

    public void setNull(int row) {
        nulls.set(row);
    }

    /** Returns how many of the strings were not text, and so took the form of {@link EngineStrings}. */
    public int finish() {
        if (lengths.length > 0) {
            next = size;
            flush();
        }
        for (int row = nulls.nextSetBit(0); row >= 0; row = nulls.nextSetBit(row + 1)) {
            vector.setNull(row);
        }
        return notText;
    }

    /** Gives each row the value of the one that the array names for it. This comes after {@link #finish}. */
    void repeat(int[] rows, int[] originals) {
        int width = type == DuckDBColumnType.VARCHAR
                ? STRING_WIDTH
                : type == DuckDBColumnType.DATE ? Integer.BYTES : Long.BYTES;
        for (int i = 0; i < rows.length; i++) {
            int from = originals[i] * width;
            int to = rows[i] * width;
            if (nulls.get(originals[i])) {
                vector.setNull(rows[i]);
            } else if (width == Integer.BYTES) {
                data.putInt(to, data.getInt(from));
            } else {
                data.putLong(to, data.getLong(from));
                data.putLong(to + width - Long.BYTES, data.getLong(from + width - Long.BYTES));
            }
        }
    }

    private void flush() {
        if (!ByteScans.isAscii(waiting, 0, used)) {
            encode();
        }
        if (longest <= MAX_INLINE_LENGTH) {
            writeInline();
        } else {
            DriverInternals.assign(vector, first, waiting, Arrays.copyOf(lengths, next - first), used);
        }
        Arrays.fill(lengths, 0, next - first, 0);
        first = next;
        used = 0;
        longest = 0;
    }

    /** Replaces the waiting strings that are not text by their stored forms. */
    private void encode() {
        ByteArrayOutputStream stored = null;
        for (int i = 0, start = 0; i < next - first; i++) {
            int end = start + (int) lengths[i];
            if (!EngineStrings.isPlain(waiting, start, end)) {
                if (stored == null) {
                    stored = new ByteArrayOutputStream(2 * used);
                    stored.write(waiting, 0, start);
                }
                byte[] form = EngineStrings.encode(waiting, start, end);
                stored.writeBytes(form);
                lengths[i] = form.length;
                notText++;
            } else if (stored != null) {
                stored.write(waiting, start, end - start);
            }
            start = end;
        }
        if (stored != null) {
            waiting = stored.toByteArray();
            used = waiting.length;
            longest = Integer.MAX_VALUE;
        }
    }

    /** Short strings need no memory of DuckDB's. It compares them as words, so the bytes after their end must be zero. */
    private void writeInline() {
        for (int i = 0, start = 0; i < next - first; i++) {
            int length = (int) lengths[i];
            int place = (first + i) * STRING_WIDTH;
            data.putLong(place, length | (word(start, Math.min(length, Integer.BYTES)) << Integer.SIZE));
            data.putLong(place + Long.BYTES, word(start + Integer.BYTES, length - Integer.BYTES));
            start += length;
        }
    }

    /** Up to eight waiting bytes. DuckDB's driver exists only for machines that put the lowest byte first. */
    private long word(int start, int count) {
        return count <= 0 ? 0 : (long) WORDS.get(waiting, start) & (-1L >>> (Long.SIZE - Byte.SIZE * count));
    }
}
