package dev.freshet.sql.printer;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Expr.Call;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Prints expressions. An operator inside another is in parentheses, except along a chain such as {@code a + b - c}. */
final class ExpressionPrinter {
    private static final Map<String, String> INFIX = Map.ofEntries(
            entry("plus", " + "),
            entry("minus", " - "),
            entry("multiply", " * "),
            entry("divide", " / "),
            entry("modulo", " % "),
            entry("equals", " = "),
            entry("notEquals", " != "),
            entry("less", " < "),
            entry("greater", " > "),
            entry("lessOrEquals", " <= "),
            entry("greaterOrEquals", " >= "),
            entry("isNotDistinctFrom", " <=> "),
            entry("like", " LIKE "),
            entry("notLike", " NOT LIKE "),
            entry("ilike", " ILIKE "),
            entry("notILike", " NOT ILIKE "),
            entry("in", " IN "),
            entry("notIn", " NOT IN "));
    private static final List<Set<String>> ARITHMETIC =
            List.of(Set.of("plus", "minus"), Set.of("multiply", "divide", "modulo"));
    private static final Map<String, String> CHAINS = Map.of("and", " AND ", "or", " OR ");
    private static final Map<String, String> PREFIX = Map.of("not", "NOT ", "negate", "-");
    private static final Map<String, String> POSTFIX = Map.of("isNull", " IS NULL", "isNotNull", " IS NOT NULL");

    private final SqlWriter out;

    ExpressionPrinter(SqlWriter out) {
        this.out = out;
    }

    static String literal(Expr.Literal literal) {
        Object value = literal.value();
        if (value instanceof String text) {
            return Quoting.string(text);
        }
        return value == null ? "NULL" : value instanceof Double ? literal.text() : value.toString();
    }

    /** Prints an expression in a place where an alias may follow it. */
    void print(Expr expression) {
        if (expression instanceof Call call) {
            call(call);
        } else if (expression instanceof Expr.Literal literal) {
            out.add(literal(literal));
        } else if (expression instanceof Expr.Identifier identifier) {
            out.join(identifier.parts(), ".", out::name);
        } else if (expression instanceof Expr.Aliased aliased) {
            unaliased(aliased.expression());
            out.add(" AS ").name(aliased.name());
        } else if (expression instanceof Expr.Lambda lambda) {
            boolean several = lambda.parameters().size() != 1;
            out.addIf(several, "(")
                    .join(lambda.parameters(), ", ", out::name)
                    .addIf(several, ")")
                    .add(" -> ");
            unaliased(lambda.body());
        } else if (expression instanceof Expr.Subquery subquery) {
            new QueryPrinter(out).parenthesized(subquery.query());
        } else if (expression instanceof Expr.Star star) {
            star(star);
        } else if (expression instanceof Expr.Parameter parameter) {
            out.add("{").name(parameter.name()).add(":" + parameter.type() + "}");
        } else {
            out.add("DEFAULT");
        }
    }

    /** Prints an expression in a place where AS would mean something else, so an alias needs parentheses. */
    void unaliased(Expr expression) {
        enclosedIf(expression instanceof Expr.Aliased, expression);
    }

    private void list(String opening, List<? extends Expr> expressions, String closing) {
        out.add(opening).join(expressions, ", ", this::print).add(closing);
    }

    /** The call as {@code name(..)}, even if it has an operator. */
    void function(Call call) {
        out.add(Keywords.functionName(call.name()));
        if (!call.parameters().isEmpty()) {
            list("(", call.parameters(), ")");
        }
        arguments(call);
        if (call.window() != null) {
            new WindowPrinter(out, this::print).over(call.window());
        }
    }

    void arguments(Call call) {
        out.add("(").addIf(call.distinct(), "DISTINCT ");
        List<Expr> arguments = call.arguments();
        for (int i = 0; i < arguments.size(); i++) {
            Expr argument = arguments.get(i);
            out.addIf(i > 0, ", ");
            if (!out.showsSecrets() && Secrets.isArgument(call, i)) {
                out.add(Secrets.HIDDEN);
            } else {
                enclosedIf(
                        i == 0
                                && argument instanceof Expr.Identifier
                                && Keywords.takesUnitFirst(call.name(), arguments),
                        argument);
            }
        }
        out.add(")");
    }

    private void call(Call call) {
        List<Expr> arguments = call.arguments();
        if (isOperator(call)) {
            operator(call);
        } else if (Syntax.isPlain(call) && call.name().equals("array")) {
            list("[", arguments, "]");
        } else if (Syntax.isTuple(call) && arguments.size() > 1) {
            list("(", arguments, ")");
        } else if (Syntax.isPlain(call) && call.name().equals("arrayElement") && arguments.size() == 2) {
            operand(arguments.get(0));
            out.add("[");
            print(arguments.get(1));
            out.add("]");
        } else {
            function(call);
        }
    }

    private void operator(Call call) {
        String name = call.name();
        Expr first = call.arguments().get(0);
        if (call.arguments().size() == 1) {
            out.add(PREFIX.getOrDefault(name, ""));
            // Without parentheses the minus would become part of a number, or start a comment.
            enclosedIf(needsParentheses(first) || (name.equals("negate") && startsWithLiteral(first)), first);
            out.add(POSTFIX.getOrDefault(name, ""));
            return;
        }
        String symbol = requireNonNull(INFIX.getOrDefault(name, CHAINS.get(name)));
        if (first instanceof Call left && isOperator(left) && isSameLevel(name, left.name())) {
            // Directly, since chains are the deepest trees and the way through print takes five frames a link.
            operator(left);
        } else {
            operand(first);
        }
        for (Expr right : call.arguments().subList(1, call.arguments().size())) {
            out.add(symbol);
            enclosedIf(needsParentheses(right) || (symbol.endsWith(" IN ") && right instanceof Expr.Literal), right);
        }
    }

    private static boolean isSameLevel(String one, String other) {
        return ARITHMETIC.stream().anyMatch(level -> level.contains(one) && level.contains(other));
    }

    private static boolean startsWithLiteral(Expr expression) {
        return expression instanceof Expr.Literal
                || (expression instanceof Call call && call.name().equals("arrayElement"));
    }

    private static boolean isOperator(Call call) {
        String name = call.name();
        int count = call.arguments().size();
        return Syntax.isPlain(call)
                && ((count == 1 && (PREFIX.containsKey(name) || POSTFIX.containsKey(name)))
                        || (count == 2 && INFIX.containsKey(name))
                        || (count >= 2 && CHAINS.containsKey(name)));
    }

    private static boolean needsParentheses(Expr operand) {
        return operand instanceof Expr.Aliased
                || operand instanceof Expr.Lambda
                || operand instanceof Expr.Star
                || (operand instanceof Call call && isOperator(call));
    }

    private void operand(Expr operand) {
        enclosedIf(needsParentheses(operand), operand);
    }

    private void enclosedIf(boolean enclosed, Expr expression) {
        out.addIf(enclosed, "(");
        print(expression);
        out.addIf(enclosed, ")");
    }

    private void star(Expr.Star star) {
        star.qualifier().forEach(part -> out.name(part).add("."));
        out.add(star.pattern() == null ? "*" : "COLUMNS(" + Quoting.string(star.pattern()) + ")");
        if (!star.except().isEmpty()) {
            out.add(" EXCEPT (").join(star.except(), ", ", out::name).add(")");
        }
        if (!star.replace().isEmpty()) {
            list(" REPLACE (", star.replace(), ")");
        }
        star.apply().forEach(function -> list(" APPLY (", List.of(function), ")"));
    }
}
