package dev.freshet.server.serving;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Starts requests in their order of arrival, one for each core. Left to the operating system, a few of many short requests would
 * wait ten times as long as the rest. A permit lapses after a few milliseconds, so a long request delays the next by no more than that.
 */
public final class AdmissionQueue {
    private static final Duration MAX_HOLD_TIME = Duration.ofMillis(5);

    private final int cores = Runtime.getRuntime().availableProcessors();
    private final Lock line = new ReentrantLock(true);

    /** The permits that are held, oldest first. */
    private final Deque<Permit> taken = new ArrayDeque<>();

    public final class Permit implements AutoCloseable {
        private final long end = System.nanoTime() + MAX_HOLD_TIME.toNanos();

        @Override
        public void close() {
            synchronized (taken) {
                taken.remove(this);
                taken.notifyAll();
            }
        }
    }

    public Permit take() throws InterruptedException {
        line.lockInterruptibly();
        try {
            synchronized (taken) {
                while (taken.size() >= cores) {
                    long left = taken.getFirst().end - System.nanoTime();
                    if (left > 0) {
                        TimeUnit.NANOSECONDS.timedWait(taken, left);
                    } else {
                        taken.removeFirst();
                    }
                }
                taken.addLast(new Permit());
                return taken.getLast();
            }
        } finally {
            line.unlock();
        }
    }
}
