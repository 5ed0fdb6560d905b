package dev.freshet.function;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Searching and replacing in strings. Both systems use RE2; in ClickHouse a dot also matches a line break. */
final class SearchFunctions {
    private SearchFunctions() {}

    static void declare(Functions.Registry table) {
        for (String unit : List.of("", "UTF8")) {
            for (String mode : List.of("", "CaseInsensitive")) {
                Folding folding = (call, index) ->
                        mode.isEmpty() ? call.string(index) : call.call("lower" + unit, call.string(index));
                table.scalar("position" + mode + unit)
                        .anyCase()
                        .takes(2, 3)
                        .is(call -> position(call, folding.apply(call, 0), folding.apply(call, 1), unit.isEmpty()));
                table.scalar("countSubstrings" + mode + unit)
                        .takes(2)
                        .is(call -> Term.cast(
                                Types.UINT64,
                                "CASE WHEN $2 = '' THEN 0 ELSE len(string_split(%s, %s)) - 1 END",
                                folding.apply(call, 0),
                                folding.apply(call, 1)));
                table.scalar("multiSearchAny" + mode + unit).takes(2).is(call -> {
                    Term needle = Term.of(Types.STRING, "x");
                    return Term.condition(
                            "len(list_filter(%s, lambda x: contains(%s, %s))) > 0",
                            Casts.to(call.array(1), new Type.Array(Types.STRING)),
                            folding.apply(call, 0),
                            mode.isEmpty() ? needle : call.call("lower" + unit, needle));
                });
            }
            table.scalar("startsWith" + unit)
                    .takes(2)
                    .is(call -> Term.condition("starts_with(%s, %s)", call.string(0), call.string(1))
                            .keepingNull());
            table.scalar("endsWith" + unit)
                    .takes(2)
                    .is(call -> Term.condition("ends_with(%s, %s)", call.string(0), call.string(1))
                            .keepingNull());
        }
        Map.of("hasToken", "", "hasTokenCaseInsensitive", "(?i)")
                .forEach((name, flags) -> table.scalar(name).takes(2).is(call -> {
                    String token = call.constantString(1);
                    if (!token.matches("[\\p{Alnum}\\P{ASCII}]*")) {
                        throw new QueryException(BAD_ARGUMENTS, "A token cannot hold spaces or separators");
                    }
                    String separator = "[\\x00-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7f]";
                    return Term.condition(
                            "%s AND regexp_matches(%s, %s)",
                            !token.isEmpty(),
                            call.string(0),
                            SqlLiterals.string(flags + "(^|" + separator + ")" + token + "($|" + separator + ")"));
                }));
        table.scalar("match")
                .anyCase("regexp_matches")
                .takes(2)
                .is(call -> Term.condition("regexp_matches(%s, %s)", call.string(0), pattern(call, 1))
                        .keepingNull());
        table.scalar("extract")
                .takes(2)
                .is(call -> Term.of(
                                Types.STRING,
                                "regexp_extract(%s, %s, %s)",
                                call.string(0),
                                pattern(call, 1),
                                firstGroup(call))
                        .keepingNull());
        table.scalar("extractAll")
                .takes(2)
                .is(call -> Term.of(
                        new Type.Array(Types.STRING),
                        "list_transform(CASE WHEN $1 = '' THEN [] ELSE regexp_extract_all(%s, %s, %s) END, lambda x: coalesce(x, ''))",
                        call.string(0),
                        pattern(call, 1),
                        firstGroup(call)));
        table.scalar("replaceAll")
                .anyCase("replace")
                .takes(3)
                .is(call -> Term.of(Types.STRING, "replace(%s, %s, %s)", call.string(0), call.string(1), call.string(2))
                        .keepingNull());
        table.scalar("replaceOne")
                .takes(3)
                .is(call -> Term.of(
                        Types.STRING,
                        "(CASE WHEN $2 = '' OR NOT contains(%s, %s) THEN $1 ELSE left($1, strpos($1, $2) - 1) || %s || substr($1, strpos($1, $2) + length($2)) END)",
                        call.string(0),
                        call.string(1),
                        call.string(2)));
        table.scalar("replaceRegexpOne").takes(3).is(call -> replace(call, "c"));
        table.scalar("replaceRegexpAll").anyCase("regexp_replace").takes(3).is(call -> replace(call, "g"));
    }

    private interface Folding {
        Term apply(Invocation call, int index);
    }

    /** SQL for a regular expression. DuckDB reports a bad one only in its own words, which the engine translates. */
    static String pattern(Invocation call, int index) {
        return "('(?s)' || " + call.string(index) + ")";
    }

    /** The first group if the pattern has one, and else the whole match. */
    private static int firstGroup(Invocation call) {
        String withoutEscapesAndClasses =
                call.constantString(1).replaceAll("\\\\.", "").replaceAll("\\[\\^?]?[^]]*]", "");
        return Pattern.compile("\\((?!\\?)|\\(\\?P?<")
                        .matcher(withoutEscapesAndClasses)
                        .find()
                ? 1
                : 0;
    }

    private static Term replace(Invocation call, String flags) {
        return Term.of(
                Types.STRING,
                "(CASE WHEN $2 = '' THEN $1 ELSE regexp_replace(%s, %s, %s, '%s') END)",
                call.string(0),
                pattern(call, 1),
                call.string(2),
                flags);
    }

    private static Term position(Invocation call, Term text, Term needle, boolean bytes) {
        if (call.size() > 2) {
            Term start = Term.cast(Types.INT64, "greatest(%s, 1)", call.integer(2));
            Term found = position(
                    call.with(call.arguments().subList(0, 2)),
                    Term.of(
                            Types.STRING,
                            bytes ? "decode(array_slice(encode(%s), %s, -1), 'replace')" : "array_slice(%s, %s, -1)",
                            text,
                            start),
                    needle,
                    bytes);
            return found.let(place -> Term.cast(
                    Types.UINT64,
                    "CASE WHEN %s = 0 OR %s > %s($1) + 1 THEN 0 ELSE %s + %s - 1 END",
                    place,
                    start,
                    bytes ? "strlen" : "length",
                    place,
                    start));
        }
        Term place = Term.of(Types.INT64, "strpos(%s, %s)", text, needle);
        return !bytes
                ? Term.cast(Types.UINT64, "%s", place)
                : text.let(all -> Term.cast(
                        Types.UINT64,
                        "CASE WHEN strpos(%s, %s) = 0 THEN 0 ELSE strlen(left(%s, strpos(%s, %s) - 1)) + 1 END",
                        all,
                        needle,
                        all,
                        all,
                        needle));
    }
}
