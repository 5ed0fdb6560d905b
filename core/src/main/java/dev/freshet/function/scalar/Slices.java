package dev.freshet.function.scalar;

import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** ClickHouse's (offset, length) as DuckDB's first and last place. Either may be negative, to count from the end. */
final class Slices {
    private Slices() {}

    /** SQL for two arguments, from the call's second and optional third. An empty slice has its last place before its first. */
    static String bounds(Invocation call, String size) {
        return bounds(
                Casts.to(call.integer(1), Types.INT64),
                call.size() > 2 ? Casts.to(call.integer(2), Types.INT64) : null,
                size);
    }

    static String bounds(Term offset, @Nullable Term length, String size) {
        return String.join(", ", ends(offset, length, size, "-1"));
    }

    /** SQL for the list of the slice's places. Inside a lambda, DuckDB's own slice would copy the whole list for each element. */
    static String places(Term offset, @Nullable Term length, String size) {
        List<String> ends = ends(offset, length, size, size);
        return "generate_series(%s, least(%s, coalesce(%s, 0)))".formatted(ends.get(0), ends.get(1), size);
    }

    private static List<String> ends(Term offset, @Nullable Term length, String size, String end) {
        if (known(offset) > 0 && (length == null || known(length) > 0)) {
            return List.of("" + known(offset), length == null ? end : "" + (known(offset) + known(length) - 1));
        }
        String first = "(CASE WHEN %s < 0 THEN %s + %s + 1 WHEN %s = 0 THEN %s + 1 ELSE %s END)"
                .formatted(offset, size, offset, offset, size, offset);
        String last = length == null
                ? size
                : "(CASE WHEN %s < 0 THEN %s + %s ELSE least(%s::HUGEINT + %s - 1, %s)::BIGINT END)"
                        .formatted(length, size, length, first, length, size);
        return List.of("greatest(%s, 1)".formatted(first), "greatest(%s, 0)".formatted(last));
    }

    /** A constant of ordinary size, or else 0. */
    static long known(Term term) {
        return term.constant() != null && term.constant().value() instanceof Long value && value < Integer.MAX_VALUE
                ? value
                : 0;
    }
}
