package dev.freshet.storage.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.collect.Lists;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.vector.Declined;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What memory holds of one table or one view: its newest version, and a few before it for statements that began earlier.
 *
 * @param <V> is a version, which never changes
 */
public abstract class Resident<V> {
    private static final int VERSIONS_KEPT = 8;

    /** A statement gives another this long to work out what both need, and then goes to DuckDB. So nobody depends on another statement. */
    private static final long PATIENCE_MILLIS = 100;

    /** The background waits so many times as long as a build took before the next, which bounds what it can waste. */
    private static final int REST_FOR_WORK = 4;

    /** One arrangement, for system.arrangements. A table's has the stage 0. */
    public record Held(int stage, Arrangement rows) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicReference<List<V>> versions = new AtomicReference<>(List.of());
    private final LongAdder uses = new LongAdder();
    private volatile long lastUsed = System.nanoTime();
    private volatile long lastNeeded = lastUsed;
    private volatile long restsUntil = System.nanoTime();

    public abstract Definition definition();

    public abstract List<Held> held();

    public long bytes() {
        long bytes = 0;
        for (Held each : held()) {
            bytes += each.rows.bytes();
        }
        return bytes;
    }

    /** Lets go of everything. Statements that have a version go on with it. */
    public void drop() {
        versions.set(List.of());
    }

    public final long uses() {
        return uses.sum();
    }

    public final void use() {
        uses.increment();
        lastUsed = System.nanoTime();
        lastNeeded = lastUsed;
    }

    /** Says that it has saved a refresh some work, which counts against dropping it but is no use by a statement. */
    public final void keepAlive() {
        lastNeeded = System.nanoTime();
    }

    public final Duration timeSinceUse() {
        return Duration.ofNanos(System.nanoTime() - lastUsed);
    }

    final long lastNeeded() {
        return lastNeeded;
    }

    final boolean isResting() {
        return System.nanoTime() - restsUntil < 0;
    }

    final void restAfter(long workNanos) {
        restsUntil = System.nanoTime() + REST_FOR_WORK * workNanos;
    }

    public final @Nullable V newest() {
        List<V> all = requireNonNull(versions.get());
        return all.isEmpty() ? null : all.get(0);
    }

    protected final @Nullable V find(Predicate<V> test) {
        for (V version : requireNonNull(versions.get())) {
            if (test.test(version)) {
                return version;
            }
        }
        return null;
    }

    protected final V keep(V version) {
        versions.updateAndGet(all ->
                Lists.concat(List.of(version), all.subList(0, Math.min(all.size(), VERSIONS_KEPT - 1))));
        return version;
    }

    /** Lets the older versions go. One from before a compaction shares nothing with the newest, and the budget does not count it. */
    final void forgetOlder() {
        versions.updateAndGet(all -> all.size() > 1 ? List.of(all.get(0)) : all);
    }

    /** Does work that makes a new version, which only one thread may at a time. */
    protected final <T> T exclusively(Supplier<T> work) {
        try {
            if (!lock.tryLock(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
                throw new Declined("another statement is slow to bring memory up to date");
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new Declined("it was interrupted");
        }
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    /** Makes a version that the background has built the newest. */
    protected final void install(Runnable change) {
        lock.lock();
        try {
            change.run();
        } finally {
            lock.unlock();
        }
    }
}
