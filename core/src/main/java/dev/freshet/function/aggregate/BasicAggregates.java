package dev.freshet.function.aggregate;

import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.Ordering;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.cast.Zeros;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** Counts, sums, averages, extremes and picks of one row. */
public final class BasicAggregates {
    private BasicAggregates() {}

    public static void declare(Functions.Registry table) {
        table.aggregate("count")
                .anyCase()
                .takes(0, 1)
                .isNeverNull()
                .is(call -> Aggregation.of(Accumulator.count(List.of()), BasicAggregates::asCount));
        table.aggregate("sum")
                .anyCase()
                .is(call ->
                        sum(call.arguments().number(0), sumType(call.arguments().type(0))));
        table.aggregate("sumWithOverflow")
                .is(call -> sum(call.arguments().number(0), call.arguments().type(0)));
        table.aggregate("avg").anyCase().isNanWhenEmpty().is(call -> {
            if (Types.isTemporal(call.arguments().type(0))) {
                return meanTime(call.arguments().get(0));
            }
            Term value = call.arguments().number(0);
            return ratio(Accumulator.sum(value), Accumulator.count(List.of(value)));
        });
        table.aggregate("avgWeighted").takes(2, 2).isNanWhenEmpty().is(call -> {
            Term weight = Casts.to(call.arguments().number(1), Types.FLOAT64);
            return ratio(
                    Accumulator.sum(Term.of(
                            Types.FLOAT64,
                            "(%s * %s)",
                            Casts.to(call.arguments().number(0), Types.FLOAT64),
                            weight)),
                    Accumulator.sum(weight));
        });
        table.aggregate("min")
                .anyCase()
                .is(call -> Aggregation.of(Ordering.extreme(call.arguments().get(0), false), Zeros::unsigned));
        table.aggregate("max").anyCase().is(call -> {
            Term value = call.arguments().get(0);
            // Both systems skip NaN in min. For DuckDB it is the greatest number, so a float's max is a negated min.
            return Types.isFloat(value.type())
                    ? Aggregation.of(
                            Accumulator.min(Term.of(value.type(), "(-%s)", value)),
                            least -> Zeros.unsigned(Term.of(value.type(), "(-%s)", least)))
                    : Aggregation.of(Ordering.extreme(value, true), Zeros::unsigned);
        });
        pick(table, "any", "first").anyCase("any_value", "first_value");
        pick(table, "anyLast", "last").anyCase("last_value");
        pickRespectingNulls(table, "any_respect_nulls", "first")
                .anyCase("any_value_respect_nulls", "first_value_respect_nulls", "anyRespectNulls");
        pickRespectingNulls(table, "anyLast_respect_nulls", "last")
                .anyCase("last_value_respect_nulls", "anyLastRespectNulls");
        Map.of("argMin", "arg_min", "argMax", "arg_max")
                .forEach((name, function) ->
                        table.aggregate(name).takes(2, 2).is(call -> valueAtExtreme(call, function)));
        Map.of("groupBitOr", "or", "groupBitXor", "xor")
                .forEach((name, operator) -> table.aggregate(name)
                        .anyCase("bit_" + operator)
                        .is(call -> Aggregation.of(bits(call, operator), bits -> bits)));
        table.aggregate("groupBitAnd")
                .anyCase("bit_and")
                .isWhenEmpty(type -> Term.of(type, "(~%s)", Term.defaultOf(type)))
                .is(call -> Aggregation.of(bits(call, "and"), bits -> bits));
    }

    private static Accumulator bits(AggregateFunction.Call call, String operator) {
        Term value = call.arguments().integer(0);
        return Accumulator.folding("bit_" + operator, value.as(Types.asInt(value.type())));
    }

    public static Type sumType(Type type) {
        if (type.base() instanceof Type.Decimal decimal) {
            return new Type.Decimal(Type.Decimal.MAX_PRECISION, decimal.scale());
        }
        return Types.isFloat(type)
                ? Types.FLOAT64
                : new Type.Int(
                        Math.max(64, Types.asInt(type).bits()),
                        Types.asInt(type).signed());
    }

    private static Aggregation sum(Term value, Type type) {
        return Aggregation.of(Accumulator.sum(value), total -> NumberConversions.to(total, type));
    }

    private static Aggregation meanTime(Term time) {
        Term steps = time.type() instanceof Type.Moment moment
                ? Term.of(Types.INT64, TimeConversions.ticks(time, moment.precision()))
                : TimeConversions.toNumber(time);
        return Aggregation.of(List.of(Accumulator.sum(steps), Accumulator.count(List.of(steps))), parts -> {
            // Rounded half to even, in exact integers.
            String twice = "(2 * abs(%s) + %s)".formatted(parts.get(0), parts.get(1));
            String count = "nullif(%s, 0)".formatted(parts.get(1));
            String mean =
                    "(sign(%1$s) * (%2$s // (2 * %3$s) - CASE WHEN %2$s %% (4 * %3$s) = 2 * %3$s THEN 1 ELSE 0 END))::BIGINT"
                            .formatted(parts.get(0), twice, count);
            return time.type() instanceof Type.Moment moment
                    ? TimeConversions.fromTicks(mean, moment)
                    : Term.of(time.type(), "(DATE '1970-01-01' + %s::INTEGER)", mean);
        });
    }

    private static Aggregation ratio(Accumulator above, Accumulator below) {
        return Aggregation.of(
                List.of(above, below),
                parts -> Term.of(Types.FLOAT64, "(%s::DOUBLE / %s::DOUBLE)", parts.get(0), parts.get(1)));
    }

    private static AggregateFunction pick(Functions.Registry table, String name, String end) {
        AggregateFunction function = table.aggregate(name);
        function.is(
                call -> Aggregation.of(Accumulator.folding(end, call.arguments().get(0)), value -> value));
        return function;
    }

    /** The value is boxed, so that a state which saw NULL differs from one that saw nothing. */
    private static AggregateFunction pickRespectingNulls(Functions.Registry table, String name, String end) {
        AggregateFunction function = table.aggregate(name).seesNulls();
        function.is(call -> Aggregation.of(
                Accumulator.folding(
                        end, call.arguments().call("tuple", call.arguments().get(0))),
                box -> {
                    Term value = CompositeFunctions.field(box, 0);
                    return Term.of(value.type(), "coalesce(%s, %s)", value, Term.defaultOf(value.type()));
                }));
        return function;
    }

    private static Aggregation valueAtExtreme(AggregateFunction.Call call, String function) {
        Invocation arguments = call.arguments();
        if (function.equals("arg_max") && Types.isFloat(arguments.type(1))) {
            // As in max, this keeps NaN from winning.
            Invocation negated =
                    arguments.with(List.of(arguments.get(0), Term.of(arguments.type(1), "(-%s)", arguments.get(1))));
            return valueAtExtreme(new AggregateFunction.Call(negated, call.parameters(), call.needsState()), "arg_min");
        }
        Term kept = call.needsState() ? arguments.call("tuple", arguments.get(0), arguments.get(1)) : arguments.get(0);
        Accumulator accumulator = new Accumulator(
                Accumulator.Kind.OTHER,
                kept.type().orNull(),
                function + "($1, $2)",
                List.of(kept, Ordering.key(arguments.get(1), function.equals("arg_max"))),
                false,
                null,
                "$1",
                "%s($1, %s)"
                        .formatted(
                                function,
                                Ordering.key(
                                        Term.of(arguments.type(1), "struct_extract($1, 'f2')"),
                                        function.equals("arg_max"))),
                "$1");
        return Aggregation.of(accumulator, best -> call.needsState() ? CompositeFunctions.field(best, 0) : best);
    }

    static Term asCount(Term count) {
        return Term.cast(Types.UINT64, "%s", count);
    }
}
