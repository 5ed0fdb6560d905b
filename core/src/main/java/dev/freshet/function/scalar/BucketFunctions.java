package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;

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
import java.time.LocalDate;
import java.util.Map;

/** The start of the minute, day, month or other bucket that a date or an instant lies in, by its zone's wall clock. */
final class BucketFunctions {
    private BucketFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("toMonday", 1, 2).is(call -> dayOfWeek(CalendarFunctions.local(call, 1), 0, 0));
        CalendarFunctions.part(table, "toStartOfMonth", Types.DATE, "date_trunc('month', %s)");
        CalendarFunctions.part(table, "toStartOfQuarter", Types.DATE, "date_trunc('quarter', %s)");
        CalendarFunctions.part(table, "toStartOfYear", Types.DATE, "date_trunc('year', %s)");
        CalendarFunctions.part(table, "toStartOfISOYear", Types.DATE, "date_trunc('isoyear', %s)");
        CalendarFunctions.part(table, "toLastDayOfMonth", Types.DATE, "last_day(%s)")
                .anyCase("last_day");
        Map.of("toStartOfWeek", 0, "toLastDayOfWeek", 6)
                .forEach((name, days) -> table.scalar(name, 1, 3).is(call -> {
                    // Odd modes start on Monday, even ones on Sunday.
                    int shift = 1 - (CalendarFunctions.mode(call) & 1);
                    return dayOfWeek(CalendarFunctions.local(call, 2), shift, days);
                }));
        table.scalar("toStartOfDay", 1, 2).is(call -> start(call, 1, TimeUnitName.DAY, 1));
        table.scalar("toStartOfHour", 1, 2).is(call -> start(call, 1, TimeUnitName.HOUR, 1));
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
                        table.scalar(name, 1, 2).is(call -> start(call, 1, TimeUnitName.MINUTE, minutes)));
        Map.of("toStartOfSecond", 0, "toStartOfMillisecond", 3, "toStartOfMicrosecond", 6)
                .forEach((name, precision) -> table.scalar(name, 1, 2).is(call -> {
                    call.get(0, Type.DateTime64.class::isInstance, "a DateTime64");
                    Term time = CalendarFunctions.inZone(call, 1);
                    Type.Moment own = (Type.Moment) time.type();
                    return Casts.to(
                            Casts.to(time, new Type.DateTime64(precision, own.zone())),
                            new Type.DateTime64(Math.max(precision, own.precision()), own.zone()));
                }));
        table.scalar("toStartOfInterval", 2, 3).is(call -> {
            Type.Interval interval = (Type.Interval)
                    call.get(1, Type.Interval.class::isInstance, "an INTERVAL").type();
            if (call.constantLong(1) < 1) {
                throw new QueryException(ARGUMENT_OUT_OF_BOUND, "The interval of toStartOfInterval must be positive");
            }
            return start(call, 2, interval.unit(), call.constantLong(1));
        });
        table.scalar("dateTrunc", 2, 3).anyCase("date_trunc").is(call -> {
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

    /**
     * A day of the week that starts {@code shift} days before Monday. The default of Date and DateTime lies in a week that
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
        Primitive local = CalendarFunctions.local(call, zoneIndex);
        Term day = Term.of(Types.DATE, "CAST(%s AS DATE)", local);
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
                    yield Term.of(
                            type,
                            "make_timestamp(freshet_start_of_hours(%s, %s, %s))",
                            TimeConversions.ticks(time, 6),
                            count,
                            Zones.key(type.effectiveZone()));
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
                Term.cast(
                        Types.DATE,
                        "DATE '1900-01-01' + to_months(%s::INTEGER)",
                        multiple(
                                Primitive.of("((year(%1) - 1900) * 12 + month(%1) - 1)", local),
                                unit == TimeUnitName.QUARTER ? count * 3 : count));
            case YEAR -> Term.of(Types.DATE, "make_date(%s, 1, 1)", multiple(Primitive.call("year", local), count));
        };
        return start.keepingNull();
    }

    private static Primitive multiple(Primitive bigint, long of) {
        return of == 1 ? bigint : Operator.MULTIPLY.of(TimeConversions.floorDivide(bigint, of), of);
    }

    private static Primitive days(Term day, LocalDate origin, long count) {
        return Primitive.of("%s + %s::INTEGER", origin, multiple(Operator.SUBTRACT.of(day, origin), count));
    }
}
