package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.TOO_LARGE_STRING_SIZE;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Allocations;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.text.TextKernels;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** Cutting, padding, trimming and splitting strings. Places count bytes unless the name says UTF8. */
final class SubstringFunctions {
    private static final int MAX_REPEATS = 1_000_000;

    private SubstringFunctions() {}

    static void declare(Functions.Registry table) {
        Map<String, BiFunction<Invocation, Bytes.Unit, Term>> cuts = Map.of(
                "substring", (call, unit) -> slice(call.string(0), Slice.of(call, size(unit)), unit),
                "left",
                        (call, unit) -> slice(
                                call.string(0),
                                new Slice(
                                        Term.constant(Types.INT64, 1L),
                                        Casts.to(call.integer(1), Types.INT64),
                                        size(unit)),
                                unit),
                "right", SubstringFunctions::right);
        cuts.forEach((name, rule) -> {
            Function<Invocation, Term> byCharacter = call -> rule.apply(call, Bytes.Unit.CHARACTER);
            Function<Invocation, Term> byByte = call -> call.spread(Bytes.Unit.BYTE, byCharacter);
            ScalarFunction bytes = table.scalar(name, 2, name.equals("substring") ? 3 : 2);
            ScalarFunction characters = table.scalar(name + "UTF8", 2, name.equals("substring") ? 3 : 2);
            if (name.equals("substring")) {
                bytes.anyCase("substr", "mid", "byteSlice");
            } else {
                bytes.anyCase();
                characters.anyCase();
            }
            characters.readsCharacters().is(name.equals("substring") ? SubstringFunctions::substringUtf8 : byCharacter);
            // What is left of a character that was cut in two shows as question marks, at either end.
            bytes.onBytes(byByte)
                    .is(call -> Term.of(
                            Types.STRING,
                            "CASE WHEN strlen($1) = length($1) THEN %s ELSE let(cut, %s, CASE WHEN prefix(cut, '?') OR suffix(cut, '?') THEN %s ELSE cut END) END",
                            byCharacter.apply(call),
                            rule.apply(call, Bytes.Unit.BYTE),
                            byByte.apply(call)));
        });
        Map.of("leftPad", "lpad", "rightPad", "rpad").forEach((name, alias) -> {
            Function<Invocation, Term> rule = call -> pad(call, name.equals("leftPad"));
            bytewise(table.scalar(name, 2, 3).anyCase(alias), rule);
            table.scalar(name + "UTF8", 2, 3)
                    .anyCase(alias + "UTF8")
                    .readsCharacters()
                    .is(rule);
        });
        table.scalar("lengthUTF8", 1)
                .anyCase("char_length", "character_length")
                .readsCharacters()
                .is(call ->
                        Term.cast(Types.UINT64, "length(%s)", call.string(0)).keepingNull());
        JavaFunction lower = table.register(JavaFunction.ofText("lower", text -> text.toLowerCase(Locale.ROOT)));
        JavaFunction upper = table.register(JavaFunction.ofText("upper", text -> text.toUpperCase(Locale.ROOT)));
        table.scalar("lowerUTF8", 1).readsCharacters().is(call -> unicodeCase(call, "lower", "[İΣ]", lower));
        table.scalar("upperUTF8", 1)
                .readsCharacters()
                .is(call -> unicodeCase(call, "upper", "[ßŉǰΐΰևẖ-ẚὐ-ῼﬀ-ﬗ]", upper));
        Map.of("trimBoth", "trim", "trimLeft", "ltrim", "trimRight", "rtrim").forEach((name, function) -> {
            Function<Invocation, Term> rule = call -> Term.of(
                            Types.STRING,
                            Primitive.call(function, call.string(0), call.size() > 1 ? call.string(1) : " "))
                    .keepingNull();
            table.scalar(name, 1, 2)
                    .anyCase(function)
                    .onBytes(call -> call.spread(Bytes.Unit.BYTE, rule))
                    .is(call -> call.size() == 1 || isAscii(call.get(1)) ? rule.apply(call) : bytewise(call, rule));
        });
        Function<Invocation, Term> reverse = call -> call.type(0) instanceof Type.Array
                ? call.call("arrayReverse", call.get(0))
                : Term.of(call.type(0), "array_to_string(list_reverse(string_split(%s, '')), '')", call.string(0));
        table.scalar("reverse", 1)
                .anyCase()
                .is(call -> call.type(0) instanceof Type.Array
                        ? reverse.apply(call)
                        : TextKernels.REVERSE.on(call.type(0), call.string(0)));
        table.scalar("reverseUTF8", 1).readsCharacters().is(reverse);
        table.scalar("repeat", 2)
                .anyCase()
                .readsCharacters()
                .is(call -> Term.of(
                        Types.STRING,
                        "repeat(%s, %s)",
                        call.string(0),
                        limited(call.integer(1), Primitive.of("strlen($1)"))));
        table.scalar("space", 1)
                .anyCase()
                .is(call -> Term.of(Types.STRING, "repeat(' ', %s)", limited(call.integer(0), 1)));
        table.scalar("splitByChar", 2, 3)
                .onBytes(call -> call.spread(Bytes.Unit.BYTE, each -> split(each, "string_split($2, $1)")))
                .is(call -> {
                    if (ByteStrings.bytes(call.constantString(0)).length != 1) {
                        throw new QueryException(BAD_ARGUMENTS, "The separator of splitByChar must be one byte");
                    }
                    return split(call, "string_split($2, $1)");
                });
        Function<Invocation, Term> byString =
                call -> split(call, "CASE WHEN $1 = '' AND $2 = '' THEN [] ELSE string_split($2, $1) END");
        table.scalar("splitByString", 2, 3)
                .onBytes(call -> call.spread(Bytes.Unit.BYTE, byString))
                .is(call -> isNonEmpty(call.get(0)) ? byString.apply(call) : bytewise(call, byString));
        table.scalar("splitByRegexp", 2, 3)
                .readsCharacters()
                .is(call -> call.constantString(0).isEmpty()
                        ? bytewise(call, byString)
                        : split(call, "string_split_regex($2, %s)", SearchFunctions.pattern(call, 0)));
        table.scalar("splitByWhitespace", 1)
                .readsBytes()
                .is(call -> Term.of(new Type.Array(Types.STRING), "regexp_extract_all(%s, '\\S+')", call.string(0)));
        table.scalar("substringIndex", 3)
                .alias("substringIndexUTF8")
                .anyCase("substring_index")
                .readsBytes()
                .is(call -> Term.of(
                        Types.STRING,
                        "array_to_string(CASE WHEN $3 < 0 THEN array_slice(string_split(%s, $2), %s, -1) ELSE array_slice(string_split($1, $2), 1, $3::BIGINT) END, %s)",
                        call.string(0),
                        Casts.to(call.integer(2), Types.INT64),
                        call.constantString(1)));
        table.scalar("concatWithSeparator", 1, Invocation.MANY)
                .anyCase("concat_ws", "concatWithSeparatorAssumeInjective")
                .readsCharacters()
                .is(SubstringFunctions::joined);
    }

    private static Term joined(Invocation call) {
        List<Term> parts = call.arguments().stream()
                .skip(1)
                .flatMap(term -> Stream.of(call.string(0), Casts.to(term, Types.STRING)))
                .skip(1)
                .toList();
        return parts.isEmpty() ? Term.defaultOf(Types.STRING) : Term.of(Types.STRING, Operator.CONCAT.of(parts));
    }

    /** DuckDB maps one character to one. A text with a character that becomes several, or depends on its place, goes to Java. */
    private static Term unicodeCase(Invocation call, String function, String special, JavaFunction exact) {
        return Term.of(
                        Types.STRING,
                        "CASE WHEN strlen($1) <> length($1) AND regexp_matches($1, %s) THEN %s ELSE %s END",
                        special,
                        exact.on(Types.STRING, call.string(0)),
                        Primitive.call(function, call.get(0)))
                .keepingNull();
    }

    /** An offset before the start is the start. For bytes it shortens the result instead. */
    private static Term substringUtf8(Invocation call) {
        Term offset = Casts.to(call.integer(1), Types.INT64);
        boolean isPositive = offset.known() instanceof Long value && value > 0;
        return slice(
                call.string(0),
                new Slice(
                        isPositive ? offset : Term.of(Types.INT64, "greatest(%s, -length($1))", offset),
                        call.size() > 2 ? Casts.to(call.integer(2), Types.INT64) : null,
                        size(Bytes.Unit.CHARACTER)),
                Bytes.Unit.CHARACTER);
    }

    private static void bytewise(ScalarFunction function, Function<Invocation, Term> rule) {
        function.onBytes(call -> call.spread(Bytes.Unit.BYTE, rule)).is(call -> bytewise(call, rule));
    }

    /** A rule that counts characters, made to count bytes. The two are the same where all strings are ASCII. */
    static Term bytewise(Invocation call, Function<Invocation, Term> rule) {
        List<Primitive> isWide = call.arguments().stream()
                .filter(term -> Types.isString(term.type()) && !isAscii(term))
                .map(term -> Primitive.of("strlen(%1) <> length(%1)", term))
                .toList();
        Term plain = rule.apply(call);
        return isWide.isEmpty()
                ? plain
                : Bytes.unless(plain, Operator.OR.of(isWide), call.spread(Bytes.Unit.BYTE, rule));
    }

    private static boolean isAscii(Term term) {
        return term.known() instanceof String text && text.chars().allMatch(character -> character < 0x80);
    }

    private static boolean isNonEmpty(Term term) {
        return term.known() instanceof String text && !text.isEmpty();
    }

    private static Term right(Invocation call, Bytes.Unit unit) {
        Term count = Casts.to(call.integer(1), Types.INT64);
        if (unit == Bytes.Unit.CHARACTER && Slice.fixed(count) > 0) {
            return Term.of(Types.STRING, "right(%s, %s)", call.string(0), count);
        }
        Primitive first = Primitive.of(
                "greatest(CASE WHEN $2 < 0 THEN 1 - %s ELSE %s - $2::BIGINT + 1 END, 1)", count, size(unit));
        return between(call.string(0), List.of(first, size(unit)), unit);
    }

    private static Primitive size(Bytes.Unit unit) {
        return Primitive.of(unit == Bytes.Unit.BYTE ? "strlen($1)" : "length($1)");
    }

    private static Term slice(Term text, Slice slice, Bytes.Unit unit) {
        if (unit == Bytes.Unit.BYTE || !slice.isFixed()) {
            return between(text, slice.bounds(), unit);
        }
        // DuckDB's substring takes two thirds of the time of its slice.
        List<Long> place = Stream.concat(Stream.of(slice.offset()), Stream.ofNullable(slice.length()))
                .map(Slice::fixed)
                .toList();
        return Term.of(Types.STRING, "substring(%s, %s)", text, place);
    }

    private static Term between(Term text, List<?> bounds, Bytes.Unit unit) {
        return Term.of(
                Types.STRING,
                unit == Bytes.Unit.BYTE ? "decode(array_slice(encode(%s), %s), 'replace')" : "array_slice(%s, %s)",
                text,
                bounds);
    }

    private static Primitive limited(Term count, Object bytesEach) {
        return Primitive.of(
                "CASE WHEN %1 > %2 THEN %3 ELSE greatest(%4, 0) END",
                count,
                MAX_REPEATS,
                Primitive.failure(
                        TOO_LARGE_STRING_SIZE, "A string can be repeated or padded at most " + MAX_REPEATS + " times"),
                Allocations.of(count, bytesEach));
    }

    private static Term pad(Invocation call, boolean left) {
        Primitive length = limited(call.integer(1), 1);
        Object filler = call.size() > 2 && !call.constantString(2).isEmpty() ? call.get(2) : " ";
        Primitive missing = Primitive.of("greatest(%s - length($1), 0)", length);
        Term padding = between(
                Term.of(Types.STRING, "repeat(%s, %s)", filler, missing), List.of(1, missing), Bytes.Unit.CHARACTER);
        Term kept = between(call.string(0), List.of(1, length), Bytes.Unit.CHARACTER);
        return Term.of(Types.STRING, "%s || %s", left ? padding : kept, left ? kept : padding);
    }

    private static Term split(Invocation call, String pattern, Object... holes) {
        call.string(0);
        call.string(1);
        Primitive parts = Primitive.of(pattern, holes);
        return Term.of(
                new Type.Array(Types.STRING),
                call.size() > 2 && call.constantLong(2) > 0
                        ? Primitive.call("array_slice", parts, 1, call.constantLong(2))
                        : parts);
    }
}
