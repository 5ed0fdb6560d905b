package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.function.Invocation.MANY;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.JsonText;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Functions on JSON text. A broken document, a missing key or a value of another kind gives the default, never an error. */
final class JsonFunctions {
    private static final Type KINDS = new Type.Enumeration(
            8,
            new TreeMap<>(Map.of(
                    0L, "Null", 34L, "String", 91L, "Array", 98L, "Bool", 100L, "Double", 105L, "Int64", 117L, "UInt64",
                    123L, "Object")));

    /** A key and its value, which DuckDB holds as JSON. */
    private static final Type MEMBER = new Type.Tuple(List.of(Types.STRING, Types.STRING));

    private JsonFunctions() {}

    static void declare(Functions.Registry table) {
        table.register(JavaFunction.ofTest("json_valid", JsonFunctions::isStrictJson));
        table.scalar("isValidJSON", 1).readsCharacters().is(call -> Term.condition(isValid(call.string(0))));
        table.scalar("JSONHas", 1, MANY).readsCharacters().is(call -> Term.condition("%s IS NOT NULL", find(call, 0)));
        Map.of("String", Types.STRING, "Int", Types.INT64, "UInt", Types.UINT64, "Float", Types.FLOAT64)
                .forEach((name, type) -> onValue(table, "JSONExtract" + name, value -> convert(value, type, 0)));
        onValue(
                table,
                "JSONExtractBool",
                value -> Term.condition(
                        "coalesce(CASE WHEN json_type(%1) IN ('BOOLEAN', 'BIGINT', 'UBIGINT') THEN NOT %1::VARCHAR IN ('false', '0') END, false)",
                        value));
        onValue(table, "JSONExtractRaw", value -> Term.of(Types.STRING, "coalesce(%s, '')", raw(value)));
        onValue(
                table,
                "JSONExtractArrayRaw",
                value -> Composites.map(elements(value), Types.STRING, "x", JsonFunctions::raw));
        onValue(
                table,
                "JSONExtractKeys",
                value -> Composites.map(members(value), MEMBER, "m", member -> member.field(0)));
        onValue(
                table,
                "JSONExtractKeysAndValuesRaw",
                value -> Composites.map(
                        members(value),
                        MEMBER,
                        "m",
                        member -> Term.tuple(List.of(member.field(0), raw(member.field(1))))));
        onValue(table, "JSONLength", value -> Term.cast(Types.UINT64, "len(%s)", children(value)));
        onValue(
                table,
                "JSONType",
                value -> Term.cast(
                        KINDS,
                        "CASE json_type(%1) WHEN 'OBJECT' THEN 123 WHEN 'ARRAY' THEN 91 WHEN 'VARCHAR' THEN 34 "
                                + "WHEN 'BOOLEAN' THEN 98 WHEN 'DOUBLE' THEN 100 WHEN 'BIGINT' THEN 105 "
                                + "WHEN 'UBIGINT' THEN CASE WHEN TRY_CAST(%1 AS BIGINT) IS NULL THEN 117 ELSE 105 END ELSE 0 END",
                        value));
        table.scalar("JSONExtract", 2, MANY)
                .readsJson()
                .is(call -> find(call, 1).let(value -> convert(value, lastType(call), 0)));
        table.scalar("JSONExtractKeysAndValues", 2, MANY)
                .readsJson()
                .is(call -> find(call, 1).let(value -> keysAndValues(value, lastType(call))));
        table.scalar("JSON_VALUE", 2)
                .anyCase()
                .readsJson()
                .is(call -> atPath(call)
                        .let(value -> Term.of(
                                Types.STRING,
                                "coalesce(CASE WHEN json_type(%1) = 'DOUBLE' THEN regexp_replace(%1 ->> '$', '\\.0$', '') WHEN NOT json_type(%1) IN ('ARRAY', 'OBJECT') THEN coalesce(%1 ->> '$', 'null') END, '')",
                                value)));
        table.scalar("JSON_EXISTS", 2)
                .anyCase()
                .readsCharacters()
                .is(call -> hasWildcard(call)
                        ? Term.condition("coalesce(len(%s), 0) > 0", allAtPath(call))
                        : Term.condition("%s IS NOT NULL", atPath(call)));
        table.scalar("JSON_QUERY", 2)
                .anyCase()
                .readsJson()
                .is(call -> hasWildcard(call)
                        ? Term.of(
                                Types.STRING,
                                "coalesce('[' || nullif(array_to_string(list_transform(%s, lambda e: %s), ', '), '') || ']', '')",
                                allAtPath(call),
                                withoutWholeFraction(Term.of(Types.STRING, "coalesce(e::VARCHAR, 'null')")))
                        : Term.of(Types.STRING, "coalesce('[' || %s || ']', '')", raw(atPath(call))));
        table.scalar("JSONArrayLength", 1)
                .anyCase("json_array_length")
                .readsCharacters()
                .is(call -> find(call, 0)
                        .let(value -> Term.cast(
                                Types.UINT64.orNull(),
                                "CASE WHEN json_type(%1) = 'ARRAY' THEN json_array_length(%1) END",
                                value)));
        table.scalar("JSONKey", 2, MANY).readsJson().is(call -> {
            Term last = call.get(call.size() - 1);
            return Types.isString(last.type())
                    ? Term.of(Types.STRING, "CASE WHEN %s IS NULL THEN '' ELSE %s END", find(call, 0), last)
                    : find(call, 1)
                            .let(parent -> Term.of(
                                    Types.STRING,
                                    "coalesce(%s[%s].f1, '')",
                                    members(parent),
                                    Casts.to(call.integer(call.size() - 1), Types.INT64)));
        });
        declareSimple(table);
        table.scalar("toJSONString", 1).readsCharacters().is(call -> JsonText.of(call.get(0)));
    }

    /** The simpleJSON functions find the first {@code "name":} at any depth, and need no valid document. */
    private static void declareSimple(Functions.Registry table) {
        BiConsumer<String, Function<Primitive, Term>> simple = (name, rule) -> table.scalar("simpleJSON" + name, 2)
                .alias("visitParam" + name)
                .readsJson()
                .is(call -> rule.apply(Primitive.of(
                        "regexp_extract(%s, '(?s)\"' || regexp_escape(%s) || '\":(.+)', 1)",
                        call.string(0), call.string(1))));
        JavaFunction firstValue = table.register(JavaFunction.ofText("first_json_value", JsonFunctions::firstValue));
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

    /** The members whose values are of the type. */
    private static Term keysAndValues(Term object, Type type) {
        List<String> kinds = type instanceof Type.Array
                ? List.of("ARRAY")
                : type instanceof Type.Mapping ? List.of("OBJECT") : List.of("ARRAY", "OBJECT");
        Term members = type.canBeNull()
                ? members(object)
                : Term.of(
                        new Type.Array(MEMBER),
                        "list_filter(%s, lambda m: json_type(m.f2) IN (%s))",
                        members(object),
                        kinds);
        Term pairs = Composites.map(
                members,
                MEMBER,
                "m",
                member -> Term.tuple(List.of(member.field(0), convert(member.field(1), type.orNull(), 0))));
        return Term.of(
                new Type.Array(new Type.Tuple(List.of(Types.STRING, type))),
                type.isNullable() ? "%s" : "list_filter(%s, lambda m: m.f2 IS NOT NULL)",
                pairs);
    }

    private static void onValue(Functions.Registry table, String name, UnaryOperator<Term> rule) {
        table.scalar(name, 1, MANY).readsJson().is(call -> find(call, 0).let(rule));
    }

    private static Type lastType(Invocation call) {
        return call.typeNamed(call.size() - 1);
    }

    /** DuckDB's reader also takes a trailing comma, nan and inf. Only a text that may hold one gets the slow, exact test. */
    private static Primitive isValid(Term text) {
        return Primitive.of(
                "(json_valid(%1) AND CASE WHEN regexp_matches(%1, '(?i),\\s*[\\]}]|nan|inf') THEN freshet_json_valid(%1) = 1 ELSE true END)",
                text);
    }

    private static boolean isStrictJson(String text) {
        try (JsonParser parser = new JsonFactory().createParser(text)) {
            parser.nextToken();
            parser.skipChildren();
            return parser.nextToken() == null;
        } catch (IOException broken) {
            return false;
        }
    }

    /** The value at the end of the keys and indexes, or NULL. It has DuckDB's type JSON. */
    private static Term find(Invocation call, int trailing) {
        Term value = Term.of(
                Types.STRING,
                "CASE WHEN %s THEN %s END",
                isValid(call.string(0)),
                Primitive.of(call.size() - trailing > 1 && Types.isString(call.type(1)) ? "$1" : "json($1)"));
        for (int i = 1; i < call.size() - trailing; i++) {
            Term step = call.get(i, type -> Types.isString(type) || Types.isInteger(type), "a key or an index");
            value = Types.isString(step.type())
                    ? member(value, step)
                    : value.let(
                            parent -> Term.of(Types.STRING, "%s[%s]", children(parent), Casts.to(step, Types.INT64)));
        }
        return value;
    }

    private static Term member(Term parent, Term key) {
        return Term.of(
                Types.STRING, "json_extract(%s, '/' || replace(replace(%s, '~', '~0'), '/', '~1'))", parent, key);
    }

    private static String path(Invocation call) {
        String path = call.constantString(1);
        if (!path.matches("\\$(\\.(\\w+|\"[^\"\\\\]*\")|\\[(\\d+|\\*)])*")) {
            throw new QueryException(
                    BAD_ARGUMENTS, "A JSON path here is $ followed by .key, .\"key\", [index] and [*] steps");
        }
        return path;
    }

    private static boolean hasWildcard(Invocation call) {
        return path(call).replaceAll("\"[^\"]*\"", "").contains("*");
    }

    /** The value at a path. Of the many that a wildcard finds, JSON_VALUE takes the first that is a scalar. */
    private static Term atPath(Invocation call) {
        return hasWildcard(call)
                ? Term.of(
                        Types.STRING,
                        "list_filter(%s, lambda e: NOT json_type(e) IN ('ARRAY', 'OBJECT'))[1]",
                        allAtPath(call))
                : Term.of(Types.STRING, extracted(call));
    }

    private static Term allAtPath(Invocation call) {
        return Term.of(new Type.Array(Types.STRING), extracted(call));
    }

    private static Primitive extracted(Invocation call) {
        return Primitive.of("json_extract(CASE WHEN %s THEN $1 END, %s)", isValid(call.string(0)), path(call));
    }

    /** A value's JSON text. DuckDB prints a float that is whole with ".0", and ClickHouse without. */
    private static Term raw(Term value) {
        return Term.of(Types.STRING, "%s::VARCHAR", value).let(JsonFunctions::withoutWholeFraction);
    }

    private static Term withoutWholeFraction(Term text) {
        return Term.of(
                Types.STRING,
                "CASE WHEN contains(%1, '.0') THEN regexp_replace(%1, '(\"(?:[^\"\\\\]|\\\\.)*\")|\\.0\\b', '\\1', 'g') ELSE %1 END",
                text);
    }

    private static Term elements(Term value) {
        return Term.of(
                new Type.Array(Types.STRING),
                "CASE WHEN json_type(%1) = 'ARRAY' THEN json_extract(%1, '$[*]') ELSE [] END",
                value);
    }

    private static Primitive children(Term value) {
        return Primitive.of(
                "CASE WHEN json_type(%1) = 'OBJECT' THEN json_extract(%1, '$.*') ELSE %2 END", value, elements(value));
    }

    private static Term members(Term value) {
        Primitive pairs = new Primitive.ForeignCast(
                Primitive.of("list_zip(json_keys(%1), json_extract(%1, '$.*'))", value),
                "STRUCT(f1 VARCHAR, f2 JSON)[]");
        return Term.of(new Type.Array(MEMBER), "CASE WHEN json_type(%s) = 'OBJECT' THEN %s ELSE [] END", value, pairs);
    }

    private static Term convert(Term value, Type type, int depth) {
        Type base = type.base();
        if (base instanceof Type.Array array) {
            return Composites.map(
                            elements(value),
                            Types.STRING,
                            "j" + depth,
                            each -> convert(each, array.element(), depth + 1))
                    .as(type);
        }
        if (base instanceof Type.Mapping map) {
            UnaryOperator<Term> entry = member -> Term.tuple(
                    List.of(Casts.to(member.field(0), map.key()), convert(member.field(1), map.value(), depth + 1)));
            return Composites.map(members(value), MEMBER, "j" + depth, entry).as(type);
        }
        if (base instanceof Type.Tuple tuple) {
            IntFunction<Term> field = i -> field(value, tuple, i)
                    .let(each -> convert(each, tuple.fields().get(i), depth + 1));
            return Term.tuple(IntStream.range(0, tuple.fields().size())
                            .mapToObj(field)
                            .toList())
                    .as(type);
        }
        return Term.of(type, scalar(value, base)).orDefault(type);
    }

    /** A named field comes from an object by its name. Any other goes by its place. */
    private static Term field(Term value, Type.Tuple tuple, int index) {
        Term byPlace = Term.of(Types.STRING, "%s[%s]", children(value), index + 1);
        if (tuple.names().isEmpty()) {
            return byPlace;
        }
        Term byName = member(value, Term.constant(Types.STRING, tuple.names().get(index)));
        return Term.of(Types.STRING, "CASE WHEN json_type(%s) = 'ARRAY' THEN %s ELSE %s END", value, byPlace, byName);
    }

    /** The value as the type, or NULL if it is not of the type. A number may be written as a string, and an integer is cut. */
    private static Primitive scalar(Term value, Type type) {
        Term text = Term.of(Types.STRING, "%s ->> '$'", value);
        if (type == Types.STRING) {
            return Primitive.of(
                    "CASE WHEN json_type(%s) IN ('VARCHAR', 'NULL') THEN %s ELSE %s END", value, text, raw(value));
        }
        if (type == Types.BOOL) {
            return Primitive.of(
                    "(CASE %1 WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE TRY_CAST(%1 AS BIGINT) <> 0 END)::UTINYINT",
                    text);
        }
        if (type instanceof Type.DateTime64 fine) {
            // A whole number counts the type's smallest steps.
            return Primitive.of(
                    "CASE WHEN json_type(%s) IN ('BIGINT', 'UBIGINT') THEN %s ELSE %s END",
                    value,
                    TimeConversions.fromAnyTicks(Primitive.of("TRY_CAST(%s AS BIGINT)", text), fine),
                    TextConversions.parse(text, type, true));
        }
        if (!(type instanceof Type.Int || type instanceof Type.Floating)) {
            return TextConversions.parse(text, type, true).value();
        }
        Primitive number = !(type instanceof Type.Int integer && integer.bits() == 8)
                ? text.value()
                : Primitive.of("CASE %1 WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE %1 END", text);

        return type instanceof Type.Floating
                ? Primitive.of("TRY_CAST(%s AS %s)", number, type)
                : Primitive.of(
                        "CASE WHEN regexp_matches(%1, '[.eE]') THEN TRY_CAST(trunc(TRY_CAST(%1 AS DOUBLE)) AS %2) ELSE TRY_CAST(%1 AS %2) END",
                        number, type);
    }
}
