package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Quoting;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Adding units to dates and instants, and counting the units between two. */
public final class DateArithmeticFunctions {
    private DateArithmeticFunctions() {}

    public static void declare(Functions.Registry table) {
        for (TimeUnitName unit : TimeUnitName.values()) {
            table.scalar("add" + unit.title() + "s", 2, 3)
                    .is(call -> shift(start(call), unit, call.number(1), false, call));
            table.scalar("subtract" + unit.title() + "s", 2, 3)
                    .is(call -> shift(start(call), unit, call.number(1), true, call));
        }
        Map.of("Add", false, "Sub", true)
                .forEach((verb, subtract) -> table.scalar("date" + verb, 2, 3)
                        .anyCase("date_" + verb, "timestamp" + verb, "timestamp_" + verb, verb + "Date")
                        .is(call -> call.size() == 3
                                ? shift(call.get(2), unit(call), call.number(1), subtract, call)
                                : call.call(subtract ? "minus" : "plus", call.get(0), call.get(1))));
        table.scalar("dateDiff", 3, 4)
                .anyCase("date_diff", "timestampDiff", "timestamp_diff")
                .is(call -> boundaries(unit(call), side(call, 1), side(call, 2)).keepingNull());
        table.scalar("age", 3, 4).is(call -> age(unit(call), side(call, 1), side(call, 2)));
    }

    /** The first argument, in the zone that a third names. */
    private static Term start(Invocation call) {
        if (call.size() > 2) {
            call.get(0, Types::isMoment, "a DateTime, as a zone follows");
        }
        return CalendarFunctions.inZone(call, 2);
    }

    static TimeUnitName unit(Invocation call) {
        String word = call.constantString(0);
        return TimeUnitName.find(
                        switch (word.toLowerCase(Locale.ROOT)) {
                            case "ns" -> "nanosecond";
                            case "us", "u" -> "microsecond";
                            case "ms" -> "millisecond";
                            case "s", "ss" -> "second";
                            case "mi", "n" -> "minute";
                            case "h", "hh" -> "hour";
                            case "d", "dd" -> "day";
                            case "wk", "ww" -> "week";
                            case "m", "mm" -> "month";
                            case "q", "qq" -> "quarter";
                            case "yy", "yyyy" -> "year";
                            default -> word;
                        })
                .orElseThrow(() -> new QueryException(
                        BAD_ARGUMENTS, "Function %s knows no unit %s".formatted(call.name(), Quoting.string(word))));
    }

    private static Term shift(Term time, TimeUnitName unit, Term count, boolean subtract, Invocation call) {
        Term start = Types.isString(time.type())
                ? Casts.to(time, new Type.DateTime64(3, call.environment().zone()))
                : time;
        if (!Types.isTemporal(start.type())) {
            throw call.illegalTypes();
        }
        return TimeArithmetic.shift(
                start, unit, count, subtract, call.environment().zone());
    }

    /** An argument as an instant in its zone. A date is its midnight. */
    private static Term side(Invocation call, int index) {
        Term time = call.temporal(index);
        ZoneId zone = call.size() > 3
                ? Types.zone(call.constantString(3))
                : time.type() instanceof Type.Moment moment
                        ? moment.zone()
                        : call.environment().zone();
        return time.type() instanceof Type.Moment moment
                ? time.as(moment.withZone(zone))
                : Casts.to(time, new Type.DateTime64(0, zone));
    }

    /** How many starts of the unit lie between the two. */
    private static Term boundaries(TimeUnitName unit, Term from, Term to) {
        return Term.of(Types.INT64, "%s - %s", ordinal(unit, to), ordinal(unit, from));
    }

    private static Primitive ordinal(TimeUnitName unit, Term time) {
        Primitive local = TimeConversions.local(time);
        Primitive day = Primitive.of("%s::DATE - DATE '1970-01-05'", local);
        return switch (unit) {
            case NANOSECOND, MICROSECOND, MILLISECOND, SECOND -> TimeConversions.ticks(time, unit.precision());
            case MINUTE -> TimeConversions.floorDivide(TimeConversions.ticks(time, 0), 60);
            case HOUR ->
                TimeConversions.floorDivide(
                        Primitive.of("(%s - minute(%s) * 60)", TimeConversions.ticks(time, 0), local), 3600);
            case DAY -> day;
            case WEEK -> TimeConversions.floorDivide(day, 7);
            case MONTH -> Primitive.of("(year(%1) * 12 + month(%1))", local);
            case QUARTER -> Primitive.of("(year(%1) * 4 + quarter(%1))", local);
            case YEAR -> Primitive.call("year", local);
        };
    }

    /** How many whole units lie between the two. */
    private static Term age(TimeUnitName unit, Term from, Term to) {
        Primitive first = TimeConversions.local(from);
        Primitive second = TimeConversions.local(to);
        if (unit.compareTo(TimeUnitName.MONTH) >= 0) {
            // A month is not whole while the later day and time of the month have not been reached.
            UnaryOperator<Primitive> inMonth =
                    local -> Primitive.of("(epoch_us(%1) - epoch_us(date_trunc('month', %1)))", local);
            return boundaries(TimeUnitName.MONTH, from, to)
                    .let(months -> Term.of(
                            Types.INT64,
                            "((%1 - CASE WHEN %1 > 0 AND %2 < %3 THEN 1 WHEN %1 < 0 AND %2 > %3 THEN -1 ELSE 0 END) // %4)",
                            months,
                            inMonth.apply(second),
                            inMonth.apply(first),
                            unit == TimeUnitName.MONTH ? 1 : unit == TimeUnitName.QUARTER ? 3 : 12));
        }
        if (unit == TimeUnitName.NANOSECOND) {
            return boundaries(unit, from, to);
        }
        if (unit.compareTo(TimeUnitName.DAY) < 0
                && Math.max(((Type.Moment) from.type()).precision(), ((Type.Moment) to.type()).precision()) > 6) {
            return Term.of(
                    Types.INT64,
                    "%s // %s",
                    boundaries(TimeUnitName.NANOSECOND, from, to),
                    unit.countOf(TimeUnitName.NANOSECOND).orElseThrow());
        }
        long micros = unit.countOf(TimeUnitName.MICROSECOND).orElseThrow();
        return unit.compareTo(TimeUnitName.DAY) >= 0
                ? Term.of(Types.INT64, "((epoch_us(%s) - epoch_us(%s)) // %s)", second, first, micros)
                : Term.of(Types.INT64, "%s // %s", boundaries(TimeUnitName.MICROSECOND, from, to), micros);
    }
}
