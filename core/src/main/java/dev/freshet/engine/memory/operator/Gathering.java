package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.vector.Batch;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An operator that gives all its rows at once, and has no use for keys: a group or a window would be wrong on a part of its rows.
 *
 * @param input is what its cost comes from, if it has any
 * @param isShared says that the rows are computed once for a run
 */
record Gathering(int width, @Nullable Producer input, boolean isShared, Function<Run, Batch> rows) implements Producer {
    Batch all(Run run) {
        return isShared
                ? run.keep(this, Batch.class, () -> {
                    Batch whole = rows.apply(run);
                    // Each user takes its rows from the computed columns, and does not compute them again.
                    return new Batch(whole.size(), width, whole::column, null);
                })
                : rows.apply(run);
    }

    @Override
    public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        Producer.emit(all(run), sink);
    }

    @Override
    public double cost(Run run) {
        Batch known = run.kept(this, Batch.class);
        return known != null ? known.size() : input == null ? 1 : run.keep(rows, Double.class, () -> input.cost(run));
    }
}
