package dev.freshet.type;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The units of INTERVAL, dateDiff and the like, from the finest to the coarsest. */
public enum TimeUnitName {
    NANOSECOND,
    MICROSECOND,
    MILLISECOND,
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR;

    /** Finds a unit in any case, singular or plural. */
    public static Optional<TimeUnitName> find(String word) {
        return Arrays.stream(values())
                .filter(unit -> word.equalsIgnoreCase(unit.name()) || word.equalsIgnoreCase(unit.name() + "S"))
                .findFirst();
    }

    /** The decimal digits below the second that this unit needs. */
    public int precision() {
        return switch (this) {
            case NANOSECOND -> 9;
            case MICROSECOND -> 6;
            case MILLISECOND -> 3;
            default -> 0;
        };
    }

    /** As in {@code toIntervalDay}. */
    public String title() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
}
