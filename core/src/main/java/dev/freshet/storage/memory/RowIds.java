package dev.freshet.storage.memory;

import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.vector.LongVector;
import java.util.Arrays;
import java.util.List;

/**
 * DuckDB's numbers for the rows that an arrangement was loaded with. They may be out of date, so they are only a hint.
 *
 * @param gaps has for each of their positions how far the number lies above that, which takes next to no bits
 */
record RowIds(Arrangement gaps) {
    boolean has(int position) {
        return position < gaps.size();
    }
    /** The numbers of the rows at these positions, all of which were loaded. */
    long[] of(int[] positions) {
        LongVector found = gaps.at(positions, List.of(0)).column(0);
        long[] ids = new long[positions.length];
        Arrays.setAll(ids, i -> positions[i] + found.get(i));
        return ids;
    }
}
