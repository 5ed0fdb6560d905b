package dev.freshet.sql.lexer;

import dev.freshet.error.Position;

/**
 * A piece of SQL text.
 *
 * @param text as written, quotes included; for an ERROR, what is wrong
 * @param key a word in upper case, a symbol itself, and empty for the rest, so that a quoted name is never a keyword
 * @param end the offset just past the token
 */
public record Token(Kind kind, String text, String key, int end, Position position) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        ERROR,
        END
    }

    private static final int MAX_SHOWN_LENGTH = 40;

    public boolean is(String wordOrSymbol) {
        return key.equals(wordOrSymbol);
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** Whether nothing of the statement can follow. */
    public boolean endsStatement() {
        return kind == Kind.END || kind == Kind.ERROR || is(";");
    }

    /** Whether this closes an item of a list. */
    public boolean endsItem() {
        return is(",") || is(")") || is("]") || endsStatement();
    }

    /** The text without quotes and escapes. */
    public String value() {
        return kind == Kind.STRING || kind == Kind.QUOTED_NAME ? QuotedText.decode(text, position) : text;
    }

    /** The token as an error message shows it. */
    public String describe() {
        if (kind == Kind.END) {
            return "the end of the text";
        }
        String shown = text.length() > MAX_SHOWN_LENGTH ? text.substring(0, MAX_SHOWN_LENGTH) + "..." : text;
        return kind == Kind.STRING || kind == Kind.QUOTED_NAME ? shown : "'" + shown + "'";
    }
}
