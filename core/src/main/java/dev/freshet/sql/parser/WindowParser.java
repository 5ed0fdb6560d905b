package dev.freshet.sql.parser;

import dev.freshet.error.Position;
import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Window;
import dev.freshet.sql.tree.Window.Bound;
import dev.freshet.sql.tree.Window.Edge;
import java.util.List;
import java.util.Set;

/** Window definitions, and the ORDER BY items that they share with queries. */
final class WindowParser {
    private static final Set<String> CLAUSES = Keywords.words("PARTITION ORDER ROWS RANGE GROUPS");

    private WindowParser() {}

    /** What follows OVER. */
    static Window over(Tokens in) {
        return in.at("(") ? definition(in) : new Window(in.name(), List.of(), List.of(), null);
    }

    static Window definition(Tokens in) {
        in.expect("(");
        String base = in.peek().isName() && !CLAUSES.contains(in.peek().key()) ? in.name() : null;
        List<Expr> partitionBy = in.accept("PARTITION", "BY") ? in.list(ExpressionParser::aliased) : List.of();
        List<OrderItem> orderBy = orderBy(in);
        in.refuse("GROUPS");
        Window.Frame frame = in.at("ROWS") || in.at("RANGE") ? frame(in) : null;
        in.refuse("EXCLUDE");
        in.expect(")");
        return new Window(base, partitionBy, orderBy, frame);
    }

    /** Reads an ORDER BY clause. The list is empty if none comes next. */
    static List<OrderItem> orderBy(Tokens in) {
        if (!in.accept("ORDER")) {
            return List.of();
        }
        in.expect("BY");
        return in.list(WindowParser::orderItem);
    }

    private static OrderItem orderItem(Tokens in) {
        Position position = in.position();
        Expr key = QueryParser.acceptAll(in) ? new Expr.Star(position) : ExpressionParser.aliased(in);
        boolean descending = in.accept("DESC") || in.accept("DESCENDING");
        if (!descending && !in.accept("ASC")) {
            in.accept("ASCENDING");
        }
        boolean nullsFirst = in.accept("NULLS", "FIRST");
        if (!nullsFirst) {
            in.accept("NULLS", "LAST");
        }
        if (in.accept("COLLATE")) {
            if (key instanceof Expr.Star
                    || key instanceof Expr.Literal
                    || in.peek(1).is("WITH")) {
                throw in.unsupported("COLLATE with ALL, a position or WITH FILL");
            }
            key = new Expr.Call("collationKey", List.of(key, OperandParser.string(in.string(), position)), position);
        }
        return new OrderItem(key, descending, nullsFirst, in.accept("WITH", "FILL") ? fill(in) : null);
    }

    private static OrderItem.Fill fill(Tokens in) {
        Expr from = QueryParser.clause("FROM", in);
        Expr to = QueryParser.clause("TO", in);
        Expr step = QueryParser.clause("STEP", in);
        in.refuse("STALENESS");
        return new OrderItem.Fill(from, to, step);
    }

    private static Window.Frame frame(Tokens in) {
        boolean rows = in.take().is("ROWS");
        if (!in.accept("BETWEEN")) {
            return new Window.Frame(rows, bound(in), new Bound(Edge.CURRENT_ROW, null));
        }
        Bound start = bound(in);
        in.expect("AND");
        return new Window.Frame(rows, start, bound(in));
    }

    private static Bound bound(Tokens in) {
        if (in.accept("CURRENT", "ROW")) {
            return new Bound(Edge.CURRENT_ROW, null);
        }
        Expr offset = in.accept("UNBOUNDED") ? null : ExpressionParser.expression(in);
        if (in.accept("PRECEDING")) {
            return new Bound(offset == null ? Edge.UNBOUNDED_PRECEDING : Edge.PRECEDING, offset);
        }
        if (in.accept("FOLLOWING")) {
            return new Bound(offset == null ? Edge.UNBOUNDED_FOLLOWING : Edge.FOLLOWING, offset);
        }
        throw in.expected("PRECEDING or FOLLOWING");
    }
}
