package dev.freshet.mirror;

import dev.freshet.connector.source.Source;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What a mirror is doing, for those who watch it. Its follower writes this, and any thread reads it. */
public final class Progress {
    private static final long BACKLOG_NANOS = Duration.ofSeconds(2).toNanos();

    /** A copy under way. */
    public record Copy(String table, long estimatedRows, AtomicLong rows) {}

    private volatile @Nullable Copy copy;
    private volatile Source.Backlog backlog = new Source.Backlog(0, 0);
    private volatile long currentAsOf;
    private volatile String error = "";
    private final AtomicInteger failuresInARow = new AtomicInteger();
    private final AtomicLong failures = new AtomicLong();
    private final AtomicLong changes = new AtomicLong();
    private final AtomicLong lostLogs = new AtomicLong();
    private final AtomicLong wantedOffset = new AtomicLong();
    private long measuredAt = System.nanoTime() - BACKLOG_NANOS;

    Progress(long now) {
        currentAsOf = now;
    }

    public Optional<Copy> copyOf(String table) {
        return Optional.ofNullable(copy).filter(each -> each.table.equals(table));
    }

    public Source.Backlog backlog() {
        return backlog;
    }

    /** The last time, in milliseconds since 1970, up to which the mirror is known to have its source's commits. */
    public long currentAsOf() {
        return currentAsOf;
    }

    /** Why the mirror is not going on, or else nothing. */
    public String error() {
        return error;
    }

    public int failuresInARow() {
        return failuresInARow.get();
    }

    public long failures() {
        return failures.get();
    }

    /** The changed rows that have been applied since the database was opened. */
    public long changes() {
        return changes.get();
    }

    void copying(@Nullable Copy started) {
        copy = started;
    }

    /** Asks the source, unless that was done a moment ago. */
    void measure(Source source, long offset) {
        if (System.nanoTime() - measuredAt >= BACKLOG_NANOS) {
            backlog = source.backlog(offset);
            measuredAt = System.nanoTime();
        }
    }

    void reached(long time, long changedRows) {
        currentAsOf = Math.max(currentAsOf, time);
        changes.addAndGet(changedRows);
        error = "";
        failuresInARow.set(0);
    }

    void failed(String reason) {
        error = reason;
        failuresInARow.incrementAndGet();
        failures.incrementAndGet();
    }

    /** The next log may start below the places of this one. */
    void lostLog() {
        wantedOffset.set(0);
        lostLogs.incrementAndGet();
    }

    long lostLogs() {
        return lostLogs.get();
    }

    /** Someone waits for the mirror to store that it has come this far. */
    void want(long offset) {
        wantedOffset.accumulateAndGet(offset, Math::max);
    }

    long wantedOffset() {
        return wantedOffset.get();
    }
}
