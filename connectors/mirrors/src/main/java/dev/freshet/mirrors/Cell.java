package dev.freshet.mirrors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.connector.source.SourceTable;
import dev.freshet.connector.source.UnfitValue;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.UUID;

/** Turns the text in which a server gives a value into the Java class that its column's type names. */
public interface Cell {
    /** For a value that the type does not have, it throws an IllegalArgumentException, an ArithmeticException or a DateTimeException. */
    Object parse(byte[] text, int start, int end);

    static UnfitValue unfit(SourceTable table, int column, byte[] text, int start, int end) {
        return new UnfitValue(table.name(), table.columns().get(column), ByteStrings.of(text, start, end - start));
    }

    /** The same, but such a value is named in an {@link UnfitValue}. */
    default Object read(SourceTable table, int column, byte[] text, int start, int end) {
        try {
            return parse(text, start, end);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException failure) {
            throw unfit(table, column, text, start, end);
        }
    }

    /** For the types that both kinds of server print alike. Nothing is rounded, cut or taken for the nearest value. */
    static Cell of(Type given) {
        Type type = given.base();
        if (type instanceof Type.Int integer) {
            return integer.fitsLong() ? Cell::integer : (text, start, end) -> new BigInteger(ascii(text, start, end));
        } else if (type instanceof Type.Floating floating) {
            return floating.bits() == Float.SIZE
                    ? (text, start, end) -> Float.valueOf(ascii(text, start, end))
                    : (text, start, end) -> Double.valueOf(ascii(text, start, end));
        } else if (type instanceof Type.Decimal decimal) {
            return (text, start, end) -> {
                BigDecimal value =
                        new BigDecimal(ascii(text, start, end)).setScale(decimal.scale(), RoundingMode.UNNECESSARY);
                require(value.precision() <= decimal.precision());
                return value;
            };
        } else if (type == Types.DATE32) {
            return (text, start, end) -> {
                require(end - start == "0000-00-00".length());
                LocalDate date = date(text, start);
                require(Ranges.holds(date, type));
                return date;
            };
        } else if (type instanceof Type.Moment) {
            return Cell::instant;
        } else if (type == Types.UUID) {
            return (text, start, end) -> UUID.fromString(ascii(text, start, end));
        }
        return (text, start, end) -> ByteStrings.of(text, start, end - start);
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw new IllegalArgumentException();
        }
    }

    static String ascii(byte[] text, int start, int end) {
        return new String(text, start, end - start, ISO_8859_1);
    }

    private static Object integer(byte[] text, int start, int end) {
        return end - start > 18
                ? Long.parseLong(ascii(text, start, end))
                : text[start] == '-' ? -digits(text, start + 1, end) : digits(text, start, end);
    }

    private static long digits(byte[] text, int start, int end) {
        long value = 0;
        for (int at = start; at < end; at++) {
            require(text[at] >= '0' && text[at] <= '9');
            value = 10 * value + text[at] - '0';
        }
        return value;
    }

    private static LocalDate date(byte[] text, int at) {
        require(text[at + 4] == '-');
        return LocalDate.of((int) digits(text, at, at + 4), (int) digits(text, at + 5, at + 7), (int)
                digits(text, at + 8, at + 10));
    }

    /** The session's zone is UTC, so the only offset is +00. */
    private static Object instant(byte[] text, int start, int limit) {
        int seconds = start + "0000-00-00 00:00:00".length();
        require(limit >= seconds);
        int end = text[limit - 3] == '+' && digits(text, limit - 2, limit) == 0 ? limit - 3 : limit;
        require(end == seconds || (text[seconds] == '.' && end - seconds <= ".000000".length()));
        long nanos = end == seconds ? 0 : digits(text, seconds + 1, end);
        for (int places = end - seconds - 1; nanos > 0 && places < 9; places++) {
            nanos *= 10;
        }
        return date(text, start)
                .atTime(
                        (int) digits(text, seconds - 8, seconds - 6),
                        (int) digits(text, seconds - 5, seconds - 3),
                        (int) digits(text, seconds - 2, seconds),
                        (int) nanos)
                .toInstant(ZoneOffset.UTC);
    }
}
