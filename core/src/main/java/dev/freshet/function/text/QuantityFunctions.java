package dev.freshet.function.text;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads sizes and durations as people write them. */
public final class QuantityFunctions {
    private static final Pattern SIZE =
            Pattern.compile("(?i)\\+?((?:\\d++\\.?\\d*+|\\.\\d+)(?:e[+-]?\\d{1,3})?)\\s*(?:([kmgtpe])(i?))?b");
    private static final Pattern AMOUNT_OF_TIME =
            Pattern.compile("\\s*(\\d+(?:\\.\\d+)?)\\s*([a-zµμ]+)\\s*(?:(?:[-+,;:]|and)(?=.*\\d))?");

    /** The seconds in a unit, by a pattern of its names. A year has 365 days, and a month 30.5. */
    private static final Map<String, Double> UNITS = Map.of(
            "years?|yr|y",
            31_536_000.0,
            "months?|mo",
            2_635_200.0,
            "weeks?|w",
            604_800.0,
            "days?|d",
            86_400.0,
            "hours?|hr|h",
            3600.0,
            "minutes?|min|m",
            60.0,
            "seconds?|sec|s",
            1.0,
            "milliseconds?|millisec|msec|ms",
            1e-3,
            "microseconds?|microsec|[uµμ]sec|[uµμ]s",
            1e-6,
            "nanoseconds?|nanosec|nsec|ns",
            1e-9);

    private QuantityFunctions() {}

    public static void declare(Functions.Registry table) {
        JavaFunction size = table.register(
                JavaFunction.of("parse_size", String.class, List.of(String.class), a -> bytes((String) a[0])));
        Function<Invocation, Term> orNull = call -> size.on(Types.UINT64.orNull(), call.string(0));
        table.scalar("parseReadableSizeOrNull", 1).is(orNull);
        table.scalar("parseReadableSizeOrZero", 1).is(orNull.andThen(bytes -> bytes.orDefault(Types.UINT64)));
        table.scalar("parseReadableSize", 1)
                .is(orNull.andThen(bytes -> Term.of(
                        Types.UINT64,
                        "CASE WHEN $1 IS NOT NULL THEN coalesce(%s, %s) END",
                        bytes,
                        Primitive.failure(CANNOT_PARSE_TEXT, "Cannot read a size from ", Primitive.Argument.FIRST))));
        JavaFunction duration = table.register(
                JavaFunction.of("parse_duration", Double.class, List.of(String.class), a -> seconds((String) a[0])));
        table.scalar("parseTimeDelta", 1).is(call -> duration.on(Types.FLOAT64, call.string(0)));
    }

    private static @Nullable String bytes(String text) {
        Matcher size = SIZE.matcher(text);
        if (!size.matches()) {
            return null;
        }
        int power = size.group(2) == null ? 0 : "kmgtpe".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
        double bytes = Math.ceil(Double.parseDouble(size.group(1))
                * Math.pow(power > 0 && !size.group(3).isEmpty() ? 1024 : 1000, power));
        return bytes < 0x1p64 ? new BigDecimal(bytes).toPlainString() : null;
    }

    private static double seconds(String text) {
        Matcher amount = AMOUNT_OF_TIME.matcher(text);
        double seconds = 0;
        int at = 0;
        do {
            String unit = amount.region(at, text.length()).lookingAt() ? amount.group(2) : "";
            double each = UNITS.entrySet().stream()
                    .filter(known -> unit.matches(known.getKey()))
                    .findFirst()
                    .orElseThrow(() ->
                            new QueryException(BAD_ARGUMENTS, "Cannot read a duration from " + Quoting.string(text)))
                    .getValue();
            seconds += Double.parseDouble(amount.group(1)) * each;
            at = amount.end();
        } while (at < text.length());
        return seconds;
    }
}
