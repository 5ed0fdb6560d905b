package dev.freshet.sql.tree;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The clauses from ENGINE to SETTINGS. A null key was not given; {@code ORDER BY tuple()} is an empty list. */
public record TableLayout(
        Expr.@Nullable Call engine,
        @Nullable List<Expr> orderBy,
        @Nullable List<Expr> primaryKey,
        @Nullable Expr partitionBy,
        List<Ttl> ttl,
        Map<String, String> settings) {
    public static final TableLayout NONE = new TableLayout(null, null, null, null, List.of(), Map.of());

    /** {@code expiry [DELETE] [WHERE condition]}. */
    public record Ttl(Expr expiry, @Nullable Expr where) {}
}
