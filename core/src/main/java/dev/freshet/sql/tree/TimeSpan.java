package dev.freshet.sql.tree;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** A length of time in a REFRESH clause. Months are kept apart, as they differ in length. */
public record TimeSpan(long months, long seconds) {
    public static final TimeSpan ZERO = new TimeSpan(0, 0);

    /** The units, from the longest to the shortest, which is the order in which a span is printed. */
    public enum Unit {
        YEAR(12, 0),
        QUARTER(3, 0),
        MONTH(1, 0),
        WEEK(0, 604_800),
        DAY(0, 86_400),
        HOUR(0, 3600),
        MINUTE(0, 60),
        SECOND(0, 1);

        public final long months;
        public final long seconds;

        Unit(long months, long seconds) {
            this.months = months;
            this.seconds = seconds;
        }
    }

    public boolean isZero() {
        return equals(ZERO);
    }

    /** The span as a duration, taking each month to have the average length. */
    public Duration roughly() {
        return Duration.ofSeconds(months * 2_629_746 + seconds);
    }

    /** Months keep the distance from the month's start, so 31 January and a month is in March. */
    public Instant after(Instant time) {
        OffsetDateTime month = time.atOffset(ZoneOffset.UTC).withDayOfMonth(1).truncatedTo(ChronoUnit.DAYS);
        return month.plusMonths(months)
                .toInstant()
                .plus(Duration.between(month.toInstant(), time))
                .plusSeconds(seconds);
    }

    public Instant before(Instant time) {
        return time.atOffset(ZoneOffset.UTC).minusMonths(months).toInstant().minusSeconds(seconds);
    }

    @Override
    public String toString() {
        List<String> parts = new ArrayList<>();
        long monthsLeft = months;
        long secondsLeft = seconds;
        for (Unit unit : Unit.values()) {
            long count =
                    unit == Unit.QUARTER ? 0 : unit.months > 0 ? monthsLeft / unit.months : secondsLeft / unit.seconds;
            monthsLeft -= count * unit.months;
            secondsLeft -= count * unit.seconds;
            if (count > 0) {
                parts.add(count + " " + unit);
            }
        }
        return parts.isEmpty() ? "0 SECOND" : String.join(" ", parts);
    }
}
