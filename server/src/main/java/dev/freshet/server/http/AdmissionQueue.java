package dev.freshet.server.http;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Starts requests in their order of arrival, one for each core. Left to the operating system, a few of many short requests would
 * wait ten times as long as the rest. A turn lapses after some milliseconds, so a long request delays the next by no more.
 */
final class AdmissionQueue {
    private static final Duration LENGTH = Duration.ofMillis(5);

    private final int cores = Runtime.getRuntime().availableProcessors();
    private final Lock line = new ReentrantLock(true);

    /** The oldest first. */
    private final Deque<Turn> taken = new ArrayDeque<>();

    final class Turn implements AutoCloseable {
        private final long end = System.nanoTime() + LENGTH.toNanos();

        @Override
        public void close() {
            synchronized (taken) {
                taken.remove(this);
                taken.notifyAll();
            }
        }
    }

    Turn take() throws InterruptedException {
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
                taken.addLast(new Turn());
                return taken.getLast();
            }
        } finally {
            line.unlock();
        }
    }
}
