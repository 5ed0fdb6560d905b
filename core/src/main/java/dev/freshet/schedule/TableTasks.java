package dev.freshet.schedule;

import dev.freshet.catalog.Definition;
import dev.freshet.context.Cancellation;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Does a timer's work table by table, and leaves a table behind when its work takes long, as it does while a long write holds the lock. */
final class TableTasks {
    private static final System.Logger LOG = System.getLogger(TableTasks.class.getName());
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Executor workers;
    private final Cancellation closing;
    private final Set<Long> running = ConcurrentHashMap.newKeySet();

    TableTasks(Executor workers, Cancellation closing) {
        this.workers = workers;
        this.closing = closing;
    }

    boolean isRunning(Definition table) {
        return running.contains(table.id());
    }

    /** Starts the task, unless the table's last one is still running, and waits a little for it. */
    @SuppressWarnings("CheckReturnValue") // The timer goes on either way.
    void run(Definition table, Runnable task) {
        if (!running.add(table.id())) {
            return;
        }
        CountDownLatch done = new CountDownLatch(1);
        boolean started = false;
        try {
            workers.execute(() -> {
                try {
                    task.run();
                } catch (RuntimeException | Error failure) {
                    if (!closing.isDue()) {
                        LOG.log(
                                System.Logger.Level.WARNING,
                                "Background work on " + table.name() + " failed and will be tried again",
                                failure);
                    }
                } finally {
                    running.remove(table.id());
                    done.countDown();
                }
            });
            started = true;
            done.await(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } finally {
            if (!started) {
                running.remove(table.id());
            }
        }
    }
}
