package dev.freshet.function.primitive;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.Aggregates;
import dev.freshet.type.Type;
import java.util.UUID;
import java.util.stream.IntStream;

/** The DuckDB type that holds each ClickHouse type. It is part of the stored format. */
public final class SqlTypes {
    private SqlTypes() {}

    public static boolean holdsFloats(Type type) {
        return of(type).contains("FLOAT") || of(type).contains("DOUBLE");
    }

    public static String of(Type type) {
        return spell(type, false);
    }

    /** The same shape with text for every instant, since the driver reads nested timestamps in the JVM's zone. */
    public static String withInstantsAsText(Type type) {
        return spell(type, true);
    }

    /** The name of a tuple's field, counted from 0. */
    public static String field(int index) {
        return "f" + (index + 1);
    }

    /** Maps are lists of pairs, and an aggregate's state is the tuple of its accumulators. */
    public static Type layout(Type type) {
        Type base = type.base();
        if (base instanceof Type.Mapping map) {
            return map.entries();
        }
        return base instanceof Type.AggregateState state ? Aggregates.layout(state) : base;
    }

    private static String spell(Type type, boolean instantsAsText) {
        Type base = layout(type);
        if (base instanceof Type.Int integer) {
            return (integer.signed() ? "" : "U")
                    + switch (integer.bits()) {
                        case 8 -> "TINYINT";
                        case 16 -> "SMALLINT";
                        case 32 -> "INTEGER";
                        case 64 -> "BIGINT";
                        default -> "HUGEINT";
                    };
        }
        if (base instanceof Type.Floating floating) {
            return floating.bits() == 32 ? "FLOAT" : "DOUBLE";
        }
        if (base instanceof Type.Decimal decimal) {
            // As in ClickHouse, the precision limits what is parsed, and sums may fill the storage class.
            return "DECIMAL(" + decimal.width() + "," + decimal.scale() + ")";
        }
        if (base instanceof Type.Moment moment) {
            return instantsAsText ? "VARCHAR" : moment.precision() > 6 ? "TIMESTAMP_NS" : "TIMESTAMP";
        }
        if (base instanceof Type.FixedString) {
            return "VARCHAR";
        }
        if (base instanceof Type.Enumeration) {
            return "SMALLINT";
        }
        if (base instanceof Type.Interval) {
            return "BIGINT";
        }
        if (base instanceof Type.Array array) {
            return spell(array.element(), instantsAsText) + "[]";
        }
        if (base instanceof Type.Tuple tuple) {
            // A struct cannot be empty.
            return tuple.fields().isEmpty()
                    ? "UTINYINT"
                    : IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> field(i) + " " + spell(tuple.fields().get(i), instantsAsText))
                            .collect(joining(", ", "STRUCT(", ")"));
        }
        return switch ((Type.Simple) base) {
            case BOOL, NOTHING -> "UTINYINT";
            case STRING -> "VARCHAR";
            case DATE, DATE32 -> "DATE";
            case UUID -> "UUID";
            case IPV4 -> "UINTEGER";
        };
    }
}
