package dev.freshet.task;

import dev.freshet.context.Cancellation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A database's background threads: one for each {@link Task}, and one for each piece of work that is running. */
public final class Tasks implements Executor, AutoCloseable {
    /** The delay of a task whose work users wait for. */
    public static final Duration PROMPT = Duration.ofMillis(50);

    /** The delay of a task that only tidies or observes. */
    public static final Duration LEISURELY = Duration.ofSeconds(1);

    private final Cancellation closing = new Cancellation();
    private final List<Task> tasks = new ArrayList<>();
    private final List<Runnable> interrupts = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(work -> {
        Thread thread = new DeepThread("freshet-background", work);
        thread.setDaemon(true);
        return thread;
    });

    /** The step first runs after {@link #start}. The name says what it does, for the log. */
    public Task add(String name, Duration delay, Runnable step) {
        Task task = new Task(this, name, delay, step);
        tasks.add(task);
        return task;
    }

    /** Registers what stops work that has a cancellation of its own. It is called again and again until all work has ended. */
    public void onClose(Runnable interrupt) {
        interrupts.add(interrupt);
    }

    public void start() {
        for (Task task : tasks) {
            task.wake();
            threads.execute(task::loop);
        }
    }

    /** Is cancelled when the database closes. */
    public Cancellation closing() {
        return closing;
    }

    @Override
    public void execute(Runnable work) {
        threads.execute(work);
    }

    /** Cancels what is running, which rolls back, and waits for it. */
    @Override
    public void close() {
        closing.cancel();
        tasks.forEach(Task::noticeClosing);
        threads.shutdown();
        try {
            do {
                interrupts.forEach(Runnable::run);
            } while (!threads.awaitTermination(PROMPT.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
