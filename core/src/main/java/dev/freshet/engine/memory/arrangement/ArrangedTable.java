package dev.freshet.engine.memory.arrangement;

import dev.freshet.collect.Lists;
import dev.freshet.engine.memory.operator.Keys;
import dev.freshet.engine.memory.operator.MemoryTable;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An arrangement as the memory engine reads it: by an index where keys make that cheaper, and else whole. */
public final class ArrangedTable implements MemoryTable {
    /** Decides about an index that would pay and is not there. */
    public interface IndexPolicy {
        /** Runs the build at once, hands it to the background, or does neither. The name is the same each time that this index is asked for. */
        void request(Object name, int rows, long bytes, Runnable build);
    }

    /** Beyond one chunk, a row that is looked up costs a cache miss, and so as much as this many that are scanned. */
    private static final int ROWS_FOR_A_LOOKUP = 8;

    private final Arrangement rows;
    private final IndexPolicy policy;
    private final int maxRows;

    /** @param maxRows are the most that one read may scan or find */
    public ArrangedTable(Arrangement rows, IndexPolicy policy, int maxRows) {
        this.rows = rows;
        this.policy = policy;
        this.maxRows = maxRows;
    }

    @Override
    public long size() {
        return rows.size();
    }

    @Override
    public double costOfKey(List<String> columns) {
        return cost(rows.lineage().bestKey(rows.places(columns), rows.size()));
    }

    private double cost(List<Integer> key) {
        return key.isEmpty() ? Double.POSITIVE_INFINITY : rows.lineage().rowsForAKey(key, rows.size());
    }

    @Override
    public void read(List<String> columns, @Nullable Keys keys, Consumer<Batch> sink) {
        List<Integer> places = rows.places(columns);
        for (int i = 0; i < places.size(); i++) {
            if (places.get(i) < 0 && !columns.get(i).equals(Arrangement.POSITION)) {
                throw new Declined("it uses a column that is not in memory");
            }
        }
        int[] found = keys == null
                ? null
                : find(keys.columns().stream().map(places::get).toList(), keys.values());
        if (found == null && rows.size() > maxRows) {
            throw new Declined("it would scan more than " + maxRows + " rows");
        } else if (found == null) {
            rows.scan(places, sink);
        } else if (found.length > 0) {
            sink.accept(rows.at(found, places));
        }
    }

    /** The positions of at least the rows that have the keys, or null if no index is to be used. */
    private int @Nullable [] find(List<Integer> columns, Batch values) {
        if (values.size() == 0) {
            return new int[0];
        }
        List<Integer> key = rows.lineage().bestKey(columns, rows.size());
        if (key.isEmpty()) {
            return null;
        }
        KeyTable distinct = new KeyTable(key.size());
        distinct.add(values.select(key.stream().map(columns::indexOf).toList()));
        if (rows.size() <= maxRows
                && distinct.size() * cost(key) * (rows.size() > Chunk.ROWS ? ROWS_FOR_A_LOOKUP : 1) > rows.size()) {
            return null;
        }
        HashIndex index = index(key);
        if (index == null) {
            return null;
        }
        List<LongVector> sought = distinct.keys().columns();
        for (int i = 0; i < key.size(); i++) {
            StringCodes codes = rows.lineage().codes[key.get(i)];
            sought.set(i, codes == null ? sought.get(i) : codes.finding(sought.get(i)));
        }
        return index.find(rows, sought, distinct.size(), maxRows);
    }

    private @Nullable HashIndex index(List<Integer> key) {
        if (!rows.lineage().indexes.containsKey(key)) {
            policy.request(
                    List.of(rows.lineage(), key), rows.size(), HashIndex.bytesFor(rows.size()), () -> rows.index(key));
        }
        return rows.lineage().indexes.get(key);
    }

    /** Asks for an index on these columns. */
    public void prepare(List<String> key) {
        index(rows.places(key));
    }

    /** For each of the given rows, which have all the columns, the position of a different row with the same values. */
    public int[] positionsOf(Batch wanted) {
        int width = rows.names().size();
        KeyTable values = new KeyTable(width);
        int[] missing = new int[wanted.size()];
        for (int id : values.add(wanted)) {
            missing[id]++;
        }
        List<Integer> all = rows.places(rows.names());
        IntStream.Builder found = IntStream.builder();
        read(Lists.concat(rows.names(), List.of(Arrangement.POSITION)), new Keys(all, wanted), candidates -> {
            int[] ids = values.find(candidates.select(all));
            for (int row = 0; row < ids.length; row++) {
                if (ids[row] != KeyTable.ABSENT && missing[ids[row]]-- > 0) {
                    found.add((int) candidates.column(width).get(row));
                }
            }
        });
        int[] positions = found.build().toArray();
        if (positions.length != wanted.size()) {
            throw new IllegalStateException("An arrangement lacks rows that its table has lost");
        }
        return positions;
    }
}
