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
        @Nullable Expr sampleBy,
        List<Ttl> ttl,
        Map<String, String> settings) {

    public static final TableLayout NONE = new TableLayout(null, null, null, null, null, List.of(), Map.of());

    /** {@code expiry [DELETE] [WHERE condition] [GROUP BY keys [SET assignments]]}. With keys, rows are folded and not deleted. */
    public record Ttl(Expr expiry, @Nullable Expr where, List<Expr> groupBy, Map<String, Expr> assignments) {}

    public TableLayout withEngine(Expr.Call other) {
        return new TableLayout(other, orderBy, primaryKey, partitionBy, sampleBy, ttl, settings);
    }

    public TableLayout withKeys(@Nullable List<Expr> sorting, @Nullable List<Expr> primary) {
        return new TableLayout(engine, sorting, primary, partitionBy, sampleBy, ttl, settings);
    }

    public TableLayout withSampleBy(@Nullable Expr key) {
        return new TableLayout(engine, orderBy, primaryKey, partitionBy, key, ttl, settings);
    }

    public TableLayout withTtl(List<Ttl> rules) {
        return new TableLayout(engine, orderBy, primaryKey, partitionBy, sampleBy, rules, settings);
    }

    public TableLayout withSettings(Map<String, String> others) {
        return new TableLayout(engine, orderBy, primaryKey, partitionBy, sampleBy, ttl, others);
    }
}
