package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.SortedRuns;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Sets of integers. A bitmap is a state of groupBitmap, which holds the numbers in a sorted list. */
public final class BitmapFunctions {
    private static final Primitive AS_SET = Primitive.of("list_sort(list_distinct($1))");

    private BitmapFunctions() {}

    static void declareAggregates(Functions.Registry table) {
        table.aggregate("groupBitmap")
                .is(call -> Aggregation.of(
                        Accumulator.collecting(Reduction.SET, call.arguments().integer(0), AS_SET),
                        numbers -> Term.cast(Types.UINT64, "nullif(len(%s), 0)", numbers)));
        combining(table, "Or", "true");
        combining(table, "And", "e.f2 = $2");
        combining(table, "Xor", "e.f2 % 2 = 1");
    }

    /** The test says which numbers stay, by how many of the {@code $2} bitmaps have them. As in ClickHouse, the state is a bitmap. */
    private static void combining(Functions.Registry table, String operation, String test) {
        Map.<String, UnaryOperator<Term>>of(
                        "", BitmapFunctions::size, "Merge", BitmapFunctions::size, "State", BitmapFunctions::bitmap)
                .forEach((suffix, result) -> table.aggregate("groupBitmap" + operation + suffix)
                        .isNeverNull()
                        .is(call -> Aggregation.of(
                                List.of(Tallies.ofElements(numbers(call.arguments(), 0)), Accumulator.count(List.of())),
                                parts -> result.apply(
                                        Tallies.values(Tallies.where(parts.get(0), Primitive.of(test)))))));
    }

    public static void declare(Functions.Registry table) {
        table.scalar("bitmapBuild", 1).is(call -> {
            if (!(call.element(0) instanceof Type.Int)) {
                throw call.illegal(0, "an array of integers");
            }
            return bitmap(Term.of(call.type(0), AS_SET));
        });
        table.scalar("bitmapToArray", 1).is(call -> numbers(call, 0));
        table.scalar("bitmapCardinality", 1).is(call -> size(numbers(call, 0)));
        table.scalar("bitmapMin", 1)
                .is(call -> Term.cast(
                        Types.UINT64,
                        "coalesce(list_min(%s)::UBIGINT, %s::UBIGINT)",
                        unsigned(call),
                        (Composites.element(unsigned(call)).equals(Types.UINT64) ? Types.UINT64 : Types.UINT32).max()));
        table.scalar("bitmapMax", 1).is(call -> Term.cast(Types.UINT64, "coalesce(list_max(%s), 0)", unsigned(call)));
        table.scalar("bitmapContains", 2).is(call -> call.call("has", numbers(call, 0), call.integer(1)));
        table.scalar("bitmapHasAny", 2)
                .is(call -> Term.condition("list_has_any(%s, %s)", numbers(call, 0), other(call)));
        table.scalar("bitmapHasAll", 2)
                .is(call -> Term.condition("list_has_all(%s, %s)", numbers(call, 0), other(call)));
        Map.<String, BinaryOperator<Term>>of(
                        "And",
                        (left, right) -> left.let(own -> SortedRuns.matching(own, own, right, true)),
                        "Andnot",
                        BitmapFunctions::without,
                        "Or",
                        BitmapFunctions::union,
                        "Xor",
                        (left, right) -> union(without(left, right), without(right, left)))
                .forEach((name, operation) -> {
                    table.scalar("bitmap" + name, 2).is(call -> bitmap(operation.apply(numbers(call, 0), other(call))));
                    table.scalar("bitmap" + name + "Cardinality", 2)
                            .is(call -> size(operation.apply(numbers(call, 0), other(call))));
                });
        subset(table, "bitmapSubsetInRange", "list_filter(%s, lambda x: x >= %s AND x < %s)");
        subset(
                table,
                "bitmapSubsetLimit",
                "array_slice(list_filter(%s, lambda x: x >= %s), 1, least(%s, 4294967295)::BIGINT)");
        subset(table, "subBitmap", "list_filter(%1, lambda x, i: i > %2 AND i <= %2::HUGEINT + %3)");
        table.scalar("bitmapTransform", 3).is(call -> {
            Term own = numbers(call, 0);
            Term from = Casts.to(call.array(1), own.type());
            Term pairs = Composites.zip(List.of(from, Casts.to(call.array(2), own.type())));
            // The replacements are made in turn, so a later one sees what an earlier one put in.
            return bitmap(Term.of(
                    own.type(),
                    AS_SET.on(List.of(Term.of(
                            own.type(),
                            "list_reduce(%s, lambda numbers, e: list_transform(numbers, lambda x: CASE WHEN x = e.f1 THEN e.f2 ELSE x END), %s)",
                            pairs,
                            own)))));
        });
    }

    private static void subset(Functions.Registry table, String name, String pattern) {
        table.scalar(name, 3).is(call -> {
            Term numbers = numbers(call, 0);
            if (!Types.isUnsigned(Composites.element(numbers))) {
                throw new QueryException(
                        NOT_IMPLEMENTED, "Function " + name + " is supported only for integers without a sign");
            }
            return bitmap(Term.of(numbers.type(), pattern, numbers, call.integer(1), call.integer(2)));
        });
    }

    private static Term without(Term left, Term right) {
        return left.let(own -> SortedRuns.matching(own, own, right, false));
    }

    private static Term union(Term left, Term right) {
        return Term.of(left.type(), AS_SET.on(List.of(Term.of(left.type(), "%s || %s", left, right))));
    }

    /** ClickHouse orders the numbers by their bits, so a negative one counts as a great one. */
    private static Term unsigned(Invocation call) {
        Term numbers = numbers(call, 0);
        return Casts.to(
                numbers,
                new Type.Array(
                        new Type.Int(Types.asInt(Composites.element(numbers)).bits(), false)));
    }

    private static Term other(Invocation call) {
        if (!numbers(call, 1).type().equals(numbers(call, 0).type())) {
            throw call.illegal(1, "a bitmap of the same type as the first");
        }
        return numbers(call, 1);
    }

    private static Term numbers(Invocation call, int index) {
        Term list = call.get(
                        index,
                        type -> type instanceof Type.AggregateState state
                                && state.function().matches("groupBitmap(If|Array)*"),
                        "a bitmap")
                .field(0);
        return list.orDefault(list.type());
    }

    private static Term bitmap(Term numbers) {
        return Term.of(
                new Type.AggregateState("groupBitmap", List.of(), List.of(Composites.element(numbers))),
                Primitive.tuple(List.of(numbers)));
    }

    private static Term size(Term numbers) {
        return Term.cast(Types.UINT64, "len(%s)", numbers);
    }
}
