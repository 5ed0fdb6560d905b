package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static dev.freshet.type.ByteScans.WORDS;

import dev.freshet.context.Cancellation;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads ClickHouse's binary primitives. Nothing is allocated by a length that the data gives. */
public final class BinaryInput {
    public static final int BUFFER_BYTES = 1 << 16;

    private final InputStream stream;
    private final Cancellation cancellation;
    private byte[] buffer;
    private long bufferOffset;
    private int position;
    private int limit;

    /** Where the bytes that are taken also go, and the place in the buffer up to which they have gone. */
    private @Nullable OutputStream copy;

    private int copied;

    /** @param offset is where the stream starts in the data, for errors */
    public BinaryInput(InputStream stream, long offset, int bufferBytes, Cancellation cancellation) {
        this.stream = stream;
        this.bufferOffset = offset;
        this.buffer = new byte[Math.max(1, bufferBytes)];
        this.cancellation = cancellation;
    }

    /** Reads the output's bytes next, in place. This is for an input whose stream is empty. */
    public void readFrom(BinaryOutput written) {
        buffer = written.array();
        position = 0;
        limit = written.size();
    }

    public long offset() {
        return bufferOffset + position;
    }

    public boolean atEnd() {
        return position == limit && !fill();
    }

    /** The next byte, which is not taken, or -1 at the end. */
    public int peek() {
        return atEnd() ? -1 : buffer[position] & 0xFF;
    }

    /** Some whole rows, as an input of their own. */
    public record Rows(BinaryInput input, int count) {}

    /** Takes the rows that lie wholly within so many of the next bytes. It waits for those bytes, or for the end of the data. */
    public Rows takeRows(BinarySkimmer row, int maxBytes) {
        if (buffer.length < maxBytes) {
            buffer = Arrays.copyOf(buffer, maxBytes);
        }
        has(maxBytes);
        int end = position;
        int count = 0;
        for (int next; (next = row.after(buffer, end, limit)) > end; end = next) {
            count++;
        }
        BinaryInput rows = new BinaryInput(InputStream.nullInputStream(), offset(), 0, cancellation);
        if (count > 0) {
            rows.buffer = Arrays.copyOfRange(buffer, position, end);
            rows.limit = end - position;
        }
        position = end;
        return new Rows(rows, count);
    }

    /** Whether the buffer has so many more bytes. It reads on for them, so that no value gets another form for lying at a buffer's end. */
    boolean has(int length) {
        while (limit - position < length) {
            if (length > buffer.length || !fill()) {
                return false;
            }
        }
        return true;
    }

    /** A number that lies in the buffer, and is not taken. */
    long peek(int width, boolean isSigned) {
        long value = 0;
        if (position + Long.BYTES <= buffer.length) {
            value = (long) WORDS.get(buffer, position);
        } else {
            for (int i = 0; i < width; i++) {
                value |= (buffer[position + i] & 0xFFL) << (Byte.SIZE * i);
            }
        }
        int unused = Long.SIZE - Byte.SIZE * width;
        return isSigned ? value << unused >> unused : value << unused >>> unused;
    }

    void skipBuffered(int length) {
        position += length;
    }

    /** How many bytes have been read from the stream and not yet taken. */
    public int buffered() {
        return limit - position;
    }

    /** Runs the reader, and writes the bytes that it takes to the stream as well. */
    public void copying(OutputStream out, Runnable reader) {
        copy = out;
        copied = position;
        try {
            reader.run();
            sendCopy();
        } finally {
            copy = null;
        }
    }

    private void sendCopy() {
        try {
            if (copy != null) {
                copy.write(buffer, copied, position - copied);
            }
            copied = 0;
        } catch (IOException cause) {
            throw new QueryException(
                    NOT_ENOUGH_SPACE, "Cannot keep a working copy of the data: " + FileErrors.describe(cause), cause);
        }
    }

    /** The same bytes as a stream, which takes no more of them than it is asked for. */
    public InputStream stream() {
        return new InputStream() {
            @Override
            public int read() {
                return atEnd() ? -1 : next();
            }

            @Override
            public int read(byte[] into, int offset, int length) {
                if (length > 0 && atEnd()) {
                    return -1;
                }
                int count = Math.min(length, buffered());
                System.arraycopy(buffer, position, into, offset, count);
                position += count;
                return count;
            }
        };
    }

    public byte[] bytes(int length) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(Math.min(length, buffer.length));
        copying(bytes, () -> skip(length));
        return bytes.toByteArray();
    }

    public int next() {
        require();
        return buffer[position++] & 0xFF;
    }

    /** Reads a byte that must be 0 or 1. An error says what the byte marks. */
    public boolean flag(String meaning) {
        int value = next();
        if (value > 1) {
            throw failure(INCORRECT_DATA, "The byte that marks " + meaning + " must be 0 or 1, not " + value);
        }
        return value == 1;
    }

    public long unsigned(int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (long) next() << (8 * i);
        }
        return value;
    }

    public long signed(int width) {
        int unused = Long.SIZE - 8 * width;
        return unsigned(width) << unused >> unused;
    }

    /** A count or a length, of seven bits to a byte. */
    public long varying() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE - 1; shift += 7) {
            int part = next();
            value |= (long) (part & 0x7F) << shift;
            if (part < 0x80) {
                return value;
            }
        }
        throw failure(INCORRECT_DATA, "A length has more than 63 bits");
    }

    /** Checks the length of a string that is to be read. */
    public int length(long length) {
        if (length > Row.MAX_BYTES) {
            throw failure(TOO_LARGE_STRING_SIZE, "A string of " + length + " bytes is longer than the limit of 16 MiB");
        }
        return (int) length;
    }

    /** Adds a string to the row's current cell. */
    public void string(Row row) {
        copy(length(varying()), row);
    }

    void copy(int length, Row row) {
        for (int left = length; left > 0; ) {
            require();
            int piece = Math.min(left, limit - position);
            row.append(buffer, position, position + piece);
            position += piece;
            left -= piece;
        }
    }

    public void skip(long length) {
        for (long left = length; left > 0; ) {
            require();
            int piece = (int) Math.min(left, limit - position);
            position += piece;
            left -= piece;
        }
    }

    public QueryException failure(ErrorCode code, String reason) {
        return new QueryException(code, reason + " (at byte " + offset() + ")");
    }

    private void require() {
        if (atEnd()) {
            throw failure(CANNOT_READ_ALL_DATA, "The data ends too early");
        }
    }

    private boolean fill() {
        cancellation.check();
        sendCopy();
        int kept = limit - position;
        System.arraycopy(buffer, position, buffer, 0, kept);
        bufferOffset += position;
        position = 0;
        limit = kept;
        try {
            // One read takes what has arrived. A connection sends no more until it has had its answer.
            int count = 0;
            while (count == 0) {
                count = stream.read(buffer, kept, buffer.length - kept);
            }
            limit += Math.max(0, count);
        } catch (IOException cause) {
            throw new QueryException(
                    CANNOT_READ_ALL_DATA, "The data could not be read: " + FileErrors.describe(cause), cause);
        }
        return limit > kept;
    }
}
