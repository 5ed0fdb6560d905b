package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One input of a join, with its part of the keys.
 *
 * @param matchesNull tells for each key whether NULL equals NULL in it
 */
record JoinSide(Producer rows, List<Scalar> keys, List<Boolean> matchesNull) {
    /** The keys that are columns as they stand, by which the input can look its rows up. */
    List<Integer> columns() {
        return Keys.mapped(
                IntStream.range(0, keys.size()).boxed().toList(),
                key -> keys.get(key).column());
    }

    /** Asks this side for the partners of rows that have these keys. */
    @Nullable
    Keys partnersOf(Batch otherKeys) {
        Batch usable = otherKeys;
        for (int key = 0; key < keys.size(); key++) {
            if (!matchesNull.get(key) && usable.column(key).nulls() != null) {
                usable = usable.take(usable.column(key).areNull().rowsWhere(false));
            }
        }
        return Keys.mapped(
                new Keys(IntStream.range(0, keys.size()).boxed().toList(), usable),
                key -> keys.get(key).column());
    }

    /** Whether the row's keys can equal any. */
    boolean canMatch(Batch ownKeys, int row) {
        for (int key = 0; key < keys.size(); key++) {
            if (ownKeys.column(key).isNull(row) && !matchesNull.get(key)) {
                return false;
            }
        }
        return true;
    }
}
