package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.CANNOT_CONVERT_TYPE;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.JsonFieldParser;
import dev.freshet.type.JsonValues;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Casts to and from JSON, and Dynamic, which is the type of a path in it that was not declared. */
public final class JsonConversions {
    private static final JavaFunction PRINT_OBJECT = JavaFunction.of(
            "json_object_text", String.class, List.of(String.class, String.class, String.class), arguments -> {
                Type.Json type = (Type.Json) CastCallbacks.type((String) arguments[2]);
                List<@Nullable Object> value = new ArrayList<>((List<?>) requireNonNull(JsonFieldParser.parse(
                        new Type.Tuple(List.copyOf(type.paths().values())), (String) arguments[0])));
                value.add(arguments[1]);
                return ValuePrinter.plain(type, value);
            });
    private static final JavaFunction PRINT_DYNAMIC =
            JavaFunction.ofText("dynamic_text", text -> ValuePrinter.plain(Types.DYNAMIC, text));
    private static final JavaFunction DYNAMIC_JSON = JavaFunction.ofText("dynamic_json", JsonValues::toJson);

    static final List<JavaFunction> CALLBACKS = List.of(PRINT_OBJECT, PRINT_DYNAMIC, DYNAMIC_JSON);

    private JsonConversions() {}

    /** The flat object of the paths that have no declared type. */
    public static Term others(Term json) {
        return json.field(((Type.Json) json.type().base()).paths().size());
    }

    private static List<Term> typed(Term json) {
        return json.fields().subList(0, ((Type.Json) json.type().base()).paths().size());
    }

    /** The JSON text of a JSON or a Dynamic value. */
    static Term toJson(Term value) {
        return Types.isDynamic(value.type())
                ? Term.of(Types.STRING, "coalesce(%s, 'null')", DYNAMIC_JSON.on(Types.STRING, value))
                : value.let(json -> PRINT_OBJECT.on(
                        Types.STRING,
                        Composites.joined(typed(json).stream().map(JsonText::of).toList(), "[", "]"),
                        others(json),
                        json.type().base().toString()));
    }

    static Term toObject(Term value, Type.Json target) {
        Type from = value.type().base();
        if (from instanceof Type.Json source) {
            // The stored text of the other paths still tells 1.0 from 1.
            List<String> paths = List.copyOf(source.paths().keySet());
            return value.let(json -> {
                List<Object> members = new ArrayList<>();
                paths.forEach(path -> members.add(Operator.CONCAT.of(
                        JsonText.of(Term.constant(Types.STRING, path)),
                        ":",
                        JsonText.of(json.field(paths.indexOf(path))))));
                members.add(Primitive.of("nullif(left(substring(%s, 2), -1), '')", others(json)));
                return TextConversions.parse(
                        Term.of(Types.STRING, "'{' || concat_ws(',', %s) || '}'", members), target, false);
            });
        }
        if (!(from instanceof Type.Mapping
                || (from instanceof Type.Tuple tuple && !tuple.names().isEmpty()))) {
            throw Casts.impossible(from, target);
        }
        return TextConversions.parse(JsonText.of(value), target, false);
    }

    /** Whether the values of the type can meet a Dynamic one in one column, as in {@code ifNull(path, 'none')}. */
    static boolean fitsDynamic(Type type) {
        return Types.isDynamic(type)
                || type.base() == Types.STRING
                || Types.isFloat(type)
                || (Types.isInteger(type) && Types.asInt(type).bits() <= Long.SIZE);
    }

    static Term toDynamic(Term value) {
        if (!fitsDynamic(value.type())) {
            throw Casts.impossible(value.type(), Types.DYNAMIC);
        }
        return value.let(x -> Term.of(
                Types.DYNAMIC,
                "nullif(%s, 'null')",
                Types.isFloat(x.type())
                        ? Primitive.of("regexp_replace(%s, '^-?\\d+$', '\\0.0')", JsonText.of(x))
                        : JsonText.of(x)));
    }

    /** Converts each value as one of its own type would be. NULL gives the default of a type that cannot hold it. */
    static Term fromDynamic(Term value, Type target, int depth) {
        return value.let(x -> {
            List<Primitive> cases = new ArrayList<>(
                    List.of(Operator.IS_NULL.of(x), Term.defaultOf(target).value()));
            BiConsumer<Primitive, Supplier<Term>> when = (test, converted) -> {
                try {
                    cases.addAll(List.of(test, converted.get().value()));
                } catch (QueryException noSuchCast) {
                    // The last case fails, and only if a row has such a value.
                }
            };
            when.accept(is(x, "VARCHAR"), () -> Casts.to(string(x), target));
            when.accept(is(x, "BIGINT"), () -> Casts.to(Term.cast(Types.INT64, "%s", x), target));
            when.accept(is(x, "UBIGINT"), () -> Casts.to(Term.cast(Types.UINT64, "%s", x), target));
            when.accept(is(x, "DOUBLE"), () -> Casts.to(Term.cast(Types.FLOAT64, "%s", x), target));
            when.accept(is(x, "BOOLEAN"), () -> Casts.to(truth(x), target));
            if (Types.isString(target)) {
                when.accept(Primitive.of("true"), () -> Casts.to(PRINT_DYNAMIC.on(Types.STRING, x), target));
            } else if (target.base() instanceof Type.Array array) {
                Term elements = Term.of(
                        new Type.Array(Types.DYNAMIC),
                        "list_transform(json_extract(%s, '$[*]'), lambda item: nullif(item::VARCHAR, 'null'))",
                        x);
                when.accept(
                        is(x, "ARRAY"),
                        () -> Composites.map(
                                elements,
                                Types.DYNAMIC,
                                "d" + depth,
                                each -> Types.isDynamic(array.element())
                                        ? each
                                        : fromDynamic(each, array.element(), depth + 1)));
            } else if (target.base() instanceof Type.Json) {
                when.accept(is(x, "OBJECT"), () -> Casts.to(Bytes.fromText(x.as(Types.STRING)), target));
            }
            cases.add(
                    target.isNullable()
                            ? Primitive.Untyped.NULL
                            : Primitive.failure(
                                    CANNOT_CONVERT_TYPE, "Cannot convert to " + target + " the JSON value ", x));
            return Term.of(target, new Primitive.Case(cases));
        });
    }

    /** Whether the Dynamic value has this one of DuckDB's JSON types. */
    public static Primitive is(Term dynamic, String kind) {
        return Primitive.of("json_type(%s) = %s", dynamic, kind);
    }

    private static Term string(Term dynamic) {
        return Bytes.fromText(Term.of(Types.STRING, "(%s ->> '$')", dynamic));
    }

    private static Term truth(Term dynamic) {
        return Term.cast(Types.BOOL, "%s = 'true'", dynamic);
    }

    /** The value for a function that takes a String, or else a number. Nothing is converted, so any other value fails. */
    public static Term asArgument(Term dynamic, boolean isString) {
        Type type = (isString ? Types.STRING : Types.FLOAT64).orNull();
        return dynamic.let(x -> {
            Primitive failure = Primitive.failure(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "A JSON path is used as %s, and needs a cast, as it has the value "
                            .formatted(isString ? "a string" : "a Float64"),
                    x);
            return isString
                    ? Term.of(
                            type,
                            "CASE WHEN %s THEN %s WHEN %s IS NOT NULL THEN %s END",
                            is(x, "VARCHAR"),
                            string(x),
                            x,
                            failure)
                    : Term.of(
                            type,
                            "CASE WHEN %2 OR abs(TRY_CAST(%1 AS HUGEINT)) <= %3 THEN %1::DOUBLE WHEN %4 THEN %5::DOUBLE WHEN %1 IS NOT NULL THEN %6 END",
                            x,
                            is(x, "DOUBLE"),
                            1L << 53,
                            is(x, "BOOLEAN"),
                            truth(x),
                            failure);
        });
    }
}
