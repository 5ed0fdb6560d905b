package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.vector.Batch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** LIMIT and OFFSET: the input's rows from the first up to, and without, the end. */
record RowRange(Producer input, long first, long end) implements Producer {
    /** Stops the input once it has given enough. */
    private static final class Enough extends RuntimeException {
        Enough() {
            super(null, null, false, false);
        }
    }

    @Override
    public int width() {
        return input.width();
    }

    @Override
    public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
        Enough enough = new Enough();
        long[] passed = {0};
        try {
            input.produce(run, null, rows -> {
                int from = (int) Math.min(rows.size(), Math.max(0, first - passed[0]));
                int to = (int) Math.min(rows.size(), end - passed[0]);
                passed[0] += rows.size();
                Producer.emit(to - from == rows.size() ? rows : rows.take(Batch.range(from, to)), sink);
                if (passed[0] >= end) {
                    throw enough;
                }
            });
        } catch (Enough thrown) {
            if (!thrown.equals(enough)) {
                throw thrown;
            }
        }
    }

    @Override
    public double cost(Run run) {
        return input.cost(run);
    }
}
