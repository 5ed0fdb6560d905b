package dev.freshet.engine.memory.scalar;

import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.function.primitive.Operator;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/** DuckDB's functions of dates and timestamps. Dates outside the years 1 to 9999 are declined. */
final class DateCalls {
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
    private static final long MICROS = 1_000_000;
    private static final Type DAYS = new Type.Interval(TimeUnitName.DAY);
    private static final Type MONTHS = new Type.Interval(TimeUnitName.MONTH);

    private static final Map<String, ToLongFunction<LocalDate>> DATE_PARTS = Map.of(
            "year", LocalDate::getYear,
            "quarter", date -> (date.getMonthValue() + 2) / 3,
            "month", LocalDate::getMonthValue,
            "day", LocalDate::getDayOfMonth,
            "dayofyear", LocalDate::getDayOfYear,
            "isodow", date -> date.getDayOfWeek().getValue(),
            "dayofweek", date -> date.getDayOfWeek().getValue() % 7,
            "week", date -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR),
            "isoyear", date -> date.get(IsoFields.WEEK_BASED_YEAR));

    private static final Map<String, LongUnaryOperator> TIME_PARTS = Map.of(
            "hour", micros -> Math.floorMod(micros, Coercions.MICROS_IN_A_DAY) / (3600 * MICROS),
            "minute", micros -> Math.floorMod(micros, 3600 * MICROS) / (60 * MICROS),
            "second", micros -> Math.floorMod(micros, 60 * MICROS) / MICROS);

    private static final Map<String, UnaryOperator<LocalDate>> STARTS = Map.of(
            "week", date -> date.with(DayOfWeek.MONDAY),
            "month", date -> date.withDayOfMonth(1),
            "quarter", date -> date.with(IsoFields.DAY_OF_QUARTER, 1),
            "year", date -> date.withDayOfYear(1));

    private DateCalls() {}

    static void declare(Map<String, Function<List<Scalar>, Scalar>> calls) {
        DATE_PARTS.forEach((name, part) -> calls.put(
                name, operands -> days(Calls.only(operands)).map(Types.INT64, day -> part.applyAsLong(date(day)))));
        TIME_PARTS.forEach((name, part) ->
                calls.put(name, operands -> micros(Calls.only(operands)).map(Types.INT64, part)));
        calls.put("epoch_us", operands -> micros(Calls.only(operands)).as(Types.INT64));
        calls.put(
                "epoch_ns",
                operands -> Calls.only(operands, LongForm.NANOSECONDS).as(Types.INT64));
        calls.put(
                "make_timestamp",
                operands -> Calls.bigint(Calls.only(operands)).map(LongForm.MICROSECONDS, DateCalls::checked));
        calls.put("to_days", operands -> Calls.only(operands, Types.INT32).as(DAYS));
        calls.put("to_months", operands -> Calls.only(operands, Types.INT32).as(MONTHS));
        calls.put(
                "last_day",
                operands -> days(Calls.only(operands))
                        .map(
                                Types.DATE32,
                                day -> date(day)
                                        .with(TemporalAdjusters.lastDayOfMonth())
                                        .toEpochDay()));
        calls.put("date_trunc", operands -> {
            UnaryOperator<LocalDate> start = STARTS.get(TextCalls.constant(operands.get(0)));
            if (start == null) {
                throw Coercions.unsupported("this unit of date_trunc");
            }
            return days(operands.get(1))
                    .map(LongForm.MICROSECONDS, day -> start.apply(date(day)).toEpochDay() * Coercions.MICROS_IN_A_DAY);
        });
    }

    private static LocalDate date(long day) {
        return LocalDate.ofEpochDay(checkedDay(day));
    }

    private static long checkedDay(long day) {
        if (day < FIRST_DAY || day > LAST_DAY) {
            throw Declined.outOfRange();
        }
        return day;
    }

    private static long checked(long micros) {
        checkedDay(Math.floorDiv(micros, Coercions.MICROS_IN_A_DAY));
        return micros;
    }

    private static Scalar days(Scalar time) {
        return Coercions.cast(time, Types.DATE32);
    }

    private static Scalar micros(Scalar time) {
        return Coercions.cast(time, LongForm.MICROSECONDS);
    }

    /** Adds days or an interval to a date or a timestamp, or subtracts those or another date. */
    static Scalar shift(Operator operator, Scalar time, Scalar amount) {
        long sign = operator == Operator.ADD ? 1 : -1;
        Type unit = amount.type();
        if (operator == Operator.ADD || operator == Operator.SUBTRACT) {
            if (time.type() == Types.DATE32 && unit.equals(Types.INT32)) {
                return time.zip(Types.DATE32, amount, (day, count) -> checkedDay(day + sign * count));
            } else if (time.type() == Types.DATE32 && unit == Types.DATE32 && sign < 0) {
                return time.zip(Types.INT64, amount, Math::subtractExact);
            } else if (unit.equals(DAYS) || unit.equals(MONTHS)) {
                return micros(time).zip(LongForm.MICROSECONDS, amount, (micros, count) -> {
                    LocalDate day = date(Math.floorDiv(micros, Coercions.MICROS_IN_A_DAY));
                    LocalDate moved = unit.equals(DAYS) ? day.plusDays(sign * count) : day.plusMonths(sign * count);
                    return checkedDay(moved.toEpochDay()) * Coercions.MICROS_IN_A_DAY
                            + Math.floorMod(micros, Coercions.MICROS_IN_A_DAY);
                });
            }
        }
        throw Coercions.unsupported(time.type() + " " + operator.symbol() + " " + unit);
    }
}
