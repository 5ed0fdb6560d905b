package dev.freshet.sql.parser;

import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.InlineData;
import dev.freshet.sql.lexer.Lexer;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.ExplainOptions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Type;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Turns ClickHouse's SQL into syntax trees. Bad text throws a {@link QueryException} with its position: SYNTAX_ERROR,
 * or NOT_IMPLEMENTED for syntax that ClickHouse has and the tree has no place for.
 */
public final class Parser {
    private Parser() {}

    /** Exactly one statement. All the text after {@code INSERT .. FORMAT name} is data. */
    public static Command command(String sql) {
        return command(sql, ParseOptions.DEFAULT);
    }

    public static Command command(String sql, ParseOptions options) {
        return whole(
                new Tokens(sql, options),
                in -> StatementParser.command(InlineData.TO_END_OF_TEXT, in),
                Parser::endStatement);
    }

    /**
     * The statements of a script, each parsed only when it is taken. An INSERT's data ends at an
     * empty line, at a semicolon that ends a line, or with the text.
     */
    public static Iterator<Command> script(String text) {
        return script(text, ParseOptions.DEFAULT);
    }

    public static Iterator<Command> script(String text, ParseOptions options) {
        return new Script(text, options);
    }

    /**
     * Where the data starts, if the text begins with {@code INSERT .. FORMAT name} for a format other than Values. The
     * text may be cut anywhere: the header counts as complete once a line break or some data follows it.
     */
    public static OptionalInt dataOffset(String prefix) {
        return dataOffset(prefix, ParseOptions.DEFAULT);
    }

    public static OptionalInt dataOffset(String prefix, ParseOptions options) {
        Tokens in = new Tokens(prefix, options);
        try {
            return in.accept("INSERT") ? InsertParser.dataOffset(in) : OptionalInt.empty();
        } catch (QueryException cutOrMalformed) {
            // Parsing the whole statement reports a malformed header.
            return OptionalInt.empty();
        }
    }

    /** Parses data in the Values format. */
    public static List<List<Expr>> rows(String text) {
        return whole(new Tokens(text), InsertParser::rows, Parser::endStatement);
    }

    public static Query query(String text) {
        return whole(new Tokens(text), QueryParser::query, Parser::endStatement);
    }

    public static Expr expression(String text) {
        return whole(new Tokens(text), ExpressionParser::aliased, Tokens::expectEnd);
    }

    /** Parses the words between EXPLAIN and its query. */
    public static ExplainOptions explainOptions(String text) {
        return whole(new Tokens(text), InspectionParser::explainOptions, Tokens::expectEnd);
    }

    public static Type type(String text) {
        return whole(new Tokens(text), TypeParser::type, Tokens::expectEnd);
    }

    /** Whether the text ends with a semicolon outside strings and comments. */
    public static boolean isComplete(String text) {
        Lexer lexer = new Lexer(text);
        boolean closed = false;
        for (Token token = lexer.next(); !token.is(Token.Kind.END); token = lexer.next()) {
            closed = token.is(";");
        }
        return closed;
    }

    private static <T> T whole(Tokens in, Function<Tokens, T> parser, Consumer<Tokens> end) {
        T result = parser.apply(in);
        end.accept(in);
        return result;
    }

    private static void endStatement(Tokens in) {
        boolean closed = false;
        while (in.accept(";")) {
            closed = true;
        }
        if (!in.at(Token.Kind.END)) {
            throw in.expected(closed ? "only one statement" : "the end of the statement");
        }
    }
}
