package dev.freshet.function.json;

import dev.freshet.function.Functions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The simpleJSON functions find the first {@code "name":} at any depth, and need no valid document. */
final class SimpleJsonFunctions {
    private SimpleJsonFunctions() {}

    static void declare(Functions.Registry table) {
        BiConsumer<String, Function<Primitive, Term>> simple = (name, rule) -> table.scalar("simpleJSON" + name, 2)
                .alias("visitParam" + name)
                .readsJson()
                .is(call -> rule.apply(Primitive.of(
                        "regexp_extract(%s, '(?s)\"' || regexp_escape(%s) || '\":(.+)', 1)",
                        call.string(0), call.string(1))));
        JavaFunction firstValue =
                table.register(JavaFunction.ofText("first_json_value", SimpleJsonFunctions::firstValue));
        simple.accept("ExtractRaw", rest -> firstValue.on(Types.STRING, rest));
        simple.accept("Has", rest -> Term.condition("%s <> ''", rest));
        simple.accept("ExtractBool", rest -> Term.condition("starts_with(%s, 'true')", rest));
        simple.accept(
                "ExtractString",
                rest -> Term.of(Types.STRING, rest)
                        .named(text -> Term.of(
                                Types.STRING,
                                "coalesce(TRY(regexp_extract(%s, '^\"(?:[^\"\\\\]|\\\\.)*\"')::JSON ->> '$'), '')",
                                text)));
        Map.of("Int", Types.INT64, "UInt", Types.UINT64, "Float", Types.FLOAT64)
                .forEach((name, type) -> simple.accept(
                        "Extract" + name,
                        rest -> Term.of(
                                type,
                                "coalesce(TRY_CAST(regexp_extract(%s, %s, 1) AS %s), 0)",
                                rest,
                                "^\"?([-+]?\\d+" + (Types.isFloat(type) ? "(?:\\.\\d*)?(?:[eE][-+]?\\d+)?)" : ")"),
                                type)));
    }

    /** The text up to the first comma or brace that is in no string and no brackets. It is empty if one of those is left open. */
    private static String firstValue(String text) {
        int depth = 0;
        boolean inString = false;
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (inString) {
                i += next == '\\' ? 1 : 0;
                inString = next != '"';
            } else if (depth == 0 && (next == ',' || next == '}')) {
                return text.substring(0, i);
            } else {
                inString = next == '"';
                depth += next == '[' || next == '{' ? 1 : next == ']' || next == '}' ? -1 : 0;
            }
        }
        return depth == 0 && !inString ? text : "";
    }
}
