package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.NumberLiterals;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.lexer.Token.Kind;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Expr.Call;
import dev.freshet.sql.tree.Expr.Literal;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What operators work on: literals, names, brackets and CASE, each with any {@code [i]}, {@code .n} or {@code ::T}. */
final class OperandParser {
    private OperandParser() {}

    static Expr operand(Tokens in) {
        Expr operand = primary(in);
        while (in.at("[") || in.at(".") || in.at("::")) {
            in.nesting().wrap(in.position());
            operand = suffixed(operand, in);
        }
        if (in.at("AT") && in.peek(1).is("TIME")) {
            throw in.unsupported("AT TIME ZONE");
        }
        return operand;
    }

    static Literal string(String value, Position position) {
        return new Literal(value, value, position);
    }

    static Call cast(Expr operand, Type type, Position position) {
        return new Call("CAST", List.of(operand, string(type.toString(), position)), position);
    }

    private static Expr suffixed(Expr operand, Tokens in) {
        Token suffix = in.take();
        Position position = suffix.position();
        if (suffix.is("::")) {
            return cast(operand, TypeParser.type(in), position);
        }
        if (suffix.is("[")) {
            Expr index = ExpressionParser.aliased(in);
            in.expect("]");
            return new Call("arrayElement", List.of(operand, index), position);
        }
        Expr field = in.at(Kind.NUMBER) ? NumberLiterals.of(in.take(), false, position) : string(in.name(), position);
        return new Call("tupleElement", List.of(operand, field), position);
    }

    private static Expr primary(Tokens in) {
        Position position = in.position();
        return switch (in.peek().kind()) {
            case NUMBER -> NumberLiterals.of(in.take(), false, position);
            case STRING -> string(in.string(), position);
            case QUOTED_NAME -> named(in);
            case WORD -> word(in);
            default -> symbol(in);
        };
    }

    private static Expr symbol(Tokens in) {
        Position position = in.position();
        if (in.at("(")) {
            return parenthesized(in);
        }
        if (in.at("-") && NumberLiterals.isNumber(in.peek(1))) {
            in.take();
            return NumberLiterals.of(in.take(), true, position);
        }
        if (in.accept("[")) {
            return new Call("array", ItemList.until("]", List.of(), in), position);
        }
        if (in.accept("{")) {
            return braced(in, position);
        }
        if (in.accept("*")) {
            return star(List.of(), null, in, position);
        }
        throw in.expected("an expression");
    }

    private static Expr word(Tokens in) {
        Position position = in.position();
        Token following = in.peek(1);
        return switch (in.peek().key()) {
            case "NULL" -> new Literal(null, in.take().key(), position);
            case "TRUE", "FALSE" -> {
                boolean value = in.take().is("TRUE");
                yield new Literal(value, String.valueOf(value), position);
            }
            case "INF", "INFINITY", "NAN" -> NumberLiterals.of(in.take(), false, position);
            case "CASE" -> following.endsItem() || following.is("FROM") ? named(in) : caseExpression(in);
            case "INTERVAL" -> IntervalParser.isAt(in) ? IntervalParser.interval(in) : named(in);
            case "DATE", "TIMESTAMP" -> following.is(Kind.STRING) ? typedString(in) : named(in);
            default -> {
                if (atClause(in)) {
                    throw in.expected("an expression");
                }
                yield named(in);
            }
        };
    }

    /** A column may be called {@code from}, but {@code FROM t} in an expression's place means that it was left out. */
    private static boolean atClause(Tokens in) {
        Token following = in.peek(1);
        return switch (in.peek().key()) {
            case "FROM", "WHERE", "SELECT" -> following.isName() && !Keywords.isFollower(following);
            case "GROUP", "ORDER" -> following.is("BY");
            default -> false;
        };
    }

    private static Expr typedString(Tokens in) {
        Token type = in.take();
        return new Call(
                type.is("DATE") ? "toDate" : "toDateTime",
                List.of(string(in.string(), type.position())),
                type.position());
    }

    private static Expr named(Tokens in) {
        if (in.at("COLUMNS", "(") && in.peek(2).is(Kind.STRING)) {
            Position start = in.position();
            in.expect("COLUMNS", "(");
            return star(List.of(), in.closed(in.string()), in, start);
        }
        if (in.peek(1).is("(")) {
            return in.inlined(CallParser.call(in));
        }
        Position position = in.position();
        List<String> parts = new ArrayList<>();
        parts.add(in.name());
        for (Optional<String> part = nextPart(in); part.isPresent(); part = nextPart(in)) {
            parts.add(part.get());
        }
        return in.accept(".", "*")
                ? star(List.copyOf(parts), null, in, position)
                : new Expr.Identifier(List.copyOf(parts), position);
    }

    /** In a path of JSON, {@code .^name} is an object, and {@code .:Type} and {@code []} pick the values of one type. */
    private static Optional<String> nextPart(Tokens in) {
        if (in.accept("[", "]")) {
            return Optional.of(":Array(JSON)");
        } else if (in.accept(".", "^")) {
            return Optional.of("^" + in.name());
        } else if (in.accept(".", ":")) {
            return Optional.of(":" + (in.at(Kind.QUOTED_NAME) ? in.name() : TypeParser.type(in)));
        }
        return in.at(".") && in.peek(1).isName() && in.accept(".") ? Optional.of(in.name()) : Optional.empty();
    }

    private static Expr parenthesized(Tokens in) {
        Position position = in.position();
        if (QueryParser.atSubquery(in, 0)) {
            return new Expr.Subquery(QueryParser.parenthesized(in), position);
        }
        in.take();
        if (in.accept(")")) {
            return new Call("tuple", List.of(), position);
        }
        in.nesting().openParenthesis(position);
        Expr inside = ExpressionParser.aliased(in);
        in.nesting().closeParenthesis();
        if (in.accept(",")) {
            in.nesting().wrap(position);
            return new Call("tuple", ItemList.until(")", List.of(inside), in), position);
        }
        // Only the operator shows that ((SELECT 1) UNION ALL ..) is a query.
        if (inside instanceof Expr.Subquery first && !in.at(")")) {
            inside = new Expr.Subquery(QueryParser.continued(first.query(), in), position);
        }
        in.expect(")");
        return inside;
    }

    private static Expr braced(Tokens in, Position position) {
        if (in.peek().isName() && in.peek(1).is(":") && in.peek(2).isName() && !in.at("TRUE") && !in.at("FALSE")) {
            in.noteParameter();
            return Parameters.operand(in, position);
        }
        List<List<Expr>> entries = in.listUntil("}", OperandParser::mapEntry);
        return new Call("map", entries.stream().flatMap(List::stream).toList(), position);
    }

    private static List<Expr> mapEntry(Tokens in) {
        Expr key = ExpressionParser.expression(in);
        in.expect(":");
        return List.of(key, ExpressionParser.expression(in));
    }

    private static Expr caseExpression(Tokens in) {
        Position position = in.take().position();
        List<Expr> arguments = new ArrayList<>();
        boolean searched = in.at("WHEN");
        if (!searched) {
            arguments.add(ExpressionParser.aliased(in));
        }
        do {
            in.expect("WHEN");
            arguments.add(ExpressionParser.aliased(in));
            in.expect("THEN");
            arguments.add(ExpressionParser.aliased(in));
        } while (in.at("WHEN"));
        arguments.add(in.accept("ELSE") ? ExpressionParser.aliased(in) : new Literal(null, "NULL", position));
        in.expect("END");
        return new Call(searched ? "multiIf" : "caseWithExpression", List.copyOf(arguments), position);
    }

    private static Expr star(List<String> qualifier, @Nullable String pattern, Tokens in, Position position) {
        List<Expr> apply = new ArrayList<>();
        List<String> except = new ArrayList<>();
        List<Expr.Aliased> replace = new ArrayList<>();
        while (true) {
            if (in.accept("APPLY")) {
                apply.add(in.accept("(") ? in.closed(applied(in)) : applied(in));
                if (in.at("REPLACE") || (in.at("EXCEPT") && !atSetOperand(in))) {
                    throw in.unsupported(in.peek().key() + " after APPLY");
                }
            } else if (in.at("EXCEPT") && !atSetOperand(in)) {
                in.take();
                in.refuse("STRICT");
                if (in.at(Kind.STRING) || (in.at("(") && in.peek(1).is(Kind.STRING))) {
                    throw in.unsupported("EXCEPT with a pattern");
                }
                except.addAll(in.at("(") ? in.parenthesized(Tokens::columnName) : List.of(in.columnName()));
            } else if (in.accept("REPLACE")) {

                in.refuse("STRICT");
                replace.addAll(in.at("(") ? in.parenthesized(OperandParser::replacement) : List.of(replacement(in)));
            } else {
                return new Expr.Star(
                        qualifier, pattern, List.copyOf(except), List.copyOf(replace), List.copyOf(apply), position);
            }
        }
    }

    private static Expr applied(Tokens in) {
        Position position = in.position();
        String name = in.name();
        if (in.accept("->")) {
            return new Expr.Lambda(List.of(name), ExpressionParser.expression(in), position);
        }
        return in.at("(")
                ? new Call(name, in.parenthesized(ExpressionParser::expression), position)
                : new Expr.Identifier(List.of(name), position);
    }

    private static boolean atSetOperand(Tokens in) {
        Token following = in.peek(1);
        return following.is("ALL")
                || following.is("DISTINCT")
                || following.is("SELECT")
                || QueryParser.atSubquery(in, 1);
    }

    private static Expr.Aliased replacement(Tokens in) {
        Expr expression = ExpressionParser.expression(in);
        in.expect("AS");
        return ExpressionParser.named(expression, in);
    }
}
