package dev.freshet.function.cast;

import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Casts to and from dates and instants. Instants are stored as UTC timestamps, so only other zones cost anything. */
public final class TimeConversions {
    private TimeConversions() {}

    /** The wall clock of an instant in its type's zone, as a TIMESTAMP. A date stays a DATE. */
    public static Primitive local(Term term) {
        if (Types.isDate(term.type())) {
            return term.value();
        }
        Type.Moment type = (Type.Moment) term.type().base();
        return type.isUtc()
                ? inMicroseconds(term)
                : Primitive.call(Zones.TO_LOCAL.name(), inMicroseconds(term), Zones.key(type.effectiveZone()));
    }

    /** An instant as a TIMESTAMP. */
    public static Primitive inMicroseconds(Term instant) {
        return ((Type.Moment) instant.type().base()).precision() > 6
                ? Primitive.call("make_timestamp", ticks(instant, 6))
                : instant.value();
    }

    /** The day of a date, or of an instant in its type's zone, as a DATE. */
    public static Primitive day(Term term) {
        return term.type().base() instanceof Type.Moment type && !type.isUtc()
                ? Primitive.call(Zones.LOCAL_DAY.name(), inMicroseconds(term), Zones.key(type.effectiveZone()))
                : Primitive.of("%s::DATE", local(term));
    }

    /** The instant at which the type's zone shows a wall clock, which is a TIMESTAMP or a DATE. */
    public static Term fromLocal(Primitive wallClock, Type.Moment type) {
        return inZone(Zones.FROM_LOCAL, wallClock, type);
    }

    /** The first instant of a day. Where clocks skip midnight, it is later. */
    public static Term startOfDay(Primitive date, Type.Moment type) {
        return inZone(Zones.FIRST_AT, date, type);
    }

    private static Term inZone(JavaFunction callback, Primitive wallClock, Type.Moment type) {
        return type.isUtc()
                ? Term.cast(type, wallClock)
                : Term.cast(
                        type,
                        Primitive.call(
                                callback.name(),
                                Primitive.of("%s::TIMESTAMP", wallClock),
                                Zones.key(type.effectiveZone())));
    }

    /** The instant as a BIGINT, in units of 10^-precision seconds since 1970, rounded down. */
    public static Primitive ticks(Term instant, int precision) {
        Type.Moment type = (Type.Moment) instant.type().base();
        int stored = type.precision() > 6 ? 9 : 6;
        Primitive raw = Primitive.call(stored == 9 ? "epoch_ns" : "epoch_us", instant);
        if (precision >= stored) {
            return precision == stored ? raw : Operator.MULTIPLY.of(raw, power(precision - stored));
        }
        long divisor = power(stored - precision);
        return type.precision() <= precision ? Operator.INTEGER_DIVIDE.of(raw, divisor) : floorDivide(raw, divisor);
    }

    /** The reverse of {@link #ticks}, at the type's own precision. */
    public static Term fromTicks(Primitive ticks, Type.Moment type) {
        return type.precision() > 6
                ? Term.of(type, "make_timestamp_ns(%s * %s::BIGINT)", ticks, power(9 - type.precision()))
                : Term.of(type, "make_timestamp(%s * %s::BIGINT)", ticks, power(6 - type.precision()));
    }

    /** The instant for any number of ticks. A time before the year 0 or after 9999 saturates, as one that is parsed does. */
    public static Term fromAnyTicks(Primitive ticks, Type.Moment type) {
        if (type.precision() == 9) {
            return fromTicks(Primitive.of("%s::BIGINT", ticks), type).keepingNull();
        }
        BigInteger unit = BigInteger.TEN.pow(type.precision());
        BigInteger first = unit.multiply(BigInteger.valueOf(Ranges.FIRST_DATE_TIME64));
        BigInteger last =
                unit.multiply(BigInteger.valueOf(Ranges.LAST_DATE_TIME64 + 1)).subtract(BigInteger.ONE);
        String clamped = "CASE WHEN %1 < %2 THEN %2 WHEN %1 > %3 THEN %3 ELSE %1 END::BIGINT";
        return Term.of(Types.INT64, ticks)
                .let(x -> fromTicks(Primitive.of(clamped, x, first, last), type))
                .keepingNull();
    }

    public static Primitive floorDivide(Primitive bigint, long divisor) {
        return Term.of(Types.INT64, bigint)
                .let(x -> Term.of(
                        Types.INT64, "((%1 - CASE WHEN %1 < 0 THEN %2 ELSE 0 END) // %3)", x, divisor - 1, divisor))
                .value();
    }

    public static long power(int digits) {
        return BigInteger.TEN.pow(digits).longValueExact();
    }

    /** Days for a date, seconds for an instant. */
    public static Term toNumber(Term term) {
        if (term.type() instanceof Type.DateTime64 fine && fine.precision() > 0) {
            return NumberConversions.fromUnscaled(ticks(term, fine.precision()), new Type.Decimal(38, fine.precision()))
                    .keepingNull();
        }
        return (Types.isDate(term.type())
                        ? Term.of(Types.INT64, "%s - DATE '1970-01-01'", term)
                        : Term.of(Types.INT64, ticks(term, 0)))
                .keepingNull();
    }

    static Term to(Term term, Type target) {
        Type from = term.type();
        if (Types.isNumber(from)) {
            return fromNumber(term, target, null);
        }
        if (!Types.isTemporal(from)) {
            throw Casts.impossible(from, target);
        }
        if (!(target instanceof Type.Moment moment)) {
            return Term.of(target, day(term)).keepingNull();
        }
        if (!(from instanceof Type.Moment source)) {
            return startOfDay(term.value(), moment).keepingNull();
        }
        return (source.precision() <= moment.precision()
                        ? Term.cast(target, "%s", term)
                        : fromTicks(ticks(term, moment.precision()), moment))
                .keepingNull();
    }

    /** Out-of-range numbers saturate. A number too large to be a day is a Unix time, whose day is that in the zone. */
    public static Term fromNumber(Term term, Type target, @Nullable ZoneId zone) {
        if (target instanceof Type.DateTime64 fine) {
            Term exact = NumberConversions.to(term, new Type.Decimal(38, fine.precision()));
            return fromAnyTicks(NumberConversions.unscaled(exact, fine.precision()), fine);
        }
        Term whole = Types.isInteger(term.type()) ? term : Term.of(term.type(), "trunc(%s)", term);
        // DuckDB cannot compare every UInt128 with a negative number.
        long least = target == Types.DATE32 && !Types.isUnsigned(term.type())
                ? Ranges.firstDate(target).toEpochDay()
                : 0;
        Term bounded = whole.let(x -> Term.of(
                Types.INT64,
                "CASE WHEN %1 < %2 THEN %2 WHEN %1 <= %3 THEN %1::BIGINT ELSE %3 END",
                x,
                least,
                Ranges.LAST_DATE_TIME));
        if (target instanceof Type.Moment moment) {
            return fromTicks(bounded.value(), moment);
        }
        long lastDay = Ranges.lastDate(target).toEpochDay();
        Type.Moment unixTime = new Type.DateTime(zone);
        return bounded.let(x -> Term.of(
                target,
                "CASE WHEN %1 > %2 THEN %3 ELSE DATE '1970-01-01' + %1::INTEGER END",
                x,
                lastDay,
                to(fromTicks(x.value(), unixTime), target)));
    }
}
