package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Quoting;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Converts a value that a file holds in one type to a column's type. Where CAST would wrap, saturate or give a value that
 * the type does not have, this fails, as it does for the same value in a text file.
 */
public final class CheckedCasts {
    private final String column;

    private CheckedCasts(String column) {
        this.column = column;
    }

    /** NULL stays NULL, so the result is Nullable if the value is. */
    public static Term to(Term value, Type target, String column) {
        return new CheckedCasts(column)
                .convert(value, target.orNullIf(value.type().isNullable()), 0);
    }

    /** Whether the value has an integer, at any depth, where the type has a narrower one. */
    public static boolean mayWrap(Type from, Type to) {
        Type source = SqlTypes.layout(from.base());
        Type target = SqlTypes.layout(to.base());
        if (source instanceof Type.Array left && target instanceof Type.Array right) {
            return mayWrap(left.element(), right.element());
        }
        if (source instanceof Type.Tuple left && target instanceof Type.Tuple right) {
            return left.fields().size() == right.fields().size()
                    && IntStream.range(0, left.fields().size())
                            .anyMatch(i ->
                                    mayWrap(left.fields().get(i), right.fields().get(i)));
        }
        return source instanceof Type.Int left
                && target instanceof Type.Int right
                && !(right.holds(left.min()) && right.holds(left.max()));
    }

    private Term convert(Term value, Type target, int depth) {
        if (target.base() instanceof Type.Json && !Types.isString(value.type())) {
            return Casts.to(value, target);
        }
        Type from = SqlTypes.layout(value.type().base());
        Type to = SqlTypes.layout(target.base());
        if (from instanceof Type.Array source && to instanceof Type.Array array) {
            return Composites.map(
                            value, source.element(), "c" + depth, each -> convert(each, array.element(), depth + 1))
                    .as(target);
        }
        if (from instanceof Type.Tuple source
                && to instanceof Type.Tuple tuple
                && !tuple.fields().isEmpty()
                && source.fields().size() == tuple.fields().size()) {
            boolean byName = !tuple.names().isEmpty() && source.names().containsAll(tuple.names());
            IntUnaryOperator place =
                    i -> byName ? source.names().indexOf(tuple.names().get(i)) : i;
            return value.as(source)
                    .let(whole -> Term.tuple(IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> convert(
                                    whole.field(place.applyAsInt(i)),
                                    tuple.fields().get(i),
                                    depth))
                            .toList()))
                    .as(target);
        }
        // Cutting the binary value of 19.99 gives 19.98, so a float reaches a Decimal by way of its shortest text.
        if ((Types.isString(from) && !Types.isString(to)) || (Types.isFloat(from) && Types.isDecimal(to))) {
            Term text = Casts.to(value, Types.STRING.orNullIf(value.type().isNullable()));
            Term parsed = text.let(
                    each -> FieldConversions.parse(each, target.orNull(), "In column " + Quoting.backQuoted(column)));
            return value.type().isNullable() ? FieldConversions.orDefault(parsed, target) : parsed.as(target);
        }
        return Casts.forStorage(checked(value, to), target);
    }

    private Term checked(Term value, Type to) {
        if (misfit(value.as(value.type().base()), to).isEmpty()) {
            return value;
        }
        return value.let(x -> Term.of(
                value.type(),
                "CASE WHEN %s THEN %s ELSE %s END",
                misfit(x.as(value.type().base()), to).orElseThrow(),
                Primitive.failure(
                        VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                        "In column %s: the type %s does not have the value ".formatted(Quoting.backQuoted(column), to),
                        x),
                x));
    }

    /** A condition that holds for the values that the type does not have, unless it has them all. */
    private static Optional<Primitive> misfit(Term value, Type to) {
        Type from = value.type();
        if (Types.isTemporal(from) && Types.isTemporal(to)) {
            return Optional.of(timeMisfit(value, to));
        }
        if (Types.isTemporal(from) && Types.isNumber(to)) {
            return misfit(Term.cast(Types.INT64, "trunc(%s)", TimeConversions.toNumber(value)), to)
                    .map(test -> Primitive.of("CASE WHEN isfinite(%1) THEN %2 ELSE %1 IS NOT NULL END", value, test));
        }
        if (from instanceof Type.Enumeration || from == Types.IPV4) {
            return Types.isNumber(to)
                    ? misfit(value.as(from == Types.IPV4 ? Types.UINT32 : Types.INT16), to)
                    : Optional.empty();
        }
        if (!Types.isNumber(from) || from.equals(to)) {
            return Optional.empty();
        }
        if (to == Types.BOOL) {
            return Optional.of(Primitive.of("NOT %s IN (0, 1)", value));
        }
        if (to instanceof Type.Int || to == Types.IPV4) {
            Type.Int integer = to instanceof Type.Int own ? own : Types.UINT32;
            Optional<Primitive> outside = outside(value, integer.min(), integer.max());
            return Types.isFloat(from) || NumberConversions.scale(from) > 0
                    ? outside.map(test -> Primitive.of("%1 OR %2 <> trunc(%2)", test, value))
                    : outside;
        }
        if (to instanceof Type.Decimal decimal) {
            BigInteger most =
                    BigInteger.TEN.pow(decimal.precision() - decimal.scale()).subtract(BigInteger.ONE);
            return outside(value, most.negate(), most);
        }
        if (to.equals(Types.FLOAT32) && from.equals(Types.FLOAT64)) {
            return Optional.of(Primitive.of("isfinite(%1) AND abs(%1) > %2::DOUBLE", value, (double) Float.MAX_VALUE));
        }
        if (!Types.isTemporal(to)) {
            return Optional.empty();
        }
        // A number that is too large to be a day is a Unix time.
        return to instanceof Type.Moment moment
                ? outside(
                        value,
                        BigInteger.valueOf(Ranges.firstSecond(moment)),
                        BigInteger.valueOf(Ranges.lastSecond(moment)))
                : outside(
                        value,
                        BigInteger.valueOf(Ranges.firstDate(to).toEpochDay()),
                        BigInteger.valueOf(Ranges.LAST_DATE_TIME));
    }

    /** A condition that holds if the number's whole part is outside the bounds. There is none if its type rules that out. */
    private static Optional<Primitive> outside(Term number, BigInteger least, BigInteger most) {
        Type type = number.type();
        if (Types.isFloat(type)) {
            return Optional.of(Primitive.of(
                    "NOT (trunc(%1::DOUBLE) >= %2 AND %1::DOUBLE < %3)",
                    number, least.doubleValue(), most.add(BigInteger.ONE).doubleValue()));
        }
        Type.Int own = Types.isDecimal(type) ? Types.INT128 : Types.asInt(type);
        if (own.min().compareTo(least) >= 0 && own.max().compareTo(most) <= 0) {
            return Types.isDecimal(type) ? Optional.of(Primitive.of("false")) : Optional.empty();
        }
        return Optional.of(Primitive.of(
                "NOT %s BETWEEN %s AND %s",
                Types.isDecimal(type) ? Term.cast(own, "trunc(%s)", number) : number,
                Term.constant(own, own.box(least.max(own.min()))),
                Term.constant(own, own.box(most.min(own.max())))));
    }

    private static Primitive timeMisfit(Term value, Type to) {
        boolean isDate = Types.isDate(value.type());
        Primitive number;
        long least;
        long most;
        if (to instanceof Type.Moment moment) {
            least = Ranges.firstSecond(moment);
            most = Ranges.lastSecond(moment);
            Primitive seconds = TimeConversions.ticks(
                    isDate ? TimeConversions.to(value, new Type.DateTime64(0, moment.zone())) : value, 0);
            // A day that is far out of range has no instant at all.
            number = isDate
                    ? Primitive.of(
                            "CASE WHEN year(%s) BETWEEN 0 AND 9999 THEN %s ELSE %s END", value, seconds, most + 1)
                    : seconds;
        } else {
            number = Primitive.of("%s::DATE - DATE '1970-01-01'", TimeConversions.local(value));
            least = Ranges.firstDate(to).toEpochDay();
            most = Ranges.lastDate(to).toEpochDay();
        }
        return Primitive.of(
                "CASE WHEN isfinite(%1) THEN NOT %2 BETWEEN %3 AND %4 ELSE %1 IS NOT NULL END",
                value, number, least, most);
    }
}
