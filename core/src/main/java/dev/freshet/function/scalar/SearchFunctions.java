package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.regex.QuickRegex;
import dev.freshet.function.text.TextKernels;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Searching and replacing in strings. Both systems use RE2; in ClickHouse a dot also matches a line break. */
final class SearchFunctions {
    private static final String TOKEN = "[\\p{Alnum}\\P{ASCII}]*";

    private SearchFunctions() {}

    static void declare(Functions.Registry table) {
        QuickRegex.CALLBACKS.forEach(table::register);
        for (String suffix : List.of("", "UTF8")) {
            Bytes.Unit unit = suffix.isEmpty() ? Bytes.Unit.BYTE : Bytes.Unit.CHARACTER;
            for (String mode : List.of("", "CaseInsensitive")) {
                UnaryOperator<Term> fold = text -> mode.isEmpty()
                        ? text
                        : unit == Bytes.Unit.BYTE
                                ? StringFunctions.asciiCase(text, false)
                                : Term.of(text.type(), "lower(%s)", text);
                Function<Invocation, Term> byCharacter = call -> position(call, fold, Bytes.Unit.CHARACTER);
                Predicate<Invocation> hasKernel =
                        call -> !mode.isEmpty() && unit == Bytes.Unit.BYTE && call.size() == 2;
                Function<Invocation, Term> anyCase =
                        call -> TextKernels.POSITION_ANY_CASE.on(Types.UINT64, call.string(0), call.string(1));
                table.scalar("position" + mode + suffix, 2, 3)
                        .anyCase()
                        .onBytes(call -> hasKernel.test(call) ? anyCase.apply(call) : call.spread(unit, byCharacter))
                        .is(call -> hasKernel.test(call)
                                ? anyCase.apply(call)
                                : unit == Bytes.Unit.BYTE && call.size() > 2
                                        ? SubstringFunctions.bytewise(call, byCharacter)
                                        : position(call, fold, unit));
                table.scalar("countSubstrings" + mode + suffix, 2)
                        .reads(unit)
                        .is(call -> Term.cast(
                                Types.UINT64,
                                "CASE WHEN $2 = '' THEN 0 ELSE len(string_split(%s, %s)) - 1 END",
                                fold.apply(call.string(0)),
                                fold.apply(call.string(1))));
                table.scalar("multiSearchAny" + mode + suffix, 2)
                        .revision(1)
                        .reads(unit)
                        .is(call -> Term.condition(
                                "%s <> '' AND len(list_filter(%s, lambda x: contains(%s, %s))) > 0",
                                call.string(0),
                                Casts.to(call.array(1), new Type.Array(Types.STRING)),
                                fold.apply(call.string(0)),
                                fold.apply(Term.of(Types.STRING, "x"))));
            }
            Map.of("startsWith", "starts_with", "endsWith", "ends_with")
                    .forEach((name, function) -> table.scalar(name + suffix, 2)
                            .reads(unit)
                            .is(call -> call.type(0) instanceof Type.Array
                                    ? ArrayComparisonFunctions.hasEnd(call, name.equals("startsWith"))
                                    : Term.condition(Primitive.call(function, call.string(0), call.string(1)))
                                            .keepingNull()));
        }
        Map.of("hasToken", false, "hasTokenCaseInsensitive", true)
                .forEach((name, anyCase) ->
                        table.scalar(name, 2).revision(anyCase ? 1 : 0).is(call -> hasToken(call, anyCase)));
        Stream.of("hasToken", "hasTokenCaseInsensitive")
                .forEach(name -> table.scalar(name + "OrNull", 2)
                        .is(call -> call.constantString(1).matches(TOKEN)
                                ? call.call(name, call.get(0), Term.constant(Types.STRING, call.constantString(1)))
                                        .as(Types.UINT8.orNull())
                                : Term.constant(Types.UINT8.orNull(), null)));
        table.scalar("instr", 2, 3).anyCase().is(call -> call.call("positionCaseInsensitive", call.arguments()));
        table.scalar("locate", 2, 3)
                .anyCase()
                .is(call -> call.call("position", call.each(i -> call.get(i < 2 ? 1 - i : i))));
        table.scalar("match", 2)
                .anyCase("regexp_matches")
                .readsCharacters()
                .is(call -> Term.condition(QuickRegex.matches(
                                call, Primitive.call("regexp_matches", call.string(0), pattern(call, 1))))
                        .keepingNull());
        table.scalar("extract", 2)
                .anyCase()
                .readsCharacters()
                .is(call -> Term.of(
                                Types.STRING,
                                QuickRegex.extract(
                                        call,
                                        firstGroup(call),
                                        Primitive.call(
                                                "regexp_extract", call.string(0), pattern(call, 1), firstGroup(call))))
                        .keepingNull());
        table.scalar("extractAll", 2)
                .readsCharacters()
                .is(call -> Term.of(
                        new Type.Array(Types.STRING),
                        QuickRegex.extractAll(
                                call,
                                firstGroup(call),
                                Primitive.of(
                                        "list_transform(CASE WHEN $1 = '' OR $2 = '' THEN [] ELSE regexp_extract_all(%s, %s, %s) END, lambda x: coalesce(x, ''))",
                                        call.string(0), pattern(call, 1), firstGroup(call)))));
        table.scalar("replaceAll", 3)
                .anyCase("replace")
                .readsBytes()
                .is(call -> Term.of(Types.STRING, "replace(%s, %s, %s)", call.string(0), call.string(1), call.string(2))
                        .keepingNull());
        table.scalar("replaceOne", 3)
                .readsBytes()
                .is(call -> Term.of(
                        Types.STRING,
                        "CASE WHEN $2 = '' OR NOT contains(%s, %s) THEN $1 ELSE left($1, strpos($1, $2) - 1) || %s || substr($1, strpos($1, $2) + length($2)) END",
                        call.string(0),
                        call.string(1),
                        call.string(2)));
        table.scalar("replaceRegexpOne", 3).readsCharacters().is(call -> replace(call, "c"));
        table.scalar("replaceRegexpAll", 3)
                .anyCase("regexp_replace")
                .readsCharacters()
                .is(call -> replace(call, "g"));
    }

    private static Term hasToken(Invocation call, boolean anyCase) {
        String token = call.constantString(1);
        if (!token.matches(TOKEN)) {
            throw new QueryException(BAD_ARGUMENTS, "A token cannot hold spaces or separators");
        }
        return TextKernels.HAS_TOKEN.on(Types.UINT8, call.string(0), call.get(1), anyCase ? 1 : 0);
    }

    /** A pattern that is not text itself may match a part of a character. */
    static Bytes.Unit unit(Invocation call) {
        return call.get(1).known() instanceof String text && !ByteStrings.isText(text)
                ? Bytes.Unit.BYTE
                : Bytes.Unit.CHARACTER;
    }

    /** An argument as a regular expression. DuckDB reports a bad one only in its own words, which the engine translates. */
    static Primitive pattern(Invocation call, int index) {
        if (call.get(index).known() instanceof String text
                && text.replace("\\\\", "").contains("\\C")) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "\\C is not supported in a regular expression, as it can cut a character");
        }
        return Operator.CONCAT.of("(?s)", call.string(index));
    }

    /** The first group if the pattern has one, and else the whole match. */
    private static int firstGroup(Invocation call) {
        return Math.min(1, groups(call));
    }

    /** The number of groups that the second argument captures. */
    static int groups(Invocation call) {
        String withoutEscapesAndClasses = call.constantString(1)
                .replaceAll("(?s)\\\\Q.*?(\\\\E|\\z)|\\\\.", "x")
                .replaceAll("\\[\\^?]?(?:\\[:\\^?\\w+:]|[^]])*+]", "x");
        return (int) Pattern.compile("\\((?!\\?)|\\(\\?P?<")
                .matcher(withoutEscapesAndClasses)
                .results()
                .count();
    }

    private static Term replace(Invocation call, String flags) {
        return Term.of(
                Types.STRING,
                QuickRegex.replace(
                        call,
                        flags.equals("g"),
                        Primitive.of(
                                "CASE WHEN $2 = '' THEN $1 ELSE regexp_replace(%s, %s, %s, %s) END",
                                call.string(0), pattern(call, 1), call.string(2), flags)));
    }

    private static Term position(Invocation call, UnaryOperator<Term> fold, Bytes.Unit unit) {
        Term text = fold.apply(call.string(0));
        Term needle = fold.apply(call.string(1));
        if (call.size() > 2) {
            Term start = Term.cast(Types.INT64, "greatest(%s, 1)", call.integer(2));
            return Term.of(Types.INT64, "strpos(array_slice(%s, %s, -1), %s)", text, start, needle)
                    .let(place -> Term.cast(
                            Types.UINT64,
                            "CASE WHEN %1 = 0 OR %2 > length($1) + 1 THEN 0 ELSE %1 + %2 - 1 END",
                            place,
                            start));
        }
        Term place = Term.of(Types.INT64, "strpos(%s, %s)", text, needle);
        return unit == Bytes.Unit.CHARACTER
                ? Term.cast(Types.UINT64, "%s", place)
                : text.let(all -> Term.cast(
                        Types.UINT64,
                        "CASE WHEN strpos(%1, %2) = 0 THEN 0 ELSE strlen(left(%1, strpos(%1, %2) - 1)) + 1 END",
                        all,
                        needle));
    }
}
