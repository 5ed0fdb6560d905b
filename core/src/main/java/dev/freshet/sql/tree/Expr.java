package dev.freshet.sql.tree;

import dev.freshet.error.Position;
import dev.freshet.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression as written. Operators and special forms are calls of the functions that ClickHouse turns them into:
 * {@code a + 1} is {@code plus(a, 1)}, {@code x::T} is {@code CAST(x, 'T')}, {@code [a]} is {@code array(a)}.
 */
public sealed interface Expr {
    Position position();

    /** The value is null, Boolean, BigInteger, Double or String. A number keeps its text, so a Decimal loses no digit. */
    record Literal(@Nullable Object value, String text, Position position) implements Expr {}

    /** A dotted name such as {@code t.price} or {@code place.city}. */
    record Identifier(List<String> parts, Position position) implements Expr {}

    /** {@code name(parameters)(DISTINCT arguments) OVER window}. AND and OR chains are one call. */
    record Call(
            String name,
            List<Expr> parameters,
            List<Expr> arguments,
            boolean distinct,
            @Nullable Window window,
            Position position)
            implements Expr {
        public Call(String name, List<Expr> arguments, Position position) {
            this(name, List.of(), arguments, false, null, position);
        }
    }

    /** {@code expression AS name}, anywhere in a query. */
    record Aliased(Expr expression, String name, Position position) implements Expr {}

    record Lambda(List<String> parameters, Expr body, Position position) implements Expr {}

    /** A query in parentheses: a scalar, or the argument of {@code in} or {@code exists}. */
    record Subquery(Query query, Position position) implements Expr {}

    /**
     * {@code qualifier.* EXCEPT (names) REPLACE (expression AS name) APPLY function}.
     *
     * @param pattern is that of {@code COLUMNS('pattern')}, which may stand for the star
     * @param apply has each function as a name, a call with its parameters, or a lambda
     */
    record Star(
            List<String> qualifier,
            @Nullable String pattern,
            List<String> except,
            List<Aliased> replace,
            List<Expr> apply,
            Position position)
            implements Expr {
        public Star(Position position) {
            this(List.of(), null, List.of(), List.of(), List.of(), position);
        }

        /** Whether it gives all its table's columns as they are. */
        public boolean isWhole() {
            return pattern == null && except.isEmpty() && replace.isEmpty() && apply.isEmpty();
        }
    }

    /** <code>{name:Type}</code>. */
    record Parameter(String name, Type type, Position position) implements Expr {}

    /** The keyword DEFAULT in a VALUES row. */
    record Default(Position position) implements Expr {}
}
