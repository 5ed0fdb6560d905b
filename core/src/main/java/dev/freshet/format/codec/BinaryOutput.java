package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;

import dev.freshet.error.QueryException;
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

    /** Appends this many of the number's lowest bytes. */
    public void fixed(long value, int width) {
        reserve(width);
        for (int i = 0; i < width; i++) {
            bytes[size++] = (byte) (value >> (8 * i));
        }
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
        reserve(text.length());
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (character >= 0x80) {
                byte[] encoded = ByteStrings.bytes(text);
                size = start;
                varying(encoded.length);
                append(encoded, encoded.length);
                return;
            }
            bytes[size++] = (byte) character;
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

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
        }
    }
}
