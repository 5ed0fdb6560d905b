package dev.freshet.plan;

import java.util.function.UnaryOperator;

/** One key of an order. */
public record SortKey(Expression expression, boolean descending, boolean nullsFirst) {
    public static SortKey ascending(Expression expression) {
        return new SortKey(expression, false, false);
    }

    public SortKey map(UnaryOperator<Expression> change) {
        return new SortKey(change.apply(expression), descending, nullsFirst);
    }
}
