package dev.freshet.type;

import static dev.freshet.error.ErrorCode.CANNOT_COMPILE_REGEXP;

import dev.freshet.error.QueryException;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Strings and names as ClickHouse's SQL writes them. */
public final class Quoting {
    private static final Pattern BARE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final String ESCAPES = "abefnrtv0\\'\"`/=";
    private static final String ESCAPED = "\007\b\033\f\n\r\t\013\0\\'\"`/=";
    private static final int MAX_EXCERPT_LENGTH = 200;

    private Quoting() {}

    public static String string(String text) {
        return quote(text, '\'');
    }

    /** The start of a text as a string, for an error. */
    public static String excerpt(String text) {
        return string(text.length() > MAX_EXCERPT_LENGTH ? text.substring(0, MAX_EXCERPT_LENGTH) + "..." : text);
    }

    /** A regular expression that a definition applies to names. */
    public static Pattern pattern(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException broken) {
            throw new QueryException(
                    CANNOT_COMPILE_REGEXP, "Cannot compile " + string(text) + ": " + broken.getDescription());
        }
    }

    /** Back-quotes a name unless it is a plain word. */
    public static String identifier(String name) {
        return BARE.matcher(name).matches() ? name : backQuoted(name);
    }

    public static String backQuoted(String name) {
        return quote(name, '`');
    }

    /** Appends the text with backslashes before control characters, backslashes and the quote. */
    public static void escape(String text, char quote, StringBuilder out) {
        if (isPlain(text, quote)) {
            out.append(text);
            return;
        }
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            switch (character) {
                case '\b' -> out.append("\\b");
                case '\f' -> out.append("\\f");
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                case '\0' -> out.append("\\0");
                case '\\' -> out.append("\\\\");
                default -> (character == quote ? out.append('\\') : out).append(character);
            }
        }
    }

    /** What a backslash and this character stand for, in SQL and in data alike, or -1 if they are no such escape. */
    public static int unescape(int character) {
        int known = ESCAPES.indexOf(character);
        return known < 0 ? -1 : ESCAPED.charAt(known);
    }

    private static boolean isPlain(String text, char quote) {
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (character < ' ' || character == '\\' || character == quote) {
                return false;
            }
        }
        return true;
    }

    private static String quote(String text, char quote) {
        StringBuilder out = new StringBuilder().append(quote);
        escape(text, quote, out);
        return out.append(quote).toString();
    }
}
