package dev.freshet.schedule;

import dev.freshet.connector.Analyzers;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.external.iceberg.IcebergPoller;
import dev.freshet.external.kafka.KafkaConsumers;
import dev.freshet.monitor.Monitor;
import dev.freshet.storage.commit.Store;
import dev.freshet.view.managed.ViewCompiler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The database's own threads: a few timers, and a worker for each refresh or Kafka consumer that is running. */
public final class Background implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Background.class.getName());
    private static final long TICK_MILLIS = 50;
    private static final long JANITOR_MILLIS = 1000;

    private static final long STACK_BYTES = 16L << 20;

    private final Store store;
    private final Cancellation closing = new Cancellation();
    // A thread for each task that may be held up, which is all but the LakeWatcher: it leaves its looks to the workers.
    private final ScheduledExecutorService timers =
            Executors.newScheduledThreadPool(7, task -> thread(task, "freshet-timer"));
    private final ExecutorService workers = Executors.newCachedThreadPool(task -> thread(task, "freshet-refresh"));
    private final ManagedViewScheduler refreshes;
    private final RefreshableViewScheduler schedules;
    private final Monitor monitor;
    private final KafkaConsumers consumers;
    private final List<ScheduledFuture<?>> tasks = new ArrayList<>();

    public Background(Store store, ViewCompiler compiler, Settings defaults, Supplier<Analyzers> analyzers) {
        this.store = store;
        Workloads workloads = new Workloads(workers);
        refreshes = new ManagedViewScheduler(store, compiler, defaults.get(QuerySettings.VIEW_REFRESH_MODE), workloads);
        schedules = new RefreshableViewScheduler(store, workloads, new Attempts(store, compiler, defaults, analyzers, closing));
        consumers = new KafkaConsumers(store, analyzers, defaults, workers);
        monitor = new Monitor(store, compiler, refreshes, schedules);
    }

    /** To be called once the analyzers can be had. */
    public void start() {
        Collections.addAll(
                tasks,
                every(TICK_MILLIS, schedules::tick),
                every(JANITOR_MILLIS, monitor::look),
                every(TICK_MILLIS, store::watchStatements),
                every(TICK_MILLIS, refreshes::tick),
                every(TICK_MILLIS, consumers::tick),
                every(JANITOR_MILLIS, new IcebergPoller(store, workers, closing)::round),
                every(JANITOR_MILLIS, new Janitor(store, new TableTasks(workers, closing), closing)::round),
                every(JANITOR_MILLIS, new MergeScheduler(store, new TableTasks(workers, closing), closing)::round));
    }

    public ManagedViewScheduler refreshes() {
        return refreshes;
    }

    public RefreshableViewScheduler schedules() {
        return schedules;
    }

    public KafkaConsumers consumers() {
        return consumers;
    }

    public Monitor monitor() {
        return monitor;
    }

    /** Does at once what the next ticks would. */
    public void forgetDropped() {
        refreshes.tick();
        schedules.tick();
        consumers.tick();
    }

    /** Cancels the refresh of a view of any kind, if one is running. */
    public void interrupt(long viewId) {
        refreshes.interrupt(viewId);
        schedules.interrupt(viewId);
    }

    private static Thread thread(Runnable task, String name) {
        Thread thread = new Thread(null, task, name, STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }

    private ScheduledFuture<?> every(long millis, Runnable task) {
        return timers.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                    } catch (RuntimeException | Error failure) {
                        if (!closing.isDue()) {
                            LOG.log(
                                    System.Logger.Level.WARNING,
                                    "Background work failed and will be tried again",
                                    failure);
                        }
                    }
                },
                millis,
                millis,
                TimeUnit.MILLISECONDS);
    }

    /** Cancels what is running, which rolls back, and waits for it. */
    @Override
    public void close() {
        closing.cancel();
        consumers.stopAll();
        tasks.forEach(task -> task.cancel(false));
        timers.shutdown();
        workers.shutdown();
        try {
            do {
                refreshes.interruptAll();
                schedules.interruptAll();
                store.watchStatements();
            } while (!timers.awaitTermination(TICK_MILLIS, TimeUnit.MILLISECONDS)
                    || !workers.awaitTermination(TICK_MILLIS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
