package dev.freshet.function;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.Map;

/** The parts of a date or an instant, and the starts of its buckets. Each takes a time zone as its last argument. */
final class CalendarFunctions {
    private CalendarFunctions() {}

    static void declare(Functions.Registry table) {
        part(table, "toYear", Types.UINT16, "year(%s)").anyCase("year");
        part(table, "toQuarter", Types.UINT8, "quarter(%s)").anyCase("quarter");
        part(table, "toMonth", Types.UINT8, "month(%s)").anyCase("month");
        part(table, "toDayOfMonth", Types.UINT8, "day(%s)").anyCase("day", "dayOfMonth");
        part(table, "toDayOfYear", Types.UINT16, "dayofyear(%s)").anyCase("dayOfYear");
        part(table, "toDayOfWeek", Types.UINT8, "isodow(%s)").anyCase("dayOfWeek");
        part(table, "toHour", Types.UINT8, "hour(%s)").anyCase("hour");
        part(table, "toMinute", Types.UINT8, "minute(%s)").anyCase("minute");
        part(table, "toSecond", Types.UINT8, "second(%s)").anyCase("second");
        part(table, "toYYYYMM", Types.UINT32, "year(%s) * 100 + month(%s)");
        part(table, "toYYYYMMDD", Types.UINT32, "year(%s) * 10000 + month(%s) * 100 + day(%s)");
        part(table, "toMonday", Types.DATE, "date_trunc('week', %s)");
        part(table, "toStartOfMonth", Types.DATE, "date_trunc('month', %s)");
        part(table, "toStartOfQuarter", Types.DATE, "date_trunc('quarter', %s)");
        part(table, "toStartOfYear", Types.DATE, "date_trunc('year', %s)");
        table.scalar("toStartOfDay").takes(1, 2).is(call -> {
            Term time = inZone(call, 1);
            call.temporal(0);
            ZoneId zone = call.size() > 1
                    ? Types.zone(call.constantString(1))
                    : time.type() instanceof Type.Moment moment ? moment.zone() : null;
            return TimeConversions.fromLocal(
                            "CAST(" + TimeConversions.local(time) + " AS DATE)", new Type.DateTime(zone))
                    .keepingNull();
        });
        Map.of("toStartOfMinute", 60, "toStartOfHour", 3600)
                .forEach((name, seconds) -> table.scalar(name).takes(1, 2).is(call -> {
                    call.get(0, Types::isMoment, "a DateTime");
                    Term time = inZone(call, 1);
                    // Subtracting from the instant keeps the two runs of a repeated hour apart.
                    return TimeConversions.fromTicks(
                                    "(%s - epoch_us(%s) // 1000000 %% %d)"
                                            .formatted(
                                                    TimeConversions.ticks(time, 0),
                                                    TimeConversions.local(time),
                                                    seconds),
                                    new Type.DateTime(((Type.Moment) time.type()).zone()))
                            .keepingNull();
                }));
    }

    /** The first argument, seen in the zone that an optional later argument names. */
    static Term inZone(Invocation call, int zoneIndex) {
        if (call.size() <= zoneIndex) {
            return call.get(0);
        }
        ZoneId zone = Types.zone(call.constantString(zoneIndex));
        if (Types.isNumber(call.type(0))) {
            return Casts.to(call.get(0), new Type.DateTime(zone));
        }
        return call.type(0) instanceof Type.Moment moment ? call.get(0).as(moment.withZone(zone)) : call.get(0);
    }

    private static ScalarFunction part(Functions.Registry table, String name, Type type, String pattern) {
        ScalarFunction function = table.scalar(name).takes(1, 2);
        function.is(call -> {
            call.temporal(0);
            return Term.cast(type, pattern.replace("%s", TimeConversions.local(inZone(call, 1))))
                    .keepingNull();
        });
        return function;
    }
}
