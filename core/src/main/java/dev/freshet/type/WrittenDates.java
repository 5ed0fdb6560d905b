package dev.freshet.type;

import java.time.Month;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites dates that are in a local notation, and any time after them, in the form YYYY-MM-DD hh:mm:ss. */
public final class WrittenDates {
    private static final String YEAR = "(?<year>\\d{4}|\\d\\d)";
    private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
    private static final String MONTH = "(?<month>[a-z]{3,9})\\.?";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
    private static final String TIME = "(?:(?:,? +|T)(?<hour>\\d\\d?)(?<clock>:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?)"
            + "(?:\\h?(?<half>[ap])m)?(?<zone> ?(?:Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?))?)?";

    private static final Pattern NUMBERED =
            pattern("(?<first>\\d\\d?)(?<mark>[-/.]) ?(?<second>\\d\\d?)\\k<mark> ?" + YEAR);
    private static final List<Pattern> FIXED_ORDERS = List.of(
            pattern(WEEKDAY + DAY + "\\.?[-/ ]?" + MONTH + ",?[-/ ]?" + YEAR),
            pattern(WEEKDAY + MONTH + "[-/ ]" + DAY + "(?:, ?|[-/ ])" + YEAR),
            pattern("(?<year>\\d{4})[-/ ]" + MONTH + "[-/ ]" + DAY),
            pattern("(?<year>\\d{4})/(?<month>\\d\\d?)/" + DAY),
            // With single digits, it is as likely a version.
            pattern("(?<year>\\d{4})\\.(?<month>\\d\\d)\\.(?<day>\\d\\d)"));
    private static final Pattern LONG_YEAR = Pattern.compile("^[^:]*\\d{4}");
    private static final int MAX_LENGTH = 60;

    /** As in ClickHouse, a year of two digits is the first such year from this one on. */
    private static final int FIRST_SHORT_YEAR = 1970;

    private WrittenDates() {}

    private static Pattern pattern(String date) {
        return Pattern.compile(date + TIME, Pattern.CASE_INSENSITIVE);
    }

    /** A date that can be read in only one way: it has a full year, which comes first unless the month has an English name. */
    public static Optional<String> unambiguous(String text) {
        boolean isUsual = text.length() >= 10 && text.charAt(4) == '-' && text.charAt(7) == '-';
        return !isUsual && hasFullYear(text) ? inFixedOrder(text) : Optional.empty();
    }

    /** A year of two digits leaves open both its century and whether it is the first number or the last. */
    public static boolean hasFullYear(String text) {
        return text.length() <= MAX_LENGTH && LONG_YEAR.matcher(text).find();
    }

    static Optional<String> inOrder(String text, boolean dayFirst) {
        if (text.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        Matcher parts = NUMBERED.matcher(text);
        if (!parts.matches()) {
            return inFixedOrder(text);
        }
        int first = Integer.parseInt(parts.group("first"));
        int second = Integer.parseInt(parts.group("second"));
        return dayFirst ? plain(parts, second, first) : plain(parts, first, second);
    }

    private static Optional<String> inFixedOrder(String text) {
        for (Pattern pattern : FIXED_ORDERS) {
            Matcher parts = pattern.matcher(text);
            if (parts.matches()) {
                return plain(parts, month(parts.group("month")), Integer.parseInt(parts.group("day")));
            }
        }
        return Optional.empty();
    }

    private static int month(String name) {
        if (Character.isDigit(name.charAt(0))) {
            return Integer.parseInt(name);
        }
        String start = name.toUpperCase(Locale.ROOT);
        return Arrays.stream(Month.values())
                .filter(month -> month.name().startsWith(start))
                .mapToInt(Month::getValue)
                .findFirst()
                .orElse(0);
    }

    private static Optional<String> plain(Matcher parts, int month, int day) {
        if (month < 1 || month > 12 || day < 1 || day > 31) {
            return Optional.empty();
        }
        String year = parts.group("year");
        if (year.length() == 2) {
            year = Integer.toString(FIRST_SHORT_YEAR + Math.floorMod(Integer.parseInt(year) - FIRST_SHORT_YEAR, 100));
        }
        String date = year + "-" + twoDigits(month) + "-" + twoDigits(day);
        if (parts.group("hour") == null) {
            return Optional.of(date);
        }
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (half != null) {
            if (hour > 12) {
                return Optional.empty();
            }
            hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        return Optional.of(date + " " + twoDigits(hour) + parts.group("clock")
                + Objects.requireNonNullElse(parts.group("zone"), ""));
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }
}
