package dev.freshet.type;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A ClickHouse data type; {@code toString} gives its name. Each variant says which Java class holds its values.
 * NULL is {@code null}.
 */
public sealed interface Type {
    /** Long, or BigInteger for UInt64 and wider. */
    record Int(int bits, boolean signed) implements Type {
        public BigInteger min() {
            return signed ? BigInteger.ONE.shiftLeft(bits - 1).negate() : BigInteger.ZERO;
        }

        public BigInteger max() {
            return BigInteger.ONE.shiftLeft(signed ? bits - 1 : bits).subtract(BigInteger.ONE);
        }

        public boolean fitsLong() {
            return bits < 64 || (bits == 64 && signed);
        }

        public boolean holds(BigInteger value) {
            return value.compareTo(min()) >= 0 && value.compareTo(max()) <= 0;
        }

        /** A number that this type holds, in the type's Java class. */
        public Number box(BigInteger value) {
            return fitsLong() ? (Number) value.longValue() : value;
        }

        @Override
        public String toString() {
            return (signed ? "Int" : "UInt") + bits;
        }
    }

    /** Float or Double. */
    record Floating(int bits) implements Type {
        @Override
        public String toString() {
            return "Float" + bits;
        }
    }

    /** BigDecimal of this scale. */
    record Decimal(int precision, int scale) implements Type {
        public static final int MAX_PRECISION = 38;

        public Decimal {
            if (precision > MAX_PRECISION) {
                throw new QueryException(NOT_IMPLEMENTED, "Decimals of more than 38 digits are not supported");
            }
            if (precision < 1 || scale < 0 || scale > precision) {
                throw new QueryException(
                        ARGUMENT_OUT_OF_BOUND,
                        "Decimal(%d, %d) needs a precision from 1 and a scale from 0 to the precision"
                                .formatted(precision, scale));
            }
        }

        /** The digits of the storage class (Decimal32, 64 or 128), which arithmetic may fill. */
        public int width() {
            return precision <= 9 ? 9 : precision <= 18 ? 18 : MAX_PRECISION;
        }

        @Override
        public String toString() {
            return "Decimal(" + precision + ", " + scale + ")";
        }
    }

    /** The types without parameters. */
    enum Simple implements Type {
        /** Boolean. It counts as UInt8 in arithmetic. */
        BOOL("Bool"),
        /** String. */
        STRING("String"),
        /** LocalDate. */
        DATE("Date"),
        /** LocalDate. */
        DATE32("Date32"),
        /** UUID. */
        UUID("UUID"),
        /** Long. */
        IPV4("IPv4"),
        /** BigInteger. */
        IPV6("IPv6"),
        /** String, as {@link JsonValues} has it. It occurs only inside {@link Types#DYNAMIC}. */
        DYNAMIC("Dynamic"),
        /** No values: the type inside NULL and the empty array. */
        NOTHING("Nothing");

        private final String spelling;

        Simple(String spelling) {
            this.spelling = spelling;
        }

        @Override
        public String toString() {
            return spelling;
        }
    }

    /** String, padded with zero bytes to this many bytes. */
    record FixedString(int length) implements Type {
        private static final int MAX_LENGTH = 0xFFFFFF;

        public FixedString {
            if (length < 1 || length > MAX_LENGTH) {
                throw new QueryException(
                        ARGUMENT_OUT_OF_BOUND, "The length of a FixedString must be from 1 to " + MAX_LENGTH);
            }
        }

        @Override
        public String toString() {
            return "FixedString(" + length + ")";
        }
    }

    /** An instant. Its zone decides how it parses, prints and buckets; without one it is UTC. */
    sealed interface Moment extends Type {
        @Nullable
        ZoneId zone();

        /** Decimal digits below the second. */
        int precision();

        Moment withZone(@Nullable ZoneId other);

        default ZoneId effectiveZone() {
            return Objects.requireNonNullElse(zone(), ZoneOffset.UTC);
        }

        default boolean isUtc() {
            return effectiveZone().normalized().equals(ZoneOffset.UTC);
        }
    }

    /** Instant, in whole seconds. */
    record DateTime(@Nullable ZoneId zone) implements Moment {
        @Override
        public int precision() {
            return 0;
        }

        @Override
        public DateTime withZone(@Nullable ZoneId other) {
            return new DateTime(other);
        }

        @Override
        public String toString() {
            return zone == null ? "DateTime" : "DateTime('" + zone + "')";
        }
    }

    /** Instant. */
    record DateTime64(int precision, @Nullable ZoneId zone) implements Moment {
        public DateTime64 {
            if (precision < 0 || precision > 9) {
                throw new QueryException(ARGUMENT_OUT_OF_BOUND, "The precision of DateTime64 must be from 0 to 9");
            }
        }

        @Override
        public DateTime64 withZone(@Nullable ZoneId other) {
            return new DateTime64(precision, other);
        }

        @Override
        public String toString() {
            return "DateTime64(" + precision + (zone == null ? "" : ", '" + zone + "'") + ")";
        }
    }

    /** Long: the member's number. Members are kept in the order of their numbers. */
    record Enumeration(int bits, SortedMap<Long, String> members) implements Type {
        public Enumeration {
            members = Collections.unmodifiableSortedMap(new TreeMap<>(members));
        }

        public Optional<Long> numberOf(String name) {
            return members.entrySet().stream()
                    .filter(member -> member.getValue().equals(name))
                    .map(Map.Entry::getKey)
                    .findFirst();
        }

        @Override
        public String toString() {
            return members.entrySet().stream()
                    .map(member -> Quoting.string(member.getValue()) + " = " + member.getKey())
                    .collect(joining(", ", "Enum" + bits + "(", ")"));
        }
    }

    /** Long: a number of units. */
    record Interval(TimeUnitName unit) implements Type {
        @Override
        public String toString() {
            return "Interval" + unit.title();
        }
    }

    /** ClickHouse's Nullable. */
    record OrNull(Type inner) implements Type {
        @Override
        public String toString() {
            return inner == Simple.DYNAMIC ? inner.toString() : "Nullable(" + inner + ")";
        }
    }

    /** The inner type's values. It only changes the name, as DuckDB picks dictionaries by itself. */
    record LowCardinality(Type inner) implements Type {
        @Override
        public String toString() {
            return "LowCardinality(" + inner + ")";
        }
    }

    /** List of the elements. */
    record Array(Type element) implements Type {
        @Override
        public String toString() {
            return "Array(" + element + ")";
        }
    }

    /** List of the fields. The names are empty for an unnamed tuple. */
    record Tuple(List<Type> fields, List<String> names) implements Type {
        public Tuple {
            fields = List.copyOf(fields);
            names = List.copyOf(names);
        }

        public Tuple(List<Type> fields) {
            this(fields, List.of());
        }

        /** The fields as columns, as a structure such as {@code id UInt8, name String} lists them. None if unnamed. */
        public List<Field> namedFields() {
            return IntStream.range(0, names.size())
                    .mapToObj(i -> new Field(names.get(i), fields.get(i)))
                    .toList();
        }

        @Override
        public String toString() {
            return IntStream.range(0, fields.size())
                    .mapToObj(i -> (names.isEmpty() ? "" : Quoting.identifier(names.get(i)) + " ") + fields.get(i))
                    .collect(joining(", ", "Tuple(", ")"));
        }
    }

    /** ClickHouse's Map: a List of (key, value) Lists, since it keeps order and allows a key twice. */
    record Mapping(Type key, Type value) implements Type {
        public Array entries() {
            return new Array(new Tuple(List.of(key, value)));
        }

        @Override
        public String toString() {
            return "Map(" + key + ", " + value + ")";
        }
    }

    /**
     * List of the values of the declared paths, and last one String with all others, as {@link JsonValues} has it.
     *
     * @param limits are ClickHouse's settings for how it stores the column, which only show in the name
     */
    record Json(
            List<String> limits, SortedMap<String, Type> paths, List<String> skippedPaths, List<String> skippedPatterns)
            implements Type {
        public static final Json PLAIN = new Json(List.of(), new TreeMap<>(), List.of(), List.of());

        public Json {
            paths = Collections.unmodifiableSortedMap(new TreeMap<>(paths));
        }

        public Tuple layout() {
            return new Tuple(Lists.concat(paths.values(), List.of(Simple.STRING)));
        }

        @Override
        public String toString() {
            List<String> parts = new ArrayList<>(limits);
            paths.forEach((path, type) ->
                    parts.add((path.equalsIgnoreCase("SKIP") ? Quoting.backQuoted(path) : Quoting.identifier(path))
                            + " " + type));
            skippedPaths.forEach(path -> parts.add("SKIP " + Quoting.identifier(path)));
            skippedPatterns.forEach(pattern -> parts.add("SKIP REGEXP " + Quoting.string(pattern)));
            return parts.isEmpty() ? "JSON" : "JSON(" + String.join(", ", parts) + ")";
        }
    }

    /** AggregateFunction(f(parameters), arguments): a partial result. Parameters are kept as SQL literals. */
    record AggregateState(String function, List<String> parameters, List<Type> arguments) implements Type {
        public AggregateState {
            parameters = List.copyOf(parameters);
            arguments = List.copyOf(arguments);
        }

        @Override
        public String toString() {
            return "AggregateFunction(" + function
                    + (parameters.isEmpty() ? "" : "(" + String.join(", ", parameters) + ")")
                    + arguments.stream().map(argument -> ", " + argument).collect(joining()) + ")";
        }
    }

    /** SimpleAggregateFunction(f, inner): the inner type's values, which merges combine with f. */
    record SimpleAggregate(String function, Type inner) implements Type {
        @Override
        public String toString() {
            return "SimpleAggregateFunction(" + function + ", " + inner + ")";
        }
    }

    /** This type without the wrappers that only change its name. */
    default Type plain() {
        if (this instanceof LowCardinality wrapper) {
            return wrapper.inner();
        }
        return this instanceof SimpleAggregate wrapper ? wrapper.inner().plain() : this;
    }

    /** The plain type without Nullable. */
    default Type base() {
        return plain() instanceof OrNull nullable ? nullable.inner() : plain();
    }

    default boolean isNullable() {
        return plain() instanceof OrNull;
    }

    /** Whether Nullable may wrap this type. */
    default boolean canBeNull() {
        Type base = base();
        return !(base instanceof Array
                || base instanceof Tuple
                || base instanceof Mapping
                || base instanceof Json
                || base instanceof AggregateState);
    }

    /** This type made Nullable, where ClickHouse allows that. */
    default Type orNull() {
        if (isNullable() || !canBeNull()) {
            return this;
        }
        return this instanceof LowCardinality wrapper
                ? new LowCardinality(new OrNull(wrapper.inner()))
                : new OrNull(plain());
    }

    default Type orNullIf(boolean nullable) {
        return nullable ? orNull() : this;
    }
}
