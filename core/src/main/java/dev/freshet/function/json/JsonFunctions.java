package dev.freshet.function.json;

import static dev.freshet.function.Invocation.MANY;

import dev.freshet.function.Functions;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.JsonText;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Functions on JSON text. A broken document, a missing key or a value of another kind gives the default, never an error. */
public final class JsonFunctions {
    private static final Type KINDS = new Type.Enumeration(
            8,
            new TreeMap<>(Map.of(
                    0L, "Null", 34L, "String", 91L, "Array", 98L, "Bool", 100L, "Double", 105L, "Int64", 117L, "UInt64",
                    123L, "Object")));

    private JsonFunctions() {}

    public static void declare(Functions.Registry table) {
        JsonKernels.ALL.forEach(table::register);
        table.scalar("isValidJSON", 1).revision(1).is(call -> Term.condition(exists(JsonValue.of(call, 0))));
        onValue(table, "JSONHas", value -> Term.condition(exists(value)));
        Map.of("String", Types.STRING, "Int", Types.INT64, "UInt", Types.UINT64, "Float", Types.FLOAT64)
                .forEach((name, type) -> onValue(
                        table,
                        "JSONExtract" + name,
                        value -> Term.of(type, value.scalar(type, false)).orDefault(type)));
        onValue(
                table,
                "JSONExtractBool",
                value -> Term.condition("coalesce(%s, 0) = 1", value.read(JsonKernels.TRUTH)));
        onValue(table, "JSONExtractRaw", value -> value.raw().orDefault(Types.STRING));
        onValue(table, "JSONExtractArrayRaw", value -> value.elements(0, JsonValue::raw));
        onValue(table, "JSONExtractKeys", JsonValue::keys);
        onValue(table, "JSONExtractKeysAndValuesRaw", value -> value.members(0, key -> key, JsonValue::raw));
        onValue(
                table,
                "JSONLength",
                value -> Term.cast(Types.UINT64, "coalesce(%s, 0)", value.read(JsonKernels.LENGTH)));
        onValue(table, "JSONType", value -> Term.cast(KINDS, "coalesce(%s, 0)", value.read(JsonKernels.KIND)));
        table.scalar("JSONExtract", 2, MANY)
                .revision(1)
                .is(call -> JsonValue.of(call, 1).as(call.typeNamed(call.size() - 1), 0));
        table.scalar("JSONExtractKeysAndValues", 2, MANY)
                .revision(1)
                .is(call -> keysAndValues(JsonValue.of(call, 1), call.typeNamed(call.size() - 1)));
        table.scalar("JSONArrayLength", 1)
                .anyCase("json_array_length")
                .revision(1)
                .is(call -> {
                    JsonValue value = JsonValue.of(call, 0);
                    return Term.cast(
                            Types.UINT64.orNull(),
                            "CASE WHEN %s THEN %s END",
                            value.is('['),
                            value.read(JsonKernels.LENGTH));
                });
        table.scalar("JSONKey", 2, MANY).revision(1).is(call -> {
            Term last = call.get(call.size() - 1);
            return Types.isString(last.type())
                    ? Term.of(Types.STRING, "CASE WHEN %s THEN %s ELSE '' END", exists(JsonValue.of(call, 0)), last)
                    : Term.of(
                            Types.STRING,
                            "coalesce(%s[%s], '')",
                            JsonValue.of(call, 1).keys(),
                            Casts.to(call.integer(call.size() - 1), Types.INT64));
        });
        SqlJsonFunctions.declare(table);
        SimpleJsonFunctions.declare(table);
        table.scalar("toJSONString", 1).readsCharacters().is(call -> JsonText.of(call.get(0)));
    }

    private static void onValue(Functions.Registry table, String name, Function<JsonValue, Term> rule) {
        table.scalar(name, 1, MANY).revision(1).is(call -> rule.apply(JsonValue.of(call, 0)));
    }

    static Primitive exists(JsonValue value) {
        return Primitive.of("%s IS NOT NULL", value.read(JsonKernels.KIND));
    }

    /** The members whose values are of the type. */
    private static Term keysAndValues(JsonValue object, Type type) {
        Term pairs = object.members(0, key -> key, value -> {
            Term converted = value.as(type.orNull(), 1);
            return type.canBeNull()
                    ? converted
                    : Term.of(type, "CASE WHEN %s THEN %s END", value.fits(type, 1), converted);
        });
        return Term.of(
                new Type.Array(new Type.Tuple(List.of(Types.STRING, type))),
                type.isNullable() ? "%s" : "list_filter(%s, lambda m: m.f2 IS NOT NULL)",
                pairs);
    }
}
