package dev.freshet.function.primitive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The DuckDB type that holds each ClickHouse type. It is part of the stored format. */
public final class SqlTypes {
    private static final Type MICROSECONDS = new Type.DateTime64(6, null);
    private static final Type NANOSECONDS = new Type.DateTime64(9, null);

    private static final Map<Type, String> NAMES = Map.ofEntries(
            Map.entry(Types.INT8, "TINYINT"),
            Map.entry(Types.INT16, "SMALLINT"),
            Map.entry(Types.INT32, "INTEGER"),
            Map.entry(Types.INT64, "BIGINT"),
            Map.entry(Types.INT128, "HUGEINT"),
            Map.entry(Types.UINT8, "UTINYINT"),
            Map.entry(Types.UINT16, "USMALLINT"),
            Map.entry(Types.UINT32, "UINTEGER"),
            Map.entry(Types.UINT64, "UBIGINT"),
            Map.entry(Types.UINT128, "UHUGEINT"),
            Map.entry(Types.FLOAT32, "FLOAT"),
            Map.entry(Types.FLOAT64, "DOUBLE"),
            Map.entry(Types.STRING, "VARCHAR"),
            Map.entry(Types.DATE32, "DATE"),
            Map.entry(Types.UUID, "UUID"),
            Map.entry(MICROSECONDS, "TIMESTAMP"),
            Map.entry(NANOSECONDS, "TIMESTAMP_NS"));

    private SqlTypes() {}

    public static String of(Type type) {
        return name(storage(type));
    }

    public static boolean areSame(Type left, Type right) {
        return storage(left).equals(storage(right));
    }

    public static boolean holdsFloats(Type type) {
        return Types.holds(storage(type), Types::isFloat);
    }

    /** The name of a tuple's field, counted from 0. */
    public static String field(int index) {
        return "f" + (index + 1);
    }

    /** Maps are lists of pairs, JSON is a tuple, and an aggregate's state is the tuple of its accumulators. */
    public static Type layout(Type type) {
        Type base = type.base();
        if (base instanceof Type.Mapping map) {
            return map.entries();
        }
        if (base instanceof Type.Json json) {
            return json.layout();
        }
        return base instanceof Type.AggregateState state ? AggregateStates.DECLARED.layout(state) : base;
    }

    /** The one ClickHouse type that stands for all those with the same DuckDB type. */
    public static Type storage(Type type) {
        Type base = layout(type);
        if (base instanceof Type.Decimal decimal) {
            // As in ClickHouse, the precision limits what is parsed, and sums may fill the storage class.
            return new Type.Decimal(decimal.width(), decimal.scale());
        } else if (base instanceof Type.Moment moment) {
            return moment.precision() > 6 ? NANOSECONDS : MICROSECONDS;
        } else if (base instanceof Type.Tuple tuple) {
            // A struct cannot be empty.
            return tuple.fields().isEmpty()
                    ? Types.UINT8
                    : new Type.Tuple(
                            tuple.fields().stream().map(SqlTypes::storage).toList());
        } else if (base instanceof Type.Enumeration) {
            return Types.INT16;
        } else if (base instanceof Type.Interval) {
            return Types.INT64;
        } else if (base == Types.BOOL || base == Types.NOTHING) {
            return Types.UINT8;
        } else if (base == Types.DATE) {
            return Types.DATE32;
        } else if (base == Types.IPV4) {
            return Types.UINT32;
        } else if (base == Types.IPV6) {
            return Types.UINT128;
        }
        return Types.isString(base) || Types.isDynamic(base) ? Types.STRING : Types.mapParts(base, SqlTypes::storage);
    }

    /** DuckDB's name for a storage type. A Decimal keeps its exact precision. */
    public static String name(Type storage) {
        if (storage instanceof Type.Decimal decimal) {
            return "DECIMAL(" + decimal.precision() + "," + decimal.scale() + ")";
        } else if (storage instanceof Type.Array array) {
            return name(array.element()) + "[]";
        } else if (storage instanceof Type.Tuple tuple) {
            return IntStream.range(0, tuple.fields().size())
                    .mapToObj(i -> field(i) + " " + name(tuple.fields().get(i)))
                    .collect(joining(", ", "STRUCT(", ")"));
        }
        return requireNonNull(NAMES.get(storage));
    }

    /** The storage type that DuckDB knows by this word. */
    static Optional<Type> named(String word) {
        return NAMES.keySet().stream()
                .filter(type -> word.equals(NAMES.get(type)))
                .findFirst();
    }
}
