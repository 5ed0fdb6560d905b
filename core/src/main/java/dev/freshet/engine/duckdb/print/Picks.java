package dev.freshet.engine.duckdb.print;

import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.plan.AggregateCall;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.function.UnaryOperator;

/** Spells arg_min and arg_max. DuckDB has quick forms of them for few types, and takes five times as long for any other. */
final class Picks {
    private static final String SIGNED =
            "CASE WHEN %1$s > 9223372036854775807 THEN (%1$s - 9223372036854775808::UBIGINT)::BIGINT ELSE %1$s::BIGINT - 9223372036854775807 - 1 END";

    private Picks() {}

    static boolean isOne(AggregateCall call) {
        return call.reduction() == Reduction.ARG_MIN || call.reduction() == Reduction.ARG_MAX;
    }

    /** @param aggregate prints the call on a list of inputs */
    static String print(AggregateCall call, Printed value, Printed key, UnaryOperator<String> aggregate) {
        Type stored = SqlTypes.storage(call.inputs().get(0).type());
        Type carried = carrier(stored);
        String order = order(key, SqlTypes.storage(call.inputs().get(1).type()));
        return carried.equals(stored)
                ? aggregate.apply(value + ", " + order)
                : cast(aggregate.apply(cast(value.sql(), carried) + ", " + order), stored);
    }

    /** DuckDB keeps a composite that it picks as a sort key, in which -0 is 0. A float's text loses nothing. */
    private static Type carrier(Type stored) {
        return isNarrow(stored) ? Types.INT64 : Types.isContainer(stored) ? withFloatsAsText(stored) : stored;
    }

    private static Type withFloatsAsText(Type type) {
        return Types.isFloat(type) ? Types.STRING : Types.mapParts(type, Picks::withFloatsAsText);
    }

    /** A key with the same order. A UInt64 is moved down by half its range. */
    private static String order(Printed key, Type stored) {
        if (isNarrow(stored)) {
            return cast(key.sql(), Types.INT64);
        }
        return stored.equals(Types.UINT64) && key.isName() ? SIGNED.formatted(key) : key.sql();
    }

    private static boolean isNarrow(Type stored) {
        return stored instanceof Type.Int integer && integer.bits() < Long.SIZE && !stored.equals(Types.INT32);
    }

    private static String cast(String value, Type type) {
        return "CAST(%s AS %s)".formatted(value, SqlTypes.of(type));
    }
}
