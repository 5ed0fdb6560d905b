package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.vector.Batch;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** UNION ALL. */
record Concatenation(int width, List<Producer> inputs) implements Producer {
    @Override
    public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        for (Producer input : inputs) {
            input.produce(run, keys, sink);
        }
    }

    @Override
    public double cost(Run run) {
        double cost = 0;
        for (Producer input : inputs) {
            cost += input.cost(run);
        }
        return cost;
    }

    /** An input that is far smaller than the rest, such as a change, is read whole for any keys and hardly counts. */
    @Override
    public double costOfKey(Run run, List<Integer> columns) {
        double whole = cost(run);
        double cost = 0;
        for (Producer input : inputs) {
            double own = input.cost(run);
            cost += 2 * own < whole && Double.isInfinite(input.costOfKey(run, columns))
                    ? 1
                    : input.costOfKey(run, columns);
        }
        return cost;
    }
}
