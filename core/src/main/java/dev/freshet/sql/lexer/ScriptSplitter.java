package dev.freshet.sql.lexer;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Cuts a script where the parser would, by its words alone. A client leaves the parsing to its server. */
public final class ScriptSplitter {
    /** One statement. It awaits data if it is an INSERT whose rows are to follow its text. */
    public record Piece(String text, boolean awaitsData) {}

    private static final Set<String> BEFORE_NAME = Set.of("INTO", "TABLE", ".", ",", "(", "{", "=");
    private static final Set<String> SOURCES = Keywords.words("VALUES SELECT WITH FROM");

    private final String text;
    private final Lexer lexer;
    private int start;

    private ScriptSplitter(String text) {
        this.text = text;
        this.lexer = new Lexer(text);
    }

    public static List<Piece> split(String script) {
        ScriptSplitter splitter = new ScriptSplitter(script);
        List<Piece> pieces = new ArrayList<>();
        for (Token first = splitter.lexer.next(); !first.is(Token.Kind.END); first = splitter.lexer.next()) {
            if (first.is(";")) {
                splitter.start = first.end();
            } else {
                pieces.add(splitter.statement(first));
            }
        }
        return pieces;
    }

    private Piece statement(Token first) {
        boolean inHeader = first.is("INSERT");
        boolean awaitsRows = false;
        Token before = first;
        Token token = lexer.next();
        for (; !token.is(";") && !token.is(Token.Kind.END); before = token, token = lexer.next()) {
            boolean isKeyword = inHeader && !BEFORE_NAME.contains(before.key());
            awaitsRows = isKeyword && token.is("VALUES");
            if (isKeyword && token.is("FORMAT")) {
                token = lexer.next();
                awaitsRows = token.is("VALUES");
                if (token.isName() && !awaitsRows) {
                    return withData(token.end());
                }
                if (token.endsStatement()) {
                    break;
                }
                inHeader = false;
            } else if (isKeyword && SOURCES.contains(token.key())) {
                inHeader = false;
            }
        }
        Piece piece = new Piece(
                text.substring(start, token.is(";") ? token.end() - 1 : text.length())
                        .strip(),
                awaitsRows);
        start = token.end();
        return piece;
    }

    private Piece withData(int nameEnd) {
        int dataStart = InlineData.start(text, nameEnd);
        int end = InlineData.WITHIN_SCRIPT.end(text, dataStart);
        boolean awaitsData = text.substring(dataStart, end).isBlank();
        Piece piece =
                new Piece(text.substring(start, awaitsData ? nameEnd : end).stripLeading(), awaitsData);
        lexer.skipTo(end);
        start = end;
        return piece;
    }
}
