package dev.freshet.block;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * How a long holds the values of a type. Dates are days since 1970, and decimals are unscaled. Times are microseconds since 1970,
 * or nanoseconds above a precision of 6, as in DuckDB.
 *
 * @param fits tells the values that come back from their long unchanged
 */
record LongCodec(
        Predicate<Object> fits, ToLongFunction<Object> encoder, LongFunction<Object> decoder, boolean isUnsigned) {
    private static final int MAX_DIGITS = 18;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private static final LongCodec PLAIN =
            new LongCodec(value -> value instanceof Long, value -> (Long) value, number -> number, false);

    static Optional<LongCodec> of(Type type) {
        Type base = type.base();
        if (base instanceof Type.Int integer) {
            return integer.bits() > Long.SIZE ? Optional.empty() : Optional.of(integer.fitsLong() ? PLAIN : unsigned());
        }
        if (base instanceof Type.Decimal decimal) {
            return decimal.width() > MAX_DIGITS ? Optional.empty() : Optional.of(decimal(decimal.scale()));
        }
        if (base instanceof Type.Moment moment) {
            return Optional.of(instant(moment.precision() > 6 ? 1 : 1000));
        }
        if (Types.isDate(base)) {
            return Optional.of(new LongCodec(
                    value -> value instanceof LocalDate,
                    value -> ((LocalDate) value).toEpochDay(),
                    LocalDate::ofEpochDay,
                    false));
        }
        if (base == Types.BOOL) {
            return Optional.of(new LongCodec(
                    value -> value instanceof Boolean, value -> (Boolean) value ? 1 : 0, number -> number != 0, false));
        }
        boolean isPlain = base instanceof Type.Enumeration || base instanceof Type.Interval || base == Types.IPV4;
        return isPlain ? Optional.of(PLAIN) : Optional.empty();
    }

    private static LongCodec unsigned() {
        return new LongCodec(
                value -> value instanceof BigInteger number && number.signum() >= 0 && number.bitLength() <= Long.SIZE,
                value -> ((BigInteger) value).longValue(),
                bits -> bits >= 0
                        ? BigInteger.valueOf(bits)
                        : BigInteger.valueOf(bits & Long.MAX_VALUE).setBit(Long.SIZE - 1),
                true);
    }

    private static LongCodec decimal(int scale) {
        return new LongCodec(
                value -> value instanceof BigDecimal number
                        && number.scale() == scale
                        && number.precision() <= MAX_DIGITS,
                value -> ((BigDecimal) value).scaleByPowerOfTen(scale).longValue(),
                unscaled -> BigDecimal.valueOf(unscaled, scale),
                false);
    }

    private static LongCodec instant(long nanosPerTick) {
        long perSecond = NANOS_PER_SECOND / nanosPerTick;
        long maxSeconds = Long.MAX_VALUE / perSecond;
        return new LongCodec(
                value -> value instanceof Instant time
                        && Math.abs(time.getEpochSecond()) < maxSeconds
                        && time.getNano() % nanosPerTick == 0,
                value -> {
                    Instant time = (Instant) value;
                    return time.getEpochSecond() * perSecond + time.getNano() / nanosPerTick;
                },
                ticks -> Instant.ofEpochSecond(ticks / perSecond, ticks % perSecond * nanosPerTick),
                false);
    }
}
