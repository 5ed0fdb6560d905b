package dev.freshet.function;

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
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a date and time in the layouts that logs and people use: ISO 8601, RFC 2822, Apache's, day first, and Unix time. */
final class BestEffortDates {
    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
    private static final String MONTH = "(?<name>" + String.join("|", MONTHS) + ")[a-z]*";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\\s+)?";
    private static final String CLOCK =
            "(?:[t_:,\\s]*(?<hour>\\d{1,2})(?::?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?)?\\s*(?<half>[ap]m)?)?";
    private static final String ZONE = "\\s*(?<zone>z|utc|gmt|msk|msd)?\\s*(?<offset>[+-]\\d{1,2}(?::?\\d\\d)?)?";
    private static final Pattern UNIX_TIME = Pattern.compile("(\\d{9,10})(?:\\.(\\d+)|(\\d{3}|\\d{6}|\\d{9}))?");

    /** A date's layout, with groups for the year, the day and the month, which is a number or a name. */
    private record Layout(Pattern pattern, boolean namesMonth, boolean mayPutMonthFirst) {
        Layout(String date, boolean mayPutMonthFirst) {
            this(Pattern.compile(WEEKDAY + date + CLOCK + ZONE), date.contains("<name>"), mayPutMonthFirst);
        }
    }

    private static final List<Layout> LAYOUTS = List.of(
            new Layout("(?<year>\\d{4})[-/.](?<month>\\d{1,2})(?:[-/.](?<day>\\d{1,2}))?(?!\\d)", false),
            new Layout("(?<year>\\d{4})(?:(?<month>\\d\\d)(?<day>\\d\\d)?)?", false),
            new Layout("(?<day>\\d{1,2})[-/.](?<month>\\d{1,2})[-/.](?<year>\\d{4}|\\d\\d)(?!\\d)", true),
            new Layout("(?<day>\\d{1,2})[-/.\\s]*" + MONTH + "[-/.,\\s]*(?<year>\\d{4}|\\d\\d)(?!\\d)", false),
            new Layout(MONTH + "\\s+(?:(?<day>\\d{1,2}),?\\s+)?(?<year>\\d{4})(?!\\d)", false));

    private BestEffortDates() {}

    static Optional<Instant> parse(String given, Type.Moment type, boolean monthFirst) {
        String text = given.strip().toLowerCase(Locale.ROOT);
        Matcher unix = UNIX_TIME.matcher(text);
        if (unix.matches()) {
            return Optional.of(fitted(
                    Instant.ofEpochSecond(Long.parseLong(unix.group(1))),
                    unix.group(2) != null ? unix.group(2) : unix.group(3),
                    type));
        }
        for (Layout layout : LAYOUTS) {
            Matcher matcher = layout.pattern().matcher(text);
            if (matcher.matches()) {
                try {
                    return Optional.of(fitted(
                            instant(matcher, layout, monthFirst, type.effectiveZone()),
                            matcher.group("fraction"),
                            type));
                } catch (DateTimeException impossible) {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    private static Instant instant(Matcher parts, Layout layout, boolean monthFirst, ZoneId ownZone) {
        int year = number(parts, "year", 0);
        int month = layout.namesMonth() ? MONTHS.indexOf(parts.group("name")) + 1 : number(parts, "month", 1);
        int day = number(parts, "day", 1);
        boolean swap = layout.mayPutMonthFirst() && (monthFirst ? day <= 12 : month > 12);
        int hour = number(parts, "hour", 0);
        if (parts.group("half") != null && hour <= 12) {
            hour = hour % 12 + (parts.group("half").equals("pm") ? 12 : 0);
        }
        LocalDateTime clock = LocalDateTime.of(
                year < 70 ? year + 2000 : year < 100 ? year + 1900 : year,
                swap ? day : month,
                swap ? month : day,
                hour,
                number(parts, "minute", 0),
                number(parts, "second", 0));
        String offset = parts.group("offset");
        String name = parts.group("zone");
        ZoneId zone = offset != null
                ? ZoneOffset.of(offset.replaceFirst("^([+-])(\\d(:?\\d\\d)?)$", "$10$2"))
                : name == null ? ownZone : ZoneOffset.ofHours(name.equals("msk") ? 3 : name.equals("msd") ? 4 : 0);
        return Instant.ofEpochSecond(Ranges.epochSecond(clock, zone.getRules()));
    }

    private static int number(Matcher parts, String group, int absent) {
        return parts.group(group) == null ? absent : Integer.parseInt(parts.group(group));
    }

    /** With as many digits of the fraction as the type keeps, and within the type's range. */
    private static Instant fitted(Instant seconds, @Nullable String fraction, Type.Moment type) {
        String digits = (Objects.requireNonNullElse(fraction, "") + "0".repeat(9)).substring(0, type.precision())
                + "0".repeat(9 - type.precision());
        return (Instant) requireNonNull(
                ValueConverter.convert(seconds.plusNanos(Long.parseLong(digits)), new Type.DateTime64(9, null), type));
    }
}
