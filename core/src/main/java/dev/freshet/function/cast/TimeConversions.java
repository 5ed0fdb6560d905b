package dev.freshet.function.cast;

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

    /** SQL for the wall clock of an instant in its type's zone, as a TIMESTAMP. A date stays a DATE. */
    public static String local(Term term) {
        if (Types.isDate(term.type())) {
            return term.sql();
        }
        Type.Moment type = (Type.Moment) term.type().base();
        String utc = type.precision() > 6
                ? "make_timestamp(" + floorDivide("epoch_ns(" + term + ")", 1000) + ")"
                : term.sql();
        return type.isUtc()
                ? utc
                : "make_timestamp(freshet_to_local(epoch_us(%s), %d))".formatted(utc, Zones.key(type.effectiveZone()));
    }

    /** The instant at which the type's zone shows a wall clock, given as SQL for a TIMESTAMP or a DATE. */
    public static Term fromLocal(String wallClock, Type.Moment type) {
        return type.isUtc()
                ? Term.cast(type, "%s", wallClock)
                : Term.cast(
                        type,
                        "make_timestamp(freshet_from_local(epoch_us(%s::TIMESTAMP), %s))",
                        wallClock,
                        Zones.key(type.effectiveZone()));
    }

    /** The first instant of a day, given as SQL for a DATE. Where clocks skip midnight, it is later. */
    public static Term startOfDay(String date, Type.Moment type) {
        return type.isUtc()
                ? Term.cast(type, "%s", date)
                : Term.cast(
                        type,
                        "make_timestamp(freshet_first_at(epoch_us(%s::TIMESTAMP), %s))",
                        date,
                        Zones.key(type.effectiveZone()));
    }

    /** SQL for a BIGINT: the instant in units of 10^-precision seconds since 1970, rounded down. */
    public static String ticks(Term instant, int precision) {
        Type.Moment type = (Type.Moment) instant.type().base();
        int stored = type.precision() > 6 ? 9 : 6;
        String raw = (stored == 9 ? "epoch_ns(" : "epoch_us(") + instant + ")";
        if (precision >= stored) {
            return precision == stored ? raw : "(" + raw + " * " + power(precision - stored) + ")";
        }
        long divisor = power(stored - precision);
        return type.precision() <= precision ? "(" + raw + " // " + divisor + ")" : floorDivide(raw, divisor);
    }

    /** The reverse of {@link #ticks}, at the type's own precision. */
    public static Term fromTicks(String ticks, Type.Moment type) {
        return type.precision() > 6
                ? Term.of(type, "make_timestamp_ns(%s * %s::BIGINT)", ticks, power(9 - type.precision()))
                : Term.of(type, "make_timestamp(%s * %s::BIGINT)", ticks, power(6 - type.precision()));
    }

    /** As {@link #fromTicks}, for any number. A time before the year 0 or after 9999 saturates, as one that is parsed does. */
    public static Term fromAnyTicks(String ticks, Type.Moment type) {
        if (type.precision() == 9) {
            return fromTicks(ticks + "::BIGINT", type).keepingNull();
        }
        BigInteger unit = BigInteger.TEN.pow(type.precision());
        return Term.of(Types.INT64, ticks)
                .let(x -> fromTicks(
                        "(CASE WHEN %1$s < %2$s THEN %2$s WHEN %1$s > %3$s THEN %3$s ELSE %1$s END)::BIGINT"
                                .formatted(
                                        x,
                                        unit.multiply(BigInteger.valueOf(Ranges.FIRST_DATE_TIME64)),
                                        unit.multiply(BigInteger.valueOf(Ranges.LAST_DATE_TIME64 + 1))
                                                .subtract(BigInteger.ONE)),
                        type))
                .keepingNull();
    }

    public static String floorDivide(String bigint, long divisor) {
        return Term.of(Types.INT64, bigint)
                .let(x -> Term.of(
                        Types.INT64, "((%s - CASE WHEN %s < 0 THEN %s ELSE 0 END) // %s)", x, x, divisor - 1, divisor))
                .sql();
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
                        ? Term.of(Types.INT64, "(%s - DATE '1970-01-01')", term)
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
            return Term.cast(target, "%s", local(term)).keepingNull();
        }
        if (!(from instanceof Type.Moment source)) {
            return startOfDay(term.sql(), moment).keepingNull();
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
        long least = target == Types.DATE32 ? Ranges.firstDate(target).toEpochDay() : 0;
        Term bounded = Term.cast(Types.INT64, "greatest(least(%s, %s), %s)", whole, Ranges.LAST_DATE_TIME, least);
        if (target instanceof Type.Moment moment) {
            return fromTicks(bounded.sql(), moment);
        }
        long lastDay = Ranges.lastDate(target).toEpochDay();
        Type.Moment unixTime = new Type.DateTime(zone);
        return bounded.let(x -> Term.of(
                target,
                "(CASE WHEN %s > %s THEN %s ELSE DATE '1970-01-01' + %s::INTEGER END)",
                x,
                lastDay,
                to(fromTicks(x.sql(), unixTime), target),
                x));
    }
}
