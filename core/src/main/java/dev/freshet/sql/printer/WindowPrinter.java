package dev.freshet.sql.printer;

import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.Window;
import java.util.function.Consumer;

/** Prints windows and ORDER BY items. SQL text and column names share this layout, but spell expressions differently. */
final class WindowPrinter {
    private final SqlWriter out;
    private final Consumer<Expr> expressions;

    WindowPrinter(SqlWriter out, Consumer<Expr> expressions) {
        this.out = out;
        this.expressions = expressions;
    }

    void over(Window window) {
        out.add(" OVER ");
        if (window.base() != null
                && window.partitionBy().isEmpty()
                && window.orderBy().isEmpty()
                && window.frame() == null) {
            out.name(window.base());
        } else {
            definition(window);
        }
    }

    void definition(Window window) {
        out.add("(");
        String gap = "";
        if (window.base() != null) {
            out.name(window.base());
            gap = " ";
        }
        if (!window.partitionBy().isEmpty()) {
            out.add(gap + "PARTITION BY ").join(window.partitionBy(), ", ", expressions);
            gap = " ";
        }
        if (!window.orderBy().isEmpty()) {
            out.add(gap + "ORDER BY ").join(window.orderBy(), ", ", this::orderItem);
            gap = " ";
        }
        Window.Frame frame = window.frame();
        if (frame != null) {
            out.add(gap + (frame.rows() ? "ROWS" : "RANGE") + " BETWEEN ");
            bound(frame.start());
            out.add(" AND ");
            bound(frame.end());
        }
        out.add(")");
    }

    void orderItem(OrderItem item) {
        if (Syntax.isBareStar(item.expression())) {
            out.add("ALL");
        } else {
            expressions.accept(item.expression());
        }
        out.add(item.descending() ? " DESC" : " ASC").addIf(item.nullsFirst(), " NULLS FIRST");
        OrderItem.Fill fill = item.fill();
        if (fill != null) {
            out.add(" WITH FILL");
            out.optional(" FROM ", fill.from(), expressions);
            out.optional(" TO ", fill.to(), expressions);
            out.optional(" STEP ", fill.step(), expressions);
        }
    }

    private void bound(Window.Bound bound) {
        Expr offset = bound.offset();
        if (offset != null) {
            boolean aliased = offset instanceof Expr.Aliased;
            out.optional(aliased ? "(" : "", offset, expressions);
            out.add(aliased ? ") " : " ");
        }
        out.add(bound.edge().name().replace('_', ' '));
    }
}
