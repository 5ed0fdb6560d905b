package dev.freshet.engine.memory.vector;

import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * How a long holds a value of each {@linkplain SqlTypes#storage storage type}. Dates are days since 1970, times are DuckDB's ticks,
 * decimals are unscaled, and a UInt64 is its bits. A float is the bits of a double. A string or a UUID is a code in {@link StringCodes}.
 * A 128-bit value is declined unless it fits, and so is any array or tuple.
 */
public final class LongForm {
    public static final Type MICROSECONDS = new Type.DateTime64(6, null);
    public static final Type NANOSECONDS = new Type.DateTime64(9, null);
    public static final int MAX_DIGITS = 18;

    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> 10 * power).limit(MAX_DIGITS + 1).toArray();

    private LongForm() {}

    public static boolean holds(Type type) {
        return type.canBeNull() && !Types.isDynamic(type);
    }

    /** The storage type of a ClickHouse type. */
    public static Type of(Type type) {
        if (!holds(type)) {
            throw new Declined("it uses an array, a tuple, a map, JSON or an aggregate's state");
        }
        return SqlTypes.storage(type);
    }

    public static boolean isExact(Type storage) {
        return storage instanceof Type.Int || storage instanceof Type.Decimal;
    }

    public static boolean isCoded(Type storage) {
        return storage == Types.STRING || storage == Types.UUID;
    }

    public static int scale(Type storage) {
        return storage instanceof Type.Decimal decimal ? decimal.scale() : 0;
    }

    public static long powerOfTen(int digits) {
        if (digits > MAX_DIGITS) {
            throw Declined.outOfRange();
        }
        return POWERS_OF_TEN[digits];
    }

    /** The greatest value of an exact type that a signed long holds. */
    public static long greatest(Type exact) {
        if (exact instanceof Type.Decimal decimal) {
            return decimal.precision() > MAX_DIGITS ? Long.MAX_VALUE : powerOfTen(decimal.precision()) - 1;
        }
        Type.Int integer = (Type.Int) exact;
        return integer.bits() >= Long.SIZE
                ? Long.MAX_VALUE
                : (1L << (integer.signed() ? integer.bits() - 1 : integer.bits())) - 1;
    }

    public static long least(Type exact) {
        if (exact instanceof Type.Int integer) {
            return integer.signed() ? -greatest(exact) - 1 : 0;
        }
        return -greatest(exact);
    }

    public static long bits(double value) {
        return Double.doubleToLongBits(value);
    }

    public static double real(long bits) {
        return Double.longBitsToDouble(bits);
    }

    /** A vector of one value, which is in the Java class that its ClickHouse type names. */
    public static LongVector constant(Type storage, @Nullable Object value) {
        if (value == null) {
            return LongVector.nulls(1);
        }
        StringCodes codes = isCoded(storage) ? new StringCodes() : null;
        return LongVector.constant(encode(storage, value, codes), 1, null).in(codes);
    }

    static long encode(Type storage, Object value, @Nullable StringCodes codes) {
        if (codes != null) {
            return codes.add(EngineStrings.encode(value.toString()));
        }
        if (storage instanceof Type.Floating floating
                && (floating.bits() == 64 ? value instanceof Double : value instanceof Float)) {
            return bits(((Number) value).doubleValue());
        }
        if (value instanceof LocalDate date && storage == Types.DATE32) {
            return date.toEpochDay();
        }
        if (value instanceof Instant time && storage instanceof Type.Moment moment) {
            long nanosInATick = powerOfTen(9 - moment.precision());
            if (time.getNano() % nanosInATick == 0) {
                return Math.addExact(
                        Math.multiplyExact(time.getEpochSecond(), powerOfTen(moment.precision())),
                        time.getNano() / nanosInATick);
            }
        }
        if (value instanceof BigInteger number
                && storage.equals(Types.UINT64)
                && number.signum() >= 0
                && number.bitLength() <= Long.SIZE) {
            return number.longValue();
        }
        if (!isExact(storage)) {
            throw Declined.outOfRange();
        }
        long unscaled = value instanceof Long number && scale(storage) == 0
                ? number
                : decimal(value).movePointRight(scale(storage)).longValueExact();
        if (unscaled < least(storage) || unscaled > greatest(storage)) {
            throw Declined.outOfRange();
        }
        return unscaled;
    }

    private static BigDecimal decimal(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? BigDecimal.ONE : BigDecimal.ZERO;
        } else if (value instanceof Long number) {
            return BigDecimal.valueOf(number);
        } else if (value instanceof BigInteger number) {
            return new BigDecimal(number);
        } else if (value instanceof BigDecimal number) {
            return number;
        }
        throw Declined.outOfRange();
    }
}
