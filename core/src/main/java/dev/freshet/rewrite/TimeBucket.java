package dev.freshet.rewrite;

import dev.freshet.function.time.BucketFunctions;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.zone.ZoneRulesProvider;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A function of a date or an instant that is constant throughout each minute, hour, day, month, quarter or year.
 *
 * @param isStart says that it gives the start of just that unit
 */
record TimeBucket(Expression.Call call, Expression source, TimeUnitName unit, boolean isStart, ZoneId zone) {
    private static final List<TimeUnitName> FINEST_FIRST = List.of(
            TimeUnitName.MINUTE,
            TimeUnitName.HOUR,
            TimeUnitName.DAY,
            TimeUnitName.MONTH,
            TimeUnitName.QUARTER,
            TimeUnitName.YEAR);

    private static final Map<String, TimeUnitName> STARTS = Map.of(
            "toStartOfMinute", TimeUnitName.MINUTE,
            "toStartOfHour", TimeUnitName.HOUR,
            "toStartOfDay", TimeUnitName.DAY,
            "toDate", TimeUnitName.DAY,
            "toStartOfMonth", TimeUnitName.MONTH,
            "toStartOfQuarter", TimeUnitName.QUARTER,
            "toStartOfYear", TimeUnitName.YEAR);

    private static final Map<TimeUnitName, Set<String>> OTHERS = Map.of(
            TimeUnitName.MINUTE,
                    Set.of(
                            "toMinute",
                            "toStartOfFiveMinutes",
                            "toStartOfTenMinutes",
                            "toStartOfFifteenMinutes",
                            "timeSlot"),
            TimeUnitName.HOUR, Set.of("toHour"),
            TimeUnitName.DAY,
                    Set.of(
                            "toDayOfMonth",
                            "toDayOfYear",
                            "toDayOfWeek",
                            "toYYYYMMDD",
                            "toMonday",
                            "toStartOfWeek",
                            "toLastDayOfWeek",
                            "toWeek",
                            "toISOWeek",
                            "toISOYear",
                            "toStartOfISOYear"),
            TimeUnitName.MONTH, Set.of("toMonth", "toYYYYMM", "monthName", "toLastDayOfMonth"),
            TimeUnitName.QUARTER, Set.of("toQuarter"),
            TimeUnitName.YEAR, Set.of("toYear"));

    static Optional<TimeBucket> of(Expression expression) {
        List<Expression> sources = expression.children().stream()
                .filter(child -> !(child instanceof Expression.Literal))
                .toList();
        if (!(expression instanceof Expression.Call call)
                || sources.size() != 1
                || !Types.isTemporal(sources.get(0).type())) {
            return Optional.empty();
        }
        Expression source = sources.get(0);
        List<Expression> arguments = call.children();
        // Intervals that count from an origin of their own do not end where the calendar's units do.
        if (arguments.stream().filter(each -> Types.isTemporal(each.type())).count() > 1) {
            return Optional.empty();
        }
        Expression last = arguments.get(arguments.size() - 1);
        ZoneId zone = !(source.type().base() instanceof Type.Moment moment)
                ? ZoneOffset.UTC
                : last instanceof Expression.Literal literal
                                && literal.value() instanceof String name
                                && !name.isEmpty()
                        ? zoneOrUtc(name)
                        : moment.effectiveZone();
        TimeUnitName unit = STARTS.get(call.name());
        boolean isStart = true;
        if (call.name().equals("dateTrunc") && arguments.get(0) instanceof Expression.Literal name) {
            unit = Arrays.stream(TimeUnitName.values())
                    .filter(each -> each.name().equalsIgnoreCase(String.valueOf(name.value())))
                    .findFirst()
                    .orElse(null);
        } else if (call.name().equals("toStartOfInterval")
                && arguments.get(1) instanceof Expression.Literal count
                && count.type() instanceof Type.Interval interval) {
            unit = interval.unit();
            isStart = Long.valueOf(1).equals(count.value());
            if (unit == TimeUnitName.SECOND
                    && zone.normalized().equals(ZoneOffset.UTC)
                    && count.value() instanceof Long seconds
                    && seconds % 60 == 0) {
                // Grafana gives every interval in seconds.
                unit = seconds % 3600 == 0 ? TimeUnitName.HOUR : TimeUnitName.MINUTE;
            }
        } else if (unit == null) {
            unit = OTHERS.entrySet().stream()
                    .filter(entry -> entry.getValue().contains(call.name()))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElse(null);
            isStart = false;
        }
        if (unit == TimeUnitName.WEEK) {
            return Optional.of(new TimeBucket(call, source, TimeUnitName.DAY, false, zone.normalized()));
        }
        return unit != null && FINEST_FIRST.contains(unit)
                ? Optional.of(new TimeBucket(call, source, unit, isStart, zone.normalized()))
                : Optional.empty();
    }

    private static ZoneId zoneOrUtc(String name) {
        return ZoneRulesProvider.getAvailableZoneIds().contains(name) ? Types.zone(name) : ZoneOffset.UTC;
    }

    /**
     * Whether coarser buckets can be had from its value. Where clocks are moved, an instant may not name its bucket. One that is made of a
     * date has gained a zone, in which it would then be read.
     */
    boolean canBeKey() {
        return isStart && (Types.isDate(call.type()) || (Types.isMoment(source.type()) && zone.equals(ZoneOffset.UTC)));
    }

    /** This function, of a key's value in place of the source. */
    Optional<Expression> from(TimeBucket key, Column value) {
        if (!source.equals(key.source)
                || !zone.equals(key.zone)
                || FINEST_FIRST.indexOf(unit) < FINEST_FIRST.indexOf(key.unit)) {
            return Optional.empty();
        }
        if (key.movesTo1970() && !movesTo1970()) {
            return Optional.empty();
        }
        Expression bucket = movesTo1970() && Types.isDate(value.type())
                ? Expressions.apply(
                        "dayFrom1970",
                        value,
                        day -> BucketFunctions.dayFrom1970(day.value()).as(value.type()))
                : value;
        Expression result = Expressions.call(
                call.name(),
                call.children().stream()
                        .map(child -> child.equals(source) ? bucket : child)
                        .toList());
        return Optional.of(result).filter(each -> each.type().equals(call.type()));
    }

    /** Whether it puts the last hours of 1969 into a bucket of 1970. */
    private boolean movesTo1970() {
        return BucketFunctions.startsIn1969(source.type(), zone)
                && Types.isDate(call.type())
                && !call.name().matches("toDate|toLastDayOfMonth");
    }

    /** A range on the source as one on this key, if it ends just where a bucket does. */
    Optional<Expression> range(Comparison comparison, Column value) {
        String operator = comparison.operator();
        Object bound = comparison.constants().get(0);
        if (!comparison.subject().equals(source) || operator.matches("in|notIn")) {
            return Optional.empty();
        }
        // x > a is x >= the value after a, and x <= a is x < that value.
        boolean takesNext = operator.equals("greater") || operator.equals("lessOrEquals");
        ZonedDateTime edge;
        if (bound instanceof LocalDate date) {
            edge = date.plusDays(takesNext ? 1 : 0).atStartOfDay(zone);
        } else if (bound instanceof Instant instant
                && (!takesNext || source.type().base() instanceof Type.DateTime)) {
            edge = instant.plusSeconds(takesNext ? 1 : 0).atZone(zone);
        } else {
            return Optional.empty();
        }
        if (!isEdge(edge) || (movesTo1970() && !edge.toLocalDate().isAfter(LocalDate.EPOCH))) {
            return Optional.empty();
        }
        Expression start = new Expression.Literal(
                value.type().base(), Types.isDate(value.type()) ? edge.toLocalDate() : edge.toInstant());
        return Optional.of(Expressions.call(operator.startsWith("less") ? "less" : "greaterOrEquals", value, start));
    }

    private boolean isEdge(ZonedDateTime time) {
        LocalDateTime local = time.toLocalDateTime();
        LocalDate day = local.toLocalDate();
        LocalDateTime start = switch (unit) {
            case MINUTE -> local.truncatedTo(ChronoUnit.MINUTES);
            case HOUR -> local.truncatedTo(ChronoUnit.HOURS);
            case DAY -> day.atStartOfDay();
            case MONTH -> day.withDayOfMonth(1).atStartOfDay();
            case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay();
            default -> day.withDayOfYear(1).atStartOfDay();
        };
        // A clock that is set back across midnight enters the day twice.
        return start.equals(local)
                && time.minusHours(3).getOffset().equals(time.plusHours(3).getOffset());
    }
}
