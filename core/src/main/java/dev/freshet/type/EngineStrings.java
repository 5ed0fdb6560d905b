package dev.freshet.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * The form of a String value in DuckDB, whose VARCHAR must be valid UTF-8. Text is stored as itself. Any other value is
 * stored as its leading text, the greatest character that sorts below the remaining bytes, {@link #MARK}, those bytes
 * in hex, a space and the mark again. The mark is the last character of Unicode, and where a value contains it, it
 * counts as bytes and not as text.
 *
 * <p>Each value has one form, and forms sort as their bytes do. So keys, joins, comparisons and sorts need no
 * conversion, and a function can tell from a value's last character whether to look at bytes.
 */
public final class EngineStrings {
    public static final String MARK = Character.toString(Character.MAX_CODE_POINT);

    private static final byte[] MARK_BYTES = MARK.getBytes(UTF_8);
    private static final String END = " " + MARK;
    private static final byte[] DIGITS = "0123456789ABCDEF".getBytes(UTF_8);

    private static final int[] MIN_OF_LENGTH = {0, 0, 0x80, 0x800, 0x10000};

    private EngineStrings() {}

    /** The stored form of a value, which is given as {@link ByteStrings} has it. */
    public static String encode(String value) {
        if (isPlain(value)) {
            return value;
        }
        byte[] bytes = ByteStrings.bytes(value);
        return new String(encode(bytes, 0, bytes.length), UTF_8);
    }

    /** The stored form of some bytes, in UTF-8. */
    public static byte[] encode(byte[] bytes, int start, int end) {
        int text = textEnd(bytes, start, end);
        if (text == end) {
            return Arrays.copyOfRange(bytes, start, end);
        }
        byte[] below = Character.toString(characterBelow(bytes, text, end)).getBytes(UTF_8);
        ByteBuffer form = ByteBuffer.allocate(text - start + below.length + 2 * (end - text + MARK_BYTES.length) + 1)
                .put(bytes, start, text - start)
                .put(below)
                .put(MARK_BYTES);
        for (int at = text; at < end; at++) {
            form.put(DIGITS[bytes[at] >> 4 & 0xF]).put(DIGITS[bytes[at] & 0xF]);
        }
        return form.put((byte) ' ').put(MARK_BYTES).array();
    }

    /** Writes the bytes that a stored form in UTF-8 stands for, and returns the place after them. They may overwrite it, as they are never longer. */
    public static int decode(byte[] stored, int start, int end, byte[] value, int place) {
        int space = end - MARK_BYTES.length - 1;
        if (space < start
                || stored[space] != ' '
                || !Arrays.equals(stored, space + 1, end, MARK_BYTES, 0, MARK_BYTES.length)) {
            System.arraycopy(stored, start, value, place, end - start);
            return place + end - start;
        }
        int digits = space;
        while (stored[digits - 1] >= 0) {
            digits--;
        }
        int text = digits - MARK_BYTES.length - 1;
        while ((stored[text] & 0xC0) == 0x80) {
            text--;
        }
        System.arraycopy(stored, start, value, place, text - start);
        int next = place + text - start;
        for (int at = digits; at < space; at += 2) {
            value[next++] = (byte) (HexFormat.fromHexDigit(stored[at]) << 4 | HexFormat.fromHexDigit(stored[at + 1]));
        }
        return next;
    }

    /** The value that a stored form stands for, as {@link ByteStrings} has it. */
    public static String decode(String stored) {
        if (!stored.endsWith(END)) {
            return stored;
        }
        byte[] bytes = stored.getBytes(UTF_8);
        return ByteStrings.of(bytes, 0, decode(bytes, 0, bytes.length, bytes, 0));
    }

    /** Whether the value is stored as itself. */
    public static boolean isPlain(String value) {
        return textLength(value) == value.length();
    }

    /** Whether the bytes are stored as they are: whether they are valid UTF-8 without the mark. */
    public static boolean isPlain(byte[] bytes, int start, int end) {
        return textEnd(bytes, start, end) == end;
    }

    /** The place of the first byte that is part of no character, or of the mark. */
    private static int textEnd(byte[] bytes, int start, int end) {
        int at = start;
        while (at < end) {
            if (bytes[at] >= 0) {
                at++;
                continue;
            }
            int length = characterLength(bytes, at, end);
            if (length == 0
                    || (length == MARK_BYTES.length && Arrays.equals(bytes, at, at + length, MARK_BYTES, 0, length))) {
                return at;
            }
            at += length;
        }
        return end;
    }

    /** The bytes of the UTF-8 character beyond ASCII that starts here, or 0 if none does. */
    public static int characterLength(byte[] bytes, int at, int end) {
        int length = Integer.numberOfLeadingZeros(~bytes[at] << 24);
        if (length < 2 || length > 4 || at + length > end) {
            return 0;
        }
        int character = bytes[at] & (0x7F >> length);
        for (int i = 1; i < length; i++) {
            if ((bytes[at + i] & 0xC0) != 0x80) {
                return 0;
            }
            character = character << 6 | (bytes[at + i] & 0x3F);
        }
        boolean isSurrogate = character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE;
        return character < MIN_OF_LENGTH[length] || character > Character.MAX_CODE_POINT || isSurrogate ? 0 : length;
    }

    private static int textLength(String value) {
        for (int i = 0; i < value.length(); i++) {
            if (Character.isSurrogate(value.charAt(i)) && (ByteStrings.isByte(value, i) || value.startsWith(MARK, i))) {
                return i;
            }
        }
        return value.length();
    }

    /** Finds the greatest character that sorts below the bytes, among all but the mark. The bytes never start with one of them. */
    private static int characterBelow(byte[] bytes, int start, int end) {
        int length = Integer.numberOfLeadingZeros(~bytes[start] << 24);
        if (length < 2 || length > 4) {
            return length < 2 ? MIN_OF_LENGTH[2] - 1 : Character.MAX_CODE_POINT - 1;
        }
        // The bytes are read as a character for as long as they can be, and what follows says on which side of those
        // they lie.
        int above = bytes[start] & (0x7F >> length);
        for (int i = 1; i < length; i++) {
            int next = start + i < end ? bytes[start + i] & 0xFF : 0;
            if ((next & 0xC0) != 0x80) {
                above = (next < 0x80 ? above : above + 1) << (6 * (length - i));
                break;
            }
            above = above << 6 | (next & 0x3F);
        }
        int below = Math.min(Math.max(above, MIN_OF_LENGTH[length]), Character.MAX_CODE_POINT) - 1;
        return below >= Character.MIN_SURROGATE && below <= Character.MAX_SURROGATE
                ? Character.MIN_SURROGATE - 1
                : below;
    }
}
