package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.NOT_FOUND_COLUMN_IN_BLOCK;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.stream.IntStream;

/** Making arrays and tuples, and taking them apart. */
public final class CompositeFunctions {
    private CompositeFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("array").seesNulls().is(call -> {
            Type element = withoutAggregate(Supertypes.ofTerms(call.arguments()));
            List<Term> elements = call.arguments().stream()
                    .map(term -> Casts.to(term, element))
                    .toList();
            return compose(
                    new Type.Array(element),
                    elements,
                    elements.stream().map(Term::sql).collect(joining(", ", "[", "]")));
        });
        table.scalar("tuple")
                .seesNulls()
                .is(call -> compose(
                        new Type.Tuple(call.types().stream()
                                .map(CompositeFunctions::withoutAggregate)
                                .toList()),
                        call.arguments(),
                        SqlLiterals.struct(call.arguments())));
        table.scalar("finalizeAggregation")
                .takes(1)
                .is(call -> Aggregates.finalValue(
                        call.get(0, Type.AggregateState.class::isInstance, "an AggregateFunction")));
        table.scalar("tupleElement").takes(2).is(CompositeFunctions::tupleElement);
    }

    private static Type withoutAggregate(Type type) {
        return type instanceof Type.LowCardinality ? type : type.plain();
    }

    private static Term compose(Type type, List<Term> parts, String sql) {
        return parts.stream().allMatch(part -> part.constant() != null)
                ? Term.constant(
                        type,
                        parts.stream()
                                .map(part -> requireNonNull(part.constant()).value())
                                .toList())
                : Term.of(type, sql);
    }

    /** A tuple that DuckDB may have left NULL. No tuple is Nullable here, so each of its fields is. */
    public static Term orNulls(Term value) {
        if (!(value.type().plain() instanceof Type.Tuple tuple)
                || tuple.fields().isEmpty()) {
            return value.type().canBeNull()
                    ? value.as(value.type().orNull())
                    : Term.of(value.type(), "coalesce(%s, %s)", value, Term.defaultOf(value.type()));
        }
        return value.let(whole -> {
            List<Term> fields = IntStream.range(0, tuple.fields().size())
                    .mapToObj(i -> orNulls(field(whole, i)))
                    .toList();
            return Term.of(
                    new Type.Tuple(fields.stream().map(Term::type).toList(), tuple.names()),
                    SqlLiterals.struct(fields));
        });
    }

    /** The fields of several tuples, in one. */
    static Term concat(Invocation call) {
        return call.call(
                "tuple",
                call.arguments().stream()
                        .flatMap(tuple -> IntStream.range(
                                        0, ((Type.Tuple) tuple.type()).fields().size())
                                .mapToObj(i -> field(tuple, i)))
                        .toArray(Term[]::new));
    }

    /** A field of a tuple or of an aggregate's state, counted from 0. */
    public static Term field(Term tuple, int index) {
        Type type = ((Type.Tuple) SqlTypes.layout(tuple.type())).fields().get(index);
        return tuple.constant() != null && tuple.constant().value() instanceof List<?> values
                ? Term.constant(type, values.get(index))
                : Term.of(type, "struct_extract(%s, '%s')", tuple, SqlTypes.field(index));
    }

    private static Term tupleElement(Invocation call) {
        if (call.type(0) instanceof Type.Array array) {
            Term field = tupleElement(call.with(List.of(Term.of(array.element(), "e"), call.get(1))));
            return Term.of(new Type.Array(field.type()), "list_transform(%s, lambda e: %s)", call.get(0), field);
        }
        if (!(call.type(0) instanceof Type.Tuple tuple)) {
            throw call.illegal(0, "a Tuple");
        }
        long index =
                Types.isString(call.type(1)) ? tuple.names().indexOf(call.constantString(1)) : call.constantLong(1) - 1;
        if (index < 0 || index >= tuple.fields().size()) {
            throw new QueryException(NOT_FOUND_COLUMN_IN_BLOCK, tuple + " has no element " + call.constant(1));
        }
        return field(call.get(0), (int) index);
    }
}
