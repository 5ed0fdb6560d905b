package dev.freshet.type;

import static java.nio.charset.StandardCharsets.UTF_8;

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
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final int SURROGATES = Character.MAX_SURROGATE - Character.MIN_SURROGATE + 1;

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
        String rest =
                Character.toString(characterBelow(Arrays.copyOfRange(bytes, text, Math.min(end, text + Integer.BYTES))))
                        + MARK
                        + HEX.formatHex(bytes, text, end)
                        + END;
        byte[] tail = rest.getBytes(UTF_8);
        byte[] form = new byte[text - start + tail.length];
        System.arraycopy(bytes, start, form, 0, text - start);
        System.arraycopy(tail, 0, form, text - start, tail.length);
        return form;
    }

    /** The value that a stored form stands for, as {@link ByteStrings} has it. */
    public static String decode(String stored) {
        if (!stored.endsWith(END)) {
            return stored;
        }
        int mark = stored.lastIndexOf(MARK, stored.length() - END.length());
        byte[] rest = HEX.parseHex(stored, mark + MARK.length(), stored.length() - END.length());
        return stored.substring(0, stored.offsetByCodePoints(mark, -1)) + ByteStrings.of(rest);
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
    private static int characterBelow(byte[] bytes) {

        long key = 0;
        for (int i = 0; i < Integer.BYTES; i++) {
            key = key << Byte.SIZE | (i < bytes.length ? bytes[i] & 0xFF : 0);
        }
        int low = 0x7F;
        int high = Character.MAX_CODE_POINT - 1 - SURROGATES;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (padded(character(middle)) < key) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return character(low);
    }

    /** A character beyond ASCII as the number of its UTF-8 bytes, with zeros after them up to four. */
    private static long padded(int character) {
        int length = character < MIN_OF_LENGTH[3] ? 2 : character < MIN_OF_LENGTH[4] ? 3 : 4;
        long bytes = (0xF00 >> length & 0xFF) | (character >> (6 * (length - 1)));
        for (int i = length - 2; i >= 0; i--) {
            bytes = bytes << Byte.SIZE | 0x80 | (character >> (6 * i) & 0x3F);
        }
        return bytes << (Byte.SIZE * (Integer.BYTES - length));
    }

    private static int character(int rank) {
        return rank < Character.MIN_SURROGATE ? rank : rank + SURROGATES;
    }
}
