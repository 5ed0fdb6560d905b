package dev.freshet.function.scalar;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Measuring, joining, changing the case of and matching strings. */
final class StringFunctions {
    private static final Pattern NOT_TEXT = Pattern.compile("\\p{Cs}+");

    private StringFunctions() {}

    static void declare(Functions.Registry table) {
        // ClickHouse measures strings in bytes; DuckDB's own length() counts characters.
        table.scalar("length", 1)
                .anyCase("octet_length", "cardinality")
                .onBytes(call -> Term.cast(
                                Types.UINT64,
                                Types.isString(call.type(0))
                                        ? Primitive.call("octet_length", Bytes.toBlob(call.get(0)))
                                        : size(call))
                        .keepingNull())
                .is(call -> Term.cast(Types.UINT64, size(call)).keepingNull());
        table.scalar("empty", 1).is(call -> emptiness(call, true));
        table.scalar("notEmpty", 1).is(call -> emptiness(call, false));
        table.scalar("lower", 1).anyCase("lcase").readsBytes().is(call -> asciiCase(call.string(0), false));
        table.scalar("upper", 1).anyCase("ucase").readsBytes().is(call -> asciiCase(call.string(0), true));
        table.scalar("concat", 1, Invocation.MANY)
                .anyCase("concatAssumeInjective")
                .readsCharacters()
                .is(StringFunctions::concat);
        for (String name : List.of("like", "notLike", "ilike", "notILike")) {
            Function<Invocation, Term> rule = call ->
                    like(call, name.matches("ilike|notILike") ? Operator.ILIKE : Operator.LIKE, name.startsWith("not"));
            table.scalar(name, 2)
                    .onBytes(call -> call.spread(SearchFunctions.unit(call), rule))
                    .is(rule);
        }
        table.scalar("basename", 1)
                .readsBytes()
                .is(call -> Term.of(Types.STRING, "regexp_extract(%s, %s)", call.string(0), "[^/\\\\]*$"));
        table.scalar("firstLine", 1)
                .readsBytes()
                .is(call -> Term.of(Types.STRING, "regexp_extract(%s, %s)", call.string(0), "^[^\\r\\n]*"));
        JavaFunction isText = table.register(JavaFunction.ofTest("is_text", ByteStrings::isText));
        table.scalar("isValidUTF8", 1)
                .onBytes(call -> isText.on(Types.UINT8, call.get(0)))
                .is(call -> Term.condition("%s IS NOT NULL", call.string(0)));
        JavaFunction mend = table.register(
                JavaFunction.ofText("to_text", text -> NOT_TEXT.matcher(text).replaceAll("\uFFFD")));
        table.scalar("toValidUTF8", 1)
                .onBytes(call -> mend.on(Types.STRING, call.get(0)))
                .is(call -> Term.of(Types.STRING, "%s", call.string(0)));
    }

    private static Term concat(Invocation call) {
        if (call.types().stream().allMatch(Type.Array.class::isInstance)) {
            return ArrayFunctions.concat(call.arguments());
        }
        if (call.types().stream().allMatch(Type.Mapping.class::isInstance)) {
            return call.call("mapConcat", call.arguments());
        }
        if (call.types().stream().allMatch(Type.Tuple.class::isInstance)) {
            return call.call(
                    "tuple",
                    call.arguments().stream()
                            .flatMap(tuple -> tuple.fields().stream())
                            .toList());
        }
        return Term.of(
                Types.STRING,
                Operator.CONCAT.of(call.each(
                        i -> Types.isString(call.type(i)) ? call.get(i) : Casts.to(call.get(i), Types.STRING))));
    }

    /** A FixedString of zeros, and the UUID and the address of zeros, count as empty. */
    private static Term emptiness(Invocation call, boolean isEmpty) {
        Type type = call.type(0);
        if (type instanceof Type.Json json && !json.paths().isEmpty()) {
            // A typed path is always there, if only with its default.
            return Term.condition(isEmpty ? "FALSE" : "TRUE");
        }
        return (type instanceof Type.FixedString
                                || type == Types.UUID
                                || type == Types.IPV4
                                || type == Types.IPV6
                                || type instanceof Type.Json
                        ? Term.condition(isEmpty ? "$1 = %s" : "$1 <> %s", Term.defaultOf(type))
                        : Term.condition(isEmpty ? "%s = 0" : "%s > 0", size(call)))
                .keepingNull();
    }

    /** A backslash escapes only a backslash, a percent sign and an underscore. Before anything else it stands for itself. */
    private static Term like(Invocation call, Operator operator, boolean negated) {
        Term pattern = call.string(1);
        String written = pattern.constant() == null ? null : call.constantString(1);
        Primitive test;
        if (written == null) {
            // The mark, which no argument here contains, stands for an escape's backslash while the others are doubled.
            Primitive escaped = Primitive.of(
                    "CASE WHEN contains($2, '\\') THEN replace(replace(replace(replace(replace($2, '\\\\', %1 || %1), '\\%', %1 || '%'), '\\_', %1 || '_'), '\\', '\\\\'), %1, '\\') ELSE $2 END",
                    Bytes.MARK);
            test = operator.of(call.string(0), escaped, "\\");
        } else if (written.contains("\\")) {
            test = operator.of(call.string(0), written.replaceAll("(?s)(\\\\[\\\\%_])|(\\\\)(.)", "$1$2$2$3"), "\\");
        } else {
            test = operator.of(call.string(0), pattern);
        }
        return Term.condition(negated ? Operator.NOT.of(test) : test).keepingNull();
    }

    private static Primitive size(Invocation call) {
        return SqlTypes.layout(call.type(0)) instanceof Type.Array
                ? Primitive.of("len($1)")
                : Primitive.call("strlen", call.string(0));
    }

    /** Changes the case of ASCII letters only. DuckDB's quicker function would change the other letters too. */
    static Term asciiCase(Term text, boolean upper) {
        return Term.of(
                        text.type(),
                        "CASE WHEN strlen(%1) = length(%1) THEN %2 ELSE translate(%1, %3, %4) END",
                        text,
                        Primitive.call(upper ? "upper" : "lower", text),
                        alphabet(upper ? 'a' : 'A'),
                        alphabet(upper ? 'A' : 'a'))
                .keepingNull();
    }

    private static String alphabet(char first) {
        return IntStream.range(first, first + 26).mapToObj(Character::toString).collect(joining());
    }
}
