package dev.freshet.type;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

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

    /** How many of a finer unit make one of this, unless that varies, as the days of a month do. */
    public OptionalLong countOf(TimeUnitName finer) {
        long count = 1;
        for (TimeUnitName unit : EnumSet.range(finer, this)) {
            if (unit == MONTH && finer != MONTH) {
                return OptionalLong.empty();
            }
            count *= unit == finer
                    ? 1
                    : switch (unit) {
                        case MINUTE, HOUR -> 60;
                        case DAY -> 24;
                        case WEEK -> 7;
                        case QUARTER -> 3;
                        case YEAR -> 4;
                        default -> 1000;
                    };
        }
        return OptionalLong.of(count);
    }

    /** The unit's name with a capital, as it appears in {@code toIntervalDay}. */
    public String title() {
        return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
    }
}
