package dev.freshet.schedule;

import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.LoadStatus;
import dev.freshet.catalog.State;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.query.Queries;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import dev.freshet.view.dictionary.DictionaryLoader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Loads each dictionary from its host again when its LIFETIME has passed, and sooner after a failure. */
public final class DictionaryScheduler {
    private static final System.Logger LOG = System.getLogger(DictionaryScheduler.class.getName());

    private final Queries queries;
    private final Task task;
    private final Cancellation closing;
    private final Map<Long, Cancellation> running = new ConcurrentHashMap<>();

    /** When each last job ended. A failure that could not be stored, as on a full disk, must not be followed by the next at once. */
    private final Map<Long, Long> endedAt = new ConcurrentHashMap<>();

    DictionaryScheduler(Tasks tasks, Queries queries) {
        this.queries = queries;
        closing = tasks.closing();
        task = tasks.add("Loading dictionaries", Tasks.PROMPT, this::round);
        queries.store().listeners().onChange(List.of(State::schema), task::wake);
    }

    /** Has the schedule looked at again, since a statement's own load may have failed. */
    public void wake() {
        task.wake();
    }

    private void round() {
        endedAt.keySet()
                .removeIf(id -> queries.store().state().schema().find(id).isEmpty());
        for (DictionaryView view : queries.store().state().schema().all(DictionaryView.class)) {
            if (view.innerTable().isEmpty() || task.hasJob(view.id())) {
                continue;
            }
            LoadStatus status = LoadStatus.of(queries.store().state(), view);
            status.pause(view.dictionary()).ifPresent(pause -> {
                long last = Math.max(status.triedAt(), endedAt.getOrDefault(view.id(), 0L));
                // A clock that was set back must not put off the load.
                long left = pause - Math.abs(queries.store().clock().millis() - last);
                if (left > 0) {
                    task.wakeIn(left);
                } else {
                    task.startJob(view.id(), view.name().toString(), Duration.ZERO, () -> reload(view));
                }
            });
        }
    }

    private void reload(DictionaryView view) {
        Cancellation cancellation = Cancellation.anyOf(List.of(closing));
        running.put(view.id(), cancellation);
        try {
            new DictionaryLoader(queries, cancellation).reload(view);
        } catch (QueryException failure) {
            if (!cancellation.isDue()) {
                LOG.log(
                        System.Logger.Level.WARNING,
                        "Loading " + view.name() + " failed and will be tried again: " + failure.getMessage());
            }
        } finally {
            running.remove(view.id());
            endedAt.put(view.id(), queries.store().clock().millis());
        }
    }

    /** Cancels the dictionary's load, if one is running in the background. */
    void interrupt(long id) {
        Optional.ofNullable(running.get(id)).ifPresent(Cancellation::cancel);
    }
}
