package dev.freshet.rewrite;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.cast.Zones;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Derives ranges of instants from conditions on their days and hours in a time zone. The engine cannot see through the zone, so
 * without them {@code toDate(time) = ..} would read every row of a table that is sorted by its time.
 */
public final class ZonedRanges {
    /** No zone is further from UTC than a day, and none has moved its clocks by more than another. */
    private static final Duration MARGIN = Duration.ofDays(2);

    private static final Map<TimeUnitName, Integer> MAX_DAYS = Map.of(
            TimeUnitName.MINUTE,
            1,
            TimeUnitName.HOUR,
            1,
            TimeUnitName.DAY,
            1,
            TimeUnitName.MONTH,
            31,
            TimeUnitName.QUARTER,
            92,
            TimeUnitName.YEAR,
            366);

    private static final Instant FIRST = Instant.parse("1971-01-01T00:00:00Z");
    private static final Instant LAST = Instant.parse("2100-01-01T00:00:00Z");

    private ZonedRanges() {}

    /** The instant of which this is the hour, the day or a longer period in a zone, if a quarter of an hour in UTC never spans two of those. */
    public static Optional<Expression> byQuarterHours(Expression period) {
        return TimeBucket.of(period)
                .filter(bucket -> bucket.unit() != TimeUnitName.MINUTE
                        && !bucket.zone().equals(ZoneOffset.UTC)
                        && Zones.keepsQuarterHours(bucket.zone()))
                .map(TimeBucket::source);
    }

    /** Conditions that are true wherever this one is. */
    public static List<Expression> impliedBy(Expression condition) {
        List<Expression> ranges = new ArrayList<>();
        for (Expression part : Expressions.conjuncts(condition)) {
            if (part.children().stream()
                    .anyMatch(side -> side instanceof Expression.Call && Types.isTemporal(side.type()))) {
                Comparison.of(part)
                        .ifPresent(comparison -> TimeBucket.of(comparison.subject())
                                .ifPresent(bucket -> add(comparison, bucket, ranges)));
            }
        }
        return ranges;
    }

    private static void add(Comparison comparison, TimeBucket bucket, List<Expression> ranges) {
        if (!bucket.isStart() || bucket.zone().equals(ZoneOffset.UTC) || !(bucket.source() instanceof Column source)) {
            return;
        }
        List<Instant> starts = comparison.constants().stream()
                .map(each -> each instanceof LocalDate day
                        ? day.atStartOfDay(ZoneOffset.UTC).toInstant()
                        : (Instant) each)
                .map(each -> each.truncatedTo(ChronoUnit.SECONDS))
                .sorted()
                .toList();
        Instant earliest = starts.get(0).minus(MARGIN);
        Instant latest = starts.get(starts.size() - 1)
                .plus(MARGIN)
                .plus(Duration.ofDays(requireNonNull(MAX_DAYS.get(bucket.unit()))));
        if (earliest.isBefore(FIRST) || latest.isAfter(LAST)) {
            return;
        }
        String operator = comparison.operator();
        if (operator.equals("in") || operator.startsWith("greater")) {
            ranges.add(Expressions.call(
                    "greater", source, new Expression.Literal(source.type().base(), earliest)));
        }
        if (operator.equals("in") || operator.startsWith("less")) {
            ranges.add(Expressions.call(
                    "less", source, new Expression.Literal(source.type().base(), latest)));
        }
    }
}
