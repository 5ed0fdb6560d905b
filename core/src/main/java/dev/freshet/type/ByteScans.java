package dev.freshet.type;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Works on bytes eight at a time. */
public final class ByteScans {
    /** Reads and writes eight bytes of an array as a long, the lowest first. */
    public static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private ByteScans() {}

    public static boolean isAscii(byte[] bytes, int start, int end) {
        long seen = 0;
        int at = start;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            seen |= (long) WORDS.get(bytes, at);
        }
        for (; at < end; at++) {
            seen |= bytes[at];
        }
        return (seen & HIGH_BITS) == 0;
    }

    /** Copies bytes to the end of a growing buffer, whose next few bytes it may overwrite. For a few, that is quicker than a call. */
    public static void append(byte[] from, int start, byte[] to, int at, int length) {
        if (length >= 0
                && length <= 2 * Long.BYTES
                && from.length - start >= 2 * Long.BYTES
                && to.length - at >= 2 * Long.BYTES) {
            WORDS.set(to, at, (long) WORDS.get(from, start));
            WORDS.set(to, at + Long.BYTES, (long) WORDS.get(from, start + Long.BYTES));
        } else {
            System.arraycopy(from, start, to, at, length);
        }
    }

    /** The place of the first such byte, or else the end. */
    public static int indexOf(byte[] bytes, int start, int end, byte wanted) {
        return indexOf(bytes, start, end, wanted, 0);
    }

    /** The same, but the bits of the mask are ignored. With a space for it, an ASCII letter is found in either case. */
    public static int indexOf(byte[] bytes, int start, int end, byte wanted, int mask) {
        long ignored = mask * ONES;
        long sought = (wanted & 0xFF) * ONES | ignored;
        int at = start;
        // A word may reach beyond the end, as that is quicker than a loop over the last bytes.
        for (; at < end && at <= bytes.length - Long.BYTES; at += Long.BYTES) {
            long word = ((long) WORDS.get(bytes, at) | ignored) ^ sought;
            long found = (word - ONES) & ~word & HIGH_BITS;
            if (found != 0) {
                return Math.min(end, at + Long.numberOfTrailingZeros(found) / Byte.SIZE);
            }
        }
        while (at < end && (bytes[at] | mask) != (wanted | mask)) {
            at++;
        }
        return Math.min(at, end);
    }

    /** How often an ASCII character occurs. */
    public static int count(byte[] bytes, int start, int end, char wanted) {
        int count = 0;
        int at = start;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            long word = (long) WORDS.get(bytes, at) ^ (wanted * ONES);
            count += Long.bitCount(~(((word & ~HIGH_BITS) + ~HIGH_BITS) | word) & HIGH_BITS);
        }
        for (; at < end; at++) {
            count += bytes[at] == wanted ? 1 : 0;
        }
        return count;
    }

    /** The place of the first byte that is one of two ASCII characters, is a control character or is beyond ASCII, or else the end. */
    public static int plainUntil(byte[] bytes, int start, int end, char one, char other) {
        int at = start;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            long word = (long) WORDS.get(bytes, at);
            // A byte that is too small borrows and so gets its high bit. That can mark later bytes too, but no earlier
            // one.
            long found =
                    (word | (word - ' ' * ONES) | ((word ^ (one * ONES)) - ONES) | ((word ^ (other * ONES)) - ONES))
                            & HIGH_BITS;
            if (found != 0) {
                return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        while (at < end && bytes[at] >= ' ' && bytes[at] != one && bytes[at] != other) {
            at++;
        }
        return at;
    }
}
