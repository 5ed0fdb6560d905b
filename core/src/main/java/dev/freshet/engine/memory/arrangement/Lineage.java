package dev.freshet.engine.memory.arrangement;

import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What the versions of an arrangement share until it is compacted: its columns, their strings and its indexes. */
final class Lineage {
    /** A key with no more rows than this is worth no further columns. */
    private static final int FEW_ROWS = 32;

    final List<String> names;
    final List<Type> types;
    final @Nullable StringCodes[] codes;
    final Map<List<Integer>, HashIndex> indexes = new ConcurrentHashMap<>();

    /** The number of the newest version. Only that one may grow, as the versions share their arrays. */
    final AtomicLong newest = new AtomicLong();

    /** The bounds of each column so far. They serve only for estimates, so readers may see old ones. */
    private final long[] least;

    private final long[] greatest;

    Lineage(List<String> names, List<Type> types) {
        this.names = names;
        this.types = types;
        codes = types.stream()
                .map(type -> LongForm.isCoded(type) ? new StringCodes() : null)
                .toArray(StringCodes[]::new);
        least = new long[names.size()];
        greatest = new long[names.size()];
        Arrays.fill(least, Long.MAX_VALUE);
        Arrays.fill(greatest, Long.MIN_VALUE);
    }

    void widen(Chunk chunk) {
        for (int column = 0; column < least.length; column++) {
            least[column] = Math.min(least[column], chunk.columns[column].min());
            greatest[column] = Math.max(greatest[column], chunk.columns[column].max());
        }
    }

    long bytes() {
        long bytes = 0;
        for (StringCodes strings : codes) {
            bytes += strings == null ? 0 : strings.bytes();
        }
        for (HashIndex index : indexes.values()) {
            bytes += index.bytes();
        }
        return bytes;
    }

    /** At most how many different keys so many rows have. */
    double maxKeys(List<Integer> key, int rows) {
        double combinations = 1;
        for (int column : key) {
            double unit = types.get(column) instanceof Type.Moment ? 1e6 : 1;
            combinations *= Math.max(0, (double) greatest[column] - (double) least[column]) / unit + 1;
        }
        return Math.max(1, Math.min(rows, combinations));
    }

    double rowsForAKey(List<Integer> key, int rows) {
        HashIndex index = indexes.get(key);
        return Math.max(1, index == null ? rows / maxKeys(key, rows) : index.rowsForAKey());
    }

    /**
     * Which of the columns to look rows up by: those of an index that is good enough, or else a single one that is, as more lookups can
     * share that, or else all. Floats are left out, since equal ones may differ in their bits.
     */
    List<Integer> bestKey(List<Integer> columns, int rows) {
        List<Integer> usable = new ArrayList<>();
        for (int column = 0; column < names.size(); column++) {
            if (columns.contains(column) && !(types.get(column) instanceof Type.Floating)) {
                usable.add(column);
            }
        }
        List<Integer> best = usable;
        double fewest = FEW_ROWS;
        for (Map.Entry<List<Integer>, HashIndex> index : indexes.entrySet()) {
            if (index.getValue().rowsForAKey() < fewest && usable.containsAll(index.getKey())) {
                best = index.getKey();
                fewest = index.getValue().rowsForAKey();
            }
        }
        if (fewest < FEW_ROWS) {
            return best;
        }
        for (int column : usable) {
            double own = rowsForAKey(List.of(column), rows);
            if (own < fewest) {
                best = List.of(column);
                fewest = own;
            }
        }
        return best;
    }
}
