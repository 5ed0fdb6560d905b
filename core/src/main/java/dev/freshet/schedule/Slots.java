package dev.freshet.schedule;

import dev.freshet.catalog.Timing;
import dev.freshet.sql.tree.TimeSpan;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** The grid of an EVERY schedule, in UTC and in milliseconds since 1970. */
record Slots(TimeSpan period, TimeSpan offset) {
    /** Monday, 29 December 1969, so that weeks start on Mondays. */
    private static final long ORIGIN = Duration.ofDays(-3).toMillis();

    private static final YearMonth FIRST_MONTH = YearMonth.of(1970, 1);

    /** The start of the slot that the time lies in. */
    long at(long time) {
        return start(number(time));
    }

    /** The first start that is later than the time. Before any run, every slot is still to come. */
    long after(long time) {
        return time == Timing.NEVER ? Timing.NEVER : start(number(time) + 1);
    }

    private long number(long time) {
        if (period.months() == 0) {
            return Math.floorDiv(time - ORIGIN - offset.seconds() * 1000, period.seconds() * 1000);
        }
        long months = ChronoUnit.MONTHS.between(
                FIRST_MONTH, YearMonth.from(Instant.ofEpochMilli(time).atOffset(ZoneOffset.UTC)));
        long number = Math.floorDiv(months, period.months());
        return start(number) > time ? number - 1 : number;
    }

    private long start(long number) {
        return period.months() == 0
                ? ORIGIN + (number * period.seconds() + offset.seconds()) * 1000
                : offset.after(FIRST_MONTH
                                .plusMonths(number * period.months())
                                .atDay(1)
                                .atStartOfDay()
                                .toInstant(ZoneOffset.UTC))
                        .toEpochMilli();
    }
}
