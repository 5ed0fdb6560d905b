package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.List;

/** Keys that DuckDB orders as ClickHouse orders the values. */
public final class Ordering {
    private Ordering() {}

    /** ClickHouse compares a UUID's second half first. Any other value is its own key. */
    public static Term key(Term value) {
        return key(value, false);
    }

    /**
     * The same, for either direction of an order.
     *
     * @param nullsLow makes NULL and nan inside a tuple or an array the least values, so that they lose when the greatest is sought
     */
    public static Term key(Term value, boolean nullsLow) {
        if (Types.holds(value.type(), Types::isDynamic)) {
            throw new QueryException(
                    ILLEGAL_COLUMN, "A JSON path without a type has no order. Cast it, as in path::UInt64");
        }
        if (Types.holds(value.type(), Type.Json.class::isInstance)) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "Ordering whole JSON documents is not supported. Order by a path");
        }
        return needsKey(value.type(), nullsLow, false) ? key(value, nullsLow, false) : value;
    }

    private static boolean needsKey(Type type, boolean nullsLow, boolean inside) {
        Type layout = type.base() instanceof Type.Mapping map ? map.entries() : type.base();
        if (layout instanceof Type.Array array) {
            return needsKey(array.element(), nullsLow, true);
        }
        return layout instanceof Type.Tuple tuple
                ? tuple.fields().stream().anyMatch(field -> needsKey(field, nullsLow, true))
                : layout == Types.UUID || (nullsLow && inside && (type.isNullable() || Types.isFloat(type)));
    }

    private static Term key(Term value, boolean nullsLow, boolean inside) {
        Type layout = SqlTypes.layout(value.type());
        if (!needsKey(value.type(), nullsLow, inside)) {
            return value;
        }
        if (layout instanceof Type.Array array) {
            return Composites.map(value, array.element(), "o", element -> key(element, nullsLow, true));
        }
        if (layout instanceof Type.Tuple) {
            return value.let(whole -> Term.tuple(whole.fields().stream()
                    .map(field -> key(field, nullsLow, true))
                    .toList()));
        }
        Term scalar = layout == Types.UUID
                ? value.let(x -> Term.of(
                        Types.UINT128.orNullIf(x.type().isNullable()),
                        "((%1::UHUGEINT & %2::UHUGEINT) * %3::UHUGEINT + (%1::UHUGEINT >> 64))",
                        x,
                        Types.UINT64.max(),
                        Types.UINT64.max().add(BigInteger.ONE)))
                : value;
        if (!nullsLow || !inside) {
            return scalar;
        }
        Term isOrdinary = Types.isFloat(layout)
                ? Term.condition("coalesce(NOT isnan(%s), false)", value)
                : Term.condition("%s IS NOT NULL", value);
        return Term.tuple(List.of(isOrdinary, scalar));
    }
}
