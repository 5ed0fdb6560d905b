package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.ILLEGAL_FINAL;
import static dev.freshet.error.ErrorCode.SAMPLING_NOT_SUPPORTED;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.ExplainOptions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.From.Side;
import dev.freshet.sql.tree.From.Strictness;
import dev.freshet.sql.tree.Name;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tables and joins. */
final class FromParser {
    private static final Set<String> SIDES = Keywords.words("INNER LEFT RIGHT FULL CROSS");
    private static final Set<String> STRICTNESSES = Keywords.words("ALL ANY SEMI ANTI ASOF");

    private FromParser() {}

    static From from(Tokens in) {
        int outer = in.nesting().enter(in.position());
        From left = table(in);
        while (atJoin(in)) {
            in.nesting().link(in.position());
            left = join(left, in);
        }
        in.nesting().leave(outer);
        return left;
    }

    /** A table, table function or subquery, with its alias. */
    static From table(Tokens in) {
        From table = source(in);
        if (in.at("FINAL") && !(table instanceof From.Table)) {
            throw new QueryException(ILLEGAL_FINAL, in.position(), "FINAL applies only to a table");
        }
        if (in.at("SAMPLE")) {
            throw new QueryException(SAMPLING_NOT_SUPPORTED, in.position(), "SAMPLE applies only to a table");
        }
        return table;
    }

    private static From.@Nullable Sample sample(Tokens in) {
        return in.accept("SAMPLE")
                ? new From.Sample(ratio(in), in.accept("OFFSET") ? ratio(in) : From.Ratio.ZERO)
                : null;
    }

    private static From.Ratio ratio(Tokens in) {
        From.Ratio ratio = new From.Ratio(decimal(in), in.accept("/") ? decimal(in) : BigDecimal.ONE);
        if (ratio.denominator().signum() == 0) {
            throw in.syntaxError("a sample's ratio cannot be divided by 0");
        }
        return ratio;
    }

    private static BigDecimal decimal(Tokens in) {
        if (!in.at(Token.Kind.NUMBER) || !in.peek().text().matches("(?i)[\\d.]{1,60}(e[+-]?\\d{1,2})?")) {
            throw in.expected("a decimal number");
        }
        return new BigDecimal(in.take().text());
    }

    private static From source(Tokens in) {
        if (in.at("(", "VALUES")) {
            throw in.unsupported("FROM (VALUES ..)");
        }
        if (in.at("(", "EXPLAIN")) {
            Position position = in.position();
            in.expect("(", "EXPLAIN");
            ExplainOptions options = InspectionParser.explainOptions(in);
            Expr query = in.closed(new Expr.Subquery(QueryParser.query(in), position));
            return new From.TableFunction(
                    new Expr.Call(
                            ExplainOptions.FUNCTION,
                            List.of(
                                    OperandParser.string(
                                            "EXPLAIN " + options.kind().words(), position),
                                    OperandParser.string(options.assignments(), position),
                                    query),
                            position),
                    alias(in));
        }
        if (in.at(Token.Kind.STRING)) {
            throw in.unsupported("A file name without file()");
        }
        if (in.at("(")) {
            return new From.Derived(QueryParser.parenthesized(in), alias(in));
        }
        if (in.peek().isName() && in.peek(1).is("(")) {
            return new From.TableFunction(CallParser.call(in), alias(in));
        }
        Name name = in.tableName();
        if (in.accept("(")) {
            String qualified = name.database() + "." + name.table();
            return new From.TableFunction(
                    new Expr.Call(qualified, in.listUntil(")", ExpressionParser::expression), name.position()),
                    alias(in));
        }
        StreamParser.options(name, in);
        From table = new From.Table(name, alias(in), in.accept("FINAL"), sample(in));
        StreamParser.options(name, in);
        return table;
    }

    private static @Nullable String alias(Tokens in) {
        if (!in.accept("AS") && !ExpressionParser.atBareAlias(in)) {
            return null;
        }
        String alias = in.name();
        if (in.at("(")) {
            throw in.unsupported("A list of column names after a table's alias");
        }
        return alias;
    }

    private static boolean atJoin(Tokens in) {
        String key = in.peek().key();
        return switch (key) {
            case ",", "JOIN", "ARRAY", "GLOBAL", "NATURAL", "PASTE" -> true;
            default -> SIDES.contains(key) || STRICTNESSES.contains(key);
        };
    }

    private static From join(From left, Tokens in) {
        Position position = in.position();
        if (in.accept(",")) {
            return new From.Join(Side.CROSS, Strictness.ALL, left, table(in), null, List.of(), position);
        }
        boolean outer = in.accept("LEFT", "ARRAY");
        if (outer || in.accept("ARRAY") || in.accept("INNER", "ARRAY")) {
            in.expect("JOIN");
            return new From.ArrayJoin(left, outer, in.list(ExpressionParser::item), position);
        }
        // GLOBAL says where a distributed join runs, which changes no result.
        in.accept("GLOBAL");
        if (in.accept("PASTE", "JOIN")) {
            return new From.Join(Side.PASTE, Strictness.ALL, left, table(in), null, List.of(), position);
        }
        if (in.at("NATURAL")) {
            throw in.unsupported("NATURAL JOIN");
        }
        Strictness before = strictness(in);
        Side written = SIDES.contains(in.peek().key()) ? Side.valueOf(in.take().key()) : null;
        in.accept("OUTER");
        Strictness strictness = Objects.requireNonNullElse(before == null ? strictness(in) : before, Strictness.ALL);
        in.accept("OUTER");
        Side side = side(written, strictness, in);
        in.expect("JOIN");
        From right = table(in);
        if (side == Side.CROSS) {
            return new From.Join(side, strictness, left, right, null, List.of(), position);
        }
        Expr on = QueryParser.clause("ON", in);
        return new From.Join(side, strictness, left, right, on, on == null ? using(in) : List.of(), position);
    }

    private static @Nullable Strictness strictness(Tokens in) {
        return STRICTNESSES.contains(in.peek().key())
                ? Strictness.valueOf(in.take().key())
                : null;
    }

    private static Side side(@Nullable Side written, Strictness strictness, Tokens in) {
        boolean filters = strictness == Strictness.SEMI || strictness == Strictness.ANTI;
        if (written == null) {
            return filters ? Side.LEFT : Side.INNER;
        }
        if ((filters && written != Side.LEFT && written != Side.RIGHT)
                || (written == Side.CROSS && strictness != Strictness.ALL)) {
            throw in.syntaxError("a join cannot be both " + written + " and " + strictness);
        }
        return written;
    }

    private static List<String> using(Tokens in) {
        if (!in.accept("USING")) {
            throw in.expected("ON or USING");
        }
        return in.at("(") ? in.parenthesized(Tokens::columnName) : in.list(Tokens::columnName);
    }
}
