package dev.freshet.type;

import java.time.Instant;
import java.time.LocalDate;
import java.time.zone.ZoneRules;

/** Prints instants in their type's zone. It writes the digits itself, as DateTimeFormatter would dominate an export. */
final class TimePrinter implements ValuePrinter.Printer {
    private static final int SECONDS_PER_DAY = 86_400;

    private final ZoneRules rules;
    private final int precision;

    TimePrinter(Type.Moment type) {
        rules = type.effectiveZone().getRules();
        precision = type.precision();
    }

    @Override
    public void print(Object value, StringBuilder out) {
        Instant instant = (Instant) value;
        long local = instant.getEpochSecond() + rules.getOffset(instant).getTotalSeconds();
        int nanos = instant.getNano();
        int second = Math.floorMod(local, SECONDS_PER_DAY);
        date(LocalDate.ofEpochDay(Math.floorDiv(local, SECONDS_PER_DAY)), out);
        twoDigits(second / 3600, out.append(' '));
        twoDigits(second / 60 % 60, out.append(':'));
        twoDigits(second % 60, out.append(':'));
        if (precision > 0) {
            out.append('.');
            for (int i = 0, unit = 100_000_000; i < precision; i++, unit /= 10) {
                out.append(nanos / unit % 10);
            }
        }
    }

    static void date(LocalDate date, StringBuilder out) {
        int year = date.getYear();
        if (year < 0 || year > 9999) {
            out.append(date);
            return;
        }
        twoDigits(year / 100, out);
        twoDigits(year % 100, out);
        twoDigits(date.getMonthValue(), out.append('-'));
        twoDigits(date.getDayOfMonth(), out.append('-'));
    }

    private static void twoDigits(int number, StringBuilder out) {
        out.append((char) ('0' + number / 10)).append((char) ('0' + number % 10));
    }
}
