package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.cast.Zones;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The start of the minute, day, month or other bucket that a date or an instant lies in, by its zone's wall clock. */
public final class BucketFunctions {
    private BucketFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("toMonday", 1, 2).revision(1).is(call -> dayOfWeek(local(call, 1), 0, 0));
        for (String unit : List.of("Month", "Quarter", "Year")) {
            table.scalar("toStartOf" + unit, 1, 2)
                    .revision(1)
                    .is(call -> Term.cast(
                                    Types.DATE,
                                    "date_trunc('" + unit.toLowerCase(Locale.ROOT) + "', %s)",
                                    local(call, 1))
                            .keepingNull());
        }
        table.scalar("toStartOfISOYear", 1, 2)
                .revision(1)
                .is(call -> notBefore1970(call, 1, Term.cast(Types.DATE, "date_trunc('isoyear', %s)", local(call, 1))));
        CalendarFunctions.part(table, "toLastDayOfMonth", Types.DATE, "last_day(%s)")
                .anyCase("last_day");
        Map.of("toStartOfWeek", 0, "toLastDayOfWeek", 6)
                .forEach((name, days) -> table.scalar(name, 1, 3).revision(1).is(call -> {
                    // Odd modes start on Monday, even ones on Sunday.
                    int shift = 1 - (CalendarFunctions.mode(call) & 1);
                    return dayOfWeek(local(call, 2), shift, days);
                }));
        table.scalar("toStartOfDay", 1, 2).is(call -> start(call, 1, TimeUnitName.DAY, 1));
        table.scalar("toStartOfHour", 1, 2).revision(1).is(call -> start(call, 1, TimeUnitName.HOUR, 1));
        Map.of(
                        "toStartOfMinute",
                        1,
                        "toStartOfFiveMinutes",
                        5,
                        "toStartOfFiveMinute",
                        5,
                        "toStartOfTenMinutes",
                        10,
                        "toStartOfFifteenMinutes",
                        15,
                        "timeSlot",
                        30)
                .forEach((name, minutes) ->
                        table.scalar(name, 1, 2).revision(1).is(call -> start(call, 1, TimeUnitName.MINUTE, minutes)));
        Map.of("toStartOfSecond", 0, "toStartOfMillisecond", 3, "toStartOfMicrosecond", 6)
                .forEach((name, precision) -> table.scalar(name, 1, 2).is(call -> {
                    call.get(0, Type.DateTime64.class::isInstance, "a DateTime64");
                    Term time = CalendarFunctions.inZone(call, 1);
                    Type.Moment own = (Type.Moment) time.type();
                    return Casts.to(
                            Casts.to(time, new Type.DateTime64(precision, own.zone())),
                            new Type.DateTime64(Math.max(precision, own.precision()), own.zone()));
                }));
        table.scalar("timeSlots", 2, 3).is(BucketFunctions::slots);
        table.scalar("toStartOfInterval", 2, 4).revision(1).is(call -> {
            Type.Interval interval = (Type.Interval)
                    call.get(1, Type.Interval.class::isInstance, "an INTERVAL").type();
            if (call.constantLong(1) < 1) {
                throw new QueryException(ARGUMENT_OUT_OF_BOUND, "The interval of toStartOfInterval must be positive");
            }
            if (call.size() > 2 && Types.isTemporal(call.type(2))) {
                return fromOrigin(call, interval.unit(), call.constantLong(1));
            }
            call.requireCount(2, 3);
            return start(call, 2, interval.unit(), call.constantLong(1));
        });
        table.scalar("dateTrunc", 2, 3).revision(1).anyCase("date_trunc").is(call -> {
            TimeUnitName unit = DateArithmeticFunctions.unit(call);
            Invocation rest = call.withoutFirst();
            Term start = start(rest, 1, unit, 1);
            boolean wide = rest.type(0) instanceof Type.DateTime64 || rest.type(0) == Types.DATE32;
            return !wide || start.type() instanceof Type.DateTime64
                    ? start
                    : start.as(
                            start.type() instanceof Type.Moment moment
                                    ? new Type.DateTime64(0, moment.zone())
                                    : Types.DATE32);
        });
    }

    /** Whether the first instants of the type lie on 1969-12-31 in the zone. Their weeks, months and years then start in 1970. */
    public static boolean startsIn1969(Type type, ZoneId zone) {
        return type.base() instanceof Type.DateTime
                && zone.getRules().getOffset(Instant.EPOCH).getTotalSeconds() < 0;
    }

    /** The day that stands for a day or a wall clock of such a type, where the start of a period is wanted. */
    public static Term dayFrom1970(Primitive local) {
        return Term.cast(Types.DATE, local)
                .let(day -> Term.of(
                        Types.DATE, "CASE WHEN %1 = DATE '1969-12-31' THEN DATE '1970-01-01' ELSE %1 END", day));
    }

    private static Primitive local(Invocation call, int zoneIndex) {
        Primitive local = CalendarFunctions.local(call, zoneIndex);
        ZoneId zone = CalendarFunctions.zone(call, zoneIndex);
        return zone != null && startsIn1969(call.type(0), zone)
                ? dayFrom1970(local).value()
                : local;
    }

    /** Keeps the start of a period within its type, if that has no values before 1970 and the argument is none either. */
    private static Term notBefore1970(Invocation call, int zoneIndex, Term start) {
        if (call.type(0) != Types.DATE && !(call.type(0) instanceof Type.DateTime)) {
            return start.keepingNull();
        }
        Primitive value = Types.isDate(start.type())
                ? Primitive.of("CAST(%s AS DATE)", local(call, zoneIndex))
                : call.get(0).value();
        return Term.of(
                        start.type(),
                        "greatest(%1, CASE WHEN %2 >= %3 THEN %3 END)",
                        start,
                        value,
                        Term.defaultOf(start.type()))
                .keepingNull();
    }

    /** * A day of the week that starts {@code shift} days before Monday. The default of Date and DateTime lies in a week that
     * starts before both types do, so the days from 1970 on get no earlier one.
     */
    private static Term dayOfWeek(Primitive local, int shift, int days) {
        return Term.cast(Types.DATE, "%s", local)
                .let(day -> Term.of(
                        Types.DATE,
                        "CASE WHEN %1 >= DATE '1970-01-01' AND %1 <= %2 THEN DATE '1970-01-01' ELSE date_trunc('week', %1 + %3)::DATE + %4 END",
                        day,
                        LocalDate.EPOCH.plusDays(days == 0 ? 3 - shift : -1),
                        shift,
                        days - shift))
                .keepingNull();
    }

    private static Term start(Invocation call, int zoneIndex, TimeUnitName unit, long count) {
        Type.DateTime type = new Type.DateTime(CalendarFunctions.zone(call, zoneIndex));
        boolean givesDate = unit.compareTo(TimeUnitName.DAY) > 0;
        Primitive local = givesDate ? local(call, zoneIndex) : CalendarFunctions.local(call, zoneIndex);
        Term day = givesDate
                ? Term.cast(Types.DATE, local)
                : Term.of(Types.DATE, TimeConversions.day(CalendarFunctions.inZone(call, zoneIndex)));
        Term start = switch (unit) {
            case NANOSECOND, MICROSECOND, MILLISECOND -> {
                int precision = unit.precision();
                Term time = call.get(0, Type.DateTime64.class::isInstance, "a DateTime64");
                yield TimeConversions.fromTicks(
                        multiple(TimeConversions.ticks(time, precision), count),
                        new Type.DateTime64(precision, type.zone()));
            }
            case SECOND, MINUTE -> {
                Term time = call.get(0, Types::isMoment, "a DateTime");
                long seconds = unit == TimeUnitName.MINUTE ? count * 60 : count;
                Primitive ticks = TimeConversions.ticks(time, 0);
                // As in ClickHouse, buckets count from 1970, but from midnight in a zone with an odd offset.
                if (seconds == 1 || Zones.isAligned(type.effectiveZone(), seconds % 60 == 0 ? 60 : 3600)) {
                    yield TimeConversions.fromTicks(multiple(ticks, seconds), type);
                }
                Primitive midnight = TimeConversions.ticks(TimeConversions.startOfDay(day.value(), type), 0);
                yield TimeConversions.fromTicks(Primitive.of("(%1 - (%1 - %2) % %3)", ticks, midnight, seconds), type);
            }
            case HOUR -> {
                Term time = call.get(0, Types::isMoment, "a DateTime");
                if (!type.isUtc()) {
                    yield Zones.START_OF_HOURS.on(
                            type, TimeConversions.inMicroseconds(time), Zones.key(type.effectiveZone()), count);
                }
                yield count == 1
                        ? TimeConversions.fromTicks(
                                Primitive.of(
                                        "(%1 - minute(%2) * 60 - second(%2))", TimeConversions.ticks(time, 0), local),
                                type)
                        : TimeConversions.fromLocal(
                                Primitive.of("(%1 + to_hours(hour(%2) // %3 * %3))", day, local, count), type);
            }
            case DAY -> TimeConversions.startOfDay(count == 1 ? day.value() : days(day, LocalDate.EPOCH, count), type);
            case WEEK -> Term.of(Types.DATE, days(day, LocalDate.of(1970, 1, 5), count * 7));
            case MONTH, QUARTER ->
                count == 1 && unit == TimeUnitName.MONTH
                        ? Term.cast(Types.DATE, "date_trunc('month', %s)", local)
                        : Term.cast(
                                Types.DATE,
                                "DATE '1900-01-01' + to_months(%s::INTEGER)",
                                multiple(
                                        Primitive.of("((year(%1) - 1900) * 12 + month(%1) - 1)", local),
                                        unit == TimeUnitName.QUARTER ? count * 3 : count));
            case YEAR -> Term.of(Types.DATE, "make_date(%s, 1, 1)", multiple(Primitive.call("year", local), count));
        };
        // Only a bucket that 1970 does not start with can reach back beyond it.
        int offset = type.effectiveZone().getRules().getOffset(Instant.EPOCH).getTotalSeconds();
        boolean reachesBack = switch (unit) {
            case SECOND -> offset % count != 0;
            case MINUTE -> offset % (count * 60) != 0;
            case HOUR -> offset != 0 && (count > 1 || offset % 3600 != 0);
            case WEEK -> true;
            case MONTH, QUARTER, YEAR -> count > 1;
            default -> false;
        };
        return reachesBack ? notBefore1970(call, zoneIndex, start) : start.keepingNull();
    }

    /** The starts of the slots, half an hour long unless a size is given, that a span of seconds touches. */
    private static Term slots(Invocation call) {
        Term start = call.get(0, Type.DateTime.class::isInstance, "a DateTime");
        long size = call.size() > 2 ? call.constantLong(2) : 1800;
        if (size < 1) {
            throw new QueryException(ILLEGAL_COLUMN, "The slots of timeSlots must be longer than 0");
        }
        Primitive seconds = TimeConversions.ticks(start, 0);
        return Term.of(
                new Type.Array(start.type()),
                "list_transform(range(%1 // %2, (%1 + %3) // %2 + 1), lambda slot: %4)",
                seconds,
                size,
                Casts.to(Casts.to(call.integer(1), Types.UINT32), Types.INT64),
                TimeConversions.fromTicks(Primitive.of("(slot * %s)", size), (Type.Moment) start.type()));
    }

    /** Buckets that follow each other from an origin. Those of days and less have a fixed length, whatever the clocks do. */
    private static Term fromOrigin(Invocation call, TimeUnitName unit, long count) {
        Term time = CalendarFunctions.inZone(call, 3);
        Term origin = call.get(2, type -> type.getClass() == time.type().getClass(), "the type of the first argument")
                .as(time.type());
        if (time.type() instanceof Type.DateTime64 || unit.precision() > 0) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "toStartOfInterval takes an origin only for a Date or a DateTime");
        }
        if (unit.compareTo(TimeUnitName.DAY) < 0) {
            call.get(0, Types::isMoment, "a DateTime");
        }
        Term start;
        if (unit == TimeUnitName.MONTH || unit == TimeUnitName.QUARTER || unit == TimeUnitName.YEAR) {
            long months = count * (unit == TimeUnitName.YEAR ? 12 : unit == TimeUnitName.QUARTER ? 3 : 1);
            Term whole = call.call("age", Term.constant(Types.STRING, "month"), origin, time);
            start = call.call("addMonths", origin, Term.of(Types.INT64, multiple(whole.value(), months)));
        } else {
            long seconds = count
                    * switch (unit) {
                        case WEEK -> 604_800;
                        case DAY -> 86_400;
                        case HOUR -> 3600;
                        case MINUTE -> 60;
                        default -> 1;
                    };
            Type.DateTime clock = new Type.DateTime(CalendarFunctions.zone(call, 3));
            Primitive from = TimeConversions.ticks(Casts.to(origin, clock), 0);
            Primitive passed = Primitive.of("(%s - %s)", TimeConversions.ticks(Casts.to(time, clock), 0), from);
            start = Casts.to(
                    TimeConversions.fromTicks(Primitive.of("(%s + %s)", from, multiple(passed, seconds)), clock),
                    time.type());
        }
        return Term.of(
                start.type(),
                "CASE WHEN %s > %s THEN %s ELSE %s END",
                origin,
                time,
                Primitive.failure(BAD_ARGUMENTS, "The origin of toStartOfInterval must not be after the time"),
                start);
    }

    private static Primitive multiple(Primitive bigint, long of) {
        return of == 1 ? bigint : Operator.MULTIPLY.of(TimeConversions.floorDivide(bigint, of), of);
    }

    private static Primitive days(Term day, LocalDate origin, long count) {
        return Primitive.of("%s + %s::INTEGER", origin, multiple(Operator.SUBTRACT.of(day, origin), count));
    }
}
