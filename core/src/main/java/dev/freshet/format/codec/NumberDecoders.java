package dev.freshet.format.codec;

import dev.freshet.type.FastFieldParser;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Passes the usual binary numbers, dates and times on as the longs that {@link FastFieldParser} would make of their text. */
public final class NumberDecoders {
    /** In the years from 1970 to 2099 every type of date or time holds every value. */
    private static final long END_DAY = LocalDate.of(2100, 1, 1).toEpochDay();

    private static final long SECONDS_IN_A_DAY = 86_400;
    private static final long MICROS_IN_A_SECOND = 1_000_000;

    /** A value from the least to the most is multiplied by the factor. Any other needs the exact decoder, which also words the errors. */
    public record Form(boolean isSigned, long least, long most, long factor) {
        /** Makes the value that of the row's current cell, or returns false. */
        public boolean offer(long value, Row row) {
            boolean isTaken = row.takesNumber() && value >= least && value <= most;
            if (isTaken) {
                row.setNumber(value * factor);
            }
            return isTaken;
        }
    }

    private NumberDecoders() {}

    /** Whether the values of a column of this type can be passed on as numbers. */
    public static boolean cover(Type type) {
        return form(type.base()) != null;
    }

    /** The decoder that gives a number where the row takes one and the value is usual, and otherwise asks the exact one. */
    static BinaryDecoder before(BinaryDecoder exact, Type type, BinaryInput in) {
        Form form = form(type);
        if (form == null) {
            return exact;
        }
        int width = BinaryTypes.width(type);
        return row -> {
            if (row.takesNumber() && in.has(width) && form.offer(in.peek(width, form.isSigned), row)) {
                in.skipBuffered(width);
                return true;
            }
            return exact.read(row);
        };
    }

    /** The form of a type without wrappers, if it has one. */
    public static @Nullable Form form(Type type) {
        if (FastFieldParser.of(type).isEmpty() || BinaryTypes.width(type) > Long.BYTES) {
            return null;
        } else if (type instanceof Type.Int integer) {
            return new Form(integer.signed(), integer.signed() ? Long.MIN_VALUE : 0, Long.MAX_VALUE, 1);
        } else if (type instanceof Type.Decimal decimal) {
            long most = BigInteger.TEN.pow(decimal.precision()).longValueExact() - 1;
            return new Form(true, -most, most, 1);
        } else if (type instanceof Type.Moment moment) {
            long perSecond = BinaryTypes.ticksPerSecond(moment);
            return perSecond > MICROS_IN_A_SECOND
                    ? null
                    : new Form(
                            !(moment instanceof Type.DateTime),
                            0,
                            END_DAY * SECONDS_IN_A_DAY * perSecond - 1,
                            MICROS_IN_A_SECOND / perSecond);
        }
        return Types.isDate(type)
                ? new Form(type != Types.DATE, 0, END_DAY - 1, 1)
                : new Form(true, Long.MIN_VALUE, Long.MAX_VALUE, 1);
    }
}
