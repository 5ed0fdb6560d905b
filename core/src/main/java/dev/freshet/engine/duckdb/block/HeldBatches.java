package dev.freshet.engine.duckdb.block;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Working files of a single batch, kept in memory under their names. Making and deleting a file would cost a small INSERT a tenth of
 * its time. Whoever deletes a {@link BatchWriter}'s file must {@link #discard} it too.
 */
public final class HeldBatches {
    /** In the whole process. Beyond it, batches go to disk, so that writers who wait for a lock cannot fill the heap. */
    private static final Semaphore ROOM = new Semaphore(32 << 20);

    private static final Map<String, Held> HELD = new ConcurrentHashMap<>();

    /** The batch is without its length, and is never changed. */
    record Held(long rows, List<BatchWriter.Kind> kinds, ByteBuffer batch) {}

    private HeldBatches() {}

    static boolean hold(Path path, Held held) {
        boolean fits = ROOM.tryAcquire(held.batch().capacity());
        if (fits) {
            HELD.put(path.toString(), held);
        }
        return fits;
    }

    static Optional<Held> find(String path) {
        return Optional.ofNullable(HELD.get(path));
    }

    /** Returns whether it was held, in which case there is no file. */
    public static boolean discard(Path path) {
        Held held = HELD.remove(path.toString());
        if (held != null) {
            ROOM.release(held.batch().capacity());
        }
        return held != null;
    }
}
