package dev.freshet.format.read;

import dev.freshet.task.DeepThread;
import dev.freshet.task.Futures;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Reads the parts of one input on several threads, and gives their results in order. All statements share the threads. */
public final class OrderedTasks<T> implements AutoCloseable {
    private static final int THREADS = Runtime.getRuntime().availableProcessors();

    /** Each part holds a few megabytes, and one thread cannot feed more than this many. */
    private static final int MAX_PARTS = Math.min(THREADS, 8) + 2;

    private static final ThreadPoolExecutor POOL =
            new ThreadPoolExecutor(THREADS, THREADS, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                Thread thread = new DeepThread("freshet-reading", task);
                thread.setDaemon(true);
                return thread;
            });

    static {
        POOL.allowCoreThreadTimeOut(true);
    }

    private final Queue<CompletableFuture<T>> started = new ArrayDeque<>();

    public void add(Supplier<T> task) {
        started.add(CompletableFuture.supplyAsync(task, POOL));
    }

    public boolean isFull() {
        return started.size() >= MAX_PARTS;
    }

    public boolean isEmpty() {
        return started.isEmpty();
    }

    /** Waits for the oldest task, and gives its result or throws its failure. */
    public T take() {
        return Futures.join(started.remove());
    }

    /** Waits for the tasks that were not taken, so that none outlives the files that it uses. Their outcomes are dropped. */
    @Override
    public void close() {
        started.forEach(task -> task.handle((result, failure) -> true).join());
        started.clear();
    }
}
