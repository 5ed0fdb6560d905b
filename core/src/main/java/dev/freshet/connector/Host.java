package dev.freshet.connector;

import dev.freshet.context.Settings;
import dev.freshet.format.file.FileAccess;
import dev.freshet.storage.commit.Store;
import dev.freshet.system.SystemCatalog;
import dev.freshet.task.Tasks;

/** What an open database lends to a kind of table. Its tasks are yet to start. */
public record Host(
        Store store,
        Tasks tasks,
        Analyzers analyzers,
        Settings defaults,
        FileAccess files,
        SystemCatalog systemTables) {}
