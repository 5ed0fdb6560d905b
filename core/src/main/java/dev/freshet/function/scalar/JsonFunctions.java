package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.TextConversions;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Functions on JSON text. A broken document, a missing key or a value of another kind gives the default, never an error. */
public final class JsonFunctions {
    private static final Type KINDS = new Type.Enumeration(
            8,
            new TreeMap<>(Map.of(
                    0L, "Null", 34L, "String", 91L, "Array", 98L, "Bool", 100L, "Double", 105L, "Int64", 117L, "UInt64",
                    123L, "Object")));

    private JsonFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("isValidJSON")
                .takes(1)
                .readsCharacters()
                .is(call -> Term.condition("%s", isValid(call.string(0))));
        table.scalar("JSONHas")
                .takes(1, ScalarFunction.MANY)
                .readsCharacters()
                .is(call -> Term.condition("%s IS NOT NULL", find(call, 0)));
        Map.of("String", Types.STRING, "Int", Types.INT64, "UInt", Types.UINT64, "Float", Types.FLOAT64)
                .forEach((name, type) -> onValue(table, "JSONExtract" + name, value -> convert(value, type, 0)));
        onValue(
                table,
                "JSONExtractBool",
                value -> Term.condition(
                        "coalesce(CASE WHEN json_type(%s) IN ('BOOLEAN', 'BIGINT', 'UBIGINT') THEN %s::VARCHAR NOT IN ('false', '0') END, false)",
                        value, value));
        onValue(table, "JSONExtractRaw", value -> Term.of(Types.STRING, "coalesce(%s, '')", raw(value)));
        onValue(
                table,
                "JSONExtractArrayRaw",
                value -> Term.of(
                        new Type.Array(Types.STRING),
                        "list_transform(%s, lambda x: %s)",
                        elements(value),
                        raw(Term.of(Types.STRING, "x"))));
        onValue(
                table,
                "JSONExtractKeys",
                value -> Term.of(new Type.Array(Types.STRING), "list_transform(%s, lambda x: x.f1)", members(value)));
        onValue(
                table,
                "JSONExtractKeysAndValuesRaw",
                value -> Term.of(
                        new Type.Array(new Type.Tuple(List.of(Types.STRING, Types.STRING))),
                        "list_transform(%s, lambda m: %s)",
                        members(value),
                        SqlLiterals.struct(List.of("m.f1", raw(Term.of(Types.STRING, "m.f2"))))));
        onValue(table, "JSONLength", value -> Term.cast(Types.UINT64, "len(%s)", children(value)));
        onValue(
                table,
                "JSONType",
                value -> Term.cast(
                        KINDS,
                        "CASE json_type(%s) WHEN 'OBJECT' THEN 123 WHEN 'ARRAY' THEN 91 WHEN 'VARCHAR' THEN 34 "
                                + "WHEN 'BOOLEAN' THEN 98 WHEN 'DOUBLE' THEN 100 WHEN 'BIGINT' THEN 105 "
                                + "WHEN 'UBIGINT' THEN CASE WHEN TRY_CAST(%s AS BIGINT) IS NULL THEN 117 ELSE 105 END ELSE 0 END",
                        value,
                        value));
        table.scalar("JSONExtract")
                .takes(2, ScalarFunction.MANY)
                .readsJson()
                .is(call -> find(call, 1).let(value -> convert(value, lastType(call), 0)));
        table.scalar("JSONExtractKeysAndValues")
                .takes(2, ScalarFunction.MANY)
                .readsJson()
                .is(call -> find(call, 1).let(value -> {
                    Type type = lastType(call);
                    return Term.of(
                            new Type.Array(new Type.Tuple(List.of(Types.STRING, type))),
                            "list_filter(list_transform(%s, lambda m: %s), lambda m: %s)",
                            type.canBeNull()
                                    ? members(value)
                                    : "list_filter(%s, lambda m: json_type(m.f2) IN (%s))"
                                            .formatted(
                                                    members(value),
                                                    type instanceof Type.Array
                                                            ? "'ARRAY'"
                                                            : type instanceof Type.Mapping
                                                                    ? "'OBJECT'"
                                                                    : "'ARRAY', 'OBJECT'"),
                            SqlLiterals.struct(
                                    List.of("m.f1", convert(Term.of(Types.STRING, "m.f2"), type.orNull(), 0))),
                            type.isNullable() ? "true" : "m.f2 IS NOT NULL");
                }));
        table.scalar("JSON_VALUE")
                .anyCase()
                .takes(2)
                .readsJson()
                .is(call -> atPath(call)
                        .let(value -> Term.of(
                                Types.STRING,
                                "coalesce(CASE WHEN json_type(%s) NOT IN ('ARRAY', 'OBJECT') THEN coalesce(%s ->> '$', 'null') END, '')",
                                value,
                                value)));
        table.scalar("JSON_EXISTS")
                .anyCase()
                .takes(2)
                .readsCharacters()
                .is(call -> Term.condition("%s IS NOT NULL", atPath(call)));
        declareSimple(table);
        table.scalar("toJSONString").takes(1).readsCharacters().is(call -> JsonText.of(call.get(0)));
    }

    /** These find the first {@code "name":} at any depth, and need no valid document. */
    private static void declareSimple(Functions.Registry table) {
        BiConsumer<String, Function<String, Term>> simple = (name, rule) -> table.scalar("simpleJSON" + name)
                .alias("visitParam" + name)
                .takes(2)
                .readsJson()
                .is(call -> rule.apply("regexp_extract(%s, '(?s)\"' || regexp_escape(%s) || '\":(.+)', 1)"
                        .formatted(call.string(0), call.string(1))));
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
                                "coalesce(TRY_CAST(regexp_extract(%s, '^\"?([-+]?\\d+%s)', 1) AS %s), 0)",
                                rest,
                                Types.isFloat(type) ? "(?:\\.\\d*)?(?:[eE][-+]?\\d+)?" : "",
                                SqlTypes.of(type))));
    }

    private static void onValue(Functions.Registry table, String name, UnaryOperator<Term> rule) {
        table.scalar(name)
                .takes(1, ScalarFunction.MANY)
                .readsJson()
                .is(call -> find(call, 0).let(rule));
    }

    private static Type lastType(Invocation call) {
        return Parser.type(call.constantString(call.size() - 1));
    }

    /** DuckDB's reader also takes a trailing comma, nan and inf. Only a text that may hold one gets the slow, exact test. */
    private static String isValid(Term text) {
        return "(json_valid(%s) AND CASE WHEN regexp_matches(%s, '(?i),\\s*[\\]}]|nan|inf') THEN freshet_json_valid(%s) = 1 ELSE true END)"
                .formatted(text, text, text);
    }

    public static boolean isStrictJson(String text) {
        try (JsonParser parser = new JsonFactory().createParser(text)) {
            parser.nextToken();
            parser.skipChildren();
            return parser.nextToken() == null;
        } catch (IOException broken) {
            return false;
        }
    }

    /** SQL of DuckDB's type JSON for the value at the end of the keys and indexes, or NULL. */
    private static Term find(Invocation call, int trailing) {
        Term value = Term.of(
                Types.STRING,
                "(CASE WHEN %s THEN %s END)",
                isValid(call.string(0)),
                call.size() - trailing > 1 && Types.isString(call.type(1)) ? "$1" : "json($1)");
        for (int i = 1; i < call.size() - trailing; i++) {
            Term step = call.get(i, type -> Types.isString(type) || Types.isInteger(type), "a key or an index");
            value = Types.isString(step.type())
                    ? member(value, step.sql())
                    : value.let(
                            parent -> Term.of(Types.STRING, "%s[%s]", children(parent), Casts.to(step, Types.INT64)));
        }
        return value;
    }

    private static Term member(Term parent, String key) {
        return Term.of(
                Types.STRING, "json_extract(%s, '/' || replace(replace(%s, '~', '~0'), '/', '~1'))", parent, key);
    }

    private static Term atPath(Invocation call) {
        String path = call.constantString(1);
        if (!path.matches("\\$(\\.(\\w+|\"[^\"\\\\]*\")|\\[\\d+])*")) {
            throw new QueryException(
                    BAD_ARGUMENTS, "A JSON path here is $ followed by .key, .\"key\" and [index] steps");
        }
        return Term.of(
                Types.STRING,
                "json_extract(CASE WHEN %s THEN $1 END, %s)",
                isValid(call.string(0)),
                SqlLiterals.string(path));
    }

    /** A value's JSON text. DuckDB prints a float that is whole with ".0", and ClickHouse without. */
    private static Term raw(Term value) {
        return Term.of(Types.STRING, "%s::VARCHAR", value)
                .let(text -> Term.of(
                        Types.STRING,
                        "(CASE WHEN contains(%s, '.0') THEN regexp_replace(%s, '(\"(?:[^\"\\\\]|\\\\.)*\")|\\.0\\b', '\\1', 'g') ELSE %s END)",
                        text,
                        text,
                        text));
    }

    private static String elements(Term value) {
        return "(CASE WHEN json_type(%s) = 'ARRAY' THEN json_extract(%s, '$[*]') ELSE [] END)".formatted(value, value);
    }

    private static String children(Term value) {
        return "(CASE WHEN json_type(%s) = 'OBJECT' THEN json_extract(%s, '$.*') ELSE %s END)"
                .formatted(value, value, elements(value));
    }

    private static String members(Term value) {
        return "(CASE WHEN json_type(%s) = 'OBJECT' THEN list_zip(json_keys(%s), json_extract(%s, '$.*'))::STRUCT(f1 VARCHAR, f2 JSON)[] ELSE [] END)"
                .formatted(value, value, value);
    }

    private static Term convert(Term value, Type type, int depth) {
        Type base = type.base();
        String name = "j" + depth;
        if (base instanceof Type.Array array) {
            return Term.of(
                    type,
                    "list_transform(%s, lambda %s: %s)",
                    elements(value),
                    name,
                    convert(Term.of(Types.STRING, name), array.element(), depth + 1));
        }
        if (base instanceof Type.Mapping map) {
            return Term.of(
                    type,
                    "list_transform(%s, lambda %s: %s)",
                    members(value),
                    name,
                    SqlLiterals.struct(List.of(
                            Casts.to(Term.of(Types.STRING, name + ".f1"), map.key()),
                            convert(Term.of(Types.STRING, name + ".f2"), map.value(), depth + 1))));
        }
        if (base instanceof Type.Tuple tuple) {
            return Term.of(
                    type,
                    SqlLiterals.struct(IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> {
                                Term byPlace = Term.of(Types.STRING, "%s[%s]", children(value), i + 1);
                                return (tuple.names().isEmpty()
                                                ? byPlace
                                                : Term.of(
                                                        Types.STRING,
                                                        "(CASE WHEN json_type(%s) = 'ARRAY' THEN %s ELSE %s END)",
                                                        value,
                                                        byPlace,
                                                        member(
                                                                value,
                                                                SqlLiterals.string(tuple.names()
                                                                        .get(i)))))
                                        .let(field ->
                                                convert(field, tuple.fields().get(i), depth + 1));
                            })
                            .toList()));
        }
        return Term.of(type, "coalesce(%s, %s)", scalar(value, base), Term.defaultOf(type));
    }

    /** SQL that gives NULL if the value is not of the type. A number may be written as a string, and an integer is cut. */
    private static String scalar(Term value, Type type) {
        Term text = Term.of(Types.STRING, "(%s ->> '$')", value);
        if (type == Types.STRING) {
            return "(CASE WHEN json_type(%s) IN ('VARCHAR', 'NULL') THEN %s ELSE %s END)"
                    .formatted(value, text, raw(value));
        }
        if (type == Types.BOOL) {
            return "(CASE %s WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE TRY_CAST(%s AS BIGINT) <> 0 END)::UTINYINT"
                    .formatted(text, text);
        }
        if (!(type instanceof Type.Int || type instanceof Type.Floating)) {
            return TextConversions.parse(text, type, true).sql();
        }
        String number = !(type instanceof Type.Int integer && integer.bits() == 8)
                ? text.sql()
                : "(CASE %s WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE %s END)".formatted(text, text);
        String sqlType = SqlTypes.of(type);
        return type instanceof Type.Floating
                ? "TRY_CAST(%s AS %s)".formatted(number, sqlType)
                : "(CASE WHEN regexp_matches(%s, '[.eE]') THEN TRY_CAST(trunc(TRY_CAST(%s AS DOUBLE)) AS %s) ELSE TRY_CAST(%s AS %s) END)"
                        .formatted(number, number, sqlType, number, sqlType);
    }
}
