package dev.freshet.function.json;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;

/** The JSON functions of standard SQL, whose paths DuckDB follows. */
final class SqlJsonFunctions {
    private SqlJsonFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("JSON_VALUE", 2)
                .anyCase()
                .revision(1)
                .readsJson()
                .is(call -> atPath(call)
                        .let(value -> Term.of(
                                Types.STRING,
                                "coalesce(CASE WHEN json_type(%1) = 'DOUBLE' THEN regexp_replace(%1 ->> '$', '\\.0$', '') WHEN NOT json_type(%1) IN ('ARRAY', 'OBJECT') THEN coalesce(%1 ->> '$', 'null') END, '')",
                                value)));
        table.scalar("JSON_EXISTS", 2)
                .anyCase()
                .revision(1)
                .readsCharacters()
                .is(call -> hasWildcard(call)
                        ? Term.condition("coalesce(len(%s), 0) > 0", allAtPath(call))
                        : Term.condition("%s IS NOT NULL", atPath(call)));
        table.scalar("JSON_QUERY", 2)
                .anyCase()
                .revision(1)
                .readsJson()
                .is(call -> hasWildcard(call)
                        ? Term.of(
                                Types.STRING,
                                "coalesce('[' || nullif(array_to_string(list_transform(%s, lambda e: %s), ', '), '') || ']', '')",
                                allAtPath(call),
                                withoutWholeFraction(Term.of(Types.STRING, "coalesce(e::VARCHAR, 'null')")))
                        : Term.of(Types.STRING, "coalesce('[' || %s || ']', '')", raw(atPath(call))));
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
        return Primitive.of(
                "json_extract(CASE WHEN %s THEN $1 END, %s)",
                JsonFunctions.exists(new JsonValue(call.string(0))), path(call));
    }

    /** A value's JSON text. DuckDB prints a float that is whole with ".0", and ClickHouse without. */
    private static Term raw(Term value) {
        return Term.of(Types.STRING, "%s::VARCHAR", value).let(SqlJsonFunctions::withoutWholeFraction);
    }

    private static Term withoutWholeFraction(Term text) {
        return Term.of(
                Types.STRING,
                "CASE WHEN contains(%1, '.0') THEN regexp_replace(%1, '(\"(?:[^\"\\\\]|\\\\.)*\")|\\.0\\b', '\\1', 'g') ELSE %1 END",
                text);
    }
}
