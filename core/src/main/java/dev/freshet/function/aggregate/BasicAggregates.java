package dev.freshet.function.aggregate;

import dev.freshet.function.Accumulator;
import dev.freshet.function.AggregateFunction;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Functions;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.Ordering;
import dev.freshet.function.cast.SignedZeros;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** Counts, sums, averages, extremes and picks of one row. */
final class BasicAggregates {
    private BasicAggregates() {}

    static void declare(Functions.Registry table) {
        table.aggregate("count", 0, 1)
                .anyCase()
                .isNeverNull()
                .is(call -> Aggregation.of(Accumulator.count(List.of()), BasicAggregates::asCount));
        table.aggregate("sum")
                .anyCase()
                .is(call -> sum(
                        call.arguments().number(0),
                        Accumulator.sumType(call.arguments().type(0))));
        table.aggregate("sumWithOverflow")
                .is(call -> sum(call.arguments().number(0), call.arguments().type(0)));
        table.aggregate("avg").anyCase().isNanWhenEmpty().is(call -> {
            if (Types.isTemporal(call.arguments().type(0))) {
                return meanTime(call.arguments().get(0));
            }
            Term value = call.arguments().number(0);
            return ratio(Accumulator.sum(value), Accumulator.count(List.of(value)));
        });
        table.aggregate("avgWeighted", 2, 2).isNanWhenEmpty().is(call -> {
            Term weight = Casts.to(call.arguments().number(1), Types.FLOAT64);
            return ratio(
                    Accumulator.sum(Term.of(
                            Types.FLOAT64, "%s * %s", Casts.to(call.arguments().number(0), Types.FLOAT64), weight)),
                    Accumulator.sum(weight));
        });
        table.aggregate("min")
                .anyCase()
                .is(call -> Aggregation.of(extreme(call.arguments().get(0), false), SignedZeros::unsigned));
        table.aggregate("max").anyCase().is(call -> {
            Term value = call.arguments().get(0);
            // Both systems skip NaN in min. For DuckDB it is the greatest number, so a float's max is a negated min.
            return Types.isFloat(value.type())
                    ? Aggregation.of(
                            Accumulator.min(Term.of(value.type(), "-%s", value)),
                            least -> SignedZeros.unsigned(Term.of(value.type(), "-%s", least)))
                    : Aggregation.of(extreme(value, true), SignedZeros::unsigned);
        });
        pick(table, "any", Reduction.FIRST).anyCase("any_value", "first_value");
        pick(table, "anyLast", Reduction.LAST).anyCase("last_value");
        pickRespectingNulls(table, "any_respect_nulls", Reduction.FIRST)
                .anyCase("any_value_respect_nulls", "first_value_respect_nulls", "anyRespectNulls");
        pickRespectingNulls(table, "anyLast_respect_nulls", Reduction.LAST)
                .anyCase("last_value_respect_nulls", "anyLastRespectNulls");
        Map.of("Min", false, "Max", true).forEach((end, greatest) -> {
            table.aggregate("arg" + end, 2, 2).anyCase(end + "_by").is(call -> valueAtExtreme(call, greatest));
            table.aggregate("argAnd" + end, 2, 2)
                    .is(call -> valueAtExtreme(
                            call.with(List.of(
                                    Term.tuple(call.arguments().arguments()),
                                    call.arguments().get(1))),
                            greatest));
        });
        table.aggregate("sumKahan")
                .is(call -> Types.isDecimal(call.arguments().type(0))
                        ? sum(
                                call.arguments().get(0),
                                Accumulator.sumType(call.arguments().type(0)))
                        : sum(Casts.to(call.arguments().number(0), Types.FLOAT64), Types.FLOAT64));
        table.aggregate("sumCount").isNeverNull().is(call -> {
            Term value = call.arguments().number(0);
            Type type = Accumulator.sumType(value.type());
            return Aggregation.of(
                    List.of(Accumulator.sum(value), Accumulator.count(List.of(value))),
                    parts -> Term.tuple(
                            List.of(NumberConversions.to(parts.get(0), type).orDefault(type), asCount(parts.get(1)))));
        });
        table.aggregate("groupBitOr").anyCase("bit_or").is(call -> bits(call, Reduction.BIT_OR));
        table.aggregate("groupBitXor").anyCase("bit_xor").is(call -> bits(call, Reduction.BIT_XOR));
        table.aggregate("groupBitAnd")
                .anyCase("bit_and")
                .isWhenEmpty(type -> Term.of(type, "~%s", Term.defaultOf(type)))
                .is(call -> bits(call, Reduction.BIT_AND));
    }

    private static Aggregation bits(AggregateFunction.Call call, Reduction reduction) {
        Term value = call.arguments().integer(0);
        return Aggregation.of(Accumulator.folding(reduction, value.as(Types.asInt(value.type()))), bits -> bits);
    }

    private static Aggregation sum(Term value, Type type) {
        // Numbers of up to 32 bits take billions of rows to overflow 64, and the SQL that wraps a sum is slow to plan.
        boolean fits = value.type().base() instanceof Type.Int addend
                && addend.bits() <= Integer.SIZE
                && type instanceof Type.Int own
                && own.bits() == Long.SIZE;
        return Aggregation.of(
                Accumulator.sum(value),
                total -> fits ? Term.cast(type, "%s", total).keepingNull() : NumberConversions.to(total, type));
    }

    private static Aggregation meanTime(Term time) {
        Term steps = time.type() instanceof Type.Moment moment
                ? Term.of(Types.INT64, TimeConversions.ticks(time, moment.precision()))
                : TimeConversions.toNumber(time);
        return Aggregation.of(List.of(Accumulator.sum(steps), Accumulator.count(List.of(steps))), parts -> {
            // Rounded half to even, in exact integers.
            Primitive mean = Primitive.of(
                    "(sign(%1) * (%2 // (2 * %3) - CASE WHEN %2 % (4 * %3) = 2 * %3 THEN 1 ELSE 0 END))::BIGINT",
                    parts.get(0), Primitive.of("2 * abs($1) + $2"), Primitive.of("nullif($2, 0)"));
            return time.type() instanceof Type.Moment moment
                    ? TimeConversions.fromTicks(mean, moment)
                    : Term.of(time.type(), "DATE '1970-01-01' + %s::INTEGER", mean);
        });
    }

    private static Aggregation ratio(Accumulator above, Accumulator below) {
        return Aggregation.of(
                List.of(above, below),
                parts -> Term.of(Types.FLOAT64, "%s::DOUBLE / %s::DOUBLE", parts.get(0), parts.get(1)));
    }

    private static AggregateFunction pick(Functions.Registry table, String name, Reduction end) {
        return table.aggregate(name)
                .is(call ->
                        Aggregation.of(Accumulator.folding(end, call.arguments().get(0)), value -> value));
    }

    /** The value is boxed, so that a state which saw NULL differs from one that saw nothing. */
    private static AggregateFunction pickRespectingNulls(Functions.Registry table, String name, Reduction end) {
        return table.aggregate(name)
                .seesNulls()
                .is(call -> Aggregation.of(
                        Accumulator.folding(
                                end,
                                call.arguments().call("tuple", call.arguments().get(0))),
                        box -> box.field(0).orDefault(box.field(0).type())));
    }

    /** The accumulator of the least or the greatest value. */
    private static Accumulator extreme(Term value, boolean greatest) {
        if (Ordering.key(value, greatest).equals(value)) {
            return greatest ? Accumulator.max(value) : Accumulator.min(value);
        }
        return picking(value.as(value.type().base()), value, greatest, Term.of(value.type(), Primitive.Argument.FIRST));
    }

    private static Aggregation valueAtExtreme(AggregateFunction.Call call, boolean greatest) {
        Term value = call.arguments().get(0);
        Term order = call.arguments().get(1);
        if (greatest && Types.isFloat(order.type())) {
            // As in max, this keeps NaN from winning.
            return valueAtExtreme(call.with(List.of(value, Term.of(order.type(), "-%s", order))), false);
        }
        Term kept = call.needsState() ? call.arguments().call("tuple", value, order) : value;
        Accumulator best = picking(kept, order, greatest, Term.of(order.type(), "$1.f2"));
        if (Ordering.key(order, greatest).equals(order)) {
            best = best.mergedBy(greatest ? Reduction.MAX_PAIR : Reduction.MIN_PAIR, null, Primitive.Argument.FIRST);
        }
        return Aggregation.of(best, found -> call.needsState() ? found.field(0) : found);
    }

    /** Keeps the value of the row that comes first or last in an order. The last term finds that order in a stored value. */
    private static Accumulator picking(Term kept, Term order, boolean greatest, Term storedOrder) {
        return Accumulator.of(
                        greatest ? Reduction.ARG_MAX : Reduction.ARG_MIN,
                        kept.type().orNull(),
                        List.of(kept, Ordering.key(order, greatest)))
                .mergedBy(
                        greatest ? Reduction.MAX_BY_KEY : Reduction.MIN_BY_KEY,
                        Ordering.key(storedOrder, greatest),
                        Primitive.Argument.FIRST);
    }

    static Term asCount(Term count) {
        return Term.cast(Types.UINT64, "%s", count);
    }
}
