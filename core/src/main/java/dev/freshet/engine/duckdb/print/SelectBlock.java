package dev.freshet.engine.duckdb.print;

import dev.freshet.plan.Expression;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One SELECT being put together. Plan nodes join the same block while they can, as each level of nesting takes time to plan. */
final class SelectBlock {
    /** The SQL for each column, and for each subquery that was computed ahead. Those of enclosing queries are included. */
    final Map<Expression, String> values;

    final @Nullable String from;
    final List<String> where = new ArrayList<>();
    String orderBy = "";
    String limit = "";
    boolean isJoin;

    /** All the columns of a subquery in FROM. A star stands for them, as DuckDB is slow to parse each item. */
    List<String> all = List.of();

    SelectBlock(@Nullable String from, Map<Expression, String> outer) {
        this.from = from;
        this.values = new HashMap<>(outer);
    }

    String render(List<String> items, String groupBy) {
        return "SELECT "
                + (items.isEmpty() ? "1" : items.equals(all) && groupBy.isEmpty() ? "*" : String.join(", ", items))
                + (from == null ? "" : " FROM " + from)
                + (where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where)) + groupBy + orderBy + limit;
    }
}
