package dev.freshet.task;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Does short computations on several threads, and hands their results over in order, on the one thread that uses this object.
 * That thread does whatever no other has started, so it never depends on a busy pool. Nothing needs closing: if the thread gives up,
 * the few computations that are left end by themselves.
 */
public final class OrderedWork<T> {
    private record Job<T>(Supplier<T> work, AtomicBoolean isTaken, CompletableFuture<T> outcome) implements Runnable {
        @Override
        public void run() {
            if (!isTaken.getAndSet(true)) {
                try {
                    outcome.complete(work.get());
                } catch (RuntimeException | Error failure) {
                    outcome.completeExceptionally(failure);
                }
            }
        }
    }

    private final int maxPending;
    private final Consumer<T> consumer;
    private final Deque<Job<T>> pending = new ArrayDeque<>();

    /** With a limit of 1, each computation starts after the one before it has been handed over. */
    public OrderedWork(int maxPending, Consumer<T> consumer) {
        this.maxPending = maxPending;
        this.consumer = consumer;
    }

    /** Waits for room. It throws what an earlier computation threw. */
    public void add(Supplier<T> work) {
        while (pending.size() >= maxPending
                || (!pending.isEmpty() && pending.getFirst().outcome.isDone())) {
            handOver();
        }
        Job<T> job = new Job<>(work, new AtomicBoolean(), new CompletableFuture<>());
        pending.add(job);
        ForkJoinPool.commonPool().execute(job);
    }

    /** Hands over all that is pending. */
    public void drain() {
        while (!pending.isEmpty()) {
            handOver();
        }
    }

    private void handOver() {
        CompletableFuture<T> first = pending.getFirst().outcome;
        for (Job<T> job : pending) {
            if (first.isDone()) {
                break;
            }
            job.run();
        }
        T result = Futures.join(first);
        pending.removeFirst();
        consumer.accept(result);
    }
}
