package dev.freshet.sql.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What follows OVER. The base names an entry of the WINDOW clause. */
public record Window(
        @Nullable String base,
        List<Expr> partitionBy,
        List<OrderItem> orderBy,
        @Nullable Frame frame) {
    public record Frame(boolean rows, Bound start, Bound end) {}

    /** The offset is present for PRECEDING and FOLLOWING only. */
    public record Bound(Edge edge, @Nullable Expr offset) {}

    public enum Edge {
        UNBOUNDED_PRECEDING,
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING,
        UNBOUNDED_FOLLOWING
    }
}
