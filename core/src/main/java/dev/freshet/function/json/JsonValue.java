package dev.freshet.function.json;

import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The place of a value in a JSON document, which may be broken or lack it. The document is read only when the value is converted. */
record JsonValue(Term document, String steps) {
    private static final Type DOCUMENTS = new Type.Array(Types.STRING);
    private static final Type MEMBER = new Type.Tuple(List.of(Types.STRING, Types.STRING));

    JsonValue(Term document) {
        this(document, "");
    }

    /** The value that a call's first argument has at the end of the keys and places that follow, but for some trailing arguments. */
    static JsonValue of(Invocation call, int trailing) {
        JsonValue value = new JsonValue(call.string(0));
        for (int i = 1; i < call.size() - trailing; i++) {
            value = value.at(call.get(i, type -> Types.isString(type) || Types.isInteger(type), "a key or an index"));
        }
        return value;
    }

    private JsonValue at(Term step) {
        Object known = step.known();
        if (known != null) {
            return at(known);
        }
        Term parent = steps.isEmpty() ? document : raw();
        return new JsonValue(
                Types.isString(step.type())
                        ? JsonKernels.MEMBER.on(Types.STRING, parent, step)
                        : JsonKernels.CHILD.on(Types.STRING, parent, Casts.to(step, Types.INT64)));
    }

    private JsonValue at(Object step) {
        return new JsonValue(document, steps + JsonSteps.word(step));
    }

    Primitive read(JavaFunction kernel) {
        return Primitive.call(kernel.name(), document, steps);
    }

    Term raw() {
        return Term.of(Types.STRING, read(JsonKernels.RAW));
    }

    Term text() {
        return Term.of(Types.STRING, read(JsonKernels.TEXT));
    }

    Primitive is(char kind) {
        return Primitive.of("%s = %s", read(JsonKernels.KIND), (int) kind);
    }

    private Term children(JavaFunction kernel) {
        return Term.of(DOCUMENTS, "array_slice(string_split(coalesce(%s, ''), chr(1)), 2, -1)", read(kernel));
    }

    /** What the function makes of each element of an array. Any other value has none. */
    Term elements(int depth, Function<JsonValue, Term> each) {
        return Composites.map(
                children(JsonKernels.ELEMENTS),
                Types.STRING,
                "j" + depth,
                element -> each.apply(new JsonValue(element)));
    }

    Term keys() {
        return Composites.map(children(JsonKernels.KEYS), Types.STRING, "key", key -> new JsonValue(key).text());
    }

    /** A tuple of what the functions make of each key of an object and of its value. Any other value has none. */
    Term members(int depth, UnaryOperator<Term> ofKey, Function<JsonValue, Term> ofValue) {
        Term pairs = Term.cast(new Type.Array(MEMBER), "list_zip(%s, %s)", keys(), children(JsonKernels.VALUES));
        return Composites.map(
                pairs,
                MEMBER,
                "j" + depth,
                pair -> Term.tuple(List.of(ofKey.apply(pair.field(0)), ofValue.apply(new JsonValue(pair.field(1))))));
    }

    /** The value as the type, or else that type's default. Lambdas are nested so deep around it. */
    Term as(Type type, int depth) {
        Type base = type.base();
        if (base instanceof Type.Array array) {
            return document.let(named -> {
                JsonValue list = new JsonValue(named, steps);
                return Term.of(
                        type,
                        "CASE WHEN %s THEN %s ELSE [] END",
                        list.fits(type, depth),
                        list.elements(depth, each -> each.as(array.element(), depth + 1)));
            });
        } else if (base instanceof Type.Mapping map) {
            return members(depth, key -> Casts.to(key, map.key()), each -> each.as(map.value(), depth + 1))
                    .as(type);
        } else if (base instanceof Type.Tuple tuple) {
            return document.let(named ->
                            Term.tuple(IntStream.range(0, tuple.fields().size())
                                    .mapToObj(i -> new JsonValue(named, steps)
                                            .field(tuple, i)
                                            .as(tuple.fields().get(i), depth + 1))
                                    .toList()))
                    .as(type);
        }
        return Term.of(type, scalar(base, true)).orDefault(type);
    }

    /** Whether the value is of the type. An array is if any of its elements is, and the others then take the default. */
    Primitive fits(Type type, int depth) {
        Type base = type.base();
        if (base instanceof Type.Array array) {
            return Primitive.of(
                    "%s AND (%s = 0 OR list_contains(%s, 1))",
                    is('['),
                    read(JsonKernels.LENGTH),
                    elements(depth, each -> Term.condition(each.fits(array.element(), depth + 1))));
        } else if (base instanceof Type.Mapping) {
            return is('{');
        } else if (base instanceof Type.Tuple) {
            return Primitive.of("%s OR %s", is('['), is('{'));
        }
        Primitive converts = Primitive.of("%s IS NOT NULL", scalar(base, true));
        return type.isNullable() ? Primitive.of("%s OR %s", converts, is('\0')) : converts;
    }

    /** A named field comes from an object by its name. Any other goes by its place. */
    private JsonValue field(Type.Tuple tuple, int index) {
        JsonValue byPlace = at(index + 1);
        return tuple.names().isEmpty()
                ? byPlace
                : new JsonValue(Term.of(
                        Types.STRING,
                        "CASE WHEN %s THEN %s ELSE %s END",
                        is('['),
                        byPlace.raw(),
                        at(tuple.names().get(index)).raw()));
    }

    /** The value as the type, or NULL if it is not of the type. A number may be written as a string, and an integer is cut. */
    Primitive scalar(Type type, boolean takesTruth) {
        Function<JavaFunction, Primitive> number =
                kernel -> Primitive.call(kernel.name(), document, steps, takesTruth ? 1 : 0);
        if (type == Types.STRING) {
            return text().value();
        } else if (type == Types.BOOL) {
            return Primitive.of("(%s <> 0)::UTINYINT", scalar(Types.UINT8, takesTruth));
        } else if (type instanceof Type.Floating) {
            return NumberConversions.to(Term.of(Types.FLOAT64, number.apply(JsonKernels.REAL)), type)
                    .value();
        } else if (type instanceof Type.Int integer && integer.bits() <= Long.SIZE) {
            return Primitive.of(
                    "TRY_CAST(%s AS %s)",
                    number.apply(integer.signed() ? JsonKernels.SIGNED : JsonKernels.UNSIGNED), type);
        } else if (type instanceof Type.Int) {
            return Primitive.of(
                    "let(w, %1, CASE WHEN regexp_full_match(w, '[-+]?\\d+') THEN TRY_CAST(w AS %3) ELSE TRY_CAST(trunc(%2) AS %3) END)",
                    text(), number.apply(JsonKernels.REAL), type);
        } else if (type instanceof Type.DateTime moment) {
            return Primitive.of(
                    "CASE WHEN %s THEN %s WHEN %s THEN %s END",
                    is('"'),
                    TextConversions.parse(text(), type, true),
                    is('i'),
                    TimeConversions.fromTicks(
                            Primitive.of(
                                    "%s::BIGINT",
                                    NumberConversions.to(
                                            Term.of(Types.UINT64, number.apply(JsonKernels.UNSIGNED)), Types.UINT32)),
                            moment));
        } else if (type instanceof Type.DateTime64 fine) {
            // A whole number counts the type's smallest steps.
            return Primitive.of(
                    "CASE WHEN %s OR %s THEN %s ELSE %s END",
                    is('i'),
                    is('u'),
                    TimeConversions.fromAnyTicks(number.apply(JsonKernels.SIGNED), fine),
                    TextConversions.parse(text(), type, true));
        }
        return TextConversions.parse(text(), type, true).value();
    }
}
