package dev.freshet.type;

import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Optional;

/**
 * Reads the text that nearly all files have for a number, a date or an instant, as one long. Any other text is left to the
 * exact parsers, which also word the errors.
 */
@FunctionalInterface
public interface FastFieldParser {
    long UNUSUAL = Long.MIN_VALUE;

    /** A number of this many digits always fits in a long. */
    int MAX_DIGITS = 18;

    /** Returns the value, or {@link #UNUSUAL} if the exact parsers must read it. The text must not be empty. */
    long read(byte[] text, int start, int end);

    static Optional<FastFieldParser> of(Type type) {
        Type base = type.base();
        if (base instanceof Type.Int integer) {
            long least = integer.bits() >= Long.SIZE && integer.signed()
                    ? UNUSUAL
                    : integer.min().longValue();
            long most =
                    integer.bits() >= Long.SIZE ? Long.MAX_VALUE : integer.max().longValue();
            return Optional.of((text, start, end) -> {
                long value = scaled(text, start, end, MAX_DIGITS, 0);
                return value >= least && value <= most ? value : UNUSUAL;
            });
        }
        if (base instanceof Type.Decimal decimal && decimal.scale() < MAX_DIGITS) {
            int wholeDigits = Math.min(decimal.precision(), MAX_DIGITS) - decimal.scale();
            return Optional.of((text, start, end) -> scaled(text, start, end, wholeDigits, decimal.scale()));
        }
        if (base instanceof Type.Moment moment) {
            boolean isUtc = moment.isUtc();
            int places = Math.min(moment.precision(), 6);
            return Optional.of((text, start, end) ->
                    wallClock(text, start, isUtc && text[end - 1] == 'Z' ? end - 1 : end, places));
        }
        if (Types.isDate(base)) {
            return Optional.of((text, start, end) -> end - start == 10 ? day(text, start) : UNUSUAL);
        }
        return base.equals(Types.FLOAT64) ? Optional.of(FastFieldParser::floatBits) : Optional.empty();
    }

    /** The number in units of its last possible decimal. */
    private static long scaled(byte[] text, int start, int end, int wholeDigits, int scale) {
        int first = text[start] == '-' ? start + 1 : start;
        int point = first;
        long whole = 0;
        for (; point < end && text[point] >= '0' && text[point] <= '9'; point++) {
            whole = whole * 10 + text[point] - '0';
        }
        int decimals = Math.max(0, end - point - 1);
        if ((point < end && text[point] != '.')
                || point == first
                || point - first > wholeDigits
                || decimals > scale
                || point == end - 1
                || (text[first] == '0' && point > first + 1)) {
            return UNUSUAL;
        }

        long fraction = digits(text, point + 1, end);
        long value = whole * power(scale) + fraction * power(scale - decimals);
        return fraction < 0 || (value == 0 && first > start) ? UNUSUAL : first > start ? -value : value;
    }

    /** Up to 15 digits and a power of ten are both exact as doubles, so their quotient is correctly rounded. */
    private static long floatBits(byte[] text, int start, int end) {
        int point = start;
        while (point < end && text[point] != '.') {
            point++;
        }
        int decimals = Math.max(0, end - point - 1);
        long value = decimals < 15 ? scaled(text, start, end, 15 - decimals, decimals) : UNUSUAL;
        return value == UNUSUAL ? UNUSUAL : Double.doubleToRawLongBits((double) value / (double) power(decimals));
    }

    /** Days since 1970, for YYYY-MM-DD in the years that every type holds. */
    private static long day(byte[] text, int at) {
        int year = (int) digits(text, at, at + 4);
        int month = (int) digits(text, at + 5, at + 7);
        int day = (int) digits(text, at + 8, at + 10);
        boolean exists = text[at + 4] == '-'
                && text[at + 7] == '-'
                && year >= 1970
                && year < 2100
                && month >= 1
                && month <= 12
                && day >= 1
                && day <= Month.of(month).length(Year.isLeap(year));
        return exists ? LocalDate.of(year, month, day).toEpochDay() : UNUSUAL;
    }

    /** Microseconds since 1970 on the zone's own clock. */
    private static long wallClock(byte[] text, int at, int end, int places) {
        int decimals = Math.max(0, end - at - 20);
        if (end - at < 19
                || decimals > places
                || (end - at > 19 && (decimals == 0 || text[at + 19] != '.'))
                || (text[at + 10] != ' ' && text[at + 10] != 'T')
                || text[at + 13] != ':'
                || text[at + 16] != ':') {
            return UNUSUAL;
        }
        long day = day(text, at);
        long hour = digits(text, at + 11, at + 13);
        long minute = digits(text, at + 14, at + 16);
        long second = digits(text, at + 17, at + 19);
        long fraction = digits(text, at + 20, end);
        return (day | hour | minute | second | fraction) < 0 || hour > 23 || minute > 59 || second > 59
                ? UNUSUAL
                : (((day * 24 + hour) * 60 + minute) * 60 + second) * 1_000_000 + fraction * power(6 - decimals);
    }

    /** The value of the digits, or a negative number if there is any other character. */
    private static long digits(byte[] text, int start, int end) {
        long value = 0;
        for (int at = start; at < end; at++) {
            int digit = text[at] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }

    private static long power(int exponent) {
        long power = 1;
        for (int i = 0; i < exponent; i++) {
            power *= 10;
        }
        return power;
    }
}
