package dev.freshet.storage.folder;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.READONLY;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The switch for all that changes another system: writing to its tables, consuming its queues, and having it refresh views. It belongs
 * to the folder and not to its contents, so neither BACKUP nor RESTORE carries it along.
 */
public final class ExternalWrites {
    private static final String STOPPED = "external_writes_stopped";

    /** Is there from a copy's first opening until its views have let go of the original's tables. */
    private static final String FRESH_COPY = "fresh_copy";

    private final Path folder;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile boolean stopped;

    public ExternalWrites(Path folder) {
        this.folder = folder;
        stopped = Files.exists(folder.resolve(STOPPED));
    }

    /** For a backup that is opened in place. The database that it came from may still be using the other systems. */
    static void markCopy(Path folder) throws IOException {
        Files.writeString(folder.resolve(STOPPED), "");
        Files.writeString(folder.resolve(FRESH_COPY), "");
        Folders.sync(folder);
    }

    /** Runs the action if this is a copy for which that has not been done. */
    public void ifFreshCopy(Runnable action) {
        if (Files.exists(folder.resolve(FRESH_COPY))) {
            action.run();
            store(FRESH_COPY, false);
        }
    }

    public boolean areStopped() {
        return stopped;
    }

    public void onSwitch(Runnable listener) {
        listeners.add(listener);
    }

    public void setStopped(boolean stop) {
        synchronized (this) {
            store(STOPPED, stop);
            stopped = stop;
        }
        listeners.forEach(Runnable::run);
    }

    private void store(String name, boolean isThere) {
        try {
            if (isThere) {
                Files.writeString(folder.resolve(name), "");
            } else {
                Files.deleteIfExists(folder.resolve(name));
            }
            Folders.sync(folder);
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot change %s: %s".formatted(folder.resolve(name), FileErrors.describe(failure)),
                    failure);
        }
    }

    public void require() {
        if (stopped) {
            throw new QueryException(
                    READONLY,
                    "Writes to other systems are stopped, as they are in a backup that was opened in place. If no other database writes there, run SYSTEM START EXTERNAL WRITES");
        }
    }
}
