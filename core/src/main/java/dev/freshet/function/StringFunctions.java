package dev.freshet.function;

import static java.util.stream.Collectors.joining;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Map;
import java.util.stream.IntStream;

/** Measuring, joining, changing the case of and matching strings. */
final class StringFunctions {
    private StringFunctions() {}

    static void declare(Functions.Registry table) {
        // ClickHouse measures strings in bytes; DuckDB's own length() counts characters.
        table.scalar("length")
                .anyCase()
                .takes(1)
                .is(call -> Term.cast(Types.UINT64, size(call)).keepingNull());
        table.scalar("empty")
                .takes(1)
                .is(call -> Term.condition("%s = 0", size(call)).keepingNull());
        table.scalar("notEmpty")
                .takes(1)
                .is(call -> Term.condition("%s > 0", size(call)).keepingNull());
        table.scalar("lower").anyCase("lcase").takes(1).is(call -> asciiCase(call, "lower", 'A', 'a'));
        table.scalar("upper").anyCase("ucase").takes(1).is(call -> asciiCase(call, "upper", 'a', 'A'));
        table.scalar("concat")
                .anyCase()
                .takes(1, ScalarFunction.MANY)
                .is(call -> call.types().stream().allMatch(Type.Array.class::isInstance)
                        ? ArrayFunctions.concat(call.arguments())
                        : Term.of(
                                Types.STRING,
                                call.arguments().stream()
                                        .map(term -> Types.isString(term.type())
                                                ? term.sql()
                                                : Casts.to(term, Types.STRING).sql())
                                        .collect(joining(" || ", "(", ")"))));
        Map.of("like", "LIKE", "notLike", "NOT LIKE", "ilike", "ILIKE", "notILike", "NOT ILIKE")
                .forEach((name, operator) -> table.scalar(name).takes(2).is(call -> {
                    boolean plain = call.string(1).constant() != null
                            && !call.constantString(1).contains("\\");
                    return Term.condition(
                                    "%s %s %s%s", call.string(0), operator, call.get(1), plain ? "" : " ESCAPE '\\'")
                            .keepingNull();
                }));
    }

    private static String size(Invocation call) {
        return SqlTypes.layout(call.type(0)) instanceof Type.Array
                ? "len(" + call.get(0) + ")"
                : "strlen(" + call.string(0) + ")";
    }

    /** Only ASCII letters change. DuckDB's quicker function would change the others too. */
    private static Term asciiCase(Invocation call, String function, char from, char to) {
        Term text = call.string(0);
        return Term.of(
                        text.type(),
                        "(CASE WHEN strlen(%s) = length(%s) THEN %s(%s) ELSE translate(%s, '%s', '%s') END)",
                        text,
                        text,
                        function,
                        text,
                        text,
                        alphabet(from),
                        alphabet(to))
                .keepingNull();
    }

    private static String alphabet(char first) {
        return IntStream.range(first, first + 26).mapToObj(Character::toString).collect(joining());
    }
}
