package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** GROUP BY. The groups come in the order of their first rows. */
final class HashAggregate {
    private final Producer input;
    private final List<Scalar> keys;
    private final List<Reducer> calls;

    HashAggregate(Plan.Aggregate aggregate, Producer input, ExpressionCompiler compiler) {
        this.input = input;
        keys = aggregate.keys().values().stream()
                .map(key -> compiler.value(key).asKey())
                .toList();
        calls = aggregate.calls().values().stream()
                .map(call -> new Reducer(call, compiler))
                .toList();
    }

    Batch rows(Run run) {
        KeyTable groups = new KeyTable(keys.size());
        List<Reducer.Totals> totals = new ArrayList<>(calls.size());
        boolean sorts = false;
        for (Reducer call : calls) {
            totals.add(call.start(run));
            sorts |= call.sorts();
        }
        Consumer<Batch> add = rows -> {
            int before = groups.size();
            int[] ids = keys.isEmpty() ? new int[rows.size()] : groups.add(Scalar.project(keys, rows));
            run.hold(groups.size() - before);
            for (Reducer.Totals each : totals) {
                each.add(rows, ids, Math.max(1, groups.size()));
            }
        };
        if (sorts) {
            Producer.emit(run.collect(input, null), add);
        } else {
            input.produce(run, null, add);
        }
        int count = keys.isEmpty() ? 1 : groups.size();
        Batch distinct = groups.keys();
        return new Batch(
                count,
                keys.size() + calls.size(),
                column -> column < keys.size()
                        ? distinct.column(column)
                        : totals.get(column - keys.size()).result(count),
                null);
    }
}
