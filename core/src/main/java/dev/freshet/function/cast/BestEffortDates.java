package dev.freshet.function.cast;

import static java.util.Objects.requireNonNull;

import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.ValueConverter;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a date and time in the layouts that logs and people use: ISO 8601, RFC 2822, Apache's, C's, day first, and Unix
 * time. It takes the parts one by one, in any order, and tells each by its form and by which are still missing.
 */
public final class BestEffortDates {
    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    private static final String MONTH = "(" + String.join("|", MONTHS) + ")[a-z]*";
    private static final Map<String, Integer> ZONE_HOURS = Map.of("z", 0, "utc", 0, "gmt", 0, "msk", 3, "msd", 4);

    private static final Pattern UNIX_TIME = Pattern.compile("(\\d{9,10})(?:\\.(\\d+)|(\\d{3}|\\d{6}|\\d{9}))?");
    private static final Pattern BETWEEN_PARTS = Pattern.compile("[\\s,_]+|t(?![a-z])|:(?=\\d\\d:)");
    private static final Pattern WEEKDAY = Pattern.compile("(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?");
    private static final Pattern MONTH_NAME = Pattern.compile(MONTH + "\\.?");
    private static final Pattern YEAR_FIRST = number("(\\d{4})(?:([-/.])(\\d\\d?)(?:\\2(\\d\\d?))?)?");
    private static final Pattern PACKED_DATE = number("(\\d{4})(\\d\\d)(?:(\\d\\d)(?:(\\d\\d)(\\d\\d)(\\d\\d))?)?");
    private static final Pattern DAY_FIRST =
            number("(\\d\\d?)[-/.](?:(\\d\\d?)|" + MONTH + ")(?:[-/.](\\d{4}|\\d\\d))?");
    private static final Pattern CLOCK = number("-?(\\d\\d?):(\\d\\d?)(?::(\\d\\d?))?");
    private static final Pattern PACKED_CLOCK = number("-?(\\d\\d)(\\d\\d)(\\d\\d)");
    private static final Pattern SHORT_CLOCK = number("(\\d\\d?)(\\d\\d)?()");
    private static final Pattern SMALL_NUMBER = number("(\\d\\d?)(?:st|nd|rd|th)?");
    private static final Pattern FRACTION = Pattern.compile("[.,](\\d+)");
    private static final Pattern HALF_OF_DAY = Pattern.compile("([ap])m(?![a-z])");
    private static final Pattern ZONE = Pattern.compile("(z|utc|gmt|msk|msd)(?![a-z])");
    private static final Pattern OFFSET = number("([+-])(\\d\\d?)(?::?(\\d\\d))?");

    private static final int MISSING = -1;

    private final String text;
    private final boolean monthFirst;
    private final Matcher part;
    private int at;
    private int year = MISSING;
    private int month = MISSING;
    private int day = MISSING;
    private int hour = MISSING;
    private int minute;
    private int second;
    private String fraction = "";
    private String half = "";
    private @Nullable ZoneOffset offset;

    private BestEffortDates(String text, boolean monthFirst) {
        this.text = text;
        this.monthFirst = monthFirst;
        part = UNIX_TIME.matcher(text);
    }

    private static Pattern number(String pattern) {
        return Pattern.compile(pattern + "(?!\\d)");
    }

    /** A text without a year is not read, as a view's rows would then change with the calendar. */
    public static Optional<Instant> parse(String given, Type.Moment type, boolean monthFirst) {
        String text = given.strip().toLowerCase(Locale.ROOT);
        Matcher unix = UNIX_TIME.matcher(text);
        if (unix.matches()) {
            return Optional.of(fitted(
                    Long.parseLong(unix.group(1)),
                    unix.group(2) != null ? unix.group(2) : Objects.requireNonNullElse(unix.group(3), ""),
                    type));
        }
        try {
            return new BestEffortDates(text, monthFirst).read(type);
        } catch (DateTimeException impossible) {
            return Optional.empty();
        }
    }

    private Optional<Instant> read(Type.Moment type) {
        while (at < text.length()) {
            if (!(accept(BETWEEN_PARTS) || accept(WEEKDAY) || readClock() || readDate() || readHour() || readZone())) {
                return Optional.empty();
            }
        }
        if (year == MISSING || year == 0) {
            return Optional.empty();
        }
        int hourOfDay =
                half.isEmpty() || hour > 12 ? Math.max(hour, 0) : Math.max(hour, 0) % 12 + (half.equals("p") ? 12 : 0);
        LocalDateTime clock = LocalDateTime.of(
                year, month == MISSING ? 1 : month, day == MISSING ? 1 : day, hourOfDay, minute, second);
        ZoneId zone = offset == null ? type.effectiveZone() : offset;
        return Optional.of(fitted(Ranges.epochSecond(clock, zone.getRules()), fraction, type));
    }

    private boolean readDate() {
        if (accept(MONTH_NAME)) {
            month = MONTHS.indexOf(part.group(1)) + 1;
        } else if (year == MISSING && month == MISSING && accept(PACKED_DATE)) {
            year = group(1, MISSING);
            month = group(2, MISSING);
            day = group(3, day);
            if (part.group(4) != null) {
                setClock(4);
            }
        } else if (year == MISSING && accept(YEAR_FIRST)) {
            year = group(1, MISSING);
            month = group(3, month);
            day = group(4, day);
        } else if (day == MISSING && month == MISSING && accept(DAY_FIRST)) {
            int first = group(1, MISSING);
            int middle = part.group(3) != null ? MONTHS.indexOf(part.group(3)) + 1 : group(2, MISSING);
            boolean swapped = part.group(3) == null && (monthFirst ? first <= 12 : middle > 12);
            day = swapped ? middle : first;
            month = swapped ? first : middle;
            year = part.group(4) == null ? year : fullYear(group(4, MISSING));
        } else if (day == MISSING && accept(SMALL_NUMBER)) {
            day = group(1, MISSING);
        } else if (year == MISSING && month != MISSING && accept(SMALL_NUMBER)) {
            year = fullYear(group(1, MISSING));
        } else {
            return false;
        }
        return true;
    }

    private static int fullYear(int written) {
        return written < 70 ? written + 2000 : written < 100 ? written + 1900 : written;
    }

    private boolean readClock() {
        boolean found = hour == MISSING && (accept(CLOCK) || (month != MISSING && accept(PACKED_CLOCK)));
        if (found) {
            setClock(1);
        }
        return found;
    }

    /** Up to four digits are a time only once the date is complete. */
    private boolean readHour() {
        boolean found = hour == MISSING && day != MISSING && accept(SHORT_CLOCK);
        if (found) {
            setClock(1);
        }
        return found;
    }

    private void setClock(int firstGroup) {
        hour = group(firstGroup, 0);
        minute = group(firstGroup + 1, 0);
        second = group(firstGroup + 2, 0);
        if (accept(FRACTION)) {
            fraction = part.group(1);
        }
    }

    private boolean readZone() {
        if (accept(HALF_OF_DAY)) {
            half = part.group(1);
        } else if (accept(ZONE)) {
            offset = ZoneOffset.ofHours(requireNonNull(ZONE_HOURS.get(part.group(1))));
        } else if (accept(OFFSET)) {
            int sign = part.group(1).equals("-") ? -1 : 1;
            offset = ZoneOffset.ofHoursMinutes(sign * group(2, 0), sign * group(3, 0));
        } else {
            return false;
        }
        return true;
    }

    private boolean accept(Pattern pattern) {
        boolean found = part.usePattern(pattern).region(at, text.length()).lookingAt();
        if (found) {
            at = part.end();
        }
        return found;
    }

    private int group(int number, int absent) {
        String digits = part.group(number);
        return digits == null || digits.isEmpty() ? absent : Integer.parseInt(digits);
    }

    /** The instant with as many digits of the fraction as the type keeps, and within the type's range. */
    private static Instant fitted(long seconds, String fraction, Type.Moment type) {
        String digits = (fraction + "0".repeat(9)).substring(0, type.precision()) + "0".repeat(9 - type.precision());
        return (Instant) requireNonNull(ValueConverter.convert(
                Instant.ofEpochSecond(seconds, Long.parseLong(digits)), new Type.DateTime64(9, null), type));
    }
}
