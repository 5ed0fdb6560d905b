package dev.freshet.type;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The common types by name, and tests of a type's family. The tests look through Nullable and LowCardinality. */
public final class Types {
    public static final Type.Int INT8 = new Type.Int(8, true);
    public static final Type.Int INT16 = new Type.Int(16, true);
    public static final Type.Int INT32 = new Type.Int(32, true);
    public static final Type.Int INT64 = new Type.Int(64, true);
    public static final Type.Int INT128 = new Type.Int(128, true);
    public static final Type.Int UINT8 = new Type.Int(8, false);
    public static final Type.Int UINT16 = new Type.Int(16, false);
    public static final Type.Int UINT32 = new Type.Int(32, false);
    public static final Type.Int UINT64 = new Type.Int(64, false);
    public static final Type.Int UINT128 = new Type.Int(128, false);
    public static final Type.Floating FLOAT32 = new Type.Floating(32);
    public static final Type.Floating FLOAT64 = new Type.Floating(64);
    public static final Type BOOL = Type.Simple.BOOL;
    public static final Type STRING = Type.Simple.STRING;
    public static final Type DATE = Type.Simple.DATE;
    public static final Type DATE32 = Type.Simple.DATE32;
    public static final Type.DateTime DATE_TIME = new Type.DateTime(null);
    public static final Type UUID = Type.Simple.UUID;
    public static final Type IPV4 = Type.Simple.IPV4;
    public static final Type IPV6 = Type.Simple.IPV6;
    /** The type of a path in a JSON column that has no declared one. It can always be NULL. */
    public static final Type DYNAMIC = new Type.OrNull(Type.Simple.DYNAMIC);

    public static final Type NOTHING = Type.Simple.NOTHING;
    public static final Type NULL = new Type.OrNull(NOTHING);

    private Types() {}

    public static boolean isInteger(Type type) {
        return type.base() instanceof Type.Int || type.base() == BOOL;
    }

    public static boolean isUnsigned(Type type) {
        return isInteger(type) && !asInt(type).signed();
    }

    public static boolean isFloat(Type type) {
        return type.base() instanceof Type.Floating;
    }

    public static boolean isDecimal(Type type) {
        return type.base() instanceof Type.Decimal;
    }

    public static boolean isNumber(Type type) {
        return isInteger(type) || isFloat(type) || isDecimal(type);
    }

    public static boolean isString(Type type) {
        return type.base() == STRING || type.base() instanceof Type.FixedString;
    }

    public static boolean isDate(Type type) {
        return type.base() == DATE || type.base() == DATE32;
    }

    public static boolean isMoment(Type type) {
        return type.base() instanceof Type.Moment;
    }

    public static boolean isTemporal(Type type) {
        return isDate(type) || isMoment(type);
    }

    public static boolean isDynamic(Type type) {
        return type.base() == Type.Simple.DYNAMIC;
    }

    /** An Array, a Tuple or a Map. */
    public static boolean isContainer(Type type) {
        Type base = type.base();
        return base instanceof Type.Array || base instanceof Type.Tuple || base instanceof Type.Mapping;
    }

    /** An integer type as a width and a sign: Bool counts as UInt8. */
    public static Type.Int asInt(Type type) {
        return type.base() == BOOL ? UINT8 : (Type.Int) type.base();
    }

    /** The type with each type directly inside it replaced. */
    public static Type mapParts(Type type, UnaryOperator<Type> change) {
        if (type instanceof Type.OrNull wrapper) {
            return new Type.OrNull(change.apply(wrapper.inner()));
        }
        if (type instanceof Type.LowCardinality wrapper) {
            return new Type.LowCardinality(change.apply(wrapper.inner()));
        }
        if (type instanceof Type.SimpleAggregate wrapper) {
            return new Type.SimpleAggregate(wrapper.function(), change.apply(wrapper.inner()));
        }
        if (type instanceof Type.Array array) {
            return new Type.Array(change.apply(array.element()));
        }
        if (type instanceof Type.Mapping map) {
            return new Type.Mapping(change.apply(map.key()), change.apply(map.value()));
        }
        return type instanceof Type.Tuple tuple
                ? new Type.Tuple(tuple.fields().stream().map(change).toList(), tuple.names())
                : type;
    }

    /** Whether a value may have a time in it whose type names no zone. */
    public static boolean lacksZone(Type type) {
        return holds(type, part -> part instanceof Type.Moment moment && moment.zone() == null);
    }

    /** The type with the zone, if one is given, for each time that names none. */
    public static Type inZone(Type type, @Nullable ZoneId zone) {
        if (type instanceof Type.Moment moment) {
            return moment.zone() == null ? moment.withZone(zone) : moment;
        }
        return zone == null ? type : mapParts(type, part -> inZone(part, zone));
    }

    public static List<Field> inZone(List<Field> columns, @Nullable ZoneId zone) {
        return zone == null
                ? columns
                : columns.stream()
                        .map(column -> new Field(column.name(), inZone(column.type(), zone)))
                        .toList();
    }

    public static ZoneId zone(String name) {
        if (!ZoneId.getAvailableZoneIds().contains(name)) {
            throw new QueryException(BAD_ARGUMENTS, "Unknown time zone " + Quoting.string(name));
        }
        return ZoneId.of(name);
    }

    /** What an omitted column, or the missing side of an outer join, holds. */
    public static @Nullable Object defaultValue(Type type) {
        Type plain = type.plain();
        if (plain instanceof Type.Int integer) {
            return integer.box(BigInteger.ZERO);
        }
        if (plain instanceof Type.Floating floating) {
            return floating.bits() == 32 ? (Object) 0f : (Object) 0d;
        }
        if (plain instanceof Type.Decimal decimal) {
            return BigDecimal.valueOf(0, decimal.scale());
        }
        if (plain instanceof Type.FixedString fixed) {
            return "\0".repeat(fixed.length());
        }
        if (plain instanceof Type.Moment) {
            return Instant.EPOCH;
        }
        if (plain instanceof Type.Enumeration enumeration) {
            return enumeration.members().firstKey();
        }
        if (plain instanceof Type.Interval) {
            return 0L;
        }
        if (plain instanceof Type.Array || plain instanceof Type.Mapping) {
            return List.of();
        }
        if (plain instanceof Type.Tuple tuple) {
            return tuple.fields().stream().map(Types::defaultValue).toList();
        }
        if (plain instanceof Type.Json json) {
            return Stream.concat(json.paths().values().stream().map(Types::defaultValue), Stream.of("{}"))
                    .toList();
        }
        if (plain instanceof Type.Simple simple) {
            return switch (simple) {
                case BOOL -> false;
                case STRING -> "";
                case DATE, DATE32 -> LocalDate.EPOCH;
                case UUID -> new java.util.UUID(0, 0);
                case IPV4 -> 0L;
                case IPV6 -> BigInteger.ZERO;
                case NOTHING, DYNAMIC -> null;
            };
        }
        return null;
    }

    /** Whether a value may have a String or a FixedString in it, at any depth. */
    public static boolean holdsStrings(Type type) {
        return holds(type, Types::isString);
    }

    /** Whether the test is true of the type or of any type that its values are made of. */
    public static boolean holds(Type type, Predicate<Type> test) {
        Type base = type.base();
        List<Type> parts = List.of();
        if (base instanceof Type.Array array) {
            parts = List.of(array.element());
        } else if (base instanceof Type.Mapping map) {
            parts = List.of(map.key(), map.value());
        } else if (base instanceof Type.Tuple tuple) {
            parts = tuple.fields();
        } else if (base instanceof Type.AggregateState state) {
            parts = state.arguments();
        } else if (base instanceof Type.Json json) {
            parts = json.layout().fields();
        }
        return test.test(base) || parts.stream().anyMatch(part -> holds(part, test));
    }

    /** The name that toTypeName gives, in which each field of a named tuple has a line of its own. */
    public static String prettyName(Type type) {
        if (type instanceof Type.Array array) {
            return "Array(" + prettyName(array.element()) + ")";
        }
        if (type instanceof Type.Mapping map) {
            return "Map(" + prettyName(map.key()) + ", " + prettyName(map.value()) + ")";
        }
        if (!(type instanceof Type.Tuple tuple)) {
            return type.toString();
        }
        return tuple.names().isEmpty()
                ? tuple.fields().stream().map(Types::prettyName).collect(joining(", ", "Tuple(", ")"))
                : tuple.namedFields().stream()
                        .map(field -> ("\n" + Quoting.identifier(field.name()) + " " + prettyName(field.type()))
                                .replace("\n", "\n    "))
                        .collect(joining(",", "Tuple(", ")"));
    }
}
