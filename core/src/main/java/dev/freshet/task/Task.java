package dev.freshet.task;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * A step that a thread of its own repeats whenever it is woken, and that costs nothing in between. A step that fails is
 * tried again after a pause that doubles. A step that has more to do later asks to be woken.
 */
public final class Task {
    private static final System.Logger LOG = System.getLogger(Task.class.getName());

    /** Deadlines are on the wall clock, which can jump, so one that lies ahead is looked at this often. */
    private static final long MAX_SLEEP_MILLIS = 1000;

    private static final long MAX_BACK_OFF_MILLIS = 10_000;

    private final Tasks tasks;
    private final String name;
    private final long delayMillis;
    private final Runnable step;
    private final Set<Long> jobs = ConcurrentHashMap.newKeySet();
    private OptionalLong dueNanos = OptionalLong.empty();

    Task(Tasks tasks, String name, Duration delay, Runnable step) {
        this.tasks = tasks;
        this.name = name;
        this.delayMillis = delay.toMillis();
        this.step = step;
    }

    /** Has the step run after the task's delay, so that all who wake it meanwhile share one run. */
    public void wake() {
        wakeIn(0);
    }

    /** Has the step run no later than this. It may run earlier, and must then ask again. */
    public synchronized void wakeIn(long millis) {
        long due = System.nanoTime()
                + TimeUnit.MILLISECONDS.toNanos(Math.max(delayMillis, Math.min(millis, MAX_SLEEP_MILLIS)));
        if (dueNanos.isEmpty() || due - dueNanos.getAsLong() < 0) {
            dueNanos = OptionalLong.of(due);
            notifyAll();
        }
    }

    /** Asks for a run by a deadline that the step cannot work out exactly. */
    public void wakeLater() {
        wakeIn(MAX_SLEEP_MILLIS);
    }

    synchronized void noticeClosing() {
        notifyAll();
    }

    void loop() {
        long backOffMillis = 0;
        try {
            while (awaitTurn(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(backOffMillis))) {
                backOffMillis = attempt(name, step)
                        ? 0
                        : Math.min(Math.max(delayMillis, 2 * backOffMillis), MAX_BACK_OFF_MILLIS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns false once the database is closing. */
    private synchronized boolean awaitTurn(long earliestNanos) throws InterruptedException {
        while (!tasks.closing().isDue()) {
            long now = System.nanoTime();
            long left = dueNanos.isEmpty() ? Long.MAX_VALUE : Math.max(dueNanos.getAsLong() - now, earliestNanos - now);
            if (left <= 0) {
                dueNanos = OptionalLong.empty();
                return true;
            }
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return false;
    }

    private boolean attempt(String what, Runnable work) {
        try {
            work.run();
            return true;
        } catch (RuntimeException | Error failure) {
            wake();
            if (!tasks.closing().isDue()) {
                LOG.log(System.Logger.Level.WARNING, what + " failed and will be tried again", failure);
            }
            return false;
        }
    }

    public boolean hasJob(long id) {
        return jobs.contains(id);
    }

    /**
     * Does work for one object on another thread, unless its last job is still running, so that an object that is locked
     * or out of reach holds up no other. The step waits for the job as long as its patience lasts, and is woken at its end.
     */
    @SuppressWarnings("CheckReturnValue") // The step goes on either way.
    public void startJob(long id, String subject, Duration patience, Runnable work) {
        if (!jobs.add(id)) {
            return;
        }
        CountDownLatch done = new CountDownLatch(1);
        try {
            tasks.execute(() -> {
                try {
                    attempt(name + " of " + subject, work);
                } finally {
                    jobs.remove(id);
                    done.countDown();
                    wake();
                }
            });
            done.await(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException | Error notStarted) {
            jobs.remove(id);
            throw notStarted;
        }
    }
}
