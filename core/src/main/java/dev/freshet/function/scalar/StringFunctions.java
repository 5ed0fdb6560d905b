package dev.freshet.function.scalar;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Measuring, joining, changing the case of and matching strings. */
public final class StringFunctions {
    private static final Pattern NOT_TEXT = Pattern.compile("\\p{Cs}+");

    private StringFunctions() {}

    public static void declare(Functions.Registry table) {
        // ClickHouse measures strings in bytes; DuckDB's own length() counts characters.
        table.scalar("length")
                .anyCase()
                .takes(1)
                .onBytes(call -> Term.cast(
                                Types.UINT64,
                                "%s",
                                Types.isString(call.type(0))
                                        ? "octet_length(" + Bytes.toBlob(call.get(0)) + ")"
                                        : size(call))
                        .keepingNull())
                .is(call -> Term.cast(Types.UINT64, "%s", size(call)).keepingNull());
        table.scalar("empty").takes(1).is(call -> emptiness(call, "="));
        table.scalar("notEmpty").takes(1).is(call -> emptiness(call, "<>"));
        table.scalar("lower").anyCase("lcase").takes(1).readsBytes().is(call -> asciiCase(call.string(0), false));
        table.scalar("upper").anyCase("ucase").takes(1).readsBytes().is(call -> asciiCase(call.string(0), true));
        table.scalar("concat")
                .anyCase()
                .takes(1, ScalarFunction.MANY)
                .readsCharacters()
                .is(StringFunctions::concat);
        Map.of("like", "LIKE", "notLike", "NOT LIKE", "ilike", "ILIKE", "notILike", "NOT ILIKE")
                .forEach((name, operator) -> table.scalar(name)
                        .takes(2)
                        .onBytes(call -> Bytes.spread(call, SearchFunctions.unit(call), each -> like(each, operator)))
                        .is(call -> like(call, operator)));
        JavaFunction isText = table.java(
                "is_text", Long.class, List.of(String.class), a -> ByteStrings.isText((String) a[0]) ? 1L : 0L);
        table.scalar("isValidUTF8")
                .takes(1)
                .onBytes(call -> isText.on(Types.UINT8, call.get(0)))
                .is(call -> Term.condition("%s IS NOT NULL", call.string(0)));
        JavaFunction mend = table.java(
                "to_text",
                String.class,
                List.of(String.class),
                a -> NOT_TEXT.matcher((String) a[0]).replaceAll("\uFFFD"));
        table.scalar("toValidUTF8")
                .takes(1)
                .onBytes(call -> mend.on(Types.STRING, call.get(0)))
                .is(call -> Term.of(Types.STRING, "%s", call.string(0)));
    }

    private static Term concat(Invocation call) {
        if (call.types().stream().allMatch(Type.Array.class::isInstance)) {
            return ArrayFunctions.concat(call.arguments());
        }
        if (call.types().stream().allMatch(Type.Mapping.class::isInstance)) {
            return call.call("mapConcat", call.arguments().toArray(Term[]::new));
        }
        if (call.types().stream().allMatch(Type.Tuple.class::isInstance)) {
            return CompositeFunctions.concat(call);
        }
        return Term.of(
                Types.STRING,
                call.arguments().stream()
                        .map(term -> Types.isString(term.type())
                                ? term.sql()
                                : Casts.to(term, Types.STRING).sql())
                        .collect(joining(" || ", "(", ")")));
    }

    /** A FixedString of zeros, and the UUID and the address of zeros, count as empty. */
    private static Term emptiness(Invocation call, String operator) {
        Type type = call.type(0);
        return (type instanceof Type.FixedString || type == Types.UUID || type == Types.IPV4
                        ? Term.condition("$1 %s %s", operator, Term.defaultOf(type))
                        : Term.condition("%s %s 0", size(call), operator.equals("=") ? "=" : ">"))
                .keepingNull();
    }

    /** A backslash escapes only a backslash, a percent sign and an underscore. Before anything else it stands for itself. */
    private static Term like(Invocation call, String operator) {
        Term pattern = call.string(1);
        String written = pattern.constant() == null ? null : call.constantString(1);
        String sql;
        if (written == null) {
            // The mark, which no argument here contains, stands for the backslash of an escape while the others are
            // doubled.
            sql =
                    ("(CASE WHEN contains($2, '\\') THEN replace(replace(replace(replace(replace($2, '\\\\', 'MM'), '\\%', 'M%'), '\\_', 'M_'), '\\', '\\\\'), 'M', '\\') "
                                    + "ELSE $2 END) ESCAPE '\\'")
                            .replaceAll("(?<=['M])M", EngineStrings.MARK);
        } else if (written.contains("\\")) {
            sql = SqlLiterals.string(written.replaceAll("(?s)(\\\\[\\\\%_])|(\\\\)(.)", "$1$2$2$3")) + " ESCAPE '\\'";
        } else {
            sql = pattern.sql();
        }
        return Term.condition("%s %s %s", call.string(0), operator, sql).keepingNull();
    }

    private static String size(Invocation call) {
        return SqlTypes.layout(call.type(0)) instanceof Type.Array
                ? "len(" + call.get(0) + ")"
                : "strlen(" + call.string(0) + ")";
    }

    /** Only ASCII letters change. DuckDB's quicker function would change the others too. */
    static Term asciiCase(Term text, boolean upper) {
        return Term.of(
                        text.type(),
                        "(CASE WHEN strlen(%s) = length(%s) THEN %s(%s) ELSE translate(%s, '%s', '%s') END)",
                        text,
                        text,
                        upper ? "upper" : "lower",
                        text,
                        text,
                        alphabet(upper ? 'a' : 'A'),
                        alphabet(upper ? 'A' : 'a'))
                .keepingNull();
    }

    private static String alphabet(char first) {
        return IntStream.range(first, first + 26).mapToObj(Character::toString).collect(joining());
    }
}
