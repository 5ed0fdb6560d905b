package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.EXPECTED_ALL_OR_DISTINCT;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Query.GroupBy;
import dev.freshet.sql.tree.Query.Grouping;
import dev.freshet.sql.tree.Query.Operator;
import dev.freshet.sql.tree.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** SELECT and the set operators. */
final class QueryParser {
    private QueryParser() {}

    static boolean atQuery(Tokens in, int distance) {
        return in.peek(distance).is("SELECT") || in.peek(distance).is("WITH");
    }

    static boolean atSubquery(Tokens in, int distance) {
        return in.peek(distance).is("(") && atQuery(in, distance + 1);
    }

    static Query query(Tokens in) {
        int outer = in.nesting().enter(in.position());
        Query query = continued(term(in), in);
        in.nesting().leave(outer);
        return query;
    }

    static Query parenthesized(Tokens in) {
        in.expect("(");
        return in.closed(query(in));
    }

    /** Reads the set operations, if any, whose first operand is already read. */
    static Query continued(Query first, Tokens in) {
        Query left = intersections(first, in);
        while (in.at("UNION") || in.at("EXCEPT")) {
            Token operator = in.take();
            if (operator.is("UNION") && !in.at("ALL") && !in.at("DISTINCT")) {
                throw new QueryException(
                        EXPECTED_ALL_OR_DISTINCT, operator.position(), "Write UNION ALL or UNION DISTINCT");
            }
            left = operation(left, operator, in, tokens -> intersections(term(tokens), tokens));
        }
        return left;
    }

    /** The expression after a keyword, if that keyword comes next. */
    static @Nullable Expr clause(String keyword, Tokens in) {
        return in.accept(keyword) ? ExpressionParser.aliased(in) : null;
    }

    /** Takes the ALL that stands for a list of keys. */
    static boolean acceptAll(Tokens in) {
        return in.at("ALL")
                && !in.peek(1).is("(")
                && !in.peek(1).is(".")
                && !in.peek(1).is(",")
                && in.accept("ALL");
    }

    private static Query intersections(Query first, Tokens in) {
        Query left = first;
        while (in.at("INTERSECT")) {
            left = operation(left, in.take(), in, QueryParser::term);
        }
        return left;
    }

    private static Query operation(Query left, Token operator, Tokens in, Function<Tokens, Query> operand) {
        boolean distinct = quantifier(in);
        in.nesting().link(operator.position());
        int outer = in.nesting().enter(in.position());
        Query right = operand.apply(in);
        in.nesting().leave(outer);
        return new Query.SetOperation(Operator.valueOf(operator.key()), distinct, left, right, operator.position());
    }

    private static boolean quantifier(Tokens in) {
        return !in.accept("ALL") && in.accept("DISTINCT");
    }

    private static Query term(Tokens in) {
        return in.at("(") ? parenthesized(in) : select(in);
    }

    private static Query select(Tokens in) {
        Position position = in.position();
        List<Query.With> with = in.accept("WITH") ? with(in) : List.of();
        From from = in.accept("FROM") ? FromParser.from(in) : null;
        in.expect("SELECT");
        LimitParser limits = new LimitParser(in);
        boolean distinct = !limits.readDistinctOn() && quantifier(in);
        limits.readTop();
        List<Expr> items = items(in);
        if (from == null && in.accept("FROM")) {
            from = FromParser.from(in);
        }
        Expr prewhere = clause("PREWHERE", in);
        Expr where = clause("WHERE", in);
        GroupBy groupBy = in.accept("GROUP") ? groupBy(in) : null;
        boolean totals = in.accept("WITH", "TOTALS");
        Expr having = clause("HAVING", in);
        Map<String, Window> windows = in.accept("WINDOW") ? windows(in) : Map.of();
        Expr qualify = clause("QUALIFY", in);
        List<OrderItem> orderBy = WindowParser.orderBy(in);
        List<Expr.Aliased> interpolate = !orderBy.isEmpty() && in.accept("INTERPOLATE") ? interpolate(in) : null;
        limits.readClosingClauses(orderBy);
        return new Query.Select(
                with,
                distinct,
                items,
                from,
                prewhere,
                where,
                groupBy,
                totals,
                having,
                windows,
                qualify,
                orderBy,
                interpolate,
                limits.limitBy(),
                limits.limit(),
                SettingsParser.clause(in),
                position);
    }

    static List<Query.With> with(Tokens in) {
        boolean recursive = in.at("RECURSIVE") && !in.peek(1).is("AS") && in.accept("RECURSIVE");
        return in.list(tokens -> withEntry(tokens, recursive));
    }

    /** Whether a name comes next with a list of names, AS and a query. Only the last tells it from a call with an alias. */
    private static boolean atColumnNames(Tokens in) {
        int next = 1;
        while (in.peek(next).is(next == 1 ? "(" : ",") && in.peek(next + 1).isName()) {
            next += 2;
        }
        return next > 1
                && in.peek(next).is(")")
                && in.peek(next + 1).is("AS")
                && in.peek(next + 2).is("(");
    }

    /** {@code SELECT function(*) FROM (query)}. */
    static Query aggregated(String function, Query query, Position position) {
        Expr item = new Expr.Call(function, List.of(new Expr.Star(position)), position);
        return Query.Select.of(List.of(item), new From.Derived(query, null), null, position);
    }

    private static Query.With withEntry(Tokens in, boolean recursive) {
        if (in.peek().isName() && ((in.peek(1).is("AS") && in.peek(2).is("(")) || atColumnNames(in))) {
            String name = in.name();
            List<String> columns = in.at("(") ? in.parenthesized(Tokens::name) : List.of();
            in.take();
            return new Query.NamedQuery(name, columns, parenthesized(in), recursive);
        }
        Expr expression = ExpressionParser.expression(in);
        in.expect("AS");

        if (in.at("MATERIALIZED", "(")) {
            throw in.unsupported("WITH .. AS MATERIALIZED");
        }
        return new Query.NamedExpr(ExpressionParser.named(expression, in));
    }

    private static List<Expr> items(Tokens in) {
        List<Expr> items = new ArrayList<>();
        do {
            items.add(ExpressionParser.item(in));
        } while (in.accept(",") && !in.peek().endsItem() && !atFromClause(in));
        return List.copyOf(items);
    }

    /** After a comma, FROM may also be a column. */
    private static boolean atFromClause(Tokens in) {
        if (!in.at("FROM")) {
            return false;
        }
        Token following = in.peek(1);
        return following.is("(") || (following.isName() && !following.is("FROM") && !following.is("AS"));
    }

    private static GroupBy groupBy(Tokens in) {
        in.expect("BY");
        if (in.accept("GROUPING", "SETS")) {
            return new GroupBy(Grouping.SETS, in.parenthesized(QueryParser::groupingSet));
        }
        if (in.at("ROLLUP", "(") || in.at("CUBE", "(")) {
            return new GroupBy(Grouping.valueOf(in.take().key()), List.of(in.parenthesized(ExpressionParser::aliased)));
        }
        if (acceptAll(in)) {
            if (in.at("WITH", "ROLLUP") || in.at("WITH", "CUBE")) {
                throw in.unsupported("GROUP BY ALL WITH " + in.peek(1).key());
            }
            return new GroupBy(Grouping.ALL, List.of());
        }
        List<Expr> keys = in.list(ExpressionParser::aliased);
        Grouping kind = in.accept("WITH", "ROLLUP")
                ? Grouping.ROLLUP
                : in.accept("WITH", "CUBE") ? Grouping.CUBE : Grouping.PLAIN;
        return new GroupBy(kind, List.of(keys));
    }

    private static List<Expr> groupingSet(Tokens in) {
        return in.accept("(") ? in.listUntil(")", ExpressionParser::aliased) : List.of(ExpressionParser.aliased(in));
    }

    private static Map<String, Window> windows(Tokens in) {
        Map<String, Window> windows = new LinkedHashMap<>();
        do {
            Position position = in.position();
            String name = in.name();
            in.expect("AS");
            if (windows.put(name, WindowParser.definition(in)) != null) {
                throw new QueryException(BAD_ARGUMENTS, position, "Window " + name + " is defined twice");
            }
        } while (in.accept(","));
        return Collections.unmodifiableMap(windows);
    }

    private static List<Expr.Aliased> interpolate(Tokens in) {
        return in.accept("(") ? in.listUntil(")", QueryParser::interpolated) : List.of();
    }

    private static Expr.Aliased interpolated(Tokens in) {
        Position position = in.position();
        String column = in.name();
        Expr value = in.accept("AS") ? ExpressionParser.expression(in) : new Expr.Identifier(List.of(column), position);
        return new Expr.Aliased(value, column, position);
    }
}
