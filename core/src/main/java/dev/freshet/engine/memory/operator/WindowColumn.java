package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Window;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One window call: a numbering of the rows, an aggregate of a whole partition, or a running count or sum. */
final class WindowColumn {
    private static final Set<Reduction> NUMBERINGS = Set.of(Reduction.ROW_NUMBER, Reduction.RANK, Reduction.DENSE_RANK);

    private final Reduction reduction;
    private final List<Scalar> partitionBy;
    private final Sorter order;
    private final @Nullable Reducer total;
    private final boolean isRunning;

    /** Whether rows that tie in the order get the same value. */
    private final boolean hasPeers;

    WindowColumn(WindowCall window, ExpressionCompiler compiler) {
        reduction = window.call().reduction();
        partitionBy = window.partitionBy().stream()
                .map(key -> compiler.value(key).asKey())
                .toList();
        order = new Sorter(window.orderBy(), compiler);
        WindowCall.Frame frame = window.frame();
        isRunning = (reduction == Reduction.COUNT || reduction == Reduction.EXACT_SUM)
                && !window.call().distinct()
                && !window.orderBy().isEmpty()
                && (frame == null
                        || (frame.start() == Window.Edge.UNBOUNDED_PRECEDING
                                && frame.end() == Window.Edge.CURRENT_ROW));
        hasPeers = reduction != Reduction.ROW_NUMBER && !(isRunning && frame != null && frame.rows());
        if (!NUMBERINGS.contains(reduction)
                && !isRunning
                && !(reduction.isBasic() && window.orderBy().isEmpty() && window.frame() == null)) {
            throw new Declined("it has no kernel for a window with a frame or an offset");
        }
        total = NUMBERINGS.contains(reduction) ? null : new Reducer(window.call(), compiler);
    }

    LongVector on(Run run, Batch rows) {
        KeyTable partitions = new KeyTable(partitionBy.size());
        int[] ids = partitions.add(Scalar.project(partitionBy, rows));
        if (total != null && !isRunning) {
            Reducer.Totals totals = total.start(run);
            totals.add(rows, ids, partitions.size());
            return totals.result(partitions.size()).take(ids);
        }
        Batch ranks = order.ranks(rows);
        // Rows with equal ranks are peers.
        int[] peers = hasPeers ? new KeyTable(ranks.width()).add(ranks) : Batch.range(0, ids.length);
        if (total != null) {
            return running(total.start(run), rows, ids, peers, order.sort(ranks));
        }
        long[] numbers = new long[ids.length];
        int[] counts = new int[partitions.size()];
        int[] lastRows = new int[partitions.size()];
        for (int row : order.sort(ranks)) {
            int last = lastRows[ids[row]];
            int count = ++counts[ids[row]];
            if (count > 1 && peers[row] == peers[last]) {
                numbers[row] = numbers[last];
            } else {
                numbers[row] = reduction == Reduction.DENSE_RANK && count > 1 ? numbers[last] + 1 : count;
            }
            lastRows[ids[row]] = row;
        }
        return LongVector.of(numbers, numbers.length, null);
    }

    /** The peers of each partition make one step, and a step's value is its own total and that of the step before it. */
    private static LongVector running(Reducer.Totals totals, Batch rows, int[] partitions, int[] peers, int[] sorted) {
        int[] steps = new int[sorted.length];
        int[] before = new int[sorted.length];
        int[] lastRows = new int[sorted.length];
        Arrays.fill(lastRows, -1);
        int count = 0;
        for (int row : sorted) {
            int last = lastRows[partitions[row]];
            if (last >= 0 && peers[row] == peers[last]) {
                steps[row] = steps[last];
            } else {
                before[count] = last < 0 ? -1 : steps[last];
                steps[row] = count++;
            }
            lastRows[partitions[row]] = row;
        }
        totals.add(rows, steps, count);
        LongVector own = totals.result(count);
        long[] values = new long[count];
        boolean[] nulls = new boolean[count];
        for (int step = 0; step < count; step++) {
            boolean isFirst = before[step] < 0;
            values[step] = Math.addExact(own.isNull(step) ? 0 : own.get(step), isFirst ? 0 : values[before[step]]);
            nulls[step] = own.isNull(step) && (isFirst || nulls[before[step]]);
        }
        return LongVector.of(values, count, own.nulls() == null ? null : nulls).take(steps);
    }
}
