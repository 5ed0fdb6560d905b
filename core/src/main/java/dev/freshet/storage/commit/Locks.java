package dev.freshet.storage.commit;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A lock for each table and view. DuckDB does not notice that a swap loses an insert, or that two refreshes add one group. */
final class Locks {
    private static final long MILLIS_BETWEEN_CHECKS = 50;

    record Held(Locks owner, Thread thread, SortedSet<Long> ids) {
        void release() {
            owner.writers.readLock().unlock();
            releaseObjects();
        }

        private void releaseObjects() {
            ids.forEach(id -> owner.leave(id, thread));
        }
    }

    /** For each lock that is in use: its holder, and then those who wait, in their order. */
    private final Map<Long, Deque<Thread>> queues = new HashMap<>();

    /** Shared by all who hold their objects' locks. */
    private final ReadWriteLock writers = new ReentrantReadWriteLock(true);

    /**
     * Locks in one order, so that no two writers can wait for each other. Managed views come first, so that nobody keeps a
     * table from its writers while waiting for a refresh.
     */
    Held acquire(Collection<? extends Definition> objects, Cancellation cancellation) {
        List<Long> ids = objects.stream()
                .sorted(Comparator.comparing((Definition each) -> !(each instanceof ManagedView))
                        .thenComparing(Definition::id))
                .map(Definition::id)
                .distinct()
                .toList();
        Held held = new Held(this, Thread.currentThread(), new TreeSet<>());
        try {
            for (long id : ids) {
                await(id, cancellation);
                held.ids().add(id);
            }
            await(writers.readLock(), cancellation);
            return held;
        } catch (RuntimeException | Error failure) {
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
        return queues.containsKey(id);
    }

    /** A waiter keeps its place while it looks whether it was cancelled, which one on a ReentrantLock would lose. */
    private void await(long id, Cancellation cancellation) {
        Thread self = Thread.currentThread();
        enter(id, self);
        try {
            cancellation.check();
            while (!isFirst(id, self)) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(MILLIS_BETWEEN_CHECKS));
                if (self.isInterrupted()) {
                    throw interrupted();
                }
                cancellation.check();
            }
        } catch (RuntimeException | Error failure) {
            leave(id, self);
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
            throw interrupted();
        }
    }

    private static QueryException interrupted() {
        return new QueryException(QUERY_WAS_CANCELLED, "The query was interrupted while it waited for another writer");
    }

    private synchronized void enter(long id, Thread thread) {
        queues.computeIfAbsent(id, key -> new ArrayDeque<>()).addLast(thread);
    }

    private synchronized boolean isFirst(long id, Thread thread) {
        return thread.equals(requireNonNull(queues.get(id)).peekFirst());
    }

    private synchronized void leave(long id, Thread thread) {
        Deque<Thread> queue = requireNonNull(queues.get(id));
        queue.remove(thread);
        if (queue.isEmpty()) {
            queues.remove(id);
        } else {
            LockSupport.unpark(queue.getFirst());
        }
    }
}
