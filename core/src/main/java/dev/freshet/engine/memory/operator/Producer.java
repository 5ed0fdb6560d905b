package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.vector.Batch;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A compiled plan node. There is no optimizer: a join asks its inputs at each run what they would cost, starts with the cheaper one, and
 * passes that one's keys down to the scans of the other. So a small change meets a large table through an index, in whatever order the plan has them.
 */
interface Producer {
    int width();

    /** Gives the rows, in batches that are not empty. */
    void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink);

    /** Roughly how many rows it takes to give all of its own. */
    double cost(Run run);

    /** The same for the rows of one key on these columns, which is infinite if keys are of no use. */
    default double costOfKey(Run run, List<Integer> columns) {
        return Double.POSITIVE_INFINITY;
    }

    /** The cost of the rows of so many keys, by whichever way is cheaper. */
    default double cost(Run run, List<Integer> columns, double keys) {
        return columns.isEmpty() ? cost(run) : Math.min(cost(run), keys == 0 ? 0 : keys * costOfKey(run, columns));
    }

    default double cost(Run run, @Nullable Keys keys) {
        return keys == null
                ? cost(run)
                : cost(run, keys.columns(), keys.values().size());
    }

    static void emit(Batch rows, Consumer<Batch> sink) {
        if (rows.size() > 0) {
            sink.accept(rows);
        }
    }
}
