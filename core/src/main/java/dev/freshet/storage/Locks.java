package dev.freshet.storage;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A lock for each table and view. DuckDB does not notice that a swap loses an insert, or that two refreshes add one group. */
final class Locks {
    private static final long MILLIS_BETWEEN_CHECKS = 50;

    /** Lives only while someone holds or awaits it. */
    private static final class Entry {
        final ReentrantLock lock = new ReentrantLock(true);
        int users;
    }

    record Held(Locks owner, SortedSet<Long> ids) {
        void release() {
            owner.writers.readLock().unlock();
            releaseObjects();
        }

        private void releaseObjects() {
            ids.forEach(id -> owner.leave(id).unlock());
        }
    }

    private final Map<Long, Entry> entries = new HashMap<>();

    /** Shared by all who hold their objects' locks. */
    private final ReadWriteLock writers = new ReentrantReadWriteLock(true);

    /**
     * Locks in one order, so that no two writers can wait for each other. Managed views come first, so that nobody keeps a
     * table from its writers while waiting for a refresh.
     */
    Held acquire(Collection<? extends Definition> objects, Cancellation cancellation) {
        List<Long> ids = objects.stream()
                .sorted(Comparator.comparing((Definition each) ->
                                !(each instanceof ViewDefinition view && view.kind() == ViewDefinition.Kind.MANAGED))
                        .thenComparing(Definition::id))
                .map(Definition::id)
                .distinct()
                .toList();
        Held held = new Held(this, new TreeSet<>());
        try {
            for (long id : ids) {
                await(id, cancellation);
                held.ids().add(id);
            }
            await(writers.readLock(), cancellation);
            return held;
        } catch (RuntimeException failure) {
            held.releaseObjects();
            throw failure;
        }
    }

    /** Holds new writers back, and does the work if the present ones end in time. */
    void withoutWriters(Duration patience, Runnable work) throws InterruptedException {
        if (writers.writeLock().tryLock(patience.toMillis(), TimeUnit.MILLISECONDS)) {
            try {
                work.run();
            } finally {
                writers.writeLock().unlock();
            }
        }
    }

    synchronized boolean isBusy(long id) {
        return entries.containsKey(id);
    }

    private void await(long id, Cancellation cancellation) {
        Lock lock = enter(id);
        try {
            await(lock, cancellation);
        } catch (RuntimeException failure) {
            leave(id);
            throw failure;
        }
    }

    private static void await(Lock lock, Cancellation cancellation) {
        try {
            do {
                cancellation.check();
            } while (!lock.tryLock(MILLIS_BETWEEN_CHECKS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new QueryException(
                    QUERY_WAS_CANCELLED, "The query was interrupted while it waited for another writer");
        }
    }

    private synchronized Lock enter(long id) {
        Entry entry = entries.computeIfAbsent(id, key -> new Entry());
        entry.users++;
        return entry.lock;
    }

    private synchronized Lock leave(long id) {
        Entry entry = requireNonNull(entries.get(id));
        if (--entry.users == 0) {
            entries.remove(id);
        }
        return entry.lock;
    }
}
