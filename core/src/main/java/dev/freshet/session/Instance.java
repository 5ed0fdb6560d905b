package dev.freshet.session;

import dev.freshet.access.Logins;
import dev.freshet.connector.Analyzers;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.format.file.FileAccess;
import dev.freshet.query.BackgroundAnalyzers;
import dev.freshet.query.ResidentViews;
import dev.freshet.schedule.Background;
import dev.freshet.statement.admin.RestoredViews;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.table.DeduplicationLog;
import dev.freshet.stream.UpgradedStreams;
import dev.freshet.system.Activities;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.RefreshLog;
import dev.freshet.view.managed.ViewCompiler;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The parts of an open database that statements use. */
public record Instance(
        Store store,
        ViewCompiler views,
        ResidentViews residents,
        Background background,
        FileAccess files,
        Settings defaults,
        Settings limits,
        Activities activities,
        Logins logins)
        implements AutoCloseable {
    /** The settings are those of the database, mixed with defaults for queries. */
    public static Instance open(Path folder, Map<String, String> settings, Clock clock) {
        Map<String, String> own = new HashMap<>(settings);
        Map<String, String> forQueries = new HashMap<>(settings);
        own.keySet().removeIf(name -> !ObjectSettings.DATABASE.has(name));
        forQueries.keySet().removeAll(own.keySet());
        Settings database = ObjectSettings.DATABASE.of(own);
        Settings defaults = QuerySettings.GROUP.of(forQueries);
        String userFiles = database.get(ObjectSettings.USER_FILES);
        FileAccess files = new FileAccess(userFiles.isEmpty() ? null : Path.of(userFiles));
        Store store = new Store(
                folder,
                database.get(ObjectSettings.MAX_MEMORY),
                database.get(ObjectSettings.ACCEPT_LOST_COMMITS),
                clock,
                files::resolve,
                transaction -> Stream.of(RefreshLog.scan(), Warnings.scan(), DeduplicationLog.LOG)
                        .forEach(transaction::createTable));
        ViewCompiler views = new ViewCompiler();
        try {
            RestoredViews.prepareCopy(store);
            if (store.wasUpgraded()) {
                UpgradedStreams.carryOver(store, views);
            }
        } catch (RuntimeException failure) {
            store.close();
            throw failure;
        }
        // Scheduled runs use the instance that their scheduler is a part of.
        CompletableFuture<Analyzers> analyzers = new CompletableFuture<>();
        Instance instance = new Instance(
                store,
                views,
                new ResidentViews(store),
                new Background(store, views, defaults, analyzers::join),
                files,
                defaults,
                database,
                new Activities(database.get(ObjectSettings.MAX_CONCURRENT_QUERIES), store.counters()),
                new Logins(clock, database.get(ObjectSettings.MAX_FAILED_LOGINS)));
        analyzers.complete(new BackgroundAnalyzers(instance));
        instance.background.start();
        return instance;
    }

    @Override
    public void close() {
        background.close();
        store.close();
    }
}
