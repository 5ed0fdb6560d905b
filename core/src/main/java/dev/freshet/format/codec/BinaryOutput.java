package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;
import static dev.freshet.type.ByteScans.WORDS;

import dev.freshet.error.QueryException;
import dev.freshet.type.ByteScans;
import dev.freshet.type.ByteStrings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.util.Arrays;

/** A growing buffer of ClickHouse's binary primitives. Numbers are little-endian. */
public final class BinaryOutput {

    private byte[] bytes = new byte[64];
    private int size;

    public int size() {
        return size;
    }

    /** Appends this many of the number's lowest bytes, which are at most eight. */
    public void fixed(long value, int width) {
        WORDS.set(reserve(Long.BYTES), size, value);
        size += width;
    }

    public void wide(BigInteger value) {
        fixed(value.longValue(), Long.BYTES);
        fixed(
                value.bitLength() < Long.SIZE
                        ? value.longValue() >> 63
                        : value.shiftRight(Long.SIZE).longValue(),
                Long.BYTES);
    }

    /** Appends a count or a length, with seven bits to a byte and the lowest bits first. */
    public void varying(long value) {
        reserve(10);
        long rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            bytes[size++] = (byte) (rest | 0x80);
        }
        bytes[size++] = (byte) rest;
    }

    /** Appends a string's length and then its bytes. ASCII text is written without making a copy first. */
    public void string(String text) {
        int start = size;
        varying(text.length());
        byte[] into = reserve(text.length());
        int at = size;
        int bits = 0;
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            bits |= character;
            into[at + i] = (byte) character;
        }
        size = at + text.length();
        if (bits >= 0x80) {
            byte[] encoded = ByteStrings.bytes(text);
            size = start;
            varying(encoded.length);
            append(encoded, encoded.length);
        }
    }

    public void string(byte[] from, int start, int end) {
        varying(end - start);
        append(from, start, end);
    }

    public void append(byte[] from, int start, int end) {
        ByteScans.append(from, start, reserve(end - start), size, end - start);
        size += end - start;
    }

    /** Appends a string's bytes without its length. */
    public void text(String text) {
        append(ByteStrings.bytes(text));
    }

    public void append(char ascii) {
        reserve(1)[size++] = (byte) ascii;
    }

    /** Most punctuation is one byte or none, which is not worth a call of arraycopy. */
    public void append(byte[] from) {
        if (from.length == 1) {
            reserve(1)[size++] = from[0];
        } else if (from.length > 1) {
            append(from, from.length);
        }
    }

    public void append(byte[] from, int length) {
        reserve(length);
        System.arraycopy(from, 0, bytes, size, length);
        size += length;
    }

    /** Appends these bytes to another buffer, and empties this one. */
    public void moveTo(BinaryOutput other) {
        other.append(bytes, size);
        size = 0;
    }

    /** Sends the bytes, and empties the buffer. */
    public void send(OutputStream stream, boolean flushes) {
        send(stream, bytes, size, flushes);
        size = 0;
    }

    public static void send(OutputStream stream, byte[] bytes, int length, boolean flushes) {
        try {
            if (length > 0) {
                stream.write(bytes, 0, length);
            }
            if (flushes) {
                stream.flush();
            }
        } catch (IOException cause) {
            throw new QueryException(CANNOT_WRITE_TO_OSTREAM, "Cannot write the result: " + cause.getMessage(), cause);
        }
    }

    public void clear() {
        size = 0;
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    public InputStream contents() {
        return new ByteArrayInputStream(bytes, 0, size);
    }

    byte[] array() {
        return bytes;
    }

    /** Makes room, and gives the array. A caller that writes into it must then call {@link #setSize}. */
    public byte[] reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
        }
        return bytes;
    }

    public void setSize(int size) {
        this.size = size;
    }
}
