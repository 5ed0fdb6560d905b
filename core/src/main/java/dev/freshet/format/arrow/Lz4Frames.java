package dev.freshet.format.arrow;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * Decodes the LZ4 frames that Arrow's C++ library writes, whose blocks may refer to the blocks before them. Of the two libraries at
 * hand, one refuses such frames and the other takes fifteen seconds for 100 MB.
 */
final class Lz4Frames {
    private static final int MAGIC = 0x184D2204;
    private static final int HEADER_BYTES = 7;
    private static final int VERSION = 0x40;
    private static final int INDEPENDENT_BLOCKS = 0x20;
    private static final int LONG_LENGTH = 15;
    private static final int MIN_MATCH = 4;

    private final byte[] from;
    private final byte[] to;
    private int read = HEADER_BYTES;
    private int written;

    private Lz4Frames(byte[] from, byte[] to) {
        this.from = from;
        this.to = to;
    }

    /** Returns false unless the bytes are one sound frame, without checksums or other options, that just fills the target. */
    static boolean decode(byte[] frame, byte[] target) {
        ByteBuffer words = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        try {
            return words.getInt(0) == MAGIC
                    && (frame[Integer.BYTES] & ~INDEPENDENT_BLOCKS) == VERSION
                    && new Lz4Frames(frame, target).blocks(words);
        } catch (IndexOutOfBoundsException | ArithmeticException damaged) {
            return false;
        }
    }

    private boolean blocks(ByteBuffer words) {
        for (int size = words.getInt(read); size != 0; size = words.getInt(read)) {
            read += Integer.BYTES;
            int end = Math.addExact(read, size & Integer.MAX_VALUE);
            if (size < 0) {
                copy(end - read);
            }
            while (read < end) {
                sequence(end);
            }
            if (read != end) {
                return false;
            }
        }
        return read + Integer.BYTES == from.length && written == to.length;
    }

    /** Some bytes as they are, and then, except at a block's end, a repetition of earlier ones. */
    private void sequence(int end) {
        int token = from[read++] & 0xFF;
        copy(length(token >>> 4));
        if (read < end) {
            int distance = (from[read] & 0xFF) | (from[read + 1] & 0xFF) << Byte.SIZE;
            read += 2;
            int source = Objects.checkIndex(written - distance, written);
            // The repetition may overlap its source, and then each piece is as long as all before it.
            for (int left = Math.addExact(length(token & LONG_LENGTH), MIN_MATCH); left > 0; ) {
                int piece = Math.min(left, written - source);
                System.arraycopy(to, source, to, written, piece);
                written += piece;
                left -= piece;
            }
        }
    }

    private int length(int start) {
        int length = start;
        for (int more = start == LONG_LENGTH ? 0xFF : 0; more == 0xFF; ) {
            more = from[read++] & 0xFF;
            length = Math.addExact(length, more);
        }
        return length;
    }

    private void copy(int length) {
        System.arraycopy(from, read, to, written, length);
        read += length;
        written += length;
    }
}
