package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.NOT_FOUND_COLUMN_IN_BLOCK;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Making arrays and tuples, and taking them apart. */
public final class CompositeFunctions {
    private CompositeFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("array", 0, MANY).seesNulls().is(call -> {
            Type element = withoutAggregate(Supertypes.ofTerms(call.arguments()));
            List<Term> elements = call.arguments().stream()
                    .map(term -> Casts.to(term, element))
                    .toList();
            return compose(new Type.Array(element), elements, Primitive.of("[%s]", elements));
        });
        table.scalar("tuple", 0, MANY)
                .seesNulls()
                .is(call -> compose(
                        new Type.Tuple(call.types().stream()
                                .map(CompositeFunctions::withoutAggregate)
                                .toList()),
                        call.arguments(),
                        Primitive.tuple(call.arguments())));
        table.scalar("finalizeAggregation", 1)
                .is(call -> Aggregates.finalValue(
                        call.get(0, Type.AggregateState.class::isInstance, "an AggregateFunction")));
        table.scalar("tupleConcat", 1, MANY)
                .is(call -> Term.tuple(call.each(i -> call.get(i, Type.Tuple.class::isInstance, "a Tuple")).stream()
                        .flatMap(tuple -> tuple.fields().stream())
                        .toList()));
        table.scalar("tupleElement", 2, 3).seesNulls().is(CompositeFunctions::tupleElement);
        table.scalar("getSubcolumn", 2).seesNulls().is(call -> {
            if (call.type(0).base() instanceof Type.Json || Types.isDynamic(call.type(0))) {
                return JsonPathFunctions.subcolumn(call.get(0), call.constantString(1))
                        .orElseThrow(() -> call.illegal(0, "JSON"));
            }
            Term result = call.get(0);
            for (String name : call.constantString(1).split("\\.", -1)) {
                result = subcolumn(call, result, name);
            }
            return result;
        });
    }

    private static Type withoutAggregate(Type type) {
        return type instanceof Type.LowCardinality ? type : type.plain();
    }

    private static Term compose(Type type, List<Term> parts, Primitive value) {
        return parts.stream().allMatch(part -> part.constant() != null)
                ? Term.constant(
                        type, parts.stream().<@Nullable Object>map(Term::known).toList())
                : Term.of(type, value);
    }

    /** A tuple that DuckDB may have left NULL. No tuple is Nullable here, so each of its fields is. */
    public static Term orNulls(Term value) {
        if (!(value.type().plain() instanceof Type.Tuple tuple)
                || tuple.fields().isEmpty()) {
            return value.type().canBeNull() ? value.as(value.type().orNull()) : value.orDefault(value.type());
        }
        return value.let(whole -> {
            List<Term> fields =
                    whole.fields().stream().map(CompositeFunctions::orNulls).toList();
            return Term.of(
                    new Type.Tuple(fields.stream().map(Term::type).toList(), tuple.names()), Primitive.tuple(fields));
        });
    }

    /** Whether a name after a dot picks a part of such a value that is no field of a tuple. */
    public static boolean isSubcolumn(Type type, String name) {
        Type plain = type.plain();
        if (plain instanceof Type.Mapping) {
            return name.matches("keys|values|size0");
        } else if (plain instanceof Type.Array array) {
            Type element = array.element();
            return name.equals("size0") || isSubcolumn(element, inElement(name));
        }
        return (name.equals("null") && type.isNullable()) || (name.equals("size") && type.base() == Types.STRING);
    }

    /** The sizes of an array's elements are its size1, and their own size0. */
    private static String inElement(String name) {
        return name.matches("size[1-9]") ? "size" + (Integer.parseInt(name.substring(4)) - 1) : name;
    }

    private static Term subcolumn(Invocation call, Term value, String name) {
        if (!isSubcolumn(value.type(), name)) {
            return call.call("tupleElement", value, Term.constant(Types.STRING, name));
        }
        if (value.type().plain() instanceof Type.Array array && !name.equals("size0")) {
            return Composites.map(value, array.element(), "part", each -> subcolumn(call, each, inElement(name)));
        }
        return call.call(
                switch (name) {
                    case "keys" -> "mapKeys";
                    case "values" -> "mapValues";
                    case "null" -> "isNull";
                    default -> "length";
                },
                value);
    }

    private static Term tupleElement(Invocation call) {
        if (call.type(0).base() == Types.NOTHING) {
            return Term.constant(call.type(0), null);
        }
        if (call.type(0) instanceof Type.Array array) {
            Term each = tupleElement(call.with(Lists.concat(
                    List.of(Term.of(array.element(), "e")), call.arguments().subList(1, call.size()))));
            // The default stands for the whole array.
            return call.size() > 2 && each.equals(call.get(2))
                    ? each
                    : Composites.map(call.get(0), array.element(), "e", element -> each);
        }
        if (call.type(0) instanceof Type.Json) {
            return JsonPathFunctions.subcolumn(call.get(0), call.constantString(1))
                    .orElseThrow();
        }
        if (!(call.type(0) instanceof Type.Tuple tuple)) {
            throw call.illegal(0, "a Tuple");
        }
        long index =
                Types.isString(call.type(1)) ? tuple.names().indexOf(call.constantString(1)) : call.constantLong(1) - 1;
        if (index < 0 || index >= tuple.fields().size()) {
            if (call.size() > 2) {
                return call.get(2);
            }
            throw new QueryException(NOT_FOUND_COLUMN_IN_BLOCK, tuple + " has no element " + call.constant(1));
        }
        return call.get(0).field((int) index);
    }
}
