package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Lexer;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.lexer.Token.Kind;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parsers' cursor. It reads no further than it is asked to look, and never goes back. */
final class Tokens {
    private static final Pattern IDENTIFIER_PARAMETER =
            Pattern.compile("\\s*(\\w+)\\s*:\\s*Identifier\\s*}", Pattern.CASE_INSENSITIVE);

    private final String text;
    private final Lexer lexer;
    private final ParseOptions options;
    private final DepthLimiter nesting;
    private final List<Token> ahead = new ArrayList<>();
    private final List<StreamParser.Marked> marked = new ArrayList<>();
    private int next;
    private int parametersRead;
    private int offset;

    private boolean hidesSecrets;
    private boolean inlinesFunctions;

    Tokens(String text) {
        this(text, ParseOptions.DEFAULT);
    }

    Tokens(String text, ParseOptions options) {
        this.text = text;
        this.options = options;
        this.nesting = new DepthLimiter(options.maxDepth());
        this.lexer = new Lexer(text);
    }

    /** Starts in the middle of a text that was read before. */
    Tokens(String text, int offset, Position position) {
        this(text);
        this.offset = offset;
        lexer.resume(offset, position);
    }

    /** Counts the parameters that were given their values. */
    int parametersRead() {
        return parametersRead;
    }

    void noteParameter() {
        parametersRead++;
    }

    String text() {
        return text;
    }

    ParseOptions options() {
        return options;
    }

    /** Forgets the statement before, and returns the offset of the one that comes next. */
    int startStatement() {
        marked.clear();
        hidesSecrets = false;
        inlinesFunctions = false;
        return Math.max(offset, peek().end() - peek().text().length());
    }

    String textFrom(int start) {
        return text.substring(Math.min(start, offset), offset);
    }

    /** From here to the statement's end, an error does not quote what it found. */
    void hideSecrets() {
        hidesSecrets = true;
    }

    /** From here to the statement's end, a user's function becomes its body. What is stored then keeps its meaning, as in ClickHouse. */
    void inlineFunctions() {
        inlinesFunctions = true;
    }

    Expr inlined(Expr.Call call) {
        return inlinesFunctions
                ? options.functions()
                        .apply(call.name())
                        .map(function -> function.expand(call, options.functions()))
                        .orElse(call)
                : call;
    }

    DepthLimiter nesting() {
        return nesting;
    }

    /** The names that WITH CONSUME or WITH RECEIPT has followed in the present statement. */
    List<StreamParser.Marked> marked() {
        return marked;
    }

    /** The offset just past the last token taken. */
    int offset() {
        return offset;
    }

    /** Passes over text that is not SQL. */
    void skipTo(int target) {
        ahead.clear();
        next = 0;
        offset = target;
        lexer.skipTo(target);
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int distance) {
        while (ahead.size() <= next + distance) {
            ahead.add(bound(lexer.next()));
        }
        return ahead.get(next + distance);
    }

    /** A parameter of type Identifier is a quoted name, wherever it stands. */
    private Token bound(Token token) {
        Matcher parameter =
                token.is("{") ? IDENTIFIER_PARAMETER.matcher(text).region(token.end(), text.length()) : null;
        if (parameter == null || !parameter.lookingAt()) {
            return token;
        }
        String name = options.parameters().apply(parameter.group(1));
        if (name == null) {
            throw Parameters.missing(parameter.group(1), token.position());
        }
        lexer.skipTo(parameter.end());
        return new Token(Kind.QUOTED_NAME, Quoting.backQuoted(name), "", parameter.end(), token.position());
    }

    Position position() {
        return peek().position();
    }

    Token take() {
        Token token = peek();
        offset = token.end();
        if (++next == ahead.size()) {
            ahead.clear();
            next = 0;
        }
        return token;
    }

    boolean at(String key) {
        return peek().is(key);
    }

    boolean at(Kind kind) {
        return peek().is(kind);
    }

    /** Whether these words or symbols come next, in this order. */
    boolean at(String... keys) {
        for (int i = 0; i < keys.length; i++) {
            if (!peek(i).is(keys[i])) {
                return false;
            }
        }
        return true;
    }

    boolean accept(String key) {
        boolean found = at(key);
        if (found) {
            take();
        }
        return found;
    }

    /** Takes all of the sequence or none of it. */
    boolean accept(String... keys) {
        boolean found = at(keys);
        if (found) {
            expect(keys);
        }
        return found;
    }

    /** Takes a word that could also be a name, if a name follows it: {@code TABLE t}, but not {@code table}. */
    boolean acceptBeforeName(String key) {
        return at(key) && peek(1).isName() && !Keywords.isFollower(peek(1)) && accept(key);
    }

    void expect(String... keys) {
        for (String key : keys) {
            if (!accept(key)) {
                throw expected(Lexer.isWordPart(key.charAt(0)) ? key : "'" + key + "'");
            }
        }
    }

    void expectEnd() {
        if (!at(Kind.END)) {
            throw expected("the end of the text");
        }
    }

    String name() {

        if (!peek().isName()) {
            throw expected("a name");
        }
        return take().value();
    }

    /** The columns of a Nested have a dot in their names. */
    String columnName() {
        StringBuilder name = new StringBuilder(name());
        while (accept(".")) {
            name.append('.').append(name());
        }
        return name.toString();
    }

    Name tableName() {
        Position position = position();
        String first = name();
        return accept(".") ? new Name(first, name(), position) : new Name(null, first, position);
    }

    String string() {
        if (!at(Kind.STRING)) {
            throw expected("a string in single quotes");
        }
        return take().value();
    }

    /** One item or more, with commas between them. */
    <T> List<T> list(Function<Tokens, T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.apply(this));
        } while (accept(","));
        return Collections.unmodifiableList(items);
    }

    /** Any number of items up to the closing symbol, which is taken too. A last comma is allowed. */
    <T> List<T> listUntil(String closing, Function<Tokens, T> item) {
        List<T> items = new ArrayList<>();
        forEachUntil(closing, () -> items.add(item.apply(this)));
        return Collections.unmodifiableList(items);
    }

    void forEachUntil(String closing, Runnable readItem) {
        while (!accept(closing)) {
            readItem.run();
            if (!accept(",") && !at(closing)) {
                throw expected("',' or '" + closing + "'");
            }
        }
    }

    /** One item or more in parentheses. */
    <T> List<T> parenthesized(Function<Tokens, T> item) {
        expect("(");
        List<T> items = list(item);
        expect(")");
        return items;
    }

    /** Takes the closing parenthesis that follows an item which was just read. */
    <T> T closed(T item) {
        expect(")");
        return item;
    }

    /** Whether the word comes before the current item of a list ends, outside any parentheses. */
    boolean itemContains(String key) {
        int open = 0;
        for (int i = 0; !peek(i).endsStatement() && (open > 0 || !peek(i).endsItem()); i++) {
            if (open == 0 && peek(i).is(key)) {
                return true;
            }
            open += bracketChange(peek(i));
        }
        return false;
    }

    static int bracketChange(Token token) {
        return switch (token.key()) {
            case "(", "[", "{" -> 1;
            case ")", "]", "}" -> -1;
            default -> 0;
        };
    }

    /** Takes an ON CLUSTER clause. Every cluster is this server alone, so only its name matters. */
    void skipCluster() {
        if (at("ON", "CLUSTER") && (peek(2).isName() || peek(2).is(Kind.STRING))) {
            expect("ON", "CLUSTER");
            Token name = take();
            try {
                options.requireCluster().accept(name.value());
            } catch (QueryException failure) {
                throw failure.at(name.position());
            }
        }
    }

    /** Fails if this sequence comes next: it is ClickHouse's syntax, but has no meaning here. */
    void refuse(String... keys) {
        if (at(keys)) {
            throw unsupported(String.join(" ", keys));
        }
    }

    /** Fails if one of the words comes next, and names it after the words that led to it. */
    void refuseAny(String lead, Set<String> keys) {
        if (keys.contains(peek().key())) {
            throw unsupported((lead + " " + peek().key()).strip());
        }
    }

    QueryException unsupported(String feature) {
        return new QueryException(NOT_IMPLEMENTED, position(), feature + " is not supported");
    }

    QueryException expected(String wanted) {
        return syntaxError(
                hidesSecrets
                        ? "expected " + wanted
                        : at(Kind.ERROR)
                                ? "found " + peek().text()
                                : "found " + peek().describe() + ", expected " + wanted);
    }

    QueryException syntaxError(String problem) {
        return new QueryException(SYNTAX_ERROR, position(), "Syntax error: " + problem);
    }
}
