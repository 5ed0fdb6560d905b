package dev.freshet.sql.tree;

import dev.freshet.error.Position;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A SELECT, or several joined by set operators. */
public sealed interface Query {
    Position position();

    default Select first() {
        return this instanceof SetOperation operation ? operation.left().first() : (Select) this;
    }

    default Select last() {
        return this instanceof SetOperation operation ? operation.right().last() : (Select) this;
    }

    /**
     * {@code DISTINCT ON (k)} is {@code LIMIT 1 BY k} and {@code TOP n} is {@code LIMIT n}. {@code ORDER BY ALL} is one
     * item whose expression is a {@link Expr.Star}. An INTERPOLATE item without AS has the column as its expression; a
     * bare INTERPOLATE is an empty list.
     */
    record Select(
            List<With> with,
            boolean distinct,
            List<Expr> items,
            @Nullable From from,
            @Nullable Expr prewhere,
            @Nullable Expr where,
            @Nullable GroupBy groupBy,
            boolean totals,
            @Nullable Expr having,
            Map<String, Window> windows,
            @Nullable Expr qualify,
            List<OrderItem> orderBy,
            @Nullable List<Expr.Aliased> interpolate,
            @Nullable LimitBy limitBy,
            @Nullable Limit limit,
            Map<String, String> settings,
            Position position)
            implements Query {
        public static Select of(List<Expr> items, From from, @Nullable Expr where) {
            return of(items, from, where, Position.NONE);
        }

        public static Select of(List<Expr> items, From from, @Nullable Expr where, Position position) {
            return new Select(
                    List.of(), false, items, from, null, where, null, false, null, Map.of(), null, List.of(), null,
                    null, null, Map.of(), position);
        }

        public Select withSettings(Map<String, String> others) {
            return new Select(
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
                    limitBy,
                    limit,
                    others,
                    position);
        }

        /** The same query on a table, without its ORDER BY. */
        public Select unorderedOn(From table) {
            return new Select(
                    with, distinct, items, table, prewhere, where, groupBy, totals, having, windows, qualify, List.of(),
                    null, limitBy, limit, settings, position);
        }

        public Select withItems(List<Expr> others) {
            return new Select(
                    with,
                    distinct,
                    others,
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
                    limitBy,
                    limit,
                    settings,
                    position);
        }

        public Select withEntries(List<With> entries) {
            return new Select(
                    entries,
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
                    limitBy,
                    limit,
                    settings,
                    position);
        }
    }

    /** INTERSECT binds tighter than UNION and EXCEPT. A trailing ORDER BY or LIMIT belongs to the last SELECT. */
    record SetOperation(Operator operator, boolean distinct, Query left, Query right, Position position)
            implements Query {}

    enum Operator {
        UNION,
        EXCEPT,
        INTERSECT
    }

    /** An entry of the WITH clause. */
    sealed interface With {}

    /** {@code WITH RECURSIVE name (columns) AS (query)}. Without columns, the query's own names hold. */
    record NamedQuery(String name, List<String> columns, Query query, boolean recursive) implements With {}

    /** {@code WITH expression AS name}. */
    record NamedExpr(Expr.Aliased alias) implements With {}

    /** GROUPING SETS has one list for each set and ALL has none. The other kinds have exactly one: the keys. */
    record GroupBy(Grouping kind, List<List<Expr>> sets) {}

    enum Grouping {
        PLAIN,
        ALL,
        ROLLUP,
        CUBE,
        SETS
    }

    record LimitBy(Expr count, @Nullable Expr offset, List<Expr> keys) {}

    /** {@code LIMIT count OFFSET offset WITH TIES}, or {@code LIMIT count AFTER after ALL UNTIL until}. */
    record Limit(
            @Nullable Expr count,
            @Nullable Expr offset,
            boolean withTies,
            @Nullable Expr after,
            boolean all,
            @Nullable Expr until) {}
}
