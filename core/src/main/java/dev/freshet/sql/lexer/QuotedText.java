package dev.freshet.sql.lexer;

import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Quoting;

/** Takes the quotes and escapes off a string or a name. */
public final class QuotedText {
    private QuotedText() {}

    static String decode(String written, Position position) {
        char first = written.charAt(0);
        return switch (first) {
            case '$' -> {
                int tag = written.indexOf('$', 1) + 1;
                yield written.substring(tag, written.length() - tag);
            }
            case 'x', 'X' -> fromDigits(written.substring(2, written.length() - 1), 16, 2, position);
            case 'b', 'B' -> fromDigits(written.substring(2, written.length() - 1), 2, 8, position);
            default -> unescape(written.substring(1, written.length() - 1), first, position);
        };
    }

    /** Escaped text that stands in no quotes, as a parameter's value does. */
    public static String unescape(String text, Position position) {
        if ((text.length() - text.replaceFirst("\\\\+$", "").length()) % 2 == 1) {
            throw new QueryException(SYNTAX_ERROR, position, "The text ends in a lone backslash");
        }
        return unescape(text, '\\', position);
    }

    private static String unescape(String body, char quote, Position position) {
        if (body.indexOf('\\') < 0 && body.indexOf(quote) < 0) {
            return body;
        }
        StringBuilder out = new StringBuilder(body.length());
        int at = 0;
        while (at < body.length()) {
            char character = body.charAt(at);
            if (character != '\\') {
                out.append(character);
                at += character == quote ? 2 : 1;
            } else if (body.charAt(at + 1) == 'x') {
                // Neighbouring bytes are decoded together: several may make one character.
                StringBuilder digits = new StringBuilder();
                for (; body.startsWith("\\x", at); at += 4) {
                    if (at + 4 > body.length()) {
                        throw new QueryException(SYNTAX_ERROR, position, "Syntax error: \\x needs two hex digits");
                    }
                    digits.append(body, at + 2, at + 4);
                }
                out.append(fromDigits(digits.toString(), 16, 2, position));
            } else {
                appendEscaped(body.charAt(at + 1), out);
                at += 2;
            }
        }
        return ByteStrings.normalize(out.toString());
    }

    /** An unknown escape keeps its backslash, so that {@code '\d'} and {@code '\%'} work in patterns. */
    private static void appendEscaped(char escape, StringBuilder out) {
        int known = Quoting.unescape(escape);
        if (known >= 0) {
            out.append((char) known);
        } else if (escape < ' ') {
            out.append(escape);
        } else if (escape != 'N') {
            out.append('\\').append(escape);
        }
    }

    private static String fromDigits(String digits, int radix, int digitsPerByte, Position position) {
        if (!digits.chars().allMatch(digit -> Lexer.isDigit((char) digit, radix))) {
            throw new QueryException(
                    SYNTAX_ERROR,
                    position,
                    "Syntax error: found %s, expected digits in base %d".formatted(Quoting.string(digits), radix));
        }
        byte[] bytes = new byte[(digits.length() + digitsPerByte - 1) / digitsPerByte];
        for (int i = 0; i < bytes.length; i++) {
            int end = digits.length() - (bytes.length - 1 - i) * digitsPerByte;
            bytes[i] = (byte) Integer.parseInt(digits, Math.max(0, end - digitsPerByte), end, radix);
        }
        return ByteStrings.of(bytes);
    }
}
