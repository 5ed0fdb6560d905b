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

    private static final String END = " " + MARK;
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final int SURROGATES = Character.MAX_SURROGATE - Character.MIN_SURROGATE + 1;

    private static final int[] MIN_OF_LENGTH = {0, 0, 0x80, 0x800, 0x10000};

    private EngineStrings() {}

    /** The stored form of a value, which is given as {@link ByteStrings} has it. */
    public static String encode(String value) {
        if (textLength(value) == value.length()) {
            return value;
        }
        String normal = ByteStrings.normalize(value);
        int text = textLength(normal);
        if (text == normal.length()) {
            return normal;
        }
        byte[] rest = ByteStrings.bytes(normal.substring(text));
        return normal.substring(0, text) + Character.toString(characterBelow(rest)) + MARK + HEX.formatHex(rest) + END;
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
        int at = start;
        while (at < end) {
            if (bytes[at] >= 0) {
                at++;
                continue;
            }
            int length = Integer.numberOfLeadingZeros(~bytes[at] << 24);
            if (length < 2 || length > 4 || at + length > end) {
                return false;
            }
            int character = bytes[at++] & (0x7F >> length);
            for (int i = 1; i < length; i++) {
                if ((bytes[at] & 0xC0) != 0x80) {
                    return false;
                }
                character = character << 6 | (bytes[at++] & 0x3F);
            }
            boolean isSurrogate = character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE;
            if (character < MIN_OF_LENGTH[length] || character >= Character.MAX_CODE_POINT || isSurrogate) {
                return false;
            }
        }
        return true;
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
        int low = 0x7F;
        int high = Character.MAX_CODE_POINT - 1 - SURROGATES;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (Arrays.compareUnsigned(Character.toString(character(middle)).getBytes(UTF_8), bytes) < 0) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return character(low);
    }

    private static int character(int rank) {
        return rank < Character.MIN_SURROGATE ? rank : rank + SURROGATES;
    }
}
