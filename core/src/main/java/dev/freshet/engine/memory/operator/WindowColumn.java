package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.ExpressionCompiler;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.WindowCall;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One window call: a numbering of the rows, or an aggregate of a whole partition. */
final class WindowColumn {
    private static final Set<Reduction> NUMBERINGS = Set.of(Reduction.ROW_NUMBER, Reduction.RANK, Reduction.DENSE_RANK);

    private final Reduction reduction;
    private final List<Scalar> partitionBy;
    private final Sorter order;
    private final @Nullable Reducer total;

    WindowColumn(WindowCall window, ExpressionCompiler compiler) {
        reduction = window.call().reduction();
        partitionBy = window.partitionBy().stream()
                .map(key -> compiler.value(key).asKey())
                .toList();
        order = new Sorter(window.orderBy(), compiler);
        if (!NUMBERINGS.contains(reduction)
                && !(reduction.isBasic() && window.orderBy().isEmpty() && window.frame() == null)) {
            throw new Declined("it has no kernel for a window with a frame or an offset");
        }
        total = NUMBERINGS.contains(reduction) ? null : new Reducer(window.call(), compiler);
    }

    LongVector on(Run run, Batch rows) {
        KeyTable partitions = new KeyTable(partitionBy.size());
        int[] ids = partitions.add(Scalar.project(partitionBy, rows));
        if (total != null) {
            Reducer.Totals totals = total.start(run);
            totals.add(rows, ids, partitions.size());
            return totals.result(partitions.size()).take(ids);
        }
        Batch ranks = order.ranks(rows);
        // Rows with equal ranks are peers.
        int[] peers =
                reduction == Reduction.ROW_NUMBER ? Batch.range(0, ids.length) : new KeyTable(ranks.width()).add(ranks);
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
}
