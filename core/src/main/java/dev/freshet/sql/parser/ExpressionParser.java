package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.lexer.NumberLiterals;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Expr.Call;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Operators, by precedence climbing, and aliases. */
final class ExpressionParser {
    /** The levels of precedence, from the loosest to the tightest, as in ClickHouse. */
    private enum Level {
        NONE,
        LAMBDA,
        CONDITIONAL,
        OR,
        AND,
        NOT,
        IS,
        BETWEEN,
        COMPARISON,
        CONCAT,
        SUM,
        PRODUCT,
        SIGN;

        boolean above(Level other) {
            return compareTo(other) > 0;
        }
    }

    private ExpressionParser() {}

    /** An expression with no alias at its top. */
    static Expr expression(Tokens in) {
        return above(Level.NONE, in);
    }

    /** An expression with an optional {@code AS name}. */
    static Expr aliased(Tokens in) {
        Expr expression = above(Level.NONE, in);
        return in.accept("AS") ? named(expression, in) : expression;
    }

    /** An item of a select list, whose alias needs no AS. */
    static Expr item(Tokens in) {
        Expr expression = above(Level.NONE, in);
        return in.accept("AS") || atBareAlias(in) ? named(expression, in) : expression;
    }

    static boolean atBareAlias(Tokens in) {
        return in.peek().isName()
                && !Keywords.isFollower(in.peek())
                && !(in.at("COMMENT") && in.peek(1).is(Token.Kind.STRING));
    }

    static Expr.Aliased named(Expr expression, Tokens in) {
        return new Expr.Aliased(expression, in.name(), expression.position());
    }

    /** Reads an operand and the operators that bind tighter than the floor. */
    private static Expr above(Level floor, Tokens in) {
        DepthLimiter nesting = in.nesting();
        int outer = nesting.enter(in.position());
        long start = in.offset() + nesting.copied();
        Expr left = prefixed(in);
        Level chain = Level.NONE;
        for (Level level = levelAt(in); level.above(floor); level = levelAt(in)) {
            boolean chains = level.above(Level.CONCAT) && !in.at("DIV");
            if (chains && level == chain) {
                nesting.link(in.position());
            } else {
                nesting.wrap(in.position());
            }
            chain = chains ? level : Level.NONE;
            if (level == Level.BETWEEN) {
                nesting.copy(in.offset() + nesting.copied() - start, in.position());
            }
            left = switch (level) {
                case LAMBDA -> lambda(left, in);
                case CONDITIONAL -> conditional(left, in);
                case OR -> chain("or", level, left, in);
                case AND -> chain("and", level, left, in);
                case CONCAT -> chain("concat", level, left, in);
                case IS -> test(left, in);
                case BETWEEN -> between(left, in);
                default -> binary(level, left, in);
            };
        }
        nesting.leave(outer);
        return left;
    }

    private static Level levelAt(Tokens in) {
        return switch (in.peek().key()) {
            case "->" -> Level.LAMBDA;
            case "?" -> Level.CONDITIONAL;
            case "OR" -> Level.OR;
            case "AND" -> Level.AND;
            case "IS" -> Level.IS;
            case "BETWEEN" -> Level.BETWEEN;
            case "=", "==", "!=", "<>", "<", ">", "<=", ">=", "<=>", "LIKE", "ILIKE", "REGEXP", "IN" ->
                Level.COMPARISON;
            case "GLOBAL" -> in.peek(1).is("IN") || in.peek(1).is("NOT") ? Level.COMPARISON : Level.NONE;
            case "NOT" ->
                switch (in.peek(1).key()) {
                    case "BETWEEN" -> Level.BETWEEN;
                    case "LIKE", "ILIKE", "IN" -> Level.COMPARISON;
                    default -> Level.NONE;
                };
            case "||" -> Level.CONCAT;
            case "+", "-" -> Level.SUM;
            case "*", "/", "%", "MOD", "DIV" -> Level.PRODUCT;
            default -> Level.NONE;
        };
    }

    private static Expr prefixed(Tokens in) {
        Position position = in.position();
        if (in.accept("NOT")) {
            return new Call("not", List.of(above(Level.NOT, in)), position);
        }
        if (in.at("-") && !NumberLiterals.isNumber(in.peek(1))) {
            in.take();
            return new Call("negate", List.of(above(Level.SIGN, in)), position);
        }
        return in.accept("+") ? above(Level.SIGN, in) : OperandParser.operand(in);
    }

    private static Expr binary(Level level, Expr left, Tokens in) {
        in.accept("GLOBAL");
        boolean negated = in.accept("NOT");
        Token operator = in.take();
        String function = switch (operator.key()) {
            case "+" -> "plus";
            case "-" -> "minus";
            case "*" -> "multiply";
            case "/" -> "divide";
            case "%", "MOD" -> "modulo";
            case "DIV" -> "intDiv";
            case "=", "==" -> "equals";
            case "!=", "<>" -> "notEquals";
            case "<" -> "less";
            case ">" -> "greater";
            case "<=" -> "lessOrEquals";
            case ">=" -> "greaterOrEquals";
            case "<=>" -> "isNotDistinctFrom";
            case "LIKE" -> negated ? "notLike" : "like";
            case "ILIKE" -> negated ? "notILike" : "ilike";
            case "REGEXP" -> "match";
            case "IN" -> negated ? "notIn" : "in";
            default -> throw in.syntaxError("found " + operator.describe() + ", expected IN");
        };
        if (operator.is("IN") && in.at("PARTITION") && !in.peek(1).endsItem()) {
            throw in.unsupported("IN PARTITION");
        }
        if (level == Level.COMPARISON && (in.at("ANY") || in.at("ALL")) && QueryParser.atSubquery(in, 1)) {
            return quantified(function, left, in, operator.position());
        }
        Expr right = above(level, in);
        if (in.at("ESCAPE") && in.peek(1).is(Token.Kind.STRING)) {
            throw in.unsupported("LIKE .. ESCAPE");
        }
        return new Call(function, List.of(left, right), operator.position());
    }

    /** A comparison with all the rows of a query, or with any, is one with their least, their greatest or their only value. */
    private static Expr quantified(String comparison, Expr left, Tokens in, Position position) {
        boolean all = in.take().is("ALL");
        Query rows = QueryParser.parenthesized(in);
        boolean isEquality = comparison.matches("equals|notEquals");
        if (!isEquality && !comparison.matches("(less|greater).*")) {
            throw in.unsupported("ANY or ALL after anything but a comparison");
        }
        if (isEquality && all == comparison.equals("equals")) {
            rows = QueryParser.aggregated("singleValueOrNull", rows, position);
        } else if (!isEquality) {
            rows = QueryParser.aggregated(all == comparison.startsWith("greater") ? "max" : "min", rows, position);
        }
        return new Call(
                !isEquality ? comparison : comparison.equals("equals") ? "in" : "notIn",
                List.of(left, new Expr.Subquery(rows, position)),
                position);
    }

    private static Expr chain(String function, Level level, Expr first, Tokens in) {
        Token operator = in.peek();
        List<Expr> operands = new ArrayList<>();
        operands.add(first);
        while (in.accept(operator.key())) {
            operands.add(above(level, in));
        }
        return new Call(function, List.copyOf(operands), operator.position());
    }

    private static Expr test(Expr operand, Tokens in) {
        Position position = in.take().position();
        boolean negated = in.accept("NOT");
        if (in.accept("NULL")) {
            return new Call(negated ? "isNotNull" : "isNull", List.of(operand), position);
        }
        in.refuseAny("IS", Set.of("TRUE", "FALSE", "UNKNOWN"));
        if (!in.accept("DISTINCT", "FROM")) {
            throw in.expected("NULL or DISTINCT FROM");
        }
        Expr same = new Call("isNotDistinctFrom", List.of(operand, above(Level.IS, in)), position);
        if (negated) {
            return same;
        }
        in.nesting().wrap(position);
        return new Call("not", List.of(same), position);
    }

    private static Expr between(Expr operand, Tokens in) {
        boolean negated = in.accept("NOT");
        Position position = in.take().position();
        Expr low = above(Level.BETWEEN, in);
        in.expect("AND");
        Expr high = above(Level.BETWEEN, in);
        in.nesting().wrap(position);
        return new Call(
                negated ? "or" : "and",
                List.of(
                        new Call(negated ? "less" : "greaterOrEquals", List.of(operand, low), position),
                        new Call(negated ? "greater" : "lessOrEquals", List.of(operand, high), position)),
                position);
    }

    private static Expr conditional(Expr condition, Tokens in) {
        Position position = in.take().position();
        Expr then = above(Level.LAMBDA, in);
        in.expect(":");
        return new Call("if", List.of(condition, then, above(Level.LAMBDA, in)), position);
    }

    /** The parameters were read as a name or a tuple, before the arrow showed what they are. */
    private static Expr lambda(Expr head, Tokens in) {
        List<String> parameters = new ArrayList<>();
        for (Expr parameter : Syntax.tupleElements(head)) {
            if (!(parameter instanceof Expr.Identifier name) || name.parts().size() != 1) {
                throw in.syntaxError("the parameters before '->' must be plain names");
            }
            parameters.add(name.parts().get(0));
        }
        in.expect("->");
        return new Expr.Lambda(List.copyOf(parameters), expression(in), head.position());
    }
}
