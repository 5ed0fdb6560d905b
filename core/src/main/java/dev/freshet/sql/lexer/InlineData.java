package dev.freshet.sql.lexer;

/** Finds the data that follows {@code INSERT .. FORMAT name} without reading it as SQL. */
public enum InlineData {
    /** The text is one statement, so all the rest is data. */
    TO_END_OF_TEXT,

    /** More statements may follow an empty line, or a semicolon that ends a line or follows the format's name. */
    WITHIN_SCRIPT;

    /** Skips spaces and one line break after the format's name. */
    public static int start(String text, int nameEnd) {
        int offset = skipSpaces(text, nameEnd);
        return text.startsWith("\n", offset) ? offset + 1 : offset;
    }

    /** Finds where the data starts when all the rest of the text is data. A semicolon at the end of the name's line closes the statement. */
    public static int startOfRest(String text, int nameEnd) {
        int offset = skipSpaces(text, nameEnd);
        return start(text, text.startsWith(";", offset) && endsLine(text, offset + 1) ? offset + 1 : nameEnd);
    }

    public int end(String text, int start) {
        if (this == TO_END_OF_TEXT) {
            // A semicolon alone closes a statement whose data comes separately.
            return text.startsWith(";", start) && text.substring(start + 1).isBlank() ? start : text.length();
        }
        if (text.startsWith(";", start) && text.charAt(start - 1) != '\n') {
            return start;
        }
        for (int at = start; at < text.length(); at++) {
            char character = text.charAt(at);
            boolean emptyLine = text.charAt(at - 1) == '\n' && (character == '\n' || text.startsWith("\r\n", at));
            if (emptyLine || (character == ';' && endsLine(text, at + 1))) {
                return at;
            }
        }
        return text.length();
    }

    private static boolean endsLine(String text, int offset) {
        int next = skipSpaces(text, offset);
        return next == text.length() || text.charAt(next) == '\n';
    }

    private static int skipSpaces(String text, int start) {
        int offset = start;
        while (offset < text.length() && " \t\r".indexOf(text.charAt(offset)) >= 0) {
            offset++;
        }
        return offset;
    }
}
