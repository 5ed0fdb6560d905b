package dev.freshet.plan;

import dev.freshet.function.primitive.Reduction;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Grouping sets as plain aggregates. Each row is repeated for each set, with NULL for the keys that the set lacks. An
 * empty set has a row even over no input, so it is an aggregate of its own.
 */
final class LowerGroupingSets {
    private final Plan.Aggregate aggregate;
    private final Map<Column, AggregateCall> calls;

    private LowerGroupingSets(Plan.Aggregate aggregate) {
        this.aggregate = aggregate;
        calls = new LinkedHashMap<>(aggregate.calls());
        calls.values().removeIf(LowerGroupingSets::isGrouping);
    }

    static Plan of(Plan.Aggregate aggregate) {
        LowerGroupingSets lowering = new LowerGroupingSets(aggregate);
        List<List<Column>> keyed =
                aggregate.groupingSets().stream().filter(set -> !set.isEmpty()).toList();
        List<Plan> parts = new ArrayList<>();
        if (!keyed.isEmpty()) {
            parts.add(lowering.keyed(keyed));
        }
        aggregate.groupingSets().stream().filter(List::isEmpty).forEach(set -> parts.add(lowering.total()));
        return Plans.union(aggregate.columns(), parts);
    }

    private static boolean isGrouping(AggregateCall call) {
        return call.reduction() == Reduction.GROUPING;
    }

    private Plan keyed(List<List<Column>> sets) {
        Column number = new Column("set", Types.INT64);
        Plan rows = new Plan.Unnest(
                aggregate.input(),
                number,
                numbers(LongStream.rangeClosed(1, sets.size()).boxed()));
        Map<Column, Expression> keys = Plans.identity(List.of(number));
        Map<Column, Expression> outputs = Plans.identity(calls.keySet());
        for (Column key : aggregate.keys().keySet()) {
            Column present = new Column(key.name(), key.type().orNull());
            keys.put(
                    present,
                    Expressions.onlyIf(pick(sets, number, set -> set.contains(key) ? 1L : 0L), key, present.type()));
            outputs.put(key, present);
        }
        groupings(outputs, call -> pick(sets, number, set -> mask(call, set)));
        return Plans.project(new Plan.Aggregate(rows, keys, calls), outputs);
    }

    private Plan total() {
        Map<Column, Expression> outputs = Plans.identity(calls.keySet());
        groupings(outputs, call -> Expressions.literal(mask(call, List.of())));
        return Plans.padded(
                Plans.project(new Plan.Aggregate(aggregate.input(), Map.of(), calls), outputs), aggregate.columns());
    }

    private void groupings(Map<Column, Expression> outputs, Function<AggregateCall, Expression> value) {
        aggregate.calls().forEach((column, call) -> {
            if (isGrouping(call)) {
                outputs.put(column, value.apply(call));
            }
        });
    }

    /** A bit for each argument of grouping(), the last lowest, that is set if the argument is left out. */
    private static long mask(AggregateCall call, List<Column> set) {
        long mask = 0;
        for (Expression argument : call.inputs()) {
            mask = 2 * mask + (argument instanceof Column key && set.contains(key) ? 0 : 1);
        }
        return mask;
    }

    private static Expression pick(List<List<Column>> sets, Column number, Function<List<Column>, Long> value) {
        return Expressions.call("arrayElement", numbers(sets.stream().map(value)), number);
    }

    private static Expression numbers(Stream<Long> values) {
        return new Expression.Literal(new Type.Array(Types.INT64), values.toList());
    }
}
