package dev.freshet.function;

import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;

/** Counts, sums, averages and extremes. */
final class BasicAggregates {
    private BasicAggregates() {}

    static void declare(Functions.Registry table) {
        table.aggregate("count")
                .anyCase()
                .takes(0, 1)
                .isNeverNull()
                .is(call -> Aggregation.of(Accumulator.count(List.of()), BasicAggregates::asCount));
        table.aggregate("sum").anyCase().is(call -> {
            Term value = call.arguments().number(0);
            return Aggregation.of(
                    Accumulator.sum(value),
                    total -> Types.isInteger(value.type())
                            ? NumberConversions.to(
                                    total,
                                    new Type.Int(
                                            Math.max(
                                                    64,
                                                    Types.asInt(value.type()).bits()),
                                            Types.asInt(value.type()).signed()))
                            : total);
        });
        table.aggregate("avg").anyCase().isNanWhenEmpty().is(call -> {
            Term value = call.arguments().number(0);
            return Aggregation.of(
                    List.of(Accumulator.sum(value), Accumulator.count(List.of(value))),
                    parts -> Term.of(Types.FLOAT64, "(%s::DOUBLE / %s::DOUBLE)", parts.get(0), parts.get(1)));
        });
        table.aggregate("min")
                .anyCase()
                .is(call -> Aggregation.of(Accumulator.min(call.arguments().get(0)), least -> least));
        table.aggregate("max").anyCase().is(call -> {
            Term value = call.arguments().get(0);
            // Both systems skip NaN in min. For DuckDB it is the greatest number, so a float's max is a negated min.
            return Types.isFloat(value.type())
                    ? Aggregation.of(
                            Accumulator.min(Term.of(value.type(), "(-%s)", value)),
                            least -> Term.of(value.type(), "(-%s)", least))
                    : Aggregation.of(Accumulator.max(value), greatest -> greatest);
        });
        table.aggregate("any")
                .anyCase("any_value")
                .is(call -> Aggregation.of(
                        Accumulator.folding("first", call.arguments().get(0)), first -> first));
        table.aggregate("uniqExact").takes(1, ScalarFunction.MANY).isNeverNull().is(call -> {
            Invocation arguments = call.arguments();
            Term value = arguments.size() == 1
                    ? arguments.get(0)
                    : arguments.call("tuple", arguments.arguments().toArray(Term[]::new));
            return Aggregation.of(Accumulator.count(List.of(value)).onlyDistinct(), BasicAggregates::asCount);
        });
    }

    private static Term asCount(Term count) {
        return Term.cast(Types.UINT64, "%s", count);
    }
}
