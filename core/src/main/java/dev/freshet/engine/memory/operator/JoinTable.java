package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongVector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The rows of one side of a join, by their keys. */
final class JoinTable {
    private static final int MAX_PAIRS = 1 << 14;

    /** Takes some pairs of rows, by their numbers on the two sides. Without a list for the probing side, each of its rows is in one pair. */
    interface Pairs {
        void accept(int @Nullable [] probed, int[] held);
    }

    private final Batch rows;
    private final KeyTable keys;

    /** The rows of a key form a chain. These hold a row's number plus one, and 0 at the end. */
    private final int[] first;

    private final int[] next;

    /** Whether every key has exactly one row, as in most joins to a small table. */
    private final boolean isUnique;

    JoinTable(JoinSide side, Batch rows) {
        this.rows = rows;
        keys = new KeyTable(side.keys().size());
        Batch own = Scalar.project(side.keys(), rows);
        int[] ids = rows.size() == 0 ? new int[0] : keys.add(own);
        first = new int[keys.size()];
        next = new int[ids.length];
        for (int row = ids.length - 1; row >= 0; row--) {
            if (side.canMatch(own, row)) {
                next[row] = first[ids[row]];
                first[ids[row]] = row + 1;
            }
        }
        isUnique = keys.size() == ids.length && Arrays.stream(first).allMatch(link -> link != 0);
    }

    Batch rows() {
        return rows;
    }

    Batch distinctKeys() {
        return keys.keys();
    }

    /** The truth of whether a row here has each of the keys. */
    LongVector has(Batch sought) {
        int[] ids = keys.find(sought);
        long[] truths = new long[ids.length];
        for (int row = 0; row < ids.length; row++) {
            truths[row] = ids[row] != KeyTable.ABSENT && first[ids[row]] != 0 ? 1 : 0;
        }
        return LongVector.of(truths, truths.length, null);
    }

    /** Pairs each of the keys with the rows here that have it. */
    void pair(Batch sought, Pairs sink) {
        long missed = keys.misses();
        int[] ids = keys.find(sought);
        if (isUnique && keys.misses() == missed) {
            // The keys were numbered in the order of their rows.
            sink.accept(null, ids);
            return;
        }
        int[] probed = new int[Math.min(ids.length, MAX_PAIRS)];
        int[] held = new int[probed.length];
        int count = 0;
        for (int row = 0; row < ids.length; row++) {
            for (int link = ids[row] == KeyTable.ABSENT ? 0 : first[ids[row]]; link != 0; link = next[link - 1]) {
                if (count == probed.length) {
                    if (count >= MAX_PAIRS) {
                        sink.accept(probed.clone(), held.clone());
                        count = 0;
                    } else {
                        probed = Arrays.copyOf(probed, 2 * count);
                        held = Arrays.copyOf(held, 2 * count);
                    }
                }
                probed[count] = row;
                held[count++] = link - 1;
            }
        }
        if (count > 0) {
            sink.accept(
                    count == probed.length ? probed : Arrays.copyOf(probed, count),
                    count == held.length ? held : Arrays.copyOf(held, count));
        }
    }
}
