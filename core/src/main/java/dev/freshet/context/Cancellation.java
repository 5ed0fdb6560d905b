package dev.freshet.context;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Whether one statement, or one piece of background work, should stop. Any thread may ask it to. */
public final class Cancellation {
    private volatile boolean cancelled;
    private volatile ErrorCode code = QUERY_WAS_CANCELLED;
    private volatile String reason = "The query was cancelled";
    private volatile Duration limit = Duration.ZERO;
    private volatile String limitName = "";
    private final long startedAt = System.nanoTime();

    private volatile @Nullable DoubleConsumer progress;
    private volatile Runnable onWait = () -> {};

    private final List<Cancellation> parts;

    private volatile long memoryLimit;

    public Cancellation() {
        this(List.of());
    }

    private Cancellation(List<Cancellation> parts) {
        this.parts = parts;
    }

    /** A cancellation for work that several statements share, which is also due as soon as any of theirs is. */
    public static Cancellation anyOf(List<Cancellation> parts) {
        return new Cancellation(List.copyOf(parts));
    }

    /** Who wants to know how far the work has come, from 0 to 1. Measuring that takes time, so mostly nobody does. */
    public Optional<DoubleConsumer> progress() {
        return Optional.ofNullable(progress);
    }

    public void reportTo(@Nullable DoubleConsumer listener) {
        progress = listener;
    }

    /** Names who is told when the work begins to wait for others, and so needs no core for a while. */
    public void tellWaitsTo(Runnable listener) {
        onWait = listener;
    }

    public void noteWait() {
        onWait.run();
    }

    public void cancel() {
        cancelled = true;
    }

    /** Cancels it with another error than the usual one. */
    public void fail(ErrorCode otherCode, String otherReason) {
        code = otherCode;
        reason = otherReason;
        cancel();
    }

    /** Counts from the start of the work, and the shortest limit holds. Zero is none. */
    public synchronized void limitTo(Settings settings, Setting<Duration> setting) {
        Duration time = settings.get(setting);
        if (!time.isZero() && (limit.isZero() || time.compareTo(limit) < 0)) {
            limitName = setting.name();
            limit = time;
        }
    }

    public void limitMemoryTo(long bytes) {
        memoryLimit = bytes;
    }

    /** The bytes of working memory that the work may use. Zero is no limit. */
    public long memoryLimit() {
        return memoryLimit;
    }

    public boolean isDue() {
        for (Cancellation part : parts) {
            if (part.isDue()) {
                return true;
            }
        }
        return cancelled
                || (!limit.isZero()
                        && Duration.ofNanos(System.nanoTime() - startedAt).compareTo(limit) > 0);
    }

    public void check() {
        parts.forEach(Cancellation::check);
        if (isDue()) {
            throw cancelled
                    ? new QueryException(code, reason)
                    : new QueryException(
                            TIMEOUT_EXCEEDED,
                            "The query took longer than " + limitName + ", " + limit.toMillis() / 1000.0 + " seconds");
        }
    }
}
