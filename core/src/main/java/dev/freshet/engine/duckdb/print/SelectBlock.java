package dev.freshet.engine.duckdb.print;

import static java.util.stream.Collectors.joining;

import dev.freshet.plan.Expression;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One SELECT being put together. Plan nodes join the same block while they can, as each level of nesting takes time to plan. */
final class SelectBlock {
    /** The SQL for each column, and for each subquery that was computed ahead. Those of enclosing queries are included. */
    final Map<Expression, Printed> values;

    final @Nullable String from;
    final List<String> where = new ArrayList<>();
    String orderBy = "";
    String limit = "";
    boolean isJoin;

    /** All the columns of a subquery in FROM. A star stands for them, as DuckDB is slow to parse each item. */
    List<Printed> all = List.of();

    SelectBlock(@Nullable String from, Map<Expression, Printed> outer) {
        this.from = from;
        this.values = new HashMap<>(outer);
    }

    String render(List<Printed> items, String groupBy) {
        return "SELECT "
                + (items.isEmpty()
                        ? "1"
                        : items.equals(all) && groupBy.isEmpty()
                                ? "*"
                                : items.stream().map(Printed::sql).collect(joining(", ")))
                + (from == null ? "" : " FROM " + from)
                + (where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where)) + groupBy + orderBy + limit;
    }
}
