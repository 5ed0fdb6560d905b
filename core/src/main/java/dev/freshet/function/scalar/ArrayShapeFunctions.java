package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Allocations;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.stream.IntStream;

/** Functions that cut arrays up, put them side by side, or draw from them. */
final class ArrayShapeFunctions {
    private static final String SHUFFLED = "list_select($1, list_grade_up(list_transform($1, lambda x: random())))";

    private ArrayShapeFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("arrayShingles", 2)
                .is(call -> Term.of(
                        new Type.Array(call.array(0).type()),
                        "CASE WHEN %1 BETWEEN 1 AND len($1) THEN list_transform(range(%3), lambda i: list_select($1, range(i + 1, i + %1 + 1))) ELSE %2 END",
                        Casts.to(call.integer(1), Types.INT64),
                        Primitive.failure(BAD_ARGUMENTS, "The length of a shingle must be from 1 to that of the array"),
                        Allocations.of(Primitive.of("len($1) - $2::BIGINT + 1"), Primitive.of("$2::BIGINT * 16"))));
        table.scalar("arrayZipUnaligned", 1, MANY)
                .is(call -> Term.cast(
                        new Type.Array(new Type.Tuple(call.each(i -> nullableElement(call, i)))),
                        "list_zip(%s)",
                        call.arguments()));
        table.scalar("arrayTranspose", 1).is(call -> {
            if (!(call.element(0) instanceof Type.Array)) {
                throw call.illegal(0, "an array of arrays");
            }
            return Term.of(
                    call.type(0),
                    "CASE WHEN len(list_distinct(list_transform($1, lambda x: len(x)))) > 1 THEN %s "
                            + "ELSE list_transform(range(coalesce(len($1[1]), 0)), lambda i: list_transform($1, lambda x: x[i + 1])) END",
                    Primitive.failure(SIZES_OF_ARRAYS_DONT_MATCH, "The arrays to transpose must have the same size"));
        });
        table.scalar("emptyArrayToSingle", 1)
                .is(call -> Term.of(
                        call.array(0).type(),
                        "CASE WHEN len($1) = 0 THEN [%s] ELSE $1 END",
                        Term.defaultOf(call.element(0))));
        table.scalar("replicate", 2)
                .seesNulls()
                .is(call -> Term.of(
                        new Type.Array(call.type(0).plain()), "list_transform(%s, lambda x: $1)", call.array(1)));
        table.scalar("nested", 2, MANY).is(call -> {
            Term rows = Composites.zip(call.arguments().subList(1, call.size()));
            if (!Types.isString(call.element(0)) || ((List<?>) call.constant(0)).size() != call.size() - 1) {
                throw new QueryException(BAD_ARGUMENTS, "Function nested needs a name for each array");
            }
            return rows.as(new Type.Array(new Type.Tuple(
                    ((Type.Tuple) Composites.element(rows)).fields(),
                    ((List<?>) call.constant(0)).stream().map(String::valueOf).toList())));
        });
        table.scalar("arrayReduceInRanges", 3, MANY)
                .is(call -> Composites.map(call.array(1), call.element(1), "bounds", bounds -> {
                    if (!(bounds.type() instanceof Type.Tuple pair
                            && pair.fields().size() == 2)) {
                        throw call.illegal(1, "pairs of an offset and a length");
                    }
                    // Unlike a slice, a range that starts before its array is empty.
                    Term length = Term.of(
                            Types.INT64,
                            "CASE WHEN %s < -len(%s) THEN 0 ELSE %s END",
                            Casts.to(bounds.field(0), Types.INT64),
                            call.array(2),
                            Casts.to(bounds.field(1), Types.INT64));
                    return Aggregates.ofArray(
                            call.constantString(0),
                            IntStream.range(2, call.size())
                                    .mapToObj(i -> call.call("arraySlice", call.array(i), bounds.field(0), length))
                                    .toArray(Term[]::new));
                }));
        table.scalar("arrayShuffle", 1)
                .anyCase()
                .changes(Stability.VOLATILE)
                .is(call -> Term.of(call.array(0).type(), SHUFFLED));
        table.scalar("arrayRandomSample", 2)
                .changes(Stability.VOLATILE)
                .is(call -> Term.of(
                        call.array(0).type(),
                        "array_slice(%s, 1, least(%s, len($1))::BIGINT)",
                        Primitive.of(SHUFFLED),
                        call.get(1, Types::isUnsigned, "an integer without a sign")));
    }

    private static Type nullableElement(Invocation call, int index) {
        if (!call.element(index).canBeNull()) {
            throw call.illegal(index, "an array of values that can be Nullable");
        }
        return call.element(index).orNull();
    }
}
