package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.JsonConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.JsonValues;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The paths of a JSON column, and the Dynamic values under those that have no declared type. */
final class JsonPathFunctions {
    private static final JavaFunction TYPE_OF =
            JavaFunction.ofText("dynamic_type", text -> JsonValues.typeOf(text).toString());
    private static final JavaFunction BELOW = JavaFunction.of(
            "json_below",
            String.class,
            List.of(String.class, String.class),
            a -> JsonValues.below((String) a[0], (String) a[1]));
    private static final Type PATHS = new Type.Array(Types.STRING);

    private JsonPathFunctions() {}

    static void declare(Functions.Registry table) {
        table.register(TYPE_OF);
        table.register(BELOW);

        table.scalar("JSONSubObject", 2).is(call -> below(json(call), call.constantString(1) + "."));
        table.scalar("JSONAllPaths", 1)
                .is(call -> json(call)
                        .let(json -> Term.of(
                                PATHS,
                                "list_sort(list_concat(%s, %s))",
                                Term.constant(
                                        PATHS, List.copyOf(typeOf(json).paths().keySet())),
                                otherPaths(json))));
        table.scalar("JSONAllPathsWithTypes", 1)
                .is(call -> json(call).let(json -> {
                    Type.Mapping map = new Type.Mapping(Types.STRING, Types.STRING);
                    List<List<String>> typed = typeOf(json).paths().entrySet().stream()
                            .map(path -> List.of(path.getKey(), path.getValue().toString()))
                            .toList();
                    Term others = Composites.map(
                            otherPaths(json),
                            Types.STRING,
                            "p",
                            path -> Term.tuple(List.of(path, TYPE_OF.on(Types.STRING, dynamic(json, path)))));
                    return Term.of(map, "list_sort(list_concat(%s, %s))", Term.constant(map, typed), others);
                }));
        table.scalar("dynamicType", 1)
                .seesNulls()
                .is(call -> Term.of(
                        new Type.LowCardinality(Types.STRING),
                        "coalesce(%s, 'None')",
                        TYPE_OF.on(Types.STRING, call.get(0, Types::isDynamic, "a Dynamic"))));
        table.scalar("dynamicElement", 2)
                .seesNulls()
                .is(call -> ofType(call.get(0, Types::isDynamic, "a Dynamic"), Parser.type(call.constantString(1))));
    }

    private static Term json(Invocation call) {
        return call.get(0, Type.Json.class::isInstance, "JSON");
    }

    private static Type.Json typeOf(Term json) {
        return (Type.Json) json.type().base();
    }

    private static Term otherPaths(Term json) {
        return Bytes.mapStrings(Term.of(PATHS, "json_keys(%s)", JsonConversions.others(json)), Bytes::fromText);
    }

    /** The value under a whole path of a JSON value, or of each in an array. */
    static Optional<Term> subcolumn(Term value, String path) {
        if (value.type().base() instanceof Type.Array array) {
            return subcolumn(Term.of(array.element(), "j"), path)
                    .map(any -> Composites.map(
                            value,
                            array.element(),
                            "j",
                            each -> subcolumn(each, path).orElseThrow()));
        }
        if (!(value.type().base() instanceof Type.Json type)) {
            return Optional.empty();
        }
        int place = List.copyOf(type.paths().keySet()).indexOf(path);
        return Optional.of(place >= 0 ? value.field(place) : dynamic(value, Term.constant(Types.STRING, path)));
    }

    private static Term dynamic(Term json, Term path) {
        return Term.of(
                Types.DYNAMIC,
                "json_extract(%s, '/' || replace(replace(%s, '~', '~0'), '/', '~1'))::VARCHAR",
                JsonConversions.others(json),
                path);
    }

    private static Term below(Term value, String prefix) {
        Type.Json type = typeOf(value);
        SortedMap<String, Type> paths = new TreeMap<>();
        return value.let(json -> {
            List<Term> fields = new ArrayList<>();
            type.paths().forEach((path, own) -> {
                if (path.startsWith(prefix)) {
                    paths.put(path.substring(prefix.length()), own);
                    fields.add(subcolumn(json, path).orElseThrow());
                }
            });
            fields.add(BELOW.on(Types.STRING, JsonConversions.others(json), prefix));
            return Term.of(new Type.Json(type.limits(), paths, List.of(), List.of()), Primitive.tuple(fields));
        });
    }

    /** The value if it has just this type, and otherwise NULL or an empty array. */
    private static Term ofType(Term value, Type type) {
        if (Types.holds(type, Types::isTemporal)) {
            throw new QueryException(NOT_IMPLEMENTED, "A string in JSON is never taken for a " + type + ". Use a cast");
        }
        Type plain = Types.holds(type, Type.Json.class::isInstance) ? withoutLimits(type) : type;
        return value.let(x ->
                Casts.to(Term.of(Types.DYNAMIC, "CASE WHEN %s THEN %s END", hasType(x, plain), x), plain.orNull()));
    }

    private static Type withoutLimits(Type type) {
        return type instanceof Type.Json ? Type.Json.PLAIN : Types.mapParts(type, JsonPathFunctions::withoutLimits);
    }

    /** The common types are told without a call into Java. */
    private static Primitive hasType(Term dynamic, Type type) {
        if (type.equals(Types.INT64)) {
            return Primitive.of(
                    "json_type(%1) IN ('BIGINT', 'UBIGINT') AND TRY_CAST(%1 AS BIGINT) IS NOT NULL", dynamic);
        }
        String kind = Map.of(Types.STRING, "VARCHAR", Types.FLOAT64, "DOUBLE", Types.BOOL, "BOOLEAN")
                .get(type);
        return kind != null
                ? JsonConversions.is(dynamic, kind)
                : Operator.EQUAL.of(TYPE_OF.on(Types.STRING, dynamic), type.toString());
    }
}
