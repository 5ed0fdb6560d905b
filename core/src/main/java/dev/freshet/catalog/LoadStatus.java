package dev.freshet.catalog;

import dev.freshet.sql.tree.Dictionary;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * How the loading of a dictionary from another host has gone. It is kept in the dictionary's marks, so it commits with the
 * rows. Times are milliseconds since 1970.
 *
 * @param loadedAt is when the last load that succeeded ended, or 0 if none has
 * @param failures counts the attempts that have failed since
 */
public record LoadStatus(long loadedAt, long triedAt, long failures, String exception) {
    private static final long FIRST_BACK_OFF_MILLIS = 5000;
    private static final long LONGEST_BACK_OFF_MILLIS = 600_000;

    public static LoadStatus of(State state, DictionaryView view) {
        Map<String, String> marks = state.marks(view.id());
        return new LoadStatus(
                Long.parseLong(marks.getOrDefault("loaded_at", "0")),
                Long.parseLong(marks.getOrDefault("tried_at", "0")),
                Long.parseLong(marks.getOrDefault("failures", "0")),
                marks.getOrDefault("exception", ""));
    }

    public static LoadStatus succeeded(long now) {
        return new LoadStatus(now, now, 0, "");
    }

    public LoadStatus failed(long now, String cause) {
        return new LoadStatus(loadedAt, now, failures + 1, cause);
    }

    public State storedIn(State state, DictionaryView view) {
        return state.withMark(view.id(), "loaded_at", Long.toString(loadedAt))
                .withMark(view.id(), "tried_at", Long.toString(triedAt))
                .withMark(view.id(), "failures", Long.toString(failures))
                .withMark(view.id(), "exception", exception);
    }

    public boolean hasRows() {
        return loadedAt != 0;
    }

    /** The milliseconds from the last attempt to the next, if one is to come by itself. */
    public OptionalLong pause(Dictionary dictionary) {
        long seconds = dictionary.lifetime() == null
                ? 0
                : Math.max(dictionary.lifetime().min(), dictionary.lifetime().max());
        long lifetime = seconds == 0 ? Long.MAX_VALUE : TimeUnit.SECONDS.toMillis(seconds);
        if (failures > 0) {
            long backOff = FIRST_BACK_OFF_MILLIS << Math.min(failures - 1, Byte.SIZE);
            return OptionalLong.of(Math.min(lifetime, Math.min(backOff, LONGEST_BACK_OFF_MILLIS)));
        }
        return seconds == 0 ? OptionalLong.empty() : OptionalLong.of(lifetime);
    }
}
