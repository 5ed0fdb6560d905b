package dev.freshet.subscription;

import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Store;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The result of one query, which all its subscribers share. It has no thread: a commit wakes one idle subscriber, who computes the
 * result for all. So a subscriber who is stuck on its connection holds up nobody, and nothing is computed for one who is not ready.
 */
public final class Feed {
    /** A waiting subscriber looks at its cancellation and at the clock this often. */
    private static final long TICK_NANOS = Duration.ofMillis(250).toNanos();

    private static final long UNSEEN_CHANGES_NANOS = Duration.ofSeconds(1).toNanos();

    /** After a slower query the feed rests for as long again, so that it takes half the time at most. */
    private static final long QUICK_NANOS = Duration.ofMillis(20).toNanos();

    private final Store store;
    private final long ambiguousUpTo;
    private final LongSupplier roomForChanges;
    private final ReentrantLock computing = new ReentrantLock();
    private final Set<Thread> idle = ConcurrentHashMap.newKeySet();
    private volatile @Nullable History history;

    /** Why the latest run failed, if it would have for any subscriber. */
    private volatile @Nullable QueryException failure;

    private volatile long computedAt;
    private volatile long restsUntil = System.nanoTime();

    /** Computes the result now. It is given the basis of the last one, if there was one. */
    public interface Query {
        Answer run(@Nullable Basis last);
    }

    Feed(Store store, long ambiguousUpTo, LongSupplier roomForChanges) {
        this.store = store;
        this.ambiguousUpTo = ambiguousUpTo;
        this.roomForChanges = roomForChanges;
    }

    /** The size of the result, without the changes that are kept. */
    long bytes() {
        History known = history;
        return known == null ? 0 : known.answer().bytes();
    }

    /** A history with every commit that was acknowledged before the call. */
    public History current(Query query, Cancellation cancellation) {
        try {
            while (!computing.tryLock(TICK_NANOS, TimeUnit.NANOSECONDS)) {
                cancellation.check();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new QueryException(QUERY_WAS_CANCELLED, "The subscriber's thread was interrupted");
        }
        try {
            History known = history;
            return known == null || failure != null || isOutdated(known) ? compute(query, cancellation) : known;
        } finally {
            computing.unlock();
            wakeIfOutdated();
        }
    }

    /** Waits a short time at most for a step beyond the given one, and gives the latest history either way. */
    public History await(long step, Query query, Cancellation cancellation) {
        idle.add(Thread.currentThread());
        try {
            History known = requireNonNull(history);
            long rest = restsUntil - System.nanoTime();
            boolean isDue = isOutdated(known);
            if (known.step() > step) {
                return known;
            }
            requireNoFailure();
            if (isDue && rest <= 0 && computing.tryLock()) {
                try {
                    idle.remove(Thread.currentThread());
                    requireNoFailure();
                    known = requireNonNull(history);
                    return isOutdated(known) ? compute(query, cancellation) : known;
                } finally {
                    computing.unlock();
                    wakeIfOutdated();
                }
            }
            LockSupport.parkNanos(isDue && rest > 0 ? Math.min(rest, TICK_NANOS) : TICK_NANOS);
            return requireNonNull(history);
        } finally {
            idle.remove(Thread.currentThread());
        }
    }

    private boolean isOutdated(History known) {
        Basis basis = known.answer().basis();
        return !basis.holdsIn(store.state())
                || (basis.changesUnseen() && System.nanoTime() - computedAt >= UNSEEN_CHANGES_NANOS);
    }

    private void requireNoFailure() {
        QueryException shared = failure;
        if (shared != null) {
            throw new QueryException(shared.code(), shared.reason());
        }
    }

    /** A failure ends all subscribers. Otherwise each would try in turn, while the rest took old rows for current ones. */
    private Answer run(Query query, @Nullable Basis last, Cancellation subscriber) {
        try {
            return query.run(last);
        } catch (QueryException thrown) {
            boolean isPersonal = subscriber.isDue()
                    || Thread.currentThread().isInterrupted()
                    || thrown.code() == QUERY_WAS_CANCELLED
                    || thrown.code() == AUTHENTICATION_FAILED;
            if (!isPersonal) {
                failure = thrown;
                idle.forEach(LockSupport::unpark);
            }
            throw thrown;
        }
    }

    private History compute(Query query, Cancellation subscriber) {
        History before = history;
        long start = System.nanoTime();
        Answer answer = run(query, before == null ? null : before.answer().basis(), subscriber);
        History after = before == null
                ? History.startingWith(answer, ambiguousUpTo)
                : before.then(answer, roomForChanges.getAsLong());
        long end = System.nanoTime();
        computedAt = start;
        restsUntil = before == null || end - start < QUICK_NANOS ? end : end + (end - start);
        history = after;
        failure = null;
        if (before != null && after.step() > before.step()) {
            idle.forEach(LockSupport::unpark);
        }
        return after;
    }

    void wakeIfOutdated() {
        History known = history;
        if (known != null && !idle.isEmpty() && isOutdated(known)) {
            idle.stream().findAny().ifPresent(LockSupport::unpark);
        }
    }
}
