package dev.freshet.function.primitive;

import dev.freshet.type.Types;
import java.util.List;

/**
 * Keeps a function from making values that fill the memory. DuckDB's limit does not cover what an expression builds for a chunk of
 * rows, and nothing can interrupt it meanwhile. So a function announces its large values, and the engine adds up those of the chunk.
 */
public final class Allocations {
    /** Takes a count and a size in bytes, and gives the count back. */
    public static final JavaFunction ANNOUNCE =
            JavaFunction.of("announce", Long.class, List.of(Long.class, Long.class), a -> a[0]);

    /** A chunk of values up to this size is harmless, so they are spared the call into Java. */
    private static final int SMALL_BYTES = 16_384;

    private Allocations() {}

    /** The count, as a BIGINT, once there is known to be room for so many items of a size. */
    public static Primitive of(Object count, Object bytesEach) {
        return Primitive.of(
                "CASE WHEN %1::DOUBLE * %2 <= %3 THEN %1::BIGINT ELSE freshet_announce(%1::BIGINT, %2::BIGINT) END",
                count, bytesEach, SMALL_BYTES);
    }

    /** About how many bytes a copy of the value takes in a list, with the index that it is made for. */
    public static Primitive sizeOf(Term value) {
        if (Types.isContainer(value.type())) {
            return Primitive.of("(24 + 8 * coalesce(strlen(%s::VARCHAR), 0))", value);
        }
        return Types.isString(value.type())
                ? Primitive.of("(24 + coalesce(strlen(%s), 0))", value)
                : Primitive.of("16");
    }
}
