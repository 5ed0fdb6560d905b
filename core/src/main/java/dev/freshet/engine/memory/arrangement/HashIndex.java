package dev.freshet.engine.memory.arrangement;

import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.KeyTable;
import dev.freshet.engine.memory.vector.LongVector;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Finds an arrangement's rows by the values of some columns. Rows only ever get new positions, so one index serves all the versions:
 * whoever comes with a newer one adds its rows, and each passes over those that it does not have.
 */
final class HashIndex {
    /** A chain loses its removed rows once it has so many, or a key that changes often would be ever slower to find. */
    private static final int MAX_REMOVED_IN_A_CHAIN = 64;

    private final int[] key;
    private final List<Integer> columns;
    private final long seed = ThreadLocalRandom.current().nextLong();

    /** The rows of a bucket form a chain, with the newest first. These hold a position plus one, and 0 at the end. */
    private int[] heads = {};

    private int[] next = {};
    private int covered;
    private int builtFor = -1;

    /** Versions before this one may have rows that the chains have lost. */
    private long completeFrom;

    private volatile double rowsForAKey = 1;
    private volatile long bytes;

    HashIndex(List<Integer> columns, Arrangement rows) {
        this.columns = columns;
        this.key = columns.stream().mapToInt(Integer::intValue).toArray();
        cover(rows);
    }

    static long bytesFor(int rows) {
        return 2L * Integer.BYTES * rows;
    }

    long bytes() {
        return bytes;
    }

    double rowsForAKey() {
        return rowsForAKey;
    }

    synchronized void cover(Arrangement rows) {
        int end = rows.positions();
        boolean rebuilds = end > 2L * builtFor + 1;
        if (rebuilds) {
            heads = new int[Integer.highestOneBit((int) rows.lineage().maxKeys(columns, end) + 16)];
            covered = 0;
            builtFor = end;
        }
        if (next.length < end) {
            next = Arrays.copyOf(next, end + end / 32 + 64);
        }
        while (covered < end) {
            addChunk(rows.chunk(covered));
        }
        if (rebuilds) {
            long empty =
                    Math.max(1, Arrays.stream(heads).filter(head -> head == 0).count());
            // The share of empty buckets tells how many keys there are.
            double keys = heads.length * Math.log((double) heads.length / (double) empty);
            rowsForAKey = Math.max(1, end / Math.max(1, keys));
        }
        bytes = (long) Integer.BYTES * (heads.length + (long) next.length);
    }

    /** The hashes come first, so that the cache misses of the second loop overlap. */
    private void addChunk(Chunk chunk) {
        int from = covered & Chunk.MASK;
        long[] hashes = new long[chunk.size - from];
        Arrays.fill(hashes, seed);
        for (int column : key) {
            Segment segment = chunk.columns[column];
            for (int i = 0; i < hashes.length; i++) {
                hashes[i] = KeyTable.mix(hashes[i], segment.get(from + i));
            }
        }
        for (long hash : hashes) {
            int bucket = KeyTable.slot(hash, heads.length);
            next[covered] = heads[bucket];
            heads[bucket] = ++covered;
        }
    }

    /** The positions of the version's rows that have one of the keys, in order. The keys are distinct. It is null if the version is too old. */
    synchronized int @Nullable [] find(Arrangement rows, List<LongVector> keys, int count, int maxRows) {
        if (rows.version() < completeFrom) {
            return null;
        }
        if (covered < rows.positions()) {
            cover(rows);
        }
        int[] buckets = new int[count];
        int[] links = new int[count];
        for (int sought = 0; sought < count; sought++) {
            long hash = seed;
            for (LongVector column : keys) {
                hash = KeyTable.mix(hash, column.isNull(sought) ? 0 : column.get(sought));
            }
            buckets[sought] = KeyTable.slot(hash, heads.length);
        }
        for (int sought = 0; sought < count; sought++) {
            links[sought] = heads[buckets[sought]];
        }
        int[] found = new int[count + 8];
        int size = 0;
        for (int sought = 0; sought < count; sought++) {
            int removed = 0;
            for (int link = links[sought]; link != 0; link = next[link - 1]) {
                int position = link - 1;
                if (position >= rows.positions()) {
                    continue;
                }
                Chunk chunk = rows.chunk(position);
                if (chunk.isRemoved(position & Chunk.MASK)) {
                    removed++;
                } else if (hasKey(chunk, position & Chunk.MASK, keys, sought)) {
                    found = size < found.length ? found : Arrays.copyOf(found, 2 * size);
                    found[size++] = position;
                }
            }
            if (size > maxRows) {
                throw new Declined("it looks up more than " + maxRows + " rows");
            }
            if (removed > MAX_REMOVED_IN_A_CHAIN) {
                prune(buckets[sought], rows);
            }
        }
        Arrays.sort(found, 0, size);
        return Arrays.copyOf(found, size);
    }

    private boolean hasKey(Chunk chunk, int row, List<LongVector> keys, int sought) {
        for (int i = 0; i < key.length; i++) {
            Segment segment = chunk.columns[key[i]];
            LongVector wanted = keys.get(i);
            if (wanted.isNull(sought)
                    ? !segment.isNull(row)
                    : segment.isNull(row) || segment.get(row) != wanted.get(sought)) {
                return false;
            }
        }
        return true;
    }

    /** A row that is taken out keeps its own link, so a walk that has reached it still finds the rest. */
    private void prune(int bucket, Arrangement rows) {
        completeFrom = rows.version();
        int previous = 0;
        for (int link = heads[bucket]; link != 0; link = next[link - 1]) {
            if (link > rows.positions() || !rows.chunk(link - 1).isRemoved((link - 1) & Chunk.MASK)) {
                previous = link;
            } else if (previous == 0) {
                heads[bucket] = next[link - 1];
            } else {
                next[previous - 1] = next[link - 1];
            }
        }
    }
}
