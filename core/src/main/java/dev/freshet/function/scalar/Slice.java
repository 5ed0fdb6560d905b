package dev.freshet.function.scalar;

import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * ClickHouse's offset and length as DuckDB's first and last place. Either may be negative, to count from the end. An empty
 * slice has its last place before its first.
 *
 * @param length is null for a slice that reaches to the end
 * @param size is that of the whole string or array
 */
record Slice(Term offset, @Nullable Term length, Primitive size) {
    /** The slice that a call's second and optional third argument describe. */
    static Slice of(Invocation call, Primitive size) {
        return new Slice(
                Casts.to(call.integer(1), Types.INT64),
                call.size() > 2 ? Casts.to(call.integer(2), Types.INT64) : null,
                size);
    }

    /** Whether the offset and the length are positive constants. */
    boolean isFixed() {
        return fixed(offset) > 0 && (length == null || fixed(length) > 0);
    }

    /** The first and the last place. The last is -1 where a fixed slice reaches to the end. */
    List<Object> bounds() {
        if (isFixed()) {
            return List.of(fixed(offset), length == null ? -1 : fixed(offset) + fixed(length) - 1);
        }
        if (fixed(offset) > 0 && length != null) {
            return List.of(
                    fixed(offset),
                    Primitive.of(
                            "CASE WHEN %1 < 0 THEN greatest(%2 + %1, 0) ELSE least(%1, %2) + %3 END",
                            length, size, fixed(offset) - 1));
        }
        Primitive first =
                Primitive.of("CASE WHEN %1 < 0 THEN %2 + %1 + 1 WHEN %1 = 0 THEN %2 + 1 ELSE %1 END", offset, size);
        Primitive last = length == null
                ? size
                : Primitive.of(
                        "CASE WHEN %1 < 0 THEN %2 + %1 ELSE least(%1::HUGEINT + %3 - 1, %2)::BIGINT END",
                        length, size, first);
        return List.of(Primitive.of("greatest(%s, 1)", first), Primitive.of("greatest(%s, 0)", last));
    }

    /** The list of the slice's places. Inside a lambda, DuckDB's own slice would copy the whole list for each element. */
    Primitive places() {
        Object last = isFixed() && length == null ? size : bounds().get(1);
        return Primitive.of("generate_series(%s, least(%s, coalesce(%s, 0)))", bounds().get(0), last, size);
    }

    /** A constant of ordinary size, or else 0. */
    static long fixed(Term term) {
        return term.known() instanceof Long value && value < Integer.MAX_VALUE ? value : 0;
    }
}
