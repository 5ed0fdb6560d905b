package dev.freshet.function.cast;

import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Prints a value of any type as JSON, as toJSONString does. */
public final class JsonText {
    private JsonText() {}

    public static Term of(Term value) {
        return print(value, 0);
    }

    private static Term print(Term term, int depth) {
        Type type = term.type().base();
        String name = "j" + depth;
        if (type instanceof Type.Json || Types.isDynamic(type)) {
            return JsonConversions.toJson(term);
        }
        if (type instanceof Type.Array array) {
            return Composites.joined(
                    Composites.map(term, array.element(), name, each -> print(each, depth + 1)), "[", "]");
        }
        if (type instanceof Type.Mapping map) {
            UnaryOperator<Term> entry = pair -> member(Casts.to(pair.field(0), Types.STRING), pair.field(1), depth + 1);
            return Composites.joined(Composites.map(term, map.entries().element(), name, entry), "{", "}");
        }
        if (type instanceof Type.Tuple tuple) {
            if (tuple.names().isEmpty()) {
                return term.let(whole -> Composites.joined(
                        whole.fields().stream()
                                .map(field -> print(field, depth + 1))
                                .toList(),
                        "[",
                        "]"));
            }
            List<Term> names = tuple.names().stream()
                    .map(each -> Term.constant(Types.STRING, each))
                    .toList();
            return term.let(whole -> Composites.joined(
                    IntStream.range(0, names.size())
                            .mapToObj(i -> member(names.get(i), whole.field(i), depth + 1))
                            .toList(),
                    "{",
                    "}"));
        }
        return term.let(value -> {
            Term text = TextConversions.print(value.as(type));
            Primitive json = Types.isFloat(type)
                    ? Primitive.of("CASE WHEN isfinite(%s) THEN %s END", value, text)
                    : Types.isNumber(type)
                            ? text.value()
                            : Primitive.of("replace(to_json(%s)::VARCHAR, '/', '\\/')", text);
            return Term.of(Types.STRING, "coalesce(%s, 'null')", json);
        });
    }

    private static Term member(Term key, Term value, int depth) {
        return Term.of(Types.STRING, Operator.CONCAT.of(print(key, depth), ":", print(value, depth)));
    }
}
