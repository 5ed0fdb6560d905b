package dev.freshet.type;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times that start with the year, and Unix timestamps. It never guesses at other orders. */
final class TimeParser {
    private static final Pattern SEPARATED = Pattern.compile("(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)"
            + "(?:[ T](\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(\\.\\d*)?)?)?"
            + " ?(Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?)?)?");
    private static final Pattern COMPACT =
            Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(?:T?(\\d\\d)(\\d\\d)(\\d\\d)(\\.\\d*)?(Z)?)?");
    private static final Pattern UNIX_SECONDS = Pattern.compile("\\d{9,10}(?:\\.\\d*)?");
    /** Ten digits of seconds, then milliseconds, microseconds or nanoseconds. */
    private static final Pattern UNIX_TICKS = Pattern.compile("\\d{10}(?:\\d{3}){1,3}");

    private static final int YEAR = 1;
    private static final int MONTH = 2;
    private static final int DAY = 3;
    private static final int HOUR = 4;
    private static final int MINUTE = 5;
    private static final int SECOND = 6;
    private static final int FRACTION = 7;
    private static final int OFFSET = 8;

    private TimeParser() {}

    /** As in ClickHouse, 30 February runs on into March, and a month or day that no date has gives the first date. */
    static LocalDate date(Type type, String text) {
        Matcher parts = match(text);
        if (parts == null || parts.group(OFFSET) != null) {
            throw ValueParser.failure(CANNOT_PARSE_DATE, type, text, "expected YYYY-MM-DD");
        }
        int month = number(parts, MONTH);
        int day = number(parts, DAY);
        if (month < 1 || month > 12 || day < 1 || day > 31) {
            return Ranges.firstDate(type);
        }
        return Ranges.date(LocalDate.of(number(parts, YEAR), month, 1).plusDays(day - 1L), type);
    }

    static Instant moment(Type.Moment type, String text) {
        String bare = text.strip();
        Matcher parts = match(bare);
        if (parts != null) {
            try {
                return Ranges.moment(seconds(parts, type.effectiveZone()), type);
            } catch (DateTimeException e) {
                throw ValueParser.failure(CANNOT_PARSE_DATETIME, type, text, "there is no such date or offset");
            }
        }
        if (UNIX_SECONDS.matcher(bare).matches()) {
            return Ranges.moment(new BigDecimal(bare), type);
        }
        if (UNIX_TICKS.matcher(bare).matches()) {
            return Ranges.moment(new BigDecimal(bare).movePointLeft(bare.length() - 10), type);
        }
        throw ValueParser.failure(CANNOT_PARSE_DATETIME, type, text, "expected YYYY-MM-DD hh:mm:ss or Unix seconds");
    }

    private static BigDecimal seconds(Matcher parts, ZoneId zone) {
        if (number(parts, YEAR) == 0 && number(parts, MONTH) == 0 && number(parts, DAY) == 0) {
            // MySQL's zero date.
            return BigDecimal.ZERO;
        }
        LocalDateTime local = LocalDate.of(number(parts, YEAR), number(parts, MONTH), number(parts, DAY))
                .atStartOfDay()
                .plusSeconds(number(parts, HOUR) * 3600L + number(parts, MINUTE) * 60L + number(parts, SECOND));
        String offset = parts.group(OFFSET);
        BigDecimal whole =
                BigDecimal.valueOf(Ranges.epochSecond(local, (offset == null ? zone : ZoneId.of(offset)).getRules()));
        String fraction = parts.group(FRACTION);
        return fraction == null ? whole : whole.add(new BigDecimal("0" + fraction));
    }

    private static @Nullable Matcher match(String text) {
        Matcher parts = SEPARATED.matcher(text);
        return parts.matches() || parts.usePattern(COMPACT).matches() ? parts : null;
    }

    private static int number(Matcher parts, int group) {
        String digits = parts.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
