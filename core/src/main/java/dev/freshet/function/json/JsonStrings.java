package dev.freshet.function.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.type.ValuePrinter;
import java.util.HexFormat;

/** The escapes of JSON's strings, and the one form in which ClickHouse prints a value. Ranges include a string's quotes. */
final class JsonStrings {
    private static final String LETTERS = "\"\\bfnrt/";
    private static final String MEANINGS = "\"\\\b\f\n\r\t/";
    private static final int UNIT_LENGTH = 6;

    private JsonStrings() {}

    /** The bytes of the escape that starts here, or 0 if it is none. Half of a surrogate pair is none. */
    static int escapeLength(byte[] bytes, int at, int limit) {
        if (at + 1 < limit && LETTERS.indexOf(bytes[at + 1]) >= 0) {
            return 2;
        }
        int unit = unit(bytes, at, limit);
        if (unit < 0 || Character.isLowSurrogate((char) unit)) {
            return 0;
        }
        return !Character.isHighSurrogate((char) unit)
                ? UNIT_LENGTH
                : Character.isLowSurrogate((char) unit(bytes, at + UNIT_LENGTH, limit)) ? 2 * UNIT_LENGTH : 0;
    }

    /** The UTF-16 unit that is escaped here by its number, or -1. */
    private static int unit(byte[] bytes, int at, int limit) {
        if (at + UNIT_LENGTH > limit || bytes[at] != '\\' || bytes[at + 1] != 'u') {
            return -1;
        }
        int unit = 0;
        for (int i = at + 2; i < at + UNIT_LENGTH; i++) {
            if (!HexFormat.isHexDigit(bytes[i] & 0xFF)) {
                return -1;
            }
            unit = unit << 4 | HexFormat.fromHexDigit(bytes[i]);
        }
        return unit;
    }

    static boolean hasEscape(byte[] bytes, int start, int end) {
        for (int at = start; at < end; at++) {
            if (bytes[at] == '\\') {
                return true;
            }
        }
        return false;
    }

    static byte[] unescape(byte[] bytes, int start, int end) {
        return text(bytes, start, end).getBytes(UTF_8);
    }

    private static String text(byte[] bytes, int start, int end) {
        StringBuilder text = new StringBuilder(end - start);
        int plain = start + 1;
        for (int at = plain; at < end - 1; ) {
            if (bytes[at] != '\\') {
                at++;
                continue;
            }
            boolean isUnit = bytes[at + 1] == 'u';
            text.append(new String(bytes, plain, at - plain, UTF_8))
                    .append(isUnit ? (char) unit(bytes, at, end) : MEANINGS.charAt(LETTERS.indexOf(bytes[at + 1])));
            at += isUnit ? UNIT_LENGTH : 2;
            plain = at;
        }
        return text.append(new String(bytes, plain, end - 1 - plain, UTF_8)).toString();
    }

    /** Whether a valid value is surely in the printed form already: it has no space, escape, float or byte beyond ASCII. */
    static boolean isPrinted(byte[] bytes, int start, int end) {
        boolean inString = false;
        for (int at = start; at < end; at++) {
            byte next = bytes[at];
            inString ^= next == '"';
            boolean isFloat = next == '.' || ((next | ' ') == 'e' && bytes[Math.max(start, at - 1)] <= '9');
            if (next < 0
                    || next == '\\'
                    || (!inString && (next <= ' ' || isFloat || (next == '-' && bytes[at + 1] == '0')))) {
                return false;
            }
        }
        return true;
    }

    /** Prints a valid value without spaces, with its floats in their shortest form, and with only the escapes that ClickHouse makes. */
    static String print(byte[] bytes, int start, int end) {
        StringBuilder out = new StringBuilder(end - start);
        for (int at = start, after; at < end; at = after) {
            after = at + 1;
            if (bytes[at] == '"') {
                while (bytes[after] != '"') {
                    after += bytes[after] == '\\' ? 2 : 1;
                }
                after++;
                quote(text(bytes, at, after), out);
            } else if (bytes[at] == '-' || Character.isDigit(bytes[at])) {
                boolean isFloat = false;
                for (;
                        after < end && (Character.isDigit(bytes[after]) || "+-.eE".indexOf(bytes[after]) >= 0);
                        after++) {
                    isFloat |= !Character.isDigit(bytes[after]);
                }
                String number = new String(bytes, at, after - at, ISO_8859_1);
                out.append(
                        isFloat
                                ? ValuePrinter.floating(Double.parseDouble(number))
                                : number.equals("-0") ? "0" : number);
            } else if (bytes[at] > ' ') {
                out.append((char) bytes[at]);
            }
        }
        return out.toString();
    }

    private static void quote(String text, StringBuilder out) {
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            int letter = next == '/' ? -1 : MEANINGS.indexOf(next);
            if (letter >= 0) {
                out.append('\\').append(LETTERS.charAt(letter));
            } else if (next < ' ' || next == 0x2028 || next == 0x2029) {
                out.append("\\u").append(HexFormat.of().withUpperCase().toHexDigits(next));
            } else {
                out.append(next);
            }
        }
        out.append('"');
    }
}
