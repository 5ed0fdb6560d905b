package dev.freshet.engine.memory.arrangement;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One version of a relation in memory. It never changes: a change makes a new version, which shares nearly all with this one, so a
 * reader needs no lock, and an old version lives just as long as its readers. Added rows go at the end, and removed ones are marked.
 */
public final class Arrangement {
    /** A column that every arrangement offers, with each row's position. */
    public static final String POSITION = "_position";

    /** The first chunks stay unpacked, as a small relation is read often and saves little. */
    private static final int PLAIN_CHUNKS = 64;

    /** What turns one version into a later one. Both have all the columns. */
    public record Difference(Batch removed, Batch added) {}

    private final Lineage lineage;
    private final long version;
    private final Chunk[] chunks;
    private final int positions;
    private final int size;
    private final long chunkBytes;

    private Arrangement(Lineage lineage, long version, Chunk[] chunks, int positions, int size, long chunkBytes) {
        this.lineage = lineage;
        this.version = version;
        this.chunks = chunks;
        this.positions = positions;
        this.size = size;
        this.chunkBytes = chunkBytes;
    }

    /** An arrangement without rows, for the columns of the scan. */
    public static Arrangement empty(Plan.Scan scan) {
        return empty(
                List.copyOf(scan.stored().values()),
                Plans.types(scan).stream().map(LongForm::of).toList());
    }

    private static Arrangement empty(List<String> names, List<Type> types) {
        return new Arrangement(new Lineage(names, types), 0, new Chunk[0], 0, 0, 0);
    }

    Lineage lineage() {
        return lineage;
    }

    long version() {
        return version;
    }

    int positions() {
        return positions;
    }

    Chunk chunk(int position) {
        return chunks[position >>> Chunk.BITS];
    }

    /** The stored names of the columns. */
    public List<String> names() {
        return lineage.names;
    }

    public int size() {
        return size;
    }

    /** The memory that it takes, with its indexes. */
    public long bytes() {
        return chunkBytes + lineage.bytes();
    }

    /** The columns of each index. */
    public List<List<String>> keys() {
        return lineage.indexes.keySet().stream()
                .map(key -> key.stream().map(names()::get).toList())
                .toList();
    }

    /** The places of the named columns, in which {@link #POSITION} is -1. */
    List<Integer> places(List<String> columns) {
        List<Integer> places = new ArrayList<>(columns.size());
        for (String name : columns) {
            places.add(names().indexOf(name));
        }
        return places;
    }

    /** The next version, without the rows at some positions and with more rows, which have all the columns. */
    public Arrangement changed(int[] removed, Batch added) {
        if (removed.length == 0 && added.size() == 0) {
            return this;
        }
        if (positions > Integer.MAX_VALUE / 2 - added.size()) {
            throw new Declined("a table has too many rows for memory");
        }
        Chunk[] next = Arrays.copyOf(chunks, (positions + added.size() + Chunk.MASK) >>> Chunk.BITS);
        long bytes = chunkBytes;
        int[] sorted = removed.clone();
        Arrays.sort(sorted);
        for (int from = 0, to = 0; from < sorted.length; from = to) {
            int index = sorted[from] >>> Chunk.BITS;
            while (to < sorted.length && sorted[to] >>> Chunk.BITS == index) {
                to++;
            }
            next[index] = chunks[index].without(sorted, from, to);
            bytes += next[index].bytes() - chunks[index].bytes();
        }
        int remaining = size - removed.length;
        boolean isWasteful = positions - remaining > remaining / 4 + Chunk.ROWS / 16;
        if (isWasteful || !lineage.newest.compareAndSet(version, version + 1)) {
            return new Arrangement(lineage, version, Arrays.copyOf(next, chunks.length), positions, remaining, bytes)
                    .compactedWith(added);
        }
        List<LongVector> values = added.size() == 0 ? List.of() : inOwnCodes(added);
        for (int from = 0; from < added.size(); ) {
            int index = (positions + from) >>> Chunk.BITS;
            Chunk last = next[index] == null ? Chunk.empty(values.size()) : next[index];
            int count = Math.min(added.size() - from, Chunk.ROWS - last.size);
            bytes -= next[index] == null ? 0 : last.bytes();
            next[index] = last.with(values, from, count, index >= PLAIN_CHUNKS);
            bytes += next[index].bytes();
            lineage.widen(next[index]);
            from += count;
        }
        return new Arrangement(lineage, version + 1, next, positions + added.size(), remaining + added.size(), bytes);
    }

    public Arrangement appending(Batch added) {
        return changed(new int[0], added);
    }

    private List<LongVector> inOwnCodes(Batch rows) {
        List<LongVector> values = rows.columns();
        for (int column = 0; column < values.size(); column++) {
            StringCodes codes = lineage.codes[column];
            values.set(column, codes == null ? values.get(column) : codes.adding(values.get(column)));
        }
        return values;
    }

    /** Starts a new lineage from the rows that are left, and gives it the same indexes. */
    private Arrangement compactedWith(Batch added) {
        Arrangement copy = empty(lineage.names, lineage.types);
        for (int index = 0; index < chunks.length; index++) {
            copy = copy.appending(read(index, places(names())));
        }
        copy = copy.appending(added);
        lineage.indexes.keySet().forEach(copy::index);
        return copy;
    }

    /** Builds the index on these columns, unless it is there. */
    HashIndex index(List<Integer> key) {
        HashIndex index = lineage.indexes.get(key);
        if (index == null) {
            index = new HashIndex(key, this);
            lineage.indexes.put(key, index);
        }
        return index;
    }

    /** Gives all the rows, with the columns at these places. */
    void scan(List<Integer> columns, Consumer<Batch> sink) {
        for (int index = 0; index < chunks.length; index++) {
            Batch rows = read(index, columns);
            if (rows.size() > 0) {
                sink.accept(rows);
            }
        }
    }

    /** The rows of a chunk that are not removed. Which those are is worked out only if one is read. */
    private Batch read(int index, List<Integer> columns) {
        Chunk chunk = chunks[index];
        int count = chunk.liveCount;
        List<int[]> known = new ArrayList<>(1);
        Supplier<int[]> live = () -> {
            if (known.isEmpty()) {
                known.add(chunk.liveRows(index < PLAIN_CHUNKS));
            }
            return known.get(0);
        };
        return new Batch(
                count,
                columns.size(),
                place -> columns.get(place) < 0
                        ? read(index, live.get(), columns).column(place)
                        : chunk.readLive(columns.get(place), count, live).in(lineage.codes[columns.get(place)]),
                some -> read(
                        index, count == chunk.size || some.length == 0 ? some : Batch.take(live.get(), some), columns));
    }

    private Batch read(int index, int[] rows, List<Integer> columns) {
        IntFunction<LongVector> column = place -> {
            int own = columns.get(place);
            return own < 0
                    ? LongVector.sequence((long) index << Chunk.BITS, Chunk.ROWS)
                            .take(rows)
                    : chunks[index].columns[own].read(rows).in(lineage.codes[own]);
        };
        return new Batch(rows.length, columns.size(), column, some -> read(index, Batch.take(rows, some), columns));
    }

    /** The rows at these positions, with the columns at these places. */
    public Batch at(int[] wanted, List<Integer> columns) {
        return new Batch(
                wanted.length,
                columns.size(),
                place -> gather(wanted, columns.get(place)),
                some -> at(Batch.take(wanted, some), columns));
    }

    private LongVector gather(int[] wanted, int column) {
        long[] values = new long[wanted.length];
        if (column < 0) {
            Arrays.setAll(values, i -> wanted[i]);
            return LongVector.of(values, values.length, null);
        }
        boolean[] nulls = null;
        for (int i = 0; i < wanted.length; i++) {
            Segment segment = chunk(wanted[i]).columns[column];
            values[i] = segment.get(wanted[i] & Chunk.MASK);
            if (segment.isNull(wanted[i] & Chunk.MASK)) {
                nulls = nulls == null ? new boolean[wanted.length] : nulls;
                nulls[i] = true;
            }
        }
        return LongVector.of(values, values.length, nulls).in(lineage.codes[column]);
    }

    /** Whether this version came from the other without a compaction between them. */
    public boolean follows(Arrangement earlier) {
        return lineage.equals(earlier.lineage) && version >= earlier.version;
    }

    /** The net change since an earlier version. Unless this one {@link #follows} it, all the rows give way. */
    public Difference since(Arrangement earlier) {
        int shared = follows(earlier) ? earlier.positions : 0;
        IntStream.Builder removed = IntStream.builder();
        for (int index = 0; index < earlier.chunks.length; index++) {
            Chunk old = earlier.chunks[index];
            for (int row = 0; row < old.size && (shared == 0 || !old.equals(chunks[index])); row++) {
                if (!old.isRemoved(row) && (shared == 0 || chunks[index].isRemoved(row))) {
                    removed.add(index << Chunk.BITS | row);
                }
            }
        }
        int[] added = IntStream.range(shared, positions)
                .filter(position -> !chunk(position).isRemoved(position & Chunk.MASK))
                .toArray();
        return new Difference(earlier.at(removed.build().toArray(), places(names())), at(added, places(names())));
    }
}
