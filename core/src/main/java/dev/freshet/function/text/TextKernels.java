package dev.freshet.function.text;

import dev.freshet.block.PackedStrings;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.type.ByteScans;
import dev.freshet.type.ByteStrings;
import java.util.HexFormat;
import java.util.List;

/** Functions on the bytes of strings, for which DuckDB's own decode each character or run a regular expression. */
public final class TextKernels {
    /** Takes a string, and flags for cutting the spaces at its start and at its end. */
    public static final JavaFunction TRIM = JavaFunction.ofKernel(
                    "trim", String.class, List.of(String.class, Long.class, Long.class), TextKernels::trim)
            .keepingText();

    /** These take a string and a constant. The first also takes a flag, which has it ignore the case of ASCII letters. */
    public static final JavaFunction HAS_TOKEN = JavaFunction.ofKernel(
            "has_token", Long.class, List.of(String.class, String.class, Long.class), TextKernels::hasToken);

    /** Gives the place of one string in another, in bytes and from 1, whatever the case of their ASCII letters. */
    public static final JavaFunction POSITION_ANY_CASE = JavaFunction.ofKernel(
            "position_any_case", Long.class, List.of(String.class, String.class), TextKernels::position);

    public static final JavaFunction HEX_OF_NUMBER = JavaFunction.ofKernel(
                    "hex_of_number", String.class, List.of(JavaFunction.Unsigned.class), TextKernels::hexOfNumber)
            .keepingText();
    public static final JavaFunction HEX = JavaFunction.ofKernel(
                    "hex", String.class, List.of(String.class), TextKernels::hex)
            .keepingText();

    public static final JavaFunction REVERSE =
            JavaFunction.ofKernel("reverse", String.class, List.of(String.class), TextKernels::reverse);

    /** Gives a string's first eight bytes as a number, the lowest first. */
    public static final JavaFunction FIRST_WORD =
            JavaFunction.ofBytes("first_word", JavaFunction.Unsigned.class, (bytes, start, end) -> {
                long word = 0;
                for (int at = Math.min(end, start + Long.BYTES) - 1; at >= start; at--) {
                    word = word << Byte.SIZE | (bytes[at] & 0xFF);
                }
                return word;
            });

    public static final List<JavaFunction> ALL =
            List.of(TRIM, HAS_TOKEN, POSITION_ANY_CASE, HEX_OF_NUMBER, HEX, REVERSE, FIRST_WORD);

    private static final HexFormat DIGITS = HexFormat.of().withUpperCase();

    private TextKernels() {}

    private static void trim(Kernel.Chunk chunk) {
        boolean cutsStart = chunk.constantLong(1) != 0;
        boolean cutsEnd = chunk.constantLong(2) != 0;
        PackedStrings strings = chunk.strings(0);
        byte[] bytes = strings.bytes();
        for (int row = 0; row < chunk.size(); row++) {
            int start = strings.start(row);
            int end = strings.end(row);
            while (cutsStart && start < end && bytes[start] == ' ') {
                start++;
            }
            while (cutsEnd && start < end && bytes[end - 1] == ' ') {
                end--;
            }
            chunk.give(row, bytes, start, end);
        }
    }

    private static void reverse(Kernel.Chunk chunk) {
        PackedStrings strings = chunk.strings(0);
        byte[] reversed = new byte[strings.end(chunk.size() - 1)];
        for (int at = 0; at < reversed.length; at++) {
            reversed[at] = strings.bytes()[reversed.length - 1 - at];
        }
        for (int row = 0; row < chunk.size(); row++) {
            chunk.give(row, reversed, reversed.length - strings.end(row), reversed.length - strings.start(row));
        }
    }

    private static int lower(byte character) {
        return character >= 'A' && character <= 'Z' ? character | ' ' : character;
    }

    private static boolean isInToken(byte character) {
        return character < 0
                || (character >= '0' && character <= '9')
                || ((character | ' ') >= 'a' && (character | ' ') <= 'z');
    }

    private static boolean isAt(byte[] text, int at, byte[] sought, int start, int end, boolean anyCase) {
        for (int i = start; i < end; i++) {
            byte found = text[at + i - start];
            if (found != sought[i] && !(anyCase && lower(found) == lower(sought[i]))) {
                return false;
            }
        }
        return true;
    }

    private static void hasToken(Kernel.Chunk chunk) {
        byte[] token = ByteStrings.bytes(chunk.constantString(1));
        boolean anyCase = chunk.constantLong(2) != 0;
        chunk.give(JavaFunction.each(chunk, (text, start, end) -> {
            int limit = token.length == 0 ? start : end - token.length + 1;
            for (int at = start; at < limit; at++) {
                at = ByteScans.indexOf(text, at, limit, token[0], anyCase ? ' ' : 0);
                int after = at + token.length;
                if (at < limit
                        && (at == start || !isInToken(text[at - 1]))
                        && (after == end || !isInToken(text[after]))
                        && isAt(text, at, token, 0, token.length, anyCase)) {
                    return 1;
                }
            }
            return 0;
        }));
    }

    private static void position(Kernel.Chunk chunk) {
        PackedStrings texts = chunk.strings(0);
        PackedStrings needles = chunk.strings(1);
        long[] places = new long[chunk.size()];
        for (int row = 0; row < places.length; row++) {
            places[row] = position(
                    texts.bytes(),
                    texts.start(row),
                    texts.end(row),
                    needles.bytes(),
                    needles.start(row),
                    needles.end(row));
        }
        chunk.give(places);
    }

    private static int position(byte[] text, int start, int end, byte[] needle, int from, int to) {
        if (from == to) {
            return 1;
        }
        int limit = end - (to - from) + 1;
        for (int at = start; at < limit; at++) {
            at = ByteScans.indexOf(text, at, limit, needle[from], ' ');
            if (at < limit && isAt(text, at, needle, from, to, true)) {
                return at - start + 1;
            }
        }
        return 0;
    }

    /** A number has two digits for each byte, from its highest that is not zero. */
    private static void hexOfNumber(Kernel.Chunk chunk) {
        long[] numbers = chunk.longs(0);
        byte[] digits = new byte[2 * Long.BYTES];
        for (int row = 0; row < numbers.length; row++) {
            int start = digits.length;
            for (long rest = numbers[row]; rest != 0 || start == digits.length; rest >>>= Byte.SIZE) {
                start -= 2;
                putDigits((int) rest, digits, start);
            }
            chunk.give(row, digits, start, digits.length);
        }
    }

    private static void putDigits(int value, byte[] digits, int at) {
        digits[at] = (byte) DIGITS.toHighHexDigit(value);
        digits[at + 1] = (byte) DIGITS.toLowHexDigit(value);
    }

    private static void hex(Kernel.Chunk chunk) {
        PackedStrings strings = chunk.strings(0);
        byte[] digits = new byte[Math.multiplyExact(2, strings.end(chunk.size() - 1))];
        for (int at = 0; at < digits.length / 2; at++) {
            putDigits(strings.bytes()[at], digits, 2 * at);
        }
        for (int row = 0; row < chunk.size(); row++) {
            chunk.give(row, digits, 2 * strings.start(row), 2 * strings.end(row));
        }
    }
}
