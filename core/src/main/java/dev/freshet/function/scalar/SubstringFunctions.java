package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cutting, padding, trimming and splitting strings. Places count bytes unless the name says UTF8. */
public final class SubstringFunctions {
    private static final int LONGEST_RESULT = 1_000_000;

    private static final Pattern KNOWN_BOUNDS = Pattern.compile("(\\d+), (-1|\\d+)");

    private SubstringFunctions() {}

    public static void declare(Functions.Registry table) {
        Map<String, BiFunction<Invocation, Bytes.Unit, Term>> cuts = Map.of(
                "substring", (call, unit) -> slice(call.string(0), Slices.bounds(call, size(unit)), unit),
                "left",
                        (call, unit) -> slice(
                                call.string(0),
                                Slices.bounds(
                                        Term.constant(Types.INT64, 1L),
                                        Casts.to(call.integer(1), Types.INT64),
                                        size(unit)),
                                unit),
                "right", SubstringFunctions::right);
        cuts.forEach((name, rule) -> {
            Function<Invocation, Term> byCharacter = call -> rule.apply(call, Bytes.Unit.CHARACTER);
            Function<Invocation, Term> byByte = call -> Bytes.spread(call, Bytes.Unit.BYTE, byCharacter);
            ScalarFunction bytes = table.scalar(name).takes(2, name.equals("substring") ? 3 : 2);
            ScalarFunction characters = table.scalar(name + "UTF8").takes(2, name.equals("substring") ? 3 : 2);
            if (name.equals("substring")) {
                bytes.anyCase("substr", "mid");
            } else {
                bytes.anyCase();
                characters.anyCase();
            }
            characters.readsCharacters().is(name.equals("substring") ? SubstringFunctions::substringUtf8 : byCharacter);
            // What is left of a character that was cut in two shows as question marks, at either end.
            bytes.onBytes(byByte)
                    .is(call -> Term.of(
                            Types.STRING,
                            "(CASE WHEN strlen($1) = length($1) THEN %s ELSE list_transform([%s], lambda cut: CASE WHEN prefix(cut, '?') OR suffix(cut, '?') THEN %s ELSE cut END)[1] END)",
                            byCharacter.apply(call),
                            rule.apply(call, Bytes.Unit.BYTE),
                            byByte.apply(call)));
        });
        Map.of("leftPad", "lpad", "rightPad", "rpad").forEach((name, alias) -> {
            Function<Invocation, Term> rule = call -> pad(call, name.equals("leftPad"));
            bytewise(table.scalar(name).anyCase(alias).takes(2, 3), rule);
            table.scalar(name + "UTF8")
                    .anyCase(alias + "UTF8")
                    .takes(2, 3)
                    .readsCharacters()
                    .is(rule);
        });
        table.scalar("lengthUTF8")
                .anyCase("char_length", "character_length")
                .takes(1)
                .readsCharacters()
                .is(call ->
                        Term.cast(Types.UINT64, "length(%s)", call.string(0)).keepingNull());
        JavaFunction lower =
                table.java("lower", String.class, List.of(String.class), a -> ((String) a[0]).toLowerCase(Locale.ROOT));
        JavaFunction upper =
                table.java("upper", String.class, List.of(String.class), a -> ((String) a[0]).toUpperCase(Locale.ROOT));
        table.scalar("lowerUTF8").takes(1).readsCharacters().is(call -> unicodeCase(call, "lower", "[İΣ]", lower));
        table.scalar("upperUTF8")
                .takes(1)
                .readsCharacters()
                .is(call -> unicodeCase(call, "upper", "[ßŉǰΐΰևẖ-ẚὐ-ῼﬀ-ﬗ]", upper));
        Map.of("trimBoth", "trim", "trimLeft", "ltrim", "trimRight", "rtrim").forEach((name, function) -> {
            Function<Invocation, Term> rule = call -> Term.of(
                            Types.STRING,
                            "%s(%s, %s)",
                            function,
                            call.string(0),
                            call.size() > 1 ? call.string(1) : "' '")
                    .keepingNull();
            table.scalar(name)
                    .anyCase(function)
                    .takes(1, 2)
                    .onBytes(call -> Bytes.spread(call, Bytes.Unit.BYTE, rule))
                    .is(call -> call.size() == 1 || isAscii(call.get(1)) ? rule.apply(call) : bytewise(call, rule));
        });
        Function<Invocation, Term> reverse = call -> call.type(0) instanceof Type.Array
                ? call.call("arrayReverse", call.get(0))
                : Term.of(call.type(0), "array_to_string(list_reverse(string_split(%s, '')), '')", call.string(0));
        bytewise(table.scalar("reverse").anyCase().takes(1), reverse);
        table.scalar("reverseUTF8").takes(1).readsCharacters().is(reverse);
        table.scalar("repeat")
                .anyCase()
                .takes(2)
                .readsCharacters()
                .is(call -> Term.of(Types.STRING, "repeat(%s, %s)", call.string(0), limited(call.integer(1))));
        table.scalar("space")
                .anyCase()
                .takes(1)
                .is(call -> Term.of(Types.STRING, "repeat(' ', %s)", limited(call.integer(0))));
        table.scalar("splitByChar")
                .takes(2, 3)
                .onBytes(call -> Bytes.spread(call, Bytes.Unit.BYTE, each -> split(each, "string_split($2, $1)")))
                .is(call -> {
                    if (ByteStrings.bytes(call.constantString(0)).length != 1) {
                        throw new QueryException(BAD_ARGUMENTS, "The separator of splitByChar must be one byte");
                    }
                    return split(call, "string_split($2, $1)");
                });
        Function<Invocation, Term> byString =
                call -> split(call, "(CASE WHEN $1 = '' AND $2 = '' THEN [] ELSE string_split($2, $1) END)");
        table.scalar("splitByString")
                .takes(2, 3)
                .onBytes(call -> Bytes.spread(call, Bytes.Unit.BYTE, byString))
                .is(call -> isNonEmpty(call.get(0)) ? byString.apply(call) : bytewise(call, byString));
        table.scalar("splitByRegexp")
                .takes(2, 3)
                .readsCharacters()
                .is(call -> call.constantString(0).isEmpty()
                        ? bytewise(call, byString)
                        : split(call, "string_split_regex($2, %s)".formatted(SearchFunctions.pattern(call, 0))));
        table.scalar("splitByWhitespace")
                .takes(1)
                .readsBytes()
                .is(call -> Term.of(new Type.Array(Types.STRING), "regexp_extract_all(%s, '\\S+')", call.string(0)));
        table.scalar("substringIndex")
                .alias("substringIndexUTF8")
                .anyCase("substring_index")
                .takes(3)
                .readsBytes()
                .is(call -> Term.of(
                        Types.STRING,
                        "array_to_string(CASE WHEN $3 < 0 THEN string_split(%s, $2)[%s:] ELSE string_split($1, $2)[1:$3::BIGINT] END, %s)",
                        call.string(0),
                        Casts.to(call.integer(2), Types.INT64),
                        SqlLiterals.string(call.constantString(1))));
        table.scalar("concatWithSeparator")
                .anyCase("concat_ws")
                .takes(1, ScalarFunction.MANY)
                .readsCharacters()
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

    /** DuckDB maps one character to one. A text with a character that becomes several, or depends on its place, goes to Java. */
    private static Term unicodeCase(Invocation call, String function, String special, JavaFunction exact) {
        return Term.of(
                        Types.STRING,
                        "(CASE WHEN strlen($1) <> length($1) AND regexp_matches($1, '%s') THEN %s ELSE %s($1) END)",
                        special,
                        exact.on(Types.STRING, call.string(0)),
                        function)
                .keepingNull();
    }

    /** An offset before the start is the start. For bytes it shortens the result instead. */
    private static Term substringUtf8(Invocation call) {
        Term offset = Casts.to(call.integer(1), Types.INT64);
        boolean isPositive = offset.constant() != null && offset.constant().value() instanceof Long value && value > 0;
        return slice(
                call.string(0),
                Slices.bounds(
                        isPositive ? offset : Term.of(Types.INT64, "greatest(%s, -length($1))", offset),
                        call.size() > 2 ? Casts.to(call.integer(2), Types.INT64) : null,
                        size(Bytes.Unit.CHARACTER)),
                Bytes.Unit.CHARACTER);
    }

    private static void bytewise(ScalarFunction function, Function<Invocation, Term> rule) {
        function.onBytes(call -> Bytes.spread(call, Bytes.Unit.BYTE, rule)).is(call -> bytewise(call, rule));
    }

    /** A rule that counts characters, made to count bytes. The two are the same where all strings are ASCII. */
    static Term bytewise(Invocation call, Function<Invocation, Term> rule) {
        String anyIsWide = call.arguments().stream()
                .filter(term -> Types.isString(term.type()) && !isAscii(term))
                .map(term -> "strlen(%s) <> length(%s)".formatted(term, term))
                .collect(joining(" OR "));
        Term plain = rule.apply(call);
        return anyIsWide.isEmpty() ? plain : Bytes.unless(plain, anyIsWide, Bytes.spread(call, Bytes.Unit.BYTE, rule));
    }

    private static boolean isAscii(Term term) {
        return term.constant() != null
                && term.constant().value() instanceof String text
                && text.chars().allMatch(character -> character < 0x80);
    }

    private static boolean isNonEmpty(Term term) {
        return term.constant() != null && term.constant().value() instanceof String text && !text.isEmpty();
    }

    private static Term right(Invocation call, Bytes.Unit unit) {
        Term count = Casts.to(call.integer(1), Types.INT64);
        if (unit == Bytes.Unit.CHARACTER && Slices.known(count) > 0) {
            return Term.of(Types.STRING, "right(%s, %s)", call.string(0), count);
        }
        return slice(
                call.string(0),
                "greatest(CASE WHEN $2 < 0 THEN 1 - %s ELSE %s - $2::BIGINT + 1 END, 1), %s"
                        .formatted(count, size(unit), size(unit)),
                unit);
    }

    private static String size(Bytes.Unit unit) {
        return unit == Bytes.Unit.BYTE ? "strlen($1)" : "length($1)";
    }

    private static Term slice(Term text, String bounds, Bytes.Unit unit) {
        Matcher known = KNOWN_BOUNDS.matcher(bounds);
        if (unit == Bytes.Unit.CHARACTER && known.matches()) {
            // It takes two thirds of a slice's time.
            long first = Long.parseLong(known.group(1));
            long last = Long.parseLong(known.group(2));
            return last < 0
                    ? Term.of(Types.STRING, "substring(%s, %s)", text, first)
                    : Term.of(Types.STRING, "substring(%s, %s, %s)", text, first, last - first + 1);
        }
        return Term.of(
                Types.STRING,
                unit == Bytes.Unit.BYTE ? "decode(array_slice(encode(%s), %s), 'replace')" : "array_slice(%s, %s)",
                text,
                bounds);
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

    private static Term pad(Invocation call, boolean left) {
        String length = limited(call.integer(1));
        String filler = call.size() > 2 && !call.constantString(2).isEmpty()
                ? call.get(2).sql()
                : "' '";
        String missing = "greatest(%s - length($1), 0)".formatted(length);
        Term padding =
                slice(Term.of(Types.STRING, "repeat(%s, %s)", filler, missing), "1, " + missing, Bytes.Unit.CHARACTER);
        Term kept = slice(call.string(0), "1, " + length, Bytes.Unit.CHARACTER);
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
