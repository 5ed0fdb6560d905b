package dev.freshet.analyze.data;

import dev.freshet.plan.Plan;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import org.jspecify.annotations.Nullable;

/**
 * How much of a file a SELECT with a LIMIT needs. The file is read before the rest of the query is analyzed, so the syntax gives a
 * guess, and the finished plan must confirm it.
 */
public final class LimitedRead {
    private LimitedRead() {}

    /** The number of first rows that the query seems to need, or {@link Long#MAX_VALUE} for all. */
    public static long expectedRows(Query.Select select) {
        Query.Limit limit = select.limit();
        if (limit == null
                || !(select.from() instanceof From.TableFunction function && DataCalls.readsFiles(function.call()))
                || !hasStructure(function.call())
                || select.where() != null
                || select.groupBy() != null
                || select.distinct()
                || !select.orderBy().isEmpty()) {
            return Long.MAX_VALUE;
        }
        long rows = count(limit.count()) + (limit.offset() == null ? 0 : count(limit.offset()));
        return rows < 0 ? Long.MAX_VALUE : rows;
    }

    /** A call with fewer arguments has none, and would read its whole file a second time after a wrong guess. */
    private static boolean hasStructure(Expr.Call call) {
        return call.arguments().size() > 2
                || call.arguments().stream()
                        .anyMatch(each ->
                                each instanceof Expr.Call named && named.name().equals("equals"));
    }

    private static long count(@Nullable Expr given) {
        String text = given == null ? "" : SqlText.of(given);
        return text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MAX_VALUE;
    }

    /** Whether the query's result depends on no more than so many first rows of its source. */
    public static boolean suffice(long rows, Plan source, Plan query) {
        boolean isLimited = rows == Long.MAX_VALUE;
        for (Plan node = query;
                node != source && rows != Long.MAX_VALUE;
                node = node.inputs().get(0)) {
            if (node instanceof Plan.Limit limit) {
                isLimited = limit.count() <= rows - limit.offset();
            } else if (!(node instanceof Plan.Project)) {
                return false;
            }
        }
        return isLimited;
    }
}
