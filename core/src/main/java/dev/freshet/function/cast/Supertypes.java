package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.NO_COMMON_TYPE;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The narrowest type that holds the values of several others without loss, by ClickHouse's rules. */
public final class Supertypes {
    private Supertypes() {}

    public static Type of(List<Type> types) {
        return find(types)
                .orElseThrow(() -> new QueryException(
                        NO_COMMON_TYPE,
                        "There is no supertype for types "
                                + types.stream().map(Type::toString).distinct().collect(joining(", "))));
    }

    /** The supertype of the terms' types. An integer literal beyond 32 bits may count as signed. */
    public static Type ofTerms(List<Term> terms) {
        List<Type> types = terms.stream().map(Term::type).toList();
        return find(types)
                .or(() -> find(terms.stream()
                        .map(term -> fitsInt64(term) ? Types.INT64 : term.type())
                        .toList()))
                .orElseGet(() -> of(types));
    }

    /**
     * A supertype that changes no value. {@link #find}, like ClickHouse, gives Bool for Bool and UInt8, which turns a 7 into true,
     * and may give a Decimal that is too narrow for the whole digits of one with a smaller scale.
     */
    public static Optional<Type> lossless(List<Type> types) {
        return find(types, true);
    }

    private static boolean fitsInt64(Term term) {
        return term.known() instanceof BigInteger value && Types.INT64.holds(value);
    }

    public static Optional<Type> find(List<Type> all) {
        return find(all, false);
    }

    private static Optional<Type> find(List<Type> all, boolean lossless) {
        if (all.stream().distinct().count() == 1) {
            return Optional.of(all.get(0));
        }
        boolean nullable = all.stream().anyMatch(Type::isNullable);
        List<Type> types = all.stream()
                .map(Type::base)
                .filter(type -> type != Types.NOTHING)
                .distinct()
                .toList();
        return ofBases(types, lossless)
                .filter(type -> !nullable || type.canBeNull())
                .map(type -> type.orNullIf(nullable));
    }

    private static Optional<Type> ofBases(List<Type> types, boolean lossless) {
        if (types.size() <= 1) {
            return Optional.of(types.isEmpty() ? Types.NOTHING : types.get(0));
        }
        if (types.stream().anyMatch(Types::isDynamic)) {
            return Optional.of(Types.DYNAMIC).filter(dynamic -> types.stream().allMatch(JsonConversions::fitsDynamic));
        }
        if (types.stream().allMatch(type -> type == Types.IPV4 || type == Types.IPV6)) {
            return Optional.of(Types.IPV6);
        }
        if (types.stream().allMatch(Types::isNumber)) {
            return ofNumbers(types, lossless);
        }
        if (types.stream().allMatch(Types::isTemporal)) {
            return Optional.of(ofTemporals(types));
        }
        if (types.stream().allMatch(type -> Types.isString(type) || type instanceof Type.Enumeration)) {
            return Optional.of(Types.STRING);
        }
        if (types.stream().allMatch(Type.Interval.class::isInstance)) {
            List<TimeUnitName> units =
                    types.stream().map(type -> ((Type.Interval) type).unit()).toList();
            TimeUnitName finest = Collections.min(units);
            return Collections.max(units).countOf(finest).isPresent()
                    ? Optional.of(new Type.Interval(finest))
                    : Optional.empty();
        }
        if (types.stream().allMatch(Type.Array.class::isInstance)) {
            return find(
                            types.stream()
                                    .map(type -> ((Type.Array) type).element())
                                    .toList(),
                            lossless)
                    .map(Type.Array::new);
        }
        if (types.stream().allMatch(Type.Mapping.class::isInstance)) {
            return find(
                            types.stream()
                                    .map(type -> ((Type.Mapping) type).entries().element())
                                    .toList(),
                            lossless)
                    .map(entry -> ((Type.Tuple) entry).fields())
                    .map(pair -> new Type.Mapping(pair.get(0), pair.get(1)));
        }
        return types.stream().allMatch(Type.Tuple.class::isInstance)
                ? ofTuples(types.stream().map(Type.Tuple.class::cast).toList(), lossless)
                : Optional.empty();
    }

    private static Optional<Type> ofTuples(List<Type.Tuple> tuples, boolean lossless) {
        Type.Tuple first = tuples.get(0);
        if (tuples.stream()
                .anyMatch(tuple -> tuple.fields().size() != first.fields().size())) {
            return Optional.empty();
        }
        List<Type> fields = IntStream.range(0, first.fields().size())
                .mapToObj(i ->
                        find(tuples.stream().map(tuple -> tuple.fields().get(i)).toList(), lossless))
                .flatMap(Optional::stream)
                .toList();
        boolean sameNames = tuples.stream().allMatch(tuple -> tuple.names().equals(first.names()));
        return fields.size() < first.fields().size()
                ? Optional.empty()
                : Optional.of(new Type.Tuple(fields, sameNames ? first.names() : List.of()));
    }

    private static Type ofTemporals(List<Type> types) {
        List<Type.Moment> moments = types.stream()
                .filter(Types::isMoment)
                .map(Type.Moment.class::cast)
                .toList();
        if (moments.isEmpty()) {
            return Types.DATE32;
        }
        Type.Moment finest = Collections.max(moments, Comparator.comparing(Type.Moment::precision));
        boolean wide = types.stream().anyMatch(type -> type == Types.DATE32 || type instanceof Type.DateTime64);
        return wide ? new Type.DateTime64(finest.precision(), finest.zone()) : finest;
    }

    private static Optional<Type> ofNumbers(List<Type> types, boolean lossless) {
        List<Type.Int> integers =
                types.stream().filter(Types::isInteger).map(Types::asInt).toList();
        int signed = integers.stream()
                .filter(Type.Int::signed)
                .mapToInt(Type.Int::bits)
                .max()
                .orElse(0);
        int unsigned = integers.stream()
                .filter(type -> !type.signed())
                .mapToInt(Type.Int::bits)
                .max()
                .orElse(0);
        int bits = Math.max(signed, unsigned);
        List<Type.Decimal> decimals = types.stream()
                .filter(Types::isDecimal)
                .map(Type.Decimal.class::cast)
                .toList();
        if (types.stream().anyMatch(Types::isFloat)) {
            return bits > 32 || !decimals.isEmpty()
                    ? Optional.empty()
                    : Optional.of(bits > 16 || types.contains(Types.FLOAT64) ? Types.FLOAT64 : Types.FLOAT32);
        }
        if (!decimals.isEmpty()) {
            return Optional.of(ofDecimals(decimals, integers, lossless));
        }
        if (signed == 0) {
            // ClickHouse takes Bool and UInt8 for one type, and so keeps the first.
            return Optional.of(bits == 8 && !lossless ? types.get(0) : new Type.Int(bits, false));
        }
        if (unsigned < signed) {
            return Optional.of(new Type.Int(signed, true));
        }
        return unsigned >= 64 ? Optional.empty() : Optional.of(new Type.Int(unsigned * 2, true));
    }

    /** ClickHouse keeps the widest storage class, and goes beyond it only for an integer's digits. A value that then does not fit is an error. */
    private static Type ofDecimals(List<Type.Decimal> decimals, List<Type.Int> integers, boolean lossless) {
        int scale = decimals.stream().mapToInt(Type.Decimal::scale).max().orElseThrow();
        int precision = 1;
        for (Type.Decimal decimal : decimals) {
            precision = Math.max(precision, decimal.precision() + (lossless ? scale - decimal.scale() : 0));
        }
        for (Type.Int integer : integers) {
            boolean fillsClass =
                    !lossless && scale == 0 && (integer.equals(Types.INT32) || integer.equals(Types.INT64));
            precision = Math.max(precision, integer.max().toString().length() + scale - (fillsClass ? 1 : 0));
        }
        return new Type.Decimal(
                new Type.Decimal(Math.min(precision, Type.Decimal.MAX_PRECISION), scale).width(), scale);
    }
}
