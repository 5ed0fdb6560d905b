package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;

import dev.freshet.collect.Lists;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Dates and instants from numbers that spell or count them, and with one of their parts replaced. */
public final class DateNumberFunctions {
    private static final LocalDate YEAR_ZERO = LocalDate.of(0, 1, 1);
    private static final LocalDate MODIFIED_JULIAN_START = LocalDate.of(1858, 11, 17);
    private static final Type.DateTime64 MILLISECONDS = new Type.DateTime64(3, null);

    /** A Snowflake ID has the milliseconds above this many bits. */
    private static final int SNOWFLAKE_SHIFT = 22;

    private static final List<String> PARTS = List.of("Year", "Month", "Day", "Hour", "Minute", "Second");

    private DateNumberFunctions() {}

    public static void declare(Functions.Registry table) {
        CalendarFunctions.part(table, "toYearNumSinceEpoch", Types.UINT16, "year(%s) - 1970");
        CalendarFunctions.part(table, "toMonthNumSinceEpoch", Types.UINT32, "(year(%1) - 1970) * 12 + month(%1) - 1");
        Map.of("Micro", 6, "Nano", 9)
                .forEach((unit, digits) -> table.scalar("to" + unit + "second", 1, 2)
                        .anyCase(unit + "second")
                        .is(call -> Term.cast(
                                Types.UINT32,
                                "(%1 % %2 + %2) % %2",
                                TimeConversions.ticks(call.get(0, Types::isMoment, "a DateTime"), digits),
                                TimeConversions.power(digits))));
        table.scalar("toStartOfNanosecond", 1, 2)
                .is(call -> Casts.to(
                        call.get(0, Type.DateTime64.class::isInstance, "a DateTime64"),
                        new Type.DateTime64(9, CalendarFunctions.zone(call, 1))));
        table.scalar("toDaysSinceYearZero", 1, 2)
                .anyCase("to_days")
                .is(call -> Term.cast(Types.UINT32, "%s::DATE - %s", CalendarFunctions.local(call, 1), YEAR_ZERO));
        table.scalar("fromDaysSinceYearZero", 1)
                .anyCase("from_days")
                .is(call -> afterDays(call, YEAR_ZERO, Types.DATE));
        table.scalar("fromDaysSinceYearZero32", 1).is(call -> afterDays(call, YEAR_ZERO, Types.DATE32));
        withOrNull(
                table,
                "toModifiedJulianDay",
                call -> Term.cast(
                        Types.INT32,
                        "CASE WHEN regexp_full_match(%s, '\\d{4}-\\d\\d-\\d\\d') THEN TRY_CAST($1 AS DATE) - %s END",
                        call.string(0),
                        MODIFIED_JULIAN_START));
        withOrNull(
                table,
                "fromModifiedJulianDay",
                call -> Term.of(
                        Types.STRING,
                        "CASE WHEN %1 BETWEEN -678941 AND 2973483 THEN strftime(%2 + %1::INTEGER, '%Y-%m-%d') END",
                        call.integer(0),
                        MODIFIED_JULIAN_START));
        for (String suffix : List.of("", "32")) {
            table.scalar("YYYYMMDDToDate" + suffix, 1).is(call -> call.call("makeDate" + suffix, digits(call, 3)));
        }
        table.scalar("YYYYMMDDhhmmssToDateTime", 1, 2)
                .is(call -> call.call("makeDateTime", Lists.concat(digits(call, 6), zoneName(call, 1))));
        table.scalar("timeDiff", 2)
                .is(call -> call.call("dateDiff", Term.constant(Types.STRING, "second"), call.get(0), call.get(1)));
        table.scalar("timestamp", 1, 2).anyCase().is(call -> {
            Term time = Casts.to(
                    call.string(0), new Type.DateTime64(6, call.environment().zone()));
            return call.size() == 1
                    ? time
                    : Term.of(
                            time.type(),
                            "CASE WHEN regexp_full_match(%s, %s) THEN %s + %s ELSE %s END",
                            call.string(1),
                            "-?\\d{1,3}:\\d\\d:\\d\\d(\\.\\d{1,6})?",
                            time,
                            new Primitive.ForeignCast(call.get(1).value(), "INTERVAL"),
                            Primitive.failure(CANNOT_PARSE_DATETIME, "Cannot read a time from ", call.get(1)));
        });
        table.scalar("toTimeWithFixedDate", 1, 2).is(call -> {
            call.get(0, Types::isMoment, "a DateTime");
            return TimeConversions.fromLocal(
                    Primitive.of(
                            "make_date(1970, 1, 2) + date_trunc('second', %s)::TIME", CalendarFunctions.local(call, 1)),
                    new Type.DateTime(CalendarFunctions.zone(call, 1)));
        });
        table.scalar("toUTCTimestamp", 2)
                .anyCase("to_utc_timestamp")
                .revision(1)
                .is(call -> saturated(TimeConversions.fromLocal(coarse(call).value(), inNamedZone(call))
                        .as(call.type(0))));
        table.scalar("fromUTCTimestamp", 2)
                .anyCase("from_utc_timestamp")
                .revision(1)
                .is(call -> saturated(
                        Term.of(call.type(0), TimeConversions.local(coarse(call).as(inNamedZone(call))))));
        table.scalar("toInterval", 2)
                .is(call -> call.call(
                        "toInterval"
                                + DateArithmeticFunctions.unit(call.withoutFirst())
                                        .title(),
                        call.get(0)));
        table.scalar("addInterval", 2).alias("addTupleOfIntervals").is(call -> TimeArithmetic.add(call, false));
        table.scalar("subtractInterval", 2)
                .alias("subtractTupleOfIntervals")
                .is(call -> TimeArithmetic.add(call, true));
        for (int i = 0; i < PARTS.size(); i++) {
            int place = i;
            table.scalar("change" + PARTS.get(i), 2).is(call -> withPart(call, place));
        }
        declareIds(table);
    }

    /** Makes the value again from its parts, so one that is out of range has the effect that it has in makeDate and makeDateTime. */
    private static Term withPart(Invocation call, int place) {
        Term time = call.get(0, type -> type == Types.DATE || type instanceof Type.DateTime, "a Date or a DateTime");
        boolean isDate = time.type() == Types.DATE && place < 3;
        List<Term> parts = IntStream.range(0, isDate ? 3 : PARTS.size())
                .mapToObj(i ->
                        i == place ? call.integer(1) : call.call(i == 2 ? "toDayOfMonth" : "to" + PARTS.get(i), time))
                .toList();
        if (isDate) {
            // Past the last year that a Date has, ClickHouse gives the last day.
            return Term.of(
                    Types.DATE,
                    "CASE WHEN %s > 2149 THEN DATE '2149-06-06' ELSE %s END",
                    parts.get(0),
                    call.call("makeDate", parts));
        }
        Type.DateTime type = new Type.DateTime(CalendarFunctions.zone(call, 2));
        Term made = call.call(
                "makeDateTime",
                Lists.concat(parts, List.of(Term.constant(Types.STRING, Objects.toString(type.zone(), "")))));
        return Term.of(
                type,
                "CASE WHEN %s < 24 AND %s < 60 AND %s < 60 THEN %s ELSE %s END",
                parts.get(3),
                parts.get(4),
                parts.get(5),
                made,
                Term.defaultOf(type));
    }

    private static void declareIds(Functions.Registry table) {
        for (String width : List.of("", "64")) {
            table.scalar("snowflakeIDToDateTime" + width, 1, 3).is(call -> {
                Term time = TimeConversions.fromAnyTicks(
                        Primitive.of(
                                "(%s >> %s)::BIGINT + %s",
                                call.get(0, Types.UINT64::equals, "a UInt64"), SNOWFLAKE_SHIFT, epoch(call)),
                        MILLISECONDS.withZone(CalendarFunctions.zone(call, 2)));
                return width.isEmpty() ? Casts.to(time, new Type.DateTime(CalendarFunctions.zone(call, 2))) : time;
            });
            table.scalar("dateTime" + width + "ToSnowflakeID", 1, 2)
                    .is(call -> Casts.to(
                            Term.of(
                                    Types.INT128,
                                    "(%s::HUGEINT - %s) * %s",
                                    TimeConversions.ticks(call.get(0, Types::isMoment, "a DateTime"), 3),
                                    epoch(call),
                                    1 << SNOWFLAKE_SHIFT),
                            Types.UINT64));
        }
        table.scalar("dateTimeToUUIDv7", 1)
                .changes(Stability.VOLATILE)
                .is(call -> Term.of(
                        Types.UUID,
                        "(lpad(hex(%s::BIGINT), 12, '0') || '7' || right(replace(uuid()::VARCHAR, '-', ''), 19))::UUID",
                        TimeConversions.ticks(call.get(0, Types::isMoment, "a DateTime"), 3)));
        table.scalar("UUIDv7ToDateTime", 1, 2)
                .is(call -> TimeConversions.fromAnyTicks(
                        Primitive.of(
                                "CASE WHEN substr(%1::VARCHAR, 15, 1) <> '7' THEN 0 ELSE ('0x' || replace(left(%1::VARCHAR, 13), '-', ''))::BIGINT END",
                                call.get(0, Types.UUID::equals, "a UUID")),
                        MILLISECONDS.withZone(CalendarFunctions.zone(call, 1))));
    }

    private static Term saturated(Term time) {
        return time.type() instanceof Type.DateTime ? Casts.to(TimeConversions.toNumber(time), time.type()) : time;
    }

    private static long epoch(Invocation call) {
        return call.size() > 1 ? call.constantLong(1) : 0;
    }

    private static Term coarse(Invocation call) {
        return call.get(
                0,
                type -> type instanceof Type.Moment moment && moment.precision() <= 6 && moment.isUtc(),
                "a DateTime in UTC, with at most 6 digits below the second");
    }

    private static Type.Moment inNamedZone(Invocation call) {
        return ((Type.Moment) coarse(call).type()).withZone(CalendarFunctions.zone(call, 1));
    }

    private static List<Term> zoneName(Invocation call, int index) {
        return call.size() > index ? List.of(Term.constant(Types.STRING, call.constantString(index))) : List.of();
    }

    /** The year, and then each later part from two digits of the number. */
    private static List<Term> digits(Invocation call, int parts) {
        Term number = Casts.to(call.number(0), Types.INT64);
        return IntStream.range(0, parts)
                .mapToObj(i -> Term.of(
                        Types.INT64,
                        i == 0 ? "(%s // %s)" : "(%s // %s % 100)",
                        number,
                        TimeConversions.power(2 * (parts - 1 - i))))
                .toList();
    }

    private static Term afterDays(Invocation call, LocalDate start, Type type) {
        return Term.of(
                type,
                "CASE WHEN %1 BETWEEN %3 - %2 AND %4 - %2 THEN %2 + %1::INTEGER ELSE %5 END",
                call.integer(0),
                start,
                Ranges.firstDate(type),
                Ranges.lastDate(type),
                Primitive.failure(ARGUMENT_OUT_OF_BOUND, "The day is outside the range of " + type));
    }

    private static void withOrNull(Functions.Registry table, String name, Function<Invocation, Term> rule) {
        table.scalar(name + "OrNull", 1)
                .is(rule.andThen(value -> value.as(value.type().orNull())));
        table.scalar(name, 1)
                .is(rule.andThen(value -> Term.of(
                        value.type(),
                        "coalesce(%s, %s)",
                        value,
                        Primitive.failure(
                                CANNOT_PARSE_DATE,
                                "Function " + name + " finds no date in ",
                                Primitive.Argument.FIRST))));
    }
}
