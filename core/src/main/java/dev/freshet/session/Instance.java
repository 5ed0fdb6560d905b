package dev.freshet.session;

import dev.freshet.access.AllowedHosts;
import dev.freshet.access.Logins;
import dev.freshet.advice.Advisor;
import dev.freshet.advice.AutomaticViews;
import dev.freshet.advice.UnreadViews;
import dev.freshet.catalog.TableKinds;
import dev.freshet.connector.ExternalKind;
import dev.freshet.connector.Host;
import dev.freshet.context.AdviceSettings;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Cluster;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.context.TableDefaults;
import dev.freshet.format.file.FileAccess;
import dev.freshet.mirror.Mirrors;
import dev.freshet.monitor.Monitor;
import dev.freshet.query.Queries;
import dev.freshet.schedule.Background;
import dev.freshet.schedule.QueryLogViews;
import dev.freshet.statement.admin.Restores;
import dev.freshet.statement.dml.SharedCommits;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.storage.memory.MemoryLimit;
import dev.freshet.storage.memory.ResidentTable;
import dev.freshet.storage.table.DeduplicationLog;
import dev.freshet.subscription.Feeds;
import dev.freshet.system.Activities;
import dev.freshet.system.Counters;
import dev.freshet.system.SystemCatalog;
import dev.freshet.system.tables.SystemTables;
import dev.freshet.task.Tasks;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.KnownChanges;
import dev.freshet.view.managed.RefreshLog;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.memory.ResidentViews;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An open database, put together from its parts.
 *
 * @param defaults are the settings that sessions start with, and {@code limits} those of the database itself
 */
public record Instance(
        Store store,
        Queries queries,
        Tasks tasks,
        Background background,
        Activities activities,
        QueryLogViews queryLogViews,
        Logins logins,
        SharedCommits commits,
        Feeds feeds,
        AutomaticViews automaticViews,
        Settings defaults,
        Settings limits)
        implements AutoCloseable {
    /** The settings are those of the database, mixed with defaults for queries. */
    public static Instance open(Path folder, Map<String, String> settings, Clock clock) {
        Map<String, String> own = new HashMap<>(settings);
        Map<String, String> forQueries = new HashMap<>(settings);
        own.keySet().removeIf(name -> !ObjectSettings.DATABASE.has(name));
        forQueries.keySet().removeAll(own.keySet());
        Map<String, String> forAdvice = new HashMap<>(settings);
        forAdvice.keySet().removeIf(name -> !AdviceSettings.GROUP.has(name));
        forQueries.keySet().removeAll(forAdvice.keySet());
        Settings advice = AdviceSettings.GROUP.of(forAdvice);
        Settings database = ObjectSettings.DATABASE.of(own);
        Settings defaults = QuerySettings.GROUP.of(forQueries);
        String userFiles = database.get(ObjectSettings.USER_FILES);
        Cluster cluster = Cluster.of(database);
        AllowedHosts hosts = AllowedHosts.of(database);
        FileAccess files = new FileAccess(userFiles.isEmpty() ? null : Path.of(userFiles));
        Store store = new Store(
                folder,
                MemoryLimit.of(database).forDuckDb(),
                database.get(ObjectSettings.ACCEPT_LOST_COMMITS),
                clock,
                transaction -> Stream.of(RefreshLog.scan(), Warnings.scan(), DeduplicationLog.LOG)
                        .forEach(transaction::createTable));
        try {
            store.addPart(Cluster.class, cluster);
            store.addPart(TableDefaults.class, new TableDefaults(database));
            store.addPart(AllowedHosts.class, hosts);
            return assemble(store, files, defaults, database, advice);
        } catch (RuntimeException failure) {
            store.close();
            throw failure;
        }
    }

    /** Each part is given only parts that were made before it. Nothing runs in the background until all are there. */
    private static Instance assemble(
            Store store, FileAccess files, Settings defaults, Settings limits, Settings advice) {
        SystemCatalog systemTables = new SystemCatalog();
        Counters counters = new Counters(store.listeners());
        Tasks tasks = new Tasks();
        MemoryBudget memory = new MemoryBudget(store, tasks, limits);
        ResidentViews residents = new ResidentViews(store, tasks, memory);
        ResidentTable.followCommits(store, tasks, memory);
        store.addPart(MemoryBudget.class, memory);
        store.addPart(KnownChanges.class, residents);
        store.addPart(Mirrors.class, new Mirrors(store, tasks));
        Queries queries = new Queries(store, new ViewCompiler(), residents, systemTables, counters, files);
        Background background = Background.of(tasks, queries, defaults);
        Activities activities = new Activities(limits.get(ObjectSettings.MAX_CONCURRENT_QUERIES), counters);
        Monitor monitor = new Monitor(tasks, store, queries.compiler(), background);
        Advisor advisor = new Advisor(queries, activities);
        UnreadViews unread = new UnreadViews(store, activities, advice);
        SystemTables.addTo(systemTables, queries, background, monitor, activities, advisor, unread);
        Host host = new Host(store, tasks, queries, defaults, files, systemTables);
        TableKinds.all(ExternalKind.class).forEach(kind -> kind.open(host));
        Logins logins = new Logins(store.clock(), limits.get(ObjectSettings.MAX_FAILED_LOGINS));
        Instance instance = new Instance(
                store,
                queries,
                tasks,
                background,
                activities,
                new QueryLogViews(tasks, queries, activities),
                logins,
                new SharedCommits(counters),
                new Feeds(store, tasks, limits),
                new AutomaticViews(tasks, queries, background, advisor, unread, advice),
                defaults,
                limits);
        instance.restores().afterOpening();
        TemporaryTables.dropAll(instance);
        tasks.start();
        return instance;
    }

    Restores restores() {
        return new Restores(store, queries.compiler());
    }

    @Override
    public void close() {
        tasks.close();
        try {
            queryLogViews.flush(new Cancellation());
        } finally {
            store.close();
        }
    }
}
