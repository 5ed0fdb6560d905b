package dev.freshet.schedule;

import dev.freshet.storage.commit.Store;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;

/** Stops statements that are cancelled, out of time or out of disk. No commit tells of those, so it never sleeps for long. */
final class Watchdog {
    private final Task task;

    private Watchdog(Tasks tasks, Store store) {
        task = tasks.add("Watching statements", Tasks.PROMPT, () -> look(store));
    }

    static void addTo(Tasks tasks, Store store) {
        Watchdog watchdog = new Watchdog(tasks, store);
        tasks.onClose(() -> watchdog.look(store));
    }

    private void look(Store store) {
        task.wake();
        store.watchStatements();
    }
}
