package dev.freshet.catalog;

import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has been consumed. The components' names are the stored format.
 *
 * @param versions gives, by table id, the last version whose changes were consumed
 * @param cut says what has cut the history since, where the versions cannot show it
 * @param fingerprint identifies the plan of a view that stores nothing
 */
public record StreamOffset(
        SortedMap<Long, TableVersion> versions,
        @Nullable String cut,
        @Nullable String fingerprint) {
    public StreamOffset(SortedMap<Long, TableVersion> versions) {
        this(versions, null, null);
    }

    public StreamOffset cutBy(String cause) {
        return new StreamOffset(versions, cause, fingerprint);
    }
}
