package dev.freshet.sql.lexer;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Token.Kind;
import java.util.Locale;

/** Cuts text into tokens, one at a time, since an INSERT's data is not SQL. Bad text gives an ERROR token. */
public final class Lexer {
    /** Longer symbols come before their prefixes, and the commonest come first. */
    private static final String[] SYMBOLS = {
        ",", "(", ")", ".", "==", "=", "*", "+", "->", "-", "/", "%", ";", "[", "]", "{", "}", "::", ":", "?", "||",
        "<=>", "<=", "<>", "<", ">=", ">", "!=", "^"
    };

    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final String text;
    private int offset;

    // Lines are counted up to `counted`, so that all positions together cost one pass.
    private int counted;
    private int line = 1;
    private int lineStart;

    /** Where the digits of {@code t.1} would start: they are an index, never the start of {@code 1.2}. */
    private int afterDot = -1;

    public Lexer(String text) {
        this.text = text;
        if (charAt(0) == BYTE_ORDER_MARK) {
            offset = 1;
            lineStart = 1;
        }
    }

    public void skipTo(int target) {
        offset = target;
    }

    public void resume(int target, Position position) {
        offset = target;
        counted = target;
        line = position.line();
        lineStart = target - position.column() + 1;
    }

    public Token next() {
        skipBlanks();
        if (offset >= text.length()) {
            return token(Kind.END, offset);
        }
        char first = text.charAt(offset);
        if (isDigit(first) || (first == '.' && isDigit(charAt(offset + 1)) && dotStartsNumber())) {
            return number();
        }
        if (first == '\'' || first == '`' || first == '"') {
            return quoted(offset);
        }
        if (charAt(offset + 1) == '\'' && "xXbB".indexOf(first) >= 0) {
            return quoted(offset + 1);
        }
        if (first == '$') {
            return heredoc();
        }
        return isWordPart(first) ? token(Kind.WORD, wordEnd(offset)) : symbol();
    }

    private void skipBlanks() {
        while (offset < text.length()) {
            char first = text.charAt(offset);
            char second = charAt(offset + 1);
            if (Character.isWhitespace(first) || Character.isSpaceChar(first) || first == BYTE_ORDER_MARK) {
                offset++;
            } else if ((first == '-' && second == '-') || (first == '#' && (second == '!' || second == ' '))) {
                int lineEnd = text.indexOf('\n', offset);
                offset = lineEnd < 0 ? text.length() : lineEnd;
            } else if (first != '/' || second != '*' || !skipBlockComment()) {
                return;
            }
        }
    }

    /** Block comments nest. One that is never closed is left in place. */
    private boolean skipBlockComment() {
        int open = 0;
        int at = offset;
        while (at < text.length()) {
            int change = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
            open += change;
            at += change == 0 ? 1 : 2;
            if (open == 0) {
                offset = at;
                return true;
            }
        }
        return false;
    }

    /** A dot starts a number unless it follows an operand, or the dot after one. */
    private boolean dotStartsNumber() {
        char before = offset == 0 ? ' ' : text.charAt(offset - 1);
        return offset != afterDot && !isWordPart(before) && ")]`\"".indexOf(before) < 0;
    }

    private Token number() {
        int radix = NumberLiterals.radix(text, offset);
        int end = digitsEnd(radix == 10 ? offset : offset + 2, radix);
        if (radix == 10 && offset != afterDot) {
            if (charAt(end) == '.') {
                end = digitsEnd(end + 1, 10);
            }
            int exponent = charAt(end + 1) == '+' || charAt(end + 1) == '-' ? end + 2 : end + 1;
            if ((charAt(end) == 'e' || charAt(end) == 'E') && isDigit(charAt(exponent))) {
                end = digitsEnd(exponent, 10);
            }
        }
        if (radix == 16) {
            int fraction = charAt(end) == '.' ? digitsEnd(end + 1, 16) : end;
            int exponent = charAt(fraction + 1) == '+' || charAt(fraction + 1) == '-' ? fraction + 2 : fraction + 1;
            if ((charAt(fraction) == 'p' || charAt(fraction) == 'P') && isDigit(charAt(exponent))) {
                end = digitsEnd(exponent, 10);
            }
        }
        if (!isWordPart(charAt(end))) {
            return token(Kind.NUMBER, end);
        }
        // A name may start with digits, as in 5xx_errors.
        return wordEnd(offset) > end ? token(Kind.WORD, wordEnd(offset)) : error("a malformed number", wordEnd(end));
    }

    /** An underscore counts only between two digits. */
    private int digitsEnd(int start, int radix) {
        int end = start;
        while (isDigit(charAt(end), radix) || (end > start && charAt(end) == '_' && isDigit(charAt(end + 1), radix))) {
            end++;
        }
        return end;
    }

    private Token quoted(int opening) {
        char quote = text.charAt(opening);
        int at = opening + 1;
        while (at < text.length()) {
            char character = text.charAt(at);
            if (character == '\\' || (character == quote && charAt(at + 1) == quote)) {
                at += 2;
            } else if (character != quote) {
                at++;
            } else if (quote == '\'') {
                return token(Kind.STRING, at + 1);
            } else {
                return at == opening + 1 ? error("an empty name", at + 1) : token(Kind.QUOTED_NAME, at + 1);
            }
        }
        return error(quote == '\'' ? "a string that is not closed" : "a quoted name that is not closed", text.length());
    }

    private Token heredoc() {
        int tagEnd = offset + 1;
        while (isWordPart(charAt(tagEnd))) {
            tagEnd++;
        }
        if (charAt(tagEnd) != '$') {
            return token(Kind.WORD, tagEnd);
        }
        String tag = text.substring(offset, tagEnd + 1);
        int closing = text.indexOf(tag, tagEnd + 1);
        return closing < 0
                ? error("a string that is not closed", text.length())
                : token(Kind.STRING, closing + tag.length());
    }

    private Token symbol() {
        if (text.startsWith("/*", offset)) {
            return error("a comment that is not closed", text.length());
        }
        for (String symbol : SYMBOLS) {
            if (text.startsWith(symbol, offset)) {
                if (symbol.equals(".")) {
                    afterDot = offset + 1;
                }
                return emit(Kind.SYMBOL, symbol, symbol, offset + symbol.length());
            }
        }
        String character = Character.toString(text.codePointAt(offset));
        return error("the character '" + character + "'", offset + character.length());
    }

    private int wordEnd(int start) {
        int end = start;
        while (isWordPart(charAt(end)) || charAt(end) == '$') {
            end++;
        }
        return end;
    }

    private Token token(Kind kind, int end) {
        String written = text.substring(offset, end);
        return emit(kind, written, kind == Kind.WORD ? written.toUpperCase(Locale.ROOT) : "", end);
    }

    private Token error(String problem, int end) {
        return emit(Kind.ERROR, problem, "", end);
    }

    private Token emit(Kind kind, String written, String key, int end) {
        for (; counted < offset; counted++) {
            if (text.charAt(counted) == '\n') {
                line++;
                lineStart = counted + 1;
            }
        }
        Position position = new Position(line, offset - lineStart + 1);
        offset = end;
        return new Token(kind, written, key, end, position);
    }

    private char charAt(int index) {
        return index < text.length() ? text.charAt(index) : '\0';
    }

    static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    static boolean isDigit(char character, int radix) {
        return character < 128 && Character.digit(character, radix) >= 0;
    }

    public static boolean isWordPart(char character) {
        return isDigit(character, 36) || character == '_';
    }
}
