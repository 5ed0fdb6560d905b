package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.cast.Zones;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The parts of a date or an instant. Each function takes a time zone as its last argument. */
public final class CalendarFunctions {
    private CalendarFunctions() {}

    public static void declare(Functions.Registry table) {
        part(table, "toYear", Types.UINT16, "year(%s)").anyCase("year");
        part(table, "toQuarter", Types.UINT8, "quarter(%s)").anyCase("quarter");
        part(table, "toMonth", Types.UINT8, "month(%s)").anyCase("month");
        part(table, "toDayOfMonth", Types.UINT8, "day(%s)").anyCase("day", "dayOfMonth");
        part(table, "toDayOfYear", Types.UINT16, "dayofyear(%s)").anyCase("dayOfYear");
        part(table, "toHour", Types.UINT8, "hour(%s)").anyCase("hour");
        part(table, "toMinute", Types.UINT8, "minute(%s)").anyCase("minute");
        part(table, "toSecond", Types.UINT8, "second(%s)").anyCase("second");
        table.scalar("toMillisecond", 1, 2).anyCase("millisecond").is(call -> {
            call.get(0, Types::isMoment, "a DateTime");
            return Term.cast(Types.UINT16, "millisecond(%s) % 1000", local(call, 1))
                    .keepingNull();
        });
        part(table, "toISOWeek", Types.UINT8, "week(%s)");
        part(table, "toISOYear", Types.UINT16, "isoyear(%s)");
        part(table, "toYYYYMM", Types.UINT32, "year(%1) * 100 + month(%1)");
        part(table, "toYYYYMMDD", Types.UINT32, "year(%1) * 10000 + month(%1) * 100 + day(%1)");
        part(table, "toYYYYMMDDhhmmss", Types.UINT64, "strftime(%s, '%Y%m%d%H%M%S')");
        part(table, "monthName", Types.STRING, "monthname(%s)");
        // Modes 0 and 1 start on Monday, 2 and 3 on Sunday; 1 and 2 count from zero.
        table.scalar("toDayOfWeek", 1, 3)
                .anyCase("dayOfWeek")
                .is(call -> Term.cast(
                                Types.UINT8,
                                List.of("isodow(%s)", "isodow(%s) - 1", "dayofweek(%s)", "dayofweek(%s) + 1")
                                        .get(mode(call) & 3),
                                local(call, 2))
                        .keepingNull());
        part(table, "toRelativeYearNum", Types.UINT16, "year(%s)");
        part(table, "toRelativeQuarterNum", Types.UINT32, "year(%1) * 4 + quarter(%1) - 1");
        part(table, "toRelativeMonthNum", Types.UINT32, "year(%1) * 12 + month(%1)");
        part(table, "toRelativeWeekNum", Types.UINT32, "(CAST(%1 AS DATE) - DATE '1970-01-01' + 8 - isodow(%1)) // 7");
        part(table, "toRelativeDayNum", Types.UINT32, "CAST(%s AS DATE) - DATE '1970-01-01'");
        Map.of("Second", 1, "Minute", 60, "Hour", 3600)
                .forEach((unit, seconds) ->
                        table.scalar("toRelative" + unit + "Num", 1, 2).is(call -> periods(call, seconds)));
        part(table, "toDaysInMonth", Types.UINT8, "day(last_day(%s))");

        table.scalar("toTimeZone", 2).alias("toTimezone").is(call -> {
            call.get(0, Types::isMoment, "a DateTime");
            return inZone(call, 1);
        });
        table.scalar("timezoneOf", 1).alias("timeZoneOf").is(call -> {
            Type.Moment type =
                    (Type.Moment) call.get(0, Types::isMoment, "a DateTime").type();
            return Term.constant(Types.STRING, Objects.toString(type.zone(), "UTC"));
        });
        table.scalar("timezoneOffset", 1).alias("timeZoneOffset").is(call -> {
            Term time = call.get(0, Types::isMoment, "a DateTime");
            return Term.cast(
                            Types.INT32,
                            "(epoch_us(%s) - %s) // 1000000",
                            TimeConversions.local(time),
                            TimeConversions.ticks(time, 6))
                    .keepingNull();
        });
        table.scalar("toUnixTimestamp", 1, 2)
                .is(call -> Types.isNumber(call.type(0))
                        ? Casts.to(call.get(0), Types.UINT32)
                        : Term.cast(
                                        Types.UINT32,
                                        "%s",
                                        Casts.to(Casts.to(call.get(0), new Type.DateTime(zone(call, 1))), Types.INT64))
                                .keepingNull());
        Map.of("Second", 0, "Milli", 3, "Micro", 6, "Nano", 9).forEach((unit, precision) -> {
            table.scalar("toUnixTimestamp64" + unit, 1)
                    .is(call -> Term.of(
                                    Types.INT64,
                                    TimeConversions.ticks(call.get(0, Types::isMoment, "a DateTime64"), precision))
                            .keepingNull());
            table.scalar("fromUnixTimestamp64" + unit, 1, 2)
                    .is(call -> TimeConversions.fromAnyTicks(
                            Casts.to(call.integer(0), Types.INT64).value(),
                            new Type.DateTime64(precision, zone(call, 1))));
        });
        table.scalar("makeDate", 3)
                .anyCase()
                .is(call -> makeDate(call, Types.DATE, 1970, 2149)
                        .let(date -> Term.of(
                                Types.DATE,
                                "CASE WHEN %1 > %2 THEN DATE '1970-01-01' ELSE %1 END",
                                date,
                                Ranges.lastDate(Types.DATE))));
        table.scalar("makeDate32", 3).is(call -> makeDate(call, Types.DATE32, 1900, 2299));
        table.scalar("makeDateTime", 6, 7).is(CalendarFunctions::makeDateTime);
    }

    /** The whole periods since 1970. Where a zone's hours do not start with those of UTC, ClickHouse counts them from its midnight. */
    private static Term periods(Invocation call, int seconds) {
        Type.DateTime type = new Type.DateTime(zone(call, 1));
        if (seconds == 3600 && !Zones.isAligned(type.effectiveZone(), seconds)) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "toRelativeHourNum is not supported in a zone whose offset is not in whole hours");
        }
        call.temporal(0);
        return Term.cast(Types.UINT32, "%s // %s", TimeConversions.ticks(Casts.to(inZone(call, 1), type), 0), seconds)
                .keepingNull();
    }

    /** A time outside the type's range saturates, and a part outside its own gives the first time. */
    private static Term makeDateTime(Invocation call) {
        Object[] parts = numbers(call, 6);
        Type.DateTime type = new Type.DateTime(zone(call, 6));
        Term time = TimeConversions.fromLocal(
                Primitive.of(
                        "make_date(least(%s, 2107), %s, 1) + to_seconds((%s - 1) * 86400 + %s * 3600 + %s * 60 + %s)",
                        parts),
                type);
        Primitive isValid = Primitive.of(
                "%s >= 1900 AND %s BETWEEN 1 AND 12 AND %s BETWEEN 1 AND 31 AND %s BETWEEN 0 AND 99 AND %s BETWEEN 0 AND 99 AND %s BETWEEN 0 AND 99",
                parts);
        return Casts.to(
                Term.of(Types.INT64, "CASE WHEN %s THEN %s ELSE 0 END", isValid, TimeConversions.ticks(time, 0)), type);
    }

    private static Object[] numbers(Invocation call, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> Casts.to(call.number(i), Types.INT64))
                .toArray();
    }

    static int mode(Invocation call) {
        return call.size() > 1 ? (int) call.constantLong(1) : 0;
    }

    /** The zone that an optional argument names, or else that of the first argument. */
    public static @Nullable ZoneId zone(Invocation call, int index) {
        if (call.size() > index && !call.constantString(index).isEmpty()) {
            return Types.zone(call.constantString(index));
        }
        return call.size() > 0 && call.type(0) instanceof Type.Moment moment && moment.zone() != null
                ? moment.zone()
                : call.environment().zone();
    }
    /** The first argument, seen in the zone that an optional later argument names. */
    public static Term inZone(Invocation call, int zoneIndex) {
        ZoneId zone = zone(call, zoneIndex);
        return call.type(0) instanceof Type.Moment moment ? call.get(0).as(moment.withZone(zone)) : call.get(0);
    }

    /** The first argument's wall clock. */
    static Primitive local(Invocation call, int zoneIndex) {
        call.temporal(0);
        return TimeConversions.local(inZone(call, zoneIndex));
    }

    static ScalarFunction part(Functions.Registry table, String name, Type type, String pattern) {
        return table.scalar(name, 1, 2)
                .is(call -> Term.cast(type, pattern, local(call, 1)).keepingNull());
    }

    /** A day past the month's end runs into the next month. Anything else out of range gives 1970-01-01. */
    private static Term makeDate(Invocation call, Type type, int firstYear, int lastYear) {
        Object[] parts = numbers(call, 3);
        return Term.of(
                type,
                "CASE WHEN %1 BETWEEN %4 AND %5 AND %2 BETWEEN 1 AND 12 AND %3 BETWEEN 1 AND 31 THEN make_date(%1, %2, 1) + %3::INTEGER - 1 ELSE DATE '1970-01-01' END",
                parts[0],
                parts[1],
                parts[2],
                firstYear,
                lastYear);
    }
}
