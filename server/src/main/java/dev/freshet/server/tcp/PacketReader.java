package dev.freshet.server.tcp;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static dev.freshet.error.ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT;
import static dev.freshet.error.ErrorCode.UNKNOWN_PACKET_FROM_CLIENT;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.read.binary.NativeCopier;
import dev.freshet.server.compression.FrameReader;
import dev.freshet.type.ByteStrings;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a client's packets. Each text has a limit, and memory grows only as its bytes arrive. */
final class PacketReader {
    /** The kinds of packet, in the order of their numbers. */
    enum Kind {
        HELLO,
        QUERY,
        DATA,
        CANCEL,
        PING;

        static @Nullable Kind of(long number) {
            return number < values().length ? values()[(int) number] : null;
        }
    }

    static final int MAX_NAME_BYTES = 8 << 10;

    private final BinaryInput in;

    PacketReader(InputStream stream) {
        in = input(stream);
    }

    private static BinaryInput input(InputStream stream) {
        return new BinaryInput(stream, 0, 16 << 10, new Cancellation());
    }

    /** Waits for the next byte, and gives it without taking it. The end of the stream is -1. */
    int peek() {
        return in.peek();
    }

    Kind kind() {
        long number = in.varying();
        Kind kind = Kind.of(number);
        if (kind == null) {
            throw new QueryException(UNKNOWN_PACKET_FROM_CLIENT, "Packets of kind " + number + " are not supported");
        }
        return kind;
    }

    static QueryException unexpected(Kind found, Kind expected) {
        return new QueryException(
                UNEXPECTED_PACKET_FROM_CLIENT, "Expected a %s packet, but got a %s packet".formatted(expected, found));
    }

    long number() {
        return in.varying();
    }

    int oneByte() {
        return in.next();
    }

    void skip(int bytes) {
        in.skip(bytes);
    }

    /** An error calls the field by this name. */
    byte[] bytes(String name, int maxBytes) {
        long length = in.varying();
        if (length > maxBytes) {
            throw new QueryException(
                    TOO_LARGE_STRING_SIZE,
                    "The %s has %d bytes, and the limit is %d".formatted(name, length, maxBytes));
        }
        return in.bytes((int) length);
    }

    String text(String name, int maxBytes) {
        return ByteStrings.of(bytes(name, maxBytes));
    }

    /** Copies the block of a Data packet in the format Native. Returns false for the empty block that ends the data. */
    boolean block(long revision, boolean compressed, OutputStream out) {
        if (!compressed) {
            return NativeCopier.copy(in, revision, out);
        }
        FrameReader frames = new FrameReader(in.stream());
        BinaryInput plain = input(frames);
        boolean hasColumns = NativeCopier.copy(plain, revision, out);
        if (plain.buffered() + frames.available() > 0) {
            throw new QueryException(INCORRECT_DATA, "A compressed frame holds more than its block");
        }
        return hasColumns;
    }
}
