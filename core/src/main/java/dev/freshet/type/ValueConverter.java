package dev.freshet.type;

import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.freshet.error.ErrorCode.DECIMAL_OVERFLOW;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_ELEMENT_OF_ENUM;

import dev.freshet.error.QueryException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts a constant to a column's type, as INSERT .. VALUES does. */
public final class ValueConverter {
    private ValueConverter() {}

    /**
     * As in ClickHouse, NULL becomes the default of a type that is not Nullable, a number too large for an integer
     * type wraps, and an integer counts a DateTime64's ticks while any other number counts its seconds.
     */
    public static @Nullable Object convert(@Nullable Object value, Type from, Type to) {
        if (value == null) {
            return Types.defaultValue(to);
        }
        Type source = from.base();
        Type target = to.base();
        if (source.equals(target) && !ValuePrinter.isComposite(target)) {
            return value;
        }
        boolean byName = source instanceof Type.Enumeration && target instanceof Type.Enumeration;
        if (target == Types.IPV6 && source.equals(new Type.FixedString(Addresses.BYTES))) {
            return new BigInteger(1, ByteStrings.bytes((String) value));
        }
        if (Types.isString(source)
                || Types.isString(target)
                || byName
                || (source == Types.IPV4 && target == Types.IPV6)) {
            return ValueParser.parse(target, ValuePrinter.plain(source, value));
        }
        if (ValuePrinter.isComposite(source) || ValuePrinter.isComposite(target)) {
            return composite(value, source, target);
        }
        if (Types.isTemporal(source) && Types.isTemporal(target)) {
            return time(value, source, target);
        }
        if (source == Types.UUID || source == Types.IPV6 || Types.isDynamic(source)) {
            throw mismatch(value, source, target);
        }
        if (target instanceof Type.Floating floating) {
            Number number = value instanceof Number given ? given : exact(value, source, target);
            return floating.bits() == 32 ? (Object) number.floatValue() : (Object) number.doubleValue();
        }
        return fromNumber(value, source, target);
    }

    private static Object composite(Object value, Type source, Type target) {
        if (source instanceof Type.Array given && target instanceof Type.Array wanted) {
            return ((List<?>) value)
                    .stream()
                            .map(element -> convert(element, given.element(), wanted.element()))
                            .toList();
        }
        if (source instanceof Type.Tuple given
                && target instanceof Type.Tuple wanted
                && given.fields().size() == wanted.fields().size()) {
            List<?> fields = (List<?>) value;
            return IntStream.range(0, fields.size())
                    .mapToObj(i -> convert(
                            fields.get(i),
                            given.fields().get(i),
                            wanted.fields().get(i)))
                    .toList();
        }
        if (source instanceof Type.Mapping given) {
            return composite(value, given.entries(), target);
        }
        if (source instanceof Type.Array && target instanceof Type.Mapping wanted) {
            return composite(value, source, wanted.entries());
        }
        if (source.equals(target)) {
            return value;
        }
        throw mismatch(value, source, target);
    }

    private static Object time(Object value, Type source, Type target) {
        if (target instanceof Type.Moment moment) {
            return Ranges.moment(
                    value instanceof LocalDate date
                            ? Ranges.seconds(
                                    date.atStartOfDay(moment.effectiveZone()).toInstant())
                            : Ranges.seconds((Instant) value),
                    moment);
        }
        return Ranges.date(
                source instanceof Type.Moment moment
                        ? LocalDate.ofInstant((Instant) value, moment.effectiveZone())
                        : (LocalDate) value,
                target);
    }

    private static Object fromNumber(Object value, Type source, Type target) {
        BigDecimal number = exact(value, source, target);
        if (target instanceof Type.Int integer) {
            return Ranges.wrap(number.toBigInteger(), integer);
        }
        if (target instanceof Type.Decimal decimal) {
            return Ranges.decimal(number, decimal);
        }
        if (target == Types.BOOL) {
            return number.signum() != 0;
        }
        if (target instanceof Type.Moment moment) {
            return Ranges.moment(Types.isInteger(source) ? number.movePointLeft(moment.precision()) : number, moment);
        }
        if (Types.isDate(target)) {
            return date(number, target);
        }
        BigInteger whole = number.toBigInteger();
        if (target instanceof Type.Enumeration enumeration) {
            if (Types.INT16.holds(whole) && enumeration.members().containsKey(whole.longValue())) {
                return whole.longValue();
            }
            throw new QueryException(UNKNOWN_ELEMENT_OF_ENUM, "There is no element %s in %s".formatted(number, target));
        }
        if ((target == Types.IPV4 && Types.UINT32.holds(whole))
                || (target instanceof Type.Interval && Types.isNumber(source) && Types.INT64.holds(whole))) {
            return whole.longValue();
        }
        throw mismatch(value, source, target);
    }

    /** A number counts days if the type has that many, and otherwise seconds. */
    private static LocalDate date(BigDecimal number, Type type) {
        if (number.compareTo(BigDecimal.valueOf(Ranges.lastDate(type).toEpochDay() + 1)) >= 0) {
            return LocalDate.ofInstant(Ranges.moment(number, Types.DATE_TIME), ZoneOffset.UTC);
        }
        return LocalDate.ofEpochDay(
                number.max(BigDecimal.valueOf(Ranges.firstDate(type).toEpochDay()))
                        .longValue());
    }

    /** A float with a fraction counts as the literal that was typed: 0.29, not the 0.28999.. that stands for it. */
    private static BigDecimal exact(Object value, Type source, Type target) {
        if (source instanceof Type.Floating) {
            double number = ((Number) value).doubleValue();
            if (!Double.isFinite(number)) {
                throw new QueryException(
                        Types.isDecimal(target) ? DECIMAL_OVERFLOW : CANNOT_CONVERT_TYPE,
                        "Cannot convert %s to %s".formatted(ValuePrinter.floating(number), target));
            }
            return Types.isInteger(target) ? new BigDecimal(number) : new BigDecimal(ValuePrinter.plain(source, value));
        }
        if (value instanceof BigDecimal decimal) {
            return decimal;
        }
        if (value instanceof BigInteger integer) {
            return new BigDecimal(integer);
        }
        if (value instanceof Boolean flag) {
            return flag ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        if (value instanceof Instant instant) {
            return Ranges.seconds(instant);
        }
        return BigDecimal.valueOf(value instanceof LocalDate date ? date.toEpochDay() : (Long) value);
    }

    private static QueryException mismatch(Object value, Type source, Type target) {
        return new QueryException(
                TYPE_MISMATCH,
                "Cannot convert %s of type %s to %s".formatted(ValuePrinter.quoted(source, value), source, target));
    }
}
