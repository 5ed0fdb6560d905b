package dev.freshet.function.aggregate;

import static dev.freshet.error.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;

/** Aggregates whose result follows the order in which the rows come, as that of groupArray does. */
final class OrderedAggregates {
    private static final long MAX_POSITION = 0xFFFFFF;

    private OrderedAggregates() {}

    static void declare(Functions.Registry table) {
        table.aggregate("groupConcat", 1, 2)
                .anyCase("group_concat", "string_agg")
                .takesParameters()
                .is(OrderedAggregates::concatenation);
        table.aggregate("groupArrayLast").takesParameters().isNeverNull().is(call -> {
            call.parameters().requireCount(1, 1);
            Primitive last = Primitive.of(
                    "array_slice($1, greatest(len($1) - %s + 1, 1), len($1))", CollectionAggregates.size(call, 1));
            return Aggregation.of(
                    Accumulator.collecting(Reduction.LIST, call.arguments().get(0), last), values -> values);
        });
        table.aggregate("groupArrayMovingSum")
                .takesParameters()
                .isNeverNull()
                .is(call -> Aggregation.of(inOrder(call.arguments().number(0)), values -> movingSums(call, values)));
        table.aggregate("groupArrayMovingAvg")
                .takesParameters()
                .isNeverNull()
                .is(call -> Aggregation.of(inOrder(call.arguments().number(0)), values -> {
                    Term sums = movingSums(call, values);
                    Term size = Term.cast(Types.INT64, "%s", window(call));
                    return Composites.map(
                            sums,
                            Composites.element(sums),
                            "total",
                            total -> call.arguments().call("divide", total, size));
                }));
        table.aggregate("deltaSum")
                .isNeverNull()
                .is(call -> Aggregation.of(inOrder(integerOrFloat(call)), OrderedAggregates::rises));
        table.aggregate("deltaSumTimestamp", 2, 2).is(call -> {
            Term time = call.arguments()
                    .get(1, type -> Types.isNumber(type) || Types.isTemporal(type), "a number, a Date or a DateTime");
            Term entry = Term.tuple(List.of(time, integerOrFloat(call)));
            return Aggregation.of(
                    Accumulator.collecting(Reduction.BAG, entry, Primitive.of("list_sort($1)")),
                    entries -> Composites.map(entries, entry.type(), "e", each -> each.field(1))
                            .named(OrderedAggregates::rises));
        });
        table.aggregate("groupArrayInsertAt", 2, 2)
                .takesParameters()
                .isNeverNull()
                .is(OrderedAggregates::atPositions);
    }

    private static Term integerOrFloat(AggregateFunction.Call call) {
        return call.arguments()
                .get(0, type -> type instanceof Type.Int || Types.isFloat(type), "an integer or a float");
    }

    private static Accumulator inOrder(Term value) {
        return Accumulator.collecting(Reduction.LIST, value, Primitive.Argument.FIRST);
    }

    /** A delimiter among the arguments wins over one among the parameters. It is kept with each value, as a state's type cannot tell it. */
    private static Aggregation concatenation(AggregateFunction.Call call) {
        Invocation parameters = call.parameters();
        Invocation arguments = call.arguments();
        parameters.requireCount(0, 2);
        Term delimiter = arguments.size() > 1
                ? arguments.string(1)
                : Term.constant(Types.STRING, parameters.size() > 0 ? parameters.constantString(0) : "");
        Primitive limited = parameters.size() < 2
                ? Primitive.Argument.FIRST
                : Primitive.of("array_slice($1, 1, %s)", Math.max(0, parameters.constantLong(1)));
        Term pair =
                Term.of(new Type.Array(Types.STRING), "[%s, %s]", delimiter, Casts.to(arguments.get(0), Types.STRING));
        return Aggregation.of(
                Accumulator.collecting(Reduction.LIST, pair, limited),
                pairs -> Term.of(
                        Types.STRING,
                        "CASE WHEN len(%s) > 0 THEN %s END",
                        pairs,
                        Invocation.internal("groupConcat", List.of())
                                .call(
                                        "arrayStringConcat",
                                        Term.of(pair.type(), "array_slice(flatten(%s), 2, -1)", pairs))));
    }

    private static Primitive window(AggregateFunction.Call call) {
        call.parameters().requireCount(0, 1);
        return call.parameters().size() == 0
                ? Primitive.of("len($1)")
                : Primitive.of("%s", CollectionAggregates.size(call, 1));
    }

    private static Term movingSums(AggregateFunction.Call call, Term values) {
        Term sums = call.arguments().call("arrayCumSum", values);
        return Term.of(
                sums.type(),
                "let(sums, %2, list_transform(sums, lambda x, i: CASE WHEN i > %1 THEN x - sums[i - %1] ELSE x END))",
                window(call),
                sums);
    }

    /** The sum of the steps by which a value exceeds the one before it. */
    private static Term rises(Term values) {
        Type type = Composites.element(values);
        Type wide = Types.isFloat(type) ? Types.FLOAT64 : Types.INT128;
        Term sum = Term.of(
                wide.orNull(),
                "list_sum(list_transform(%1, lambda x, i: CASE WHEN i > 1 AND x > %1[i - 1] THEN x::%2 - %1[i - 1]::%2 ELSE 0 END))",
                values,
                wide);
        return sum.let(total -> Casts.to(total, type.orNull())).orDefault(type);
    }

    /** The first value for a position wins. The parameters are the value for the other positions, and the length. */
    private static Aggregation atPositions(AggregateFunction.Call call) {
        Invocation parameters = call.parameters();
        parameters.requireCount(0, 2);
        Term value = call.arguments().get(0);
        Term position = call.arguments().get(1, Types::isUnsigned, "an integer without a sign");
        Term filler = parameters.size() == 0
                ? Term.defaultOf(value.type())
                : Casts.to(Term.constant(parameters.type(0), parameters.constant(0)), value.type());
        long fixed = parameters.size() > 1 ? parameters.constantLong(1) : 0;
        Primitive length = fixed != 0 ? Primitive.of("%s", fixed) : Primitive.of("coalesce(list_max(places) + 1, 0)");
        return Aggregation.of(
                inOrder(Term.tuple(List.of(position, value))),
                entries -> Term.of(
                        new Type.Array(value.type()),
                        "let(places, list_transform(%1, lambda e: e.f1::HUGEINT), CASE WHEN NOT (%2 BETWEEN 0 AND %4) THEN %5 "
                                + "ELSE list_transform(range(%2::BIGINT), lambda i: coalesce(%1[list_position(places, i)].f2, %3)) END)",
                        entries,
                        length,
                        filler,
                        MAX_POSITION,
                        Primitive.failure(
                                TOO_LARGE_ARRAY_SIZE,
                                "groupArrayInsertAt makes at most " + MAX_POSITION + " elements")));
    }
}
