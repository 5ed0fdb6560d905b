package dev.freshet.schedule;

import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.query.Queries;
import dev.freshet.storage.commit.Store;
import dev.freshet.task.Tasks;

/** The database's built-in background work, as statements and system tables see it. */
public record Background(
        ManagedViewScheduler managed, RefreshableViewScheduler refreshable, DictionaryScheduler dictionaries) {
    /** Adds the work to the tasks, which are yet to start. */
    public static Background of(Tasks tasks, Queries queries, Settings defaults) {
        Store store = queries.store();
        Workloads workloads = new Workloads(tasks);
        Janitor.addTo(tasks, store);
        MergeScheduler.addTo(tasks, store, queries.counters());
        Watchdog.addTo(tasks, store);
        return new Background(
                new ManagedViewScheduler(
                        tasks, store, queries.compiler(), defaults.get(QuerySettings.VIEW_REFRESH_MODE), workloads),
                new RefreshableViewScheduler(tasks, store, workloads, new Attempts(queries, defaults, tasks.closing())),
                new DictionaryScheduler(tasks, queries));
    }

    /** Cancels the refresh of a view of any kind, if one is running. */
    public void interrupt(long viewId) {
        managed.interrupt(viewId);
        refreshable.interrupt(viewId);
        dictionaries.interrupt(viewId);
    }
}
