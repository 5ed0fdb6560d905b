package dev.freshet.sql.tree;

import dev.freshet.error.Position;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The FROM clause, with joins nested to the left. */
public sealed interface From {
    record Table(
            Name name,
            @Nullable String alias,
            boolean isFinal,
            @Nullable Sample sample) implements From {
        public Table(Name name) {
            this(name, null, false, null);
        }
    }

    /** {@code SAMPLE size OFFSET offset}. */
    record Sample(Ratio size, Ratio offset) {}

    /** A number as {@code 0.1} or {@code 1 / 10}. It stays exact, since it decides which rows a sample has. */
    record Ratio(BigDecimal numerator, BigDecimal denominator) {
        public static final Ratio ZERO = new Ratio(BigDecimal.ZERO, BigDecimal.ONE);

        /** Whether it lies between 0 and 1, and is neither. */
        public boolean isProper() {
            return numerator.signum() > 0 && numerator.compareTo(denominator) < 0;
        }

        @Override
        public String toString() {
            return numerator.toPlainString()
                    + (denominator.compareTo(BigDecimal.ONE) == 0 ? "" : " / " + denominator.toPlainString());
        }
    }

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
        CROSS,
        PASTE
    }

    enum Strictness {
        ALL,
        ANY,
        SEMI,
        ANTI,
        ASOF
    }
}
