package dev.freshet.function.text;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Term;
import dev.freshet.sql.printer.NormalizedText;
import dev.freshet.type.DisplayText;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Bars and durations for people to read. */
public final class DisplayFunctions {
    private static final int MAX_BAR_WIDTH = 1000;
    private static final String EIGHTHS = "▏▎▍▌▋▊▉";

    /** A year has 365 days, and a month 30.5. */
    private static final List<Map.Entry<String, Double>> UNITS = List.of(
            Map.entry("year", 31_536_000.0),
            Map.entry("month", 2_635_200.0),
            Map.entry("day", 86_400.0),
            Map.entry("hour", 3600.0),
            Map.entry("minute", 60.0),
            Map.entry("second", 1.0),
            Map.entry("millisecond", 1e-3),
            Map.entry("microsecond", 1e-6),
            Map.entry("nanosecond", 1e-9));

    private static final int SECONDS = 5;

    private DisplayFunctions() {}

    public static void declare(Functions.Registry table) {
        JavaFunction normalize = table.register(JavaFunction.of(
                "normalize_query", String.class, List.of(String.class), a -> NormalizedText.of((String) a[0])));
        table.scalar("normalizeQuery", 1).revision(1).is(call -> normalize.on(Types.STRING, call.string(0)));
        JavaFunction bar = table.register(JavaFunction.of(
                "bar",
                String.class,
                Collections.nCopies(4, Double.class),
                a -> bar((Double) a[0], (Double) a[1], (Double) a[2], (Double) a[3])));
        table.scalar("bar", 3, 4)
                .is(call -> bar.on(
                        Types.STRING,
                        IntStream.range(0, 4)
                                .mapToObj(i -> i < call.size()
                                        ? Casts.to(call.number(i), Types.FLOAT64)
                                        : Term.constant(Types.FLOAT64, 80.0))
                                .toArray()));
        JavaFunction duration = table.register(JavaFunction.of(
                "duration",
                String.class,
                List.of(Double.class, Long.class, Long.class),
                a -> duration((Double) a[0], ((Long) a[1]).intValue(), ((Long) a[2]).intValue())));
        table.scalar("formatReadableTimeDelta", 1, 3).revision(1).is(call -> {
            long greatest = unit(call, 1, 0);
            long least = unit(call, 2, greatest > SECONDS ? UNITS.size() - 1 : SECONDS);
            if (least < greatest) {
                throw new QueryException(
                        BAD_ARGUMENTS, "The least unit of formatReadableTimeDelta cannot exceed the greatest");
            }
            return duration.on(
                    Types.STRING,
                    Casts.to(call.number(0), Types.FLOAT64),
                    Term.constant(Types.INT64, greatest),
                    Term.constant(Types.INT64, least));
        });
        JavaFunction width = table.register(JavaFunction.of(
                "visible_width", Long.class, List.of(String.class), a -> (long) DisplayText.width((String) a[0])));
        table.scalar("visibleWidth", 1)
                .seesNulls()
                .is(call -> Term.cast(
                        Types.UINT64,
                        "coalesce(%s, 4)",
                        width.on(Types.INT64, Casts.to(call.get(0), Types.STRING.orNull()))));
    }

    private static String bar(double value, double least, double greatest, double width) {
        if (!(width >= 1 && width <= MAX_BAR_WIDTH)) {
            throw new QueryException(ARGUMENT_OUT_OF_BOUND, "The width of a bar must be from 1 to " + MAX_BAR_WIDTH);
        }
        double length = value <= least ? 0 : value >= greatest ? width : (value - least) / (greatest - least) * width;
        int eighths = (int) (length * 8);
        return "█".repeat(eighths / 8) + (eighths % 8 == 0 ? "" : EIGHTHS.charAt(eighths % 8 - 1));
    }

    private static long unit(Invocation call, int index, long absent) {
        if (call.size() <= index || call.constantString(index).isEmpty()) {
            return absent;
        }
        return IntStream.range(0, UNITS.size())
                .filter(i -> call.constantString(index).equals(UNITS.get(i).getKey() + "s"))
                .findFirst()
                .orElseThrow(() -> new QueryException(
                        BAD_ARGUMENTS,
                        "formatReadableTimeDelta knows no unit " + Quoting.string(call.constantString(index))));
    }

    private static String duration(double seconds, int greatest, int least) {
        if (!Double.isFinite(seconds)) {
            return ValuePrinter.floating(seconds);
        }
        if (Math.abs(seconds) + 1 == Math.abs(seconds)) {
            // A float of this size has no smaller parts.
            return ValuePrinter.floating(seconds / UNITS.get(greatest).getValue()) + " "
                    + UNITS.get(greatest).getKey() + "s";
        }
        BigDecimal rest = BigDecimal.valueOf(Math.abs(seconds)).setScale(9, RoundingMode.HALF_UP);
        List<String> parts = new ArrayList<>();
        for (Map.Entry<String, Double> unit : UNITS.subList(greatest, least + 1)) {
            BigDecimal[] split = rest.divideAndRemainder(BigDecimal.valueOf(unit.getValue()));
            BigInteger count = split[0].toBigInteger();
            if (count.signum() > 0) {
                parts.add(count + " " + unit.getKey() + (count.equals(BigInteger.ONE) ? "" : "s"));
            }
            rest = split[1];
        }
        if (parts.isEmpty() && least < SECONDS) {
            return seconds < 0 ? "-" : "";
        }
        String last = parts.isEmpty()
                ? "0 " + UNITS.get(greatest > SECONDS ? least : SECONDS).getKey() + "s"
                : parts.remove(parts.size() - 1);
        return (seconds < 0 ? "-" : "") + (parts.isEmpty() ? "" : String.join(", ", parts) + " and ") + last;
    }
}
