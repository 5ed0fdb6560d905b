package dev.freshet.type;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;

/** Orders values in Java as queries order them. */
public final class ValueOrder {
    private ValueOrder() {}

    /** Whether values of the type can be compared here. Floats cannot, as NaN has different places in comparisons and in sorting. */
    public static boolean covers(Type type) {
        return type.base() instanceof Type.Int
                || Types.isDecimal(type)
                || Types.isTemporal(type)
                || type.base() == Types.STRING;
    }

    /** Compares two values of one Java class. Strings are compared by their bytes. */
    public static int compare(Object left, Object right) {
        if (left instanceof LocalDate date) {
            return date.compareTo((LocalDate) right);
        }
        if (left instanceof Instant instant) {
            return instant.compareTo((Instant) right);
        }
        if (left instanceof BigDecimal decimal) {
            return decimal.compareTo((BigDecimal) right);
        }
        if (left instanceof String text) {
            return ByteStrings.compare(text, (String) right);
        }
        return left instanceof BigInteger number
                ? number.compareTo((BigInteger) right)
                : Long.compare((Long) left, (Long) right);
    }
}
