package dev.freshet.sql.tree;

import org.jspecify.annotations.Nullable;

/** One key of ORDER BY. NULLs come last in both directions unless the query says otherwise. */
public record OrderItem(
        Expr expression,
        boolean descending,
        boolean nullsFirst,
        @Nullable Fill fill) {
    /** {@code WITH FILL FROM .. TO .. STEP ..}. */
    public record Fill(
            @Nullable Expr from,
            @Nullable Expr to,
            @Nullable Expr step) {}
}
