package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.temporal.WeekFields;
import java.util.List;
import java.util.Set;

/** The numbers of weeks, in MySQL's modes and ClickHouse's two further ones. */
public final class WeekFunctions {
    /** For each mode, the days of a new year that a week needs to be its first. An odd mode's weeks start on Monday. */
    private static final List<Integer> DAYS_IN_FIRST_WEEK = List.of(7, 4, 7, 4, 4, 7, 4, 7, 1, 1);

    /** In these modes the days before a year's first week are its week 0, and its last days are never in a week 1. */
    private static final Set<Integer> FROM_ZERO = Set.of(0, 1, 4, 5);

    private WeekFunctions() {}

    public static void declare(Functions.Registry table) {
        JavaFunction week = table.register(JavaFunction.of(
                "week",
                Long.class,
                List.of(Long.class, Long.class, Long.class),
                a -> week(LocalDate.ofEpochDay((Long) a[0]), ((Long) a[1]).intValue(), (Long) a[2] == 1)));
        table.scalar("toWeek", 1, 3).anyCase("week").is(call -> {
            // DuckDB has two of the modes, which are the commonest.
            int mode = mode(call);
            return mode == 0 || mode == 3
                    ? Term.cast(
                                    Types.UINT8,
                                    mode == 3 ? "week(%s)" : "strftime(%s, '%U')",
                                    CalendarFunctions.local(call, 2))
                            .keepingNull()
                    : inJava(week, call, false);
        });
        table.scalar("toYearWeek", 1, 3).anyCase("yearweek").is(call -> inJava(week, call, true));
    }

    private static int mode(Invocation call) {
        int mode = CalendarFunctions.mode(call);
        if (mode < 0 || mode >= DAYS_IN_FIRST_WEEK.size()) {
            throw new QueryException(BAD_ARGUMENTS, "The mode of " + call.name() + " must be from 0 to 9");
        }
        return mode;
    }

    private static Term inJava(JavaFunction week, Invocation call, boolean withYear) {
        return week.on(
                withYear ? Types.UINT32 : Types.UINT8,
                Primitive.of("CAST(CAST(%s AS DATE) - DATE '1970-01-01' AS BIGINT)", CalendarFunctions.local(call, 2)),
                Term.constant(Types.INT64, (long) mode(call)),
                Term.constant(Types.INT64, withYear ? 1L : 0L));
    }

    private static long week(LocalDate day, int mode, boolean withYear) {
        WeekFields weeks =
                WeekFields.of(mode % 2 == 1 ? DayOfWeek.MONDAY : DayOfWeek.SUNDAY, DAYS_IN_FIRST_WEEK.get(mode));
        if (withYear) {
            return day.get(weeks.weekBasedYear()) * 100L + day.get(weeks.weekOfWeekBasedYear());
        }
        return day.get(FROM_ZERO.contains(mode) ? weeks.weekOfYear() : weeks.weekOfWeekBasedYear());
    }
}
