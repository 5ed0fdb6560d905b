package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Collation;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.plan.SortKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Sorts rows by some keys. Equal rows keep their order. */
final class Sorter {
    /** A limit above this is served by sorting all the rows. */
    private static final int MAX_HEAP = 10_000;

    private final List<SortKey> keys;
    private final List<Scalar> values;

    Sorter(List<SortKey> keys, ExpressionCompiler compiler) {
        this.keys = keys;
        this.values = keys.stream().map(key -> compiler.value(key.expression())).toList();
    }

    /** For each key, longs that are equal just where its values are, and order as they do. */
    Batch ranks(Batch rows) {
        return new Batch(
                rows.size(),
                keys.size(),
                key -> Collation.keys(values.get(key).type(), values.get(key).on(rows)),
                null);
    }

    /** The numbers of the rows, in order. */
    int[] order(Batch rows) {
        return sort(ranks(rows));
    }

    int[] sort(Batch ranks) {
        int[] order = Batch.range(0, ranks.size());
        for (int i = keys.size() - 1; i >= 0 && order.length > 0; i--) {
            order = Collation.sort(
                    order,
                    ranks.column(i),
                    keys.get(i).descending(),
                    keys.get(i).nullsFirst());
        }
        return order;
    }

    /** The input's rows in order. Those after the first so many may be left out. */
    Batch first(Run run, Producer input, long count) {
        Batch rows;
        if (count == 0 || count > MAX_HEAP || LongForm.isCoded(values.get(0).type())) {
            rows = run.collect(input, null);
        } else {
            Candidates candidates = new Candidates((int) count);
            List<Batch> parts = new ArrayList<>();
            input.produce(
                    run,
                    null,
                    batch -> Producer.emit(candidates.among(batch), part -> {
                        run.hold(part.size());
                        parts.add(part);
                    }));
            rows = Batch.concat(parts, input.width());
            rows = rows.size() == 0 ? rows : candidates.within(rows, firstKey(rows));
        }
        int[] order = order(rows);
        return rows.take(order.length > count ? Arrays.copyOf(order, (int) count) : order);
    }

    private LongVector firstKey(Batch rows) {
        return Collation.keys(values.get(0).type(), values.get(0).on(rows));
    }

    /** Knows the best values of the first key so far, and so which rows may still be among the first. A NULL always may. */
    private final class Candidates {
        private final int count;
        private final long flip = keys.get(0).descending() ? -1 : 0;
        private final PriorityQueue<Long> best = new PriorityQueue<>(Comparator.reverseOrder());
        private long worst = Long.MAX_VALUE;

        Candidates(int count) {
            this.count = count;
        }

        Batch among(Batch rows) {
            LongVector key = firstKey(rows);
            if (key.nulls() == null && Math.min(key.min() ^ flip, key.max() ^ flip) > worst) {
                return rows.take(new int[0]);
            }
            long[] all = key.values();
            for (int row = 0; row < rows.size(); row++) {
                if ((all[row] ^ flip) < worst && !key.isNull(row)) {
                    admit(all[row] ^ flip);
                }
            }
            return within(rows, key);
        }

        private void admit(long value) {
            best.add(value);
            if (best.size() > count) {
                best.remove();
            }
            worst = best.size() == count ? best.element() : worst;
        }

        Batch within(Batch rows, LongVector key) {
            long[] all = key.values();
            int[] chosen = new int[16];
            int found = 0;
            for (int row = 0; row < rows.size(); row++) {
                if ((all[row] ^ flip) <= worst || key.isNull(row)) {
                    chosen = found < chosen.length ? chosen : Arrays.copyOf(chosen, 4 * found);
                    chosen[found++] = row;
                }
            }
            return rows.take(Arrays.copyOf(chosen, found));
        }
    }
}
