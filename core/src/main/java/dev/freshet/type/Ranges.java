package dev.freshet.type;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.DECIMAL_OVERFLOW;

import dev.freshet.error.QueryException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** Brings a value into its type's range as ClickHouse does: integers wrap, times saturate, decimals fail. */
public final class Ranges {
    private static final LocalDate LAST_DATE = LocalDate.ofEpochDay(65_535);
    private static final LocalDate FIRST_DATE32 = LocalDate.of(1900, 1, 1);
    private static final LocalDate LAST_DATE32 = LocalDate.of(2299, 12, 31);
    public static final long LAST_DATE_TIME = 0xFFFF_FFFFL;
    public static final long FIRST_DATE_TIME64 =
            Instant.parse("0000-01-01T00:00:00Z").getEpochSecond();
    public static final long LAST_DATE_TIME64 =
            Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();

    private Ranges() {}

    static Number wrap(BigInteger value, Type.Int type) {
        if (value.bitLength() < type.bits() && (type.signed() || value.signum() >= 0)) {
            return type.box(value);
        }
        return type.box(value.subtract(type.min())
                .mod(BigInteger.ONE.shiftLeft(type.bits()))
                .add(type.min()));
    }

    /** Cuts the digits beyond the scale. */
    static BigDecimal decimal(BigDecimal value, Type.Decimal type) {
        // Both tests come before setScale, which would spell out an exponent of any size.
        long wholeDigits = (long) value.precision() - value.scale();
        if (value.signum() == 0 || wholeDigits < -type.scale()) {
            return BigDecimal.valueOf(0, type.scale());
        }
        if (wholeDigits > type.precision() - type.scale()) {
            throw new QueryException(
                    ARGUMENT_OUT_OF_BOUND, "The value %s has too many digits for %s".formatted(value, type));
        }
        return value.setScale(type.scale(), RoundingMode.DOWN);
    }

    public static LocalDate firstDate(Type type) {
        return type == Types.DATE ? LocalDate.EPOCH : FIRST_DATE32;
    }

    public static LocalDate lastDate(Type type) {
        return type == Types.DATE ? LAST_DATE : LAST_DATE32;
    }

    public static boolean holds(LocalDate date, Type type) {
        return date(date, type).equals(date);
    }

    /** Whether all of this second after 1970 can be stored. From seven digits on, times are stored as 64-bit nanoseconds. */
    public static boolean holdsSecond(long second, Type.Moment type) {
        return second >= firstSecond(type) && second <= lastSecond(type);
    }

    public static long firstSecond(Type.Moment type) {
        return type instanceof Type.DateTime ? 0 : type.precision() > 6 ? -lastSecond(type) : FIRST_DATE_TIME64;
    }

    public static long lastSecond(Type.Moment type) {
        if (type instanceof Type.DateTime) {
            return LAST_DATE_TIME;
        }
        return type.precision() > 6 ? Long.MAX_VALUE / 1_000_000_000 - 1 : LAST_DATE_TIME64;
    }

    static LocalDate date(LocalDate date, Type type) {
        return date.isBefore(firstDate(type)) ? firstDate(type) : date.isAfter(lastDate(type)) ? lastDate(type) : date;
    }

    /** The instant this many seconds after 1970, cut to the type's precision. */
    static Instant moment(BigDecimal seconds, Type.Moment type) {
        boolean wide = type instanceof Type.DateTime64;
        long first = wide ? FIRST_DATE_TIME64 : 0;
        long last = wide ? LAST_DATE_TIME64 : LAST_DATE_TIME;
        if (seconds.compareTo(BigDecimal.valueOf(first)) < 0) {
            return Instant.ofEpochSecond(first);
        }
        if (seconds.compareTo(BigDecimal.valueOf(last + 1)) >= 0) {
            return Instant.ofEpochSecond(last);
        }
        BigDecimal cut = seconds.setScale(type.precision(), RoundingMode.FLOOR);
        if (cut.unscaledValue().bitLength() >= Long.SIZE) {
            throw new QueryException(
                    DECIMAL_OVERFLOW,
                    "The time %s is out of the range of %s".formatted(Instant.ofEpochSecond(cut.longValue()), type));
        }
        long whole = cut.longValue();
        return Instant.ofEpochSecond(
                whole, cut.subtract(BigDecimal.valueOf(whole)).movePointRight(9).longValue());
    }

    /**
     * Of the two readings of a local time that the clocks skipped or repeated, ClickHouse takes the earlier. So does
     * this, unless that reading lies on the day before.
     */
    public static long epochSecond(LocalDateTime local, ZoneRules rules) {
        ZoneOffsetTransition shift = rules.getTransition(local);
        boolean movesBack = shift != null
                && shift.isGap()
                && local.minus(shift.getDuration()).toLocalDate().equals(local.toLocalDate());
        return local.toEpochSecond(shift != null && movesBack ? shift.getOffsetAfter() : rules.getOffset(local));
    }

    public static BigDecimal seconds(Instant instant) {
        return BigDecimal.valueOf(instant.getEpochSecond()).add(BigDecimal.valueOf(instant.getNano(), 9));
    }
}
