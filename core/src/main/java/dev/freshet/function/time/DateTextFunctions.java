package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.BestEffortDates;
import dev.freshet.function.cast.CastCallbacks;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.cast.UsualText;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Dates and instants as text in any layout, and back. */
public final class DateTextFunctions {
    /** MySQL's specifiers, as ClickHouse has them, in terms of strftime. */
    private static final Map<Character, String> SPECIFIERS = Pattern.compile(";")
            .splitAsStream(
                    "a=%a;b=%b;c=%m;d=%d;D=%m/%d/%y;f=%f;F=%Y-%m-%d;G=%G;h=%I;H=%H;i=%M;I=%I;j=%j;k=%H;l=%I;m=%m;M=%B;n=\n;p=%p;r=%I:%M %p;R=%H:%M;s=%S;S=%S;t=\t;T=%H:%M:%S;u=%u;V=%V;w=%w;W=%A;y=%y;Y=%Y;%=%%")
            .collect(Collectors.toMap(pair -> pair.charAt(0), pair -> pair.substring(2)));

    private static final Map<String, String> NAMES = Map.of(
            "year",
            "year(%s)",
            "quarter",
            "quarter(%s)",
            "month",
            "monthname(%s)",
            "week",
            "week(%s)",
            "dayofyear",
            "dayofyear(%s)",
            "day",
            "day(%s)",
            "weekday",
            "dayname(%s)",
            "hour",
            "hour(%s)",
            "minute",
            "minute(%s)",
            "second",
            "second(%s)");

    private DateTextFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("formatDateTime", 2, 3)
                .anyCase("date_format")
                .readsCharacters()
                .is(DateTextFunctions::format);
        table.scalar("fromUnixTimestamp", 1, 3)
                .anyCase("from_unixtime")
                .readsCharacters()
                .is(call -> call.size() == 1 ? fromNumber(call).get(0) : format(fromNumber(call)));
        table.scalar("dateName", 2, 3).anyCase().is(call -> {
            String pattern = NAMES.get(call.constantString(0).toLowerCase(Locale.ROOT));
            if (pattern == null) {
                throw new QueryException(
                        BAD_ARGUMENTS, "The parts that dateName knows are " + new TreeSet<>(NAMES.keySet()));
            }
            return Term.cast(Types.STRING, pattern, CalendarFunctions.local(call.withoutFirst(), 1))
                    .keepingNull();
        });
        JavaFunction parser = table.register(JavaFunction.of(
                "best_effort",
                String.class,
                List.of(String.class, String.class, Long.class),
                a -> BestEffortDates.parse(
                                (String) a[0], (Type.Moment) CastCallbacks.type((String) a[1]), (Long) a[2] == 1)
                        .map(EngineText::scalar)
                        .orElse(null)));
        for (String width : List.of("", "32", "64")) {
            for (String order : List.of("", "US")) {
                for (String ending : List.of("", "OrNull", "OrZero")) {
                    table.scalar("parseDateTime" + width + "BestEffort" + order + ending, 1, width.equals("64") ? 3 : 2)
                            .is(call -> bestEffort(call, parser, width.equals("64"), !order.isEmpty(), ending));
                }
            }
        }
    }

    /** The call with a Unix time in its first argument as a DateTime. */
    static Invocation fromNumber(Invocation call) {
        // A number that is only to be printed may lie past the range of a DateTime.
        boolean isWide =
                call.size() > 1 && call.type(0).base() instanceof Type.Int whole && whole.bits() > Integer.SIZE;
        List<Term> arguments = new ArrayList<>(call.arguments());
        arguments.set(
                0,
                Types.isTemporal(call.type(0))
                        ? call.get(0)
                        : Casts.to(
                                call.integer(0),
                                isWide
                                        ? new Type.DateTime64(
                                                0, call.environment().zone())
                                        : new Type.DateTime(call.environment().zone())));
        return call.with(arguments);
    }

    private static Term bestEffort(
            Invocation call, JavaFunction parser, boolean isWide, boolean monthFirst, String ending) {
        Type.Moment type = isWide
                ? new Type.DateTime64(call.size() > 1 ? (int) call.constantLong(1) : 3, CalendarFunctions.zone(call, 2))
                : new Type.DateTime(CalendarFunctions.zone(call, 1));
        Term general = parser.on(
                type.orNull(), call.string(0), type.toString(), Term.constant(Types.INT64, monthFirst ? 1L : 0L));
        Term parsed = UsualText.isoTime(call.get(0), type)
                .map(usual -> Term.of(type.orNull(), "coalesce(%s, %s)", usual, general)
                        .keepingNull())
                .orElse(general);
        return ending.equals("OrNull")
                ? parsed
                : Term.of(
                        type,
                        "CASE WHEN $1 IS NOT NULL THEN coalesce(%s, %s) END",
                        parsed,
                        ending.isEmpty()
                                ? Primitive.failure(
                                        CANNOT_PARSE_DATETIME,
                                        "Cannot read a date and time from ",
                                        Primitive.Argument.FIRST)
                                : Term.defaultOf(type));
    }

    private static Term format(Invocation call) {
        Primitive local = CalendarFunctions.local(call, 2);
        String given = call.constantString(1);
        List<Primitive> parts = new ArrayList<>();
        StringBuilder run = new StringBuilder();
        Runnable endRun = () -> {
            parts.add(Primitive.of(run.length() == 0 ? "''" : "strftime(%s, %s)", local, run.toString()));
            run.setLength(0);
        };
        for (int i = 0; i < given.length(); i++) {
            char letter = given.charAt(i) == '%' && i + 1 < given.length() ? given.charAt(++i) : 0;
            if (letter == 0 && given.charAt(i) != '%') {
                run.append(given.charAt(i));
            } else if (SPECIFIERS.containsKey(letter)) {
                run.append(SPECIFIERS.get(letter));
            } else {
                endRun.run();
                parts.add(computed(letter, local, call));
            }
        }
        endRun.run();
        return Term.of(Types.STRING, Operator.CONCAT.of(parts));
    }

    /** The specifiers that strftime lacks. */
    private static Primitive computed(char letter, Primitive local, Invocation call) {
        return switch (letter) {
            case 'e' -> Primitive.of("day(%s)::VARCHAR", local);
            case 'C' -> Primitive.of("(year(%s) // 100)::VARCHAR", local);
            case 'g' -> Primitive.of("right(isoyear(%s)::VARCHAR, 2)", local);
            case 'Q' -> Primitive.of("quarter(%s)::VARCHAR", local);
            case 'z' ->
                Types.isDate(call.type(0))
                        ? Primitive.of("'+0000'")
                        : call.call("timezoneOffset", CalendarFunctions.inZone(call, 2))
                                .let(offset -> Term.of(
                                        Types.STRING,
                                        "printf('%c%02d%02d', CASE WHEN %1 < 0 THEN 45 ELSE 43 END, abs(%1) // 3600, abs(%1) // 60 % 60)",
                                        offset))
                                .value();
            default ->
                throw new QueryException(
                        BAD_ARGUMENTS, "formatDateTime knows no specifier %" + (letter == 0 ? "" : letter));
        };
    }
}
