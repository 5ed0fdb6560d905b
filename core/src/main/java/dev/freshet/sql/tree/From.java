package dev.freshet.sql.tree;

import dev.freshet.error.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The FROM clause, with joins nested to the left. */
public sealed interface From {
    record Table(Name name, @Nullable String alias, boolean isFinal) implements From {}

    /** A table function, or a view with parameters. */
    record TableFunction(Expr.Call call, @Nullable String alias) implements From {}

    record Derived(Query query, @Nullable String alias) implements From {}

    /** A comma is a CROSS join. SEMI and ANTI without a side are LEFT. */
    record Join(
            Side side,
            Strictness strictness,
            From left,
            From right,
            @Nullable Expr on,
            List<String> using,
            Position position)
            implements From {}

    /** {@code [LEFT] ARRAY JOIN arrays}. */
    record ArrayJoin(From input, boolean outer, List<Expr> arrays, Position position) implements From {}

    enum Side {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        CROSS
    }

    enum Strictness {
        ALL,
        ANY,
        SEMI,
        ANTI,
        ASOF
    }
}
