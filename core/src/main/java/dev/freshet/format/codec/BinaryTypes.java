package dev.freshet.format.codec;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.type.Type;
import java.math.BigInteger;
import java.util.UUID;

/** What the binary formats need to know of a type. */
public final class BinaryTypes {
    private BinaryTypes() {}

    /** The bytes in a value of a scalar type other than String. */
    public static int width(Type type) {
        if (type instanceof Type.Int integer) {
            return integer.bits() / 8;
        }
        if (type instanceof Type.Floating floating) {
            return floating.bits() / 8;
        }
        if (type instanceof Type.Enumeration enumeration) {
            return enumeration.bits() / 8;
        }
        if (type instanceof Type.Decimal decimal) {
            return decimal.precision() <= 9 ? 4 : decimal.precision() <= 18 ? 8 : 16;
        }
        if (type instanceof Type.FixedString fixed) {
            return fixed.length();
        }
        if (type instanceof Type.Simple simple) {
            return switch (simple) {
                case BOOL, NOTHING -> 1;
                case DATE -> 2;
                case DATE32, IPV4 -> 4;
                case UUID, IPV6 -> 16;
                case DYNAMIC ->
                    throw new QueryException(
                            NOT_IMPLEMENTED,
                            "The binary formats do not support a JSON path without a type. Cast it, as in path::String");
                case STRING -> throw new IllegalArgumentException("String has no width");
            };
        }
        if (type instanceof Type.Json) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "RowBinary does not support the type JSON. Use Native, or send it as a String");
        }
        if (type instanceof Type.AggregateState) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "The binary formats do not support " + type
                            + ", as its layout is not ClickHouse's. Use a -Merge function, or leave the column out");
        }
        return type instanceof Type.DateTime ? 4 : 8;
    }

    static long ticksPerSecond(Type.Moment type) {
        return BigInteger.TEN.pow(type.precision()).longValue();
    }

    /** The type whose layout this one has: a Map is an array of pairs, and SimpleAggregateFunction only a name. */
    public static Type layout(Type type) {
        if (type instanceof Type.SimpleAggregate wrapper) {
            return layout(wrapper.inner());
        }
        return type instanceof Type.Mapping map ? map.entries() : type;
    }
}
