package dev.freshet.function;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** Cutting, padding, trimming and splitting strings. Places count bytes unless the name says UTF8. */
final class SubstringFunctions {
    private static final int LONGEST_RESULT = 1_000_000;

    private SubstringFunctions() {}

    static void declare(Functions.Registry table) {
        for (String unit : List.of("", "UTF8")) {
            boolean bytes = unit.isEmpty();
            String size = bytes ? "strlen($1)" : "length($1)";
            ScalarFunction substring = table.scalar("substring" + unit).takes(2, 3);
            (bytes ? substring.anyCase("substr", "mid") : substring)
                    .is(call -> slice(call.string(0), Slices.bounds(call, size), bytes));
            table.scalar("left" + unit)
                    .anyCase()
                    .takes(2)
                    .is(call -> slice(
                            call.string(0),
                            Slices.bounds(Term.constant(Types.INT64, 1L), Casts.to(call.integer(1), Types.INT64), size),
                            bytes));
            table.scalar("right" + unit)
                    .anyCase()
                    .takes(2)
                    .is(call -> slice(
                            call.string(0),
                            "greatest(CASE WHEN $2 < 0 THEN 1 - %s ELSE %s - $2::BIGINT + 1 END, 1), %s"
                                    .formatted(Casts.to(call.integer(1), Types.INT64), size, size),
                            bytes));
            table.scalar("leftPad" + unit)
                    .anyCase(bytes ? "lpad" : "lpadUTF8")
                    .takes(2, 3)
                    .is(call -> pad(call, size, bytes, true));
            table.scalar("rightPad" + unit)
                    .anyCase(bytes ? "rpad" : "rpadUTF8")
                    .takes(2, 3)
                    .is(call -> pad(call, size, bytes, false));
        }
        table.scalar("lengthUTF8")
                .anyCase("char_length", "character_length")
                .takes(1)
                .is(call ->
                        Term.cast(Types.UINT64, "length(%s)", call.string(0)).keepingNull());
        table.scalar("lowerUTF8")
                .takes(1)
                .is(call -> Term.of(Types.STRING, "lower(%s)", call.string(0)).keepingNull());
        table.scalar("upperUTF8")
                .takes(1)
                .is(call -> Term.of(Types.STRING, "upper(%s)", call.string(0)).keepingNull());
        Map.of("trimBoth", "trim", "trimLeft", "ltrim", "trimRight", "rtrim")
                .forEach((name, function) -> table.scalar(name)
                        .anyCase(function)
                        .takes(1, 2)
                        .is(call -> Term.of(
                                        Types.STRING,
                                        "%s(%s, %s)",
                                        function,
                                        call.string(0),
                                        call.size() > 1 ? call.string(1) : "' '")
                                .keepingNull()));
        table.scalar("reverse")
                .anyCase()
                .alias("reverseUTF8")
                .takes(1)
                .is(call -> call.type(0) instanceof Type.Array
                        ? call.call("arrayReverse", call.get(0))
                        : Term.of(
                                call.type(0),
                                "array_to_string(list_reverse(string_split(%s, '')), '')",
                                call.string(0)));
        table.scalar("repeat")
                .anyCase()
                .takes(2)
                .is(call -> Term.of(Types.STRING, "repeat(%s, %s)", call.string(0), limited(call.integer(1))));
        table.scalar("space")
                .anyCase()
                .takes(1)
                .is(call -> Term.of(Types.STRING, "repeat(' ', %s)", limited(call.integer(0))));
        table.scalar("splitByChar").takes(2, 3).is(call -> {
            if (call.constantString(0).getBytes(UTF_8).length != 1) {
                throw new QueryException(BAD_ARGUMENTS, "The separator of splitByChar must be one byte");
            }
            return split(call, "string_split($2, $1)");
        });
        table.scalar("splitByString")
                .takes(2, 3)
                .is(call -> split(call, "(CASE WHEN $1 = '' AND $2 = '' THEN [] ELSE string_split($2, $1) END)"));
        table.scalar("splitByRegexp")
                .takes(2, 3)
                .is(call -> split(call, "string_split_regex($2, %s)".formatted(SearchFunctions.pattern(call, 0))));
        table.scalar("splitByWhitespace")
                .takes(1)
                .is(call -> Term.of(new Type.Array(Types.STRING), "regexp_extract_all(%s, '\\S+')", call.string(0)));
        table.scalar("substringIndex")
                .alias("substringIndexUTF8")
                .anyCase("substring_index")
                .takes(3)
                .is(call -> Term.of(
                        Types.STRING,
                        "array_to_string(CASE WHEN $3 < 0 THEN string_split(%s, $2)[%s:] ELSE string_split($1, $2)[1:$3::BIGINT] END, %s)",
                        call.string(0),
                        Casts.to(call.integer(2), Types.INT64),
                        SqlLiterals.string(call.constantString(1))));
        table.scalar("concatWithSeparator")
                .anyCase("concat_ws")
                .takes(1, ScalarFunction.MANY)
                .is(call -> call.size() == 1
                        ? Term.defaultOf(Types.STRING)
                        : Term.of(
                                Types.STRING,
                                call.arguments().stream()
                                        .skip(1)
                                        .map(term ->
                                                Casts.to(term, Types.STRING).sql())
                                        .collect(joining(" || " + call.string(0) + " || ", "(", ")"))));
    }

    /** Strings stay UTF-8, so what is left of a character that is cut in two becomes question marks. */
    private static Term slice(Term text, String bounds, boolean bytes) {
        return text.let(all -> !bytes
                ? Term.of(Types.STRING, "array_slice(%s, %s)", all, bounds)
                : Term.of(Types.STRING, "decode(array_slice(encode(%s), %s), 'replace')", all, bounds));
    }

    private static String limited(Term count) {
        return "(CASE WHEN %s > %d THEN %s ELSE greatest(%s::BIGINT, 0) END)"
                .formatted(
                        count,
                        LONGEST_RESULT,
                        SqlLiterals.failure(
                                TOO_LARGE_STRING_SIZE,
                                "A string can be repeated or padded at most " + LONGEST_RESULT + " times"),
                        count);
    }

    private static Term pad(Invocation call, String size, boolean bytes, boolean left) {
        String length = limited(call.integer(1));
        String filler = call.size() > 2 && !call.constantString(2).isEmpty()
                ? call.get(2).sql()
                : "' '";
        String missing = "greatest(%s - %s, 0)".formatted(length, size);
        Term padding = slice(Term.of(Types.STRING, "repeat(%s, %s)", filler, missing), "1, " + missing, bytes);
        Term kept = slice(call.string(0), "1, " + length, bytes);
        return Term.of(Types.STRING, "(%s || %s)", left ? padding : kept, left ? kept : padding);
    }

    private static Term split(Invocation call, String parts) {
        call.string(0);
        call.string(1);
        return Term.of(
                new Type.Array(Types.STRING),
                call.size() > 2 && call.constantLong(2) > 0 ? parts + "[1:" + call.constantLong(2) + "]" : parts);
    }
}
