package dev.freshet.function.scalar;

import dev.freshet.error.ErrorCode;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;

/** Terms with which rows are checked and recognised. */
public final class Guards {
    private Guards() {}

    /** True if the condition is. Otherwise the statement fails with the message and the detail. */
    public static Term require(Term condition, ErrorCode code, String message, Term detail) {
        return Term.condition(
                "CASE WHEN %s THEN true ELSE %s END", condition.test(), Primitive.failure(code, message, detail));
    }

    /** A hash of 128 bits, which is wide since a collision would drop a block that is no duplicate. */
    public static Term digest(Term value) {
        return Term.cast(Types.UINT128, "md5_number(CAST(%s AS VARCHAR))", value);
    }

    /** A hash that is cheap, but is the same only within one release. */
    public static Term checksum(Term value) {
        return Term.cast(Types.UINT64, "hash(%s)", value);
    }
}
