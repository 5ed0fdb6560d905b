package dev.freshet.function.scalar;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.stream.IntStream;

/** Prints a value of any type as JSON, as toJSONString does. */
final class JsonText {
    private JsonText() {}

    static Term of(Term value) {
        return print(value, 0);
    }

    private static Term print(Term term, int depth) {
        Type type = term.type().base();
        String name = "j" + depth;
        if (type instanceof Type.Array array) {
            return list(
                    term, name, print(Term.of(array.element(), name), depth + 1).sql(), "[]");
        }
        if (type instanceof Type.Mapping map) {
            Term key = Casts.to(Term.of(map.key(), name + ".f1"), Types.STRING);
            return list(
                    term,
                    name,
                    print(key, depth + 1) + " || ':' || " + print(Term.of(map.value(), name + ".f2"), depth + 1),
                    "{}");
        }
        if (type instanceof Type.Tuple tuple) {
            boolean named = !tuple.names().isEmpty();
            return term.let(whole -> Term.of(
                    Types.STRING,
                    IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> (named
                                            ? print(
                                                            Term.constant(
                                                                    Types.STRING,
                                                                    tuple.names()
                                                                            .get(i)),
                                                            depth) + ", ':', "
                                            : "")
                                    + print(CompositeFunctions.field(whole, i), depth + 1) + ", ")
                            .collect(joining(
                                    "',', ", named ? "concat('{', " : "concat('[', ", named ? "'}')" : "']')"))));
        }
        return term.let(value -> {
            Term text = TextConversions.print(value.as(type));
            String json = Types.isFloat(type)
                    ? "CASE WHEN isfinite(%s) THEN %s END".formatted(value, text)
                    : Types.isNumber(type) ? text.sql() : "replace(to_json(%s)::VARCHAR, '/', '\\/')".formatted(text);
            return Term.of(Types.STRING, "coalesce(%s, 'null')", json);
        });
    }

    private static Term list(Term list, String name, String element, String brackets) {
        return Term.of(
                Types.STRING,
                "concat('%s', array_to_string(list_transform(%s, lambda %s: %s), ','), '%s')",
                brackets.charAt(0),
                list,
                name,
                element,
                brackets.charAt(1));
    }
}
