package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.function.Invocation.MANY;

import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.ValueCallback;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.List;

/** Aggregates of how often each value occurs. */
final class FrequencyAggregates {
    private static final int MAX_BINS = 250;
    private static final int MAX_THRESHOLD = 100;

    private FrequencyAggregates() {}

    static void declare(Functions.Registry table) {
        ValueCallback bins = new ValueCallback(
                table, "histogram", a -> Histogram.bins(ValueCallback.rows(a.get(0)), (Long) a.get(1)));
        table.aggregate("histogram").takesParameters().isNeverNull().is(call -> {
            call.parameters().requireCount(1, 1);
            Term most = Term.constant(Types.INT64, parameter(call, 1, MAX_BINS, 0));
            Term value = Casts.to(call.arguments().number(0), Types.FLOAT64);
            Type bin = new Type.Tuple(Collections.nCopies(3, Types.FLOAT64));
            return Aggregation.of(
                    Tallies.of(value, Tallies.ONE).onlyIf(Term.condition("isfinite(%s)", value)),
                    tally -> bins.on(new Type.Array(bin), tally, most));
        });
        table.aggregate("entropy", 1, MANY)
                .is(call -> Aggregation.of(
                        Tallies.of(DistinctAggregates.value(call), Tallies.ONE),
                        tally -> Term.of(
                                Types.FLOAT64,
                                "let(w, %s, let(total, list_sum(w)::DOUBLE, 0 - list_sum(list_transform(w, lambda x: x / total * log2(x / total)))))",
                                Tallies.weights(tally))));
        table.aggregate("anyHeavy")
                .is(call -> Aggregation.of(
                        Tallies.of(call.arguments().get(0), Tallies.ONE),
                        tally -> Term.of(call.arguments().type(0), "%s[1].f1", Tallies.heaviestFirst(tally))));
        table.aggregate("approx_top_k")
                .anyCase("approx_top_count")
                .takesParameters()
                .isNeverNull()
                .is(call -> top(call, Tallies.ONE));
        table.aggregate("approx_top_sum", 2, 2)
                .takesParameters()
                .isNeverNull()
                .is(call -> top(call, call.arguments().integer(1)));
        table.aggregate("uniqUpTo", 1, MANY).takesParameters().isNeverNull().is(call -> {
            call.parameters().requireCount(0, 1);
            return Aggregation.of(
                    fewDistinct(DistinctAggregates.value(call), parameter(call, 0, MAX_THRESHOLD, 5) + 1),
                    values -> Term.cast(Types.UINT64, "len(%s)", values));
        });
        table.aggregate("singleValueOrNull").isNeverNull().is(call -> {
            Term value = call.arguments().get(0, Type::canBeNull, "a type that can be Nullable");
            return Aggregation.of(
                    fewDistinct(value, 2),
                    values -> Term.of(value.type().orNull(), "CASE WHEN len(%1) = 1 THEN %1[1] END", values));
        });
        table.aggregate("groupArrayIntersect")
                .isNeverNull()
                .is(call -> Aggregation.of(
                        List.of(
                                Tallies.ofElements(call.arguments()
                                        .call("arrayUnion", call.arguments().array(0))),
                                Accumulator.count(List.of())),
                        parts -> Tallies.values(Tallies.where(parts.get(0), Primitive.of("e.f2 = $2")))));
    }

    private static long parameter(AggregateFunction.Call call, long least, long most, long absent) {
        long value = call.parameters().size() == 0 ? absent : call.parameters().constantLong(0);
        if (value < least || value > most) {
            throw new QueryException(
                    value > most ? ARGUMENT_OUT_OF_BOUND : BAD_ARGUMENTS,
                    "The parameter of %s must be from %d to %d"
                            .formatted(call.arguments().name(), least, most));
        }
        return value;
    }

    private static Accumulator fewDistinct(Term value, long most) {
        return Accumulator.collecting(
                Reduction.SET, value, Primitive.of("array_slice(list_sort(list_distinct($1)), 1, %s)", most));
    }

    /** The counts are exact, so each error is 0. */
    private static Aggregation top(AggregateFunction.Call call, Term weight) {
        call.parameters().requireCount(0, 2);
        long wanted = parameter(call, 1, Integer.MAX_VALUE, 10);
        Type entry = new Type.Tuple(
                List.of(call.arguments().type(0), Types.UINT64, Types.UINT64), List.of("item", "count", "error"));
        return Aggregation.of(
                Tallies.of(call.arguments().get(0), weight),
                tally -> Term.cast(
                        new Type.Array(entry),
                        "list_transform(array_slice(%s, 1, %s), lambda e: %s)",
                        Tallies.heaviestFirst(tally),
                        wanted,
                        Primitive.tuple(List.of(Primitive.of("e.f1"), Primitive.of("e.f2"), 0))));
    }
}
