package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.util.Map;
import java.util.regex.Pattern;

/** Formats a time by a pattern in Joda's notation, in which a run of one letter stands for a part and its least width. */
public final class JodaFunctions {
    private static final Pattern PIECE = Pattern.compile("([A-Za-z])\\1*+|'((?:[^']|'')++)'|''|[^A-Za-z']+|'");

    private static final Map<String, String> NUMBERS = Map.ofEntries(
            Map.entry("C", "year(%s) // 100"),
            Map.entry("Y", "year(%s)"),
            Map.entry("y", "year(%s)"),
            Map.entry("x", "isoyear(%s)"),
            Map.entry("w", "week(%s)"),
            Map.entry("e", "isodow(%s)"),
            Map.entry("D", "dayofyear(%s)"),
            Map.entry("M", "month(%s)"),
            Map.entry("d", "day(%s)"),
            Map.entry("K", "hour(%s) % 12"),
            Map.entry("h", "(hour(%s) + 11) % 12 + 1"),
            Map.entry("H", "hour(%s)"),
            Map.entry("k", "(hour(%s) + 23) % 24 + 1"),
            Map.entry("m", "minute(%s)"),
            Map.entry("s", "second(%s)"));

    private JodaFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("formatDateTimeInJodaSyntax", 2, 3).readsCharacters().is(JodaFunctions::format);
        table.scalar("fromUnixTimestampInJodaSyntax", 2, 3)
                .readsCharacters()
                .is(call -> format(DateTextFunctions.fromNumber(call)));
    }

    private static Term format(Invocation call) {
        Primitive local = CalendarFunctions.local(call, 2);
        return Term.of(
                Types.STRING,
                Operator.CONCAT.of(
                        "",
                        PIECE.matcher(call.constantString(1))
                                .results()
                                .map(piece -> {
                                    if (piece.group(1) != null) {
                                        return part(
                                                piece.group(1), piece.group().length(), local, call);
                                    } else if (piece.group().equals("'")) {
                                        throw new QueryException(
                                                BAD_ARGUMENTS, "The pattern has a quote that is not closed");
                                    }
                                    return Primitive.of(
                                            "%s",
                                            (piece.group(2) != null ? piece.group(2) : piece.group())
                                                    .replace("''", "'"));
                                })
                                .toList()));
    }

    private static Primitive part(String letter, int width, Primitive local, Invocation call) {
        if (letter.equals("E") || (letter.equals("M") && width > 2)) {
            return Primitive.call(
                    "strftime", local, letter.equals("E") ? (width > 3 ? "%A" : "%a") : (width > 3 ? "%B" : "%b"));
        } else if (letter.equals("a")) {
            return Primitive.call("strftime", local, "%p");
        } else if (letter.equals("G")) {
            return Primitive.of("%s", width > 3 ? "Anno Domini" : "AD");
        } else if (letter.equals("S")) {
            if (width > 9) {
                throw new QueryException(
                        NOT_IMPLEMENTED, "More than nine letters S are not supported in a pattern of Joda's");
            }
            return Primitive.of("rpad(strftime(%s, '%n'), %s, '0')", call.get(0), width);
        }
        String pattern = NUMBERS.get(letter);
        if (pattern == null) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "The letter " + letter + " is not supported in a pattern of Joda's");
        }
        boolean isShortYear = width == 2 && letter.equalsIgnoreCase("y");
        return Primitive.of(
                isShortYear ? "printf(%s, %s % 100)" : "printf(%s, %s)",
                "%0" + width + "d",
                Primitive.of(pattern, local));
    }
}
