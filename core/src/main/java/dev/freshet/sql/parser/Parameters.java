package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.BAD_QUERY_PARAMETER;
import static dev.freshet.error.ErrorCode.UNKNOWN_QUERY_PARAMETER;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.QuotedText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;

/**
 * Binds <code>{name:Type}</code>. A value becomes a node of the tree and is never read as SQL, so a stored definition keeps
 * it. A parameter without a value stays in the tree, as those of a view do.
 */
final class Parameters {
    private static final String NULL = "\\N";

    private Parameters() {}

    /** The opening brace has been taken. */
    static Expr operand(Tokens in, Position position) {
        String name = in.name();
        in.expect(":");
        Type type = TypeParser.type(in);
        in.expect("}");
        String given = in.options().parameters().apply(name);
        if (given == null) {
            return new Expr.Parameter(name, type, position);
        }
        Expr value = given.equals(NULL) && type.isNullable()
                ? new Expr.Literal(null, "NULL", position)
                : OperandParser.string(checked(name, type, given, position), position);
        return type.equals(Types.STRING) ? value : OperandParser.cast(value, type, position);
    }

    private static String checked(String name, Type type, String given, Position position) {
        Type base = type.base();
        try {
            // The strings inside a composite value have their own quotes and escapes.
            String text = Types.isContainer(base) ? given : QuotedText.unescape(given, position);
            ValueParser.parseWithoutWrapping(base, text);
            return text;
        } catch (QueryException failure) {
            throw new QueryException(
                    BAD_QUERY_PARAMETER,
                    position,
                    "The parameter %s is not a value of type %s: %s"
                            .formatted(Quoting.backQuoted(name), type, failure.reason()));
        }
    }

    /** A parameter in a place that takes only a string, such as a password. */
    static String text(Tokens in) {
        Position position = in.take().position();
        Expr operand = operand(in, position);
        if (operand instanceof Expr.Literal literal && literal.value() instanceof String text) {
            return text;
        }
        throw operand instanceof Expr.Parameter open
                ? missing(open.name(), position)
                : in.syntaxError("the parameter before this must be a String");
    }

    static QueryException missing(String name, Position position) {
        return new QueryException(
                UNKNOWN_QUERY_PARAMETER, position, "The parameter " + Quoting.backQuoted(name) + " has no value");
    }
}
