package dev.freshet.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has been consumed. The components' names are the stored format.
 *
 * @param versions gives, by table id, the last version whose changes were consumed
 * @param cut says what has cut the history since, where the versions cannot show it
 * @param fingerprint identifies the plan of a view that stores nothing
 * @param carried is set while changes from before a view's present query are pending. It lists the versions of the view at which a read of those can start or end, from the one that was consumed last
 */
public record StreamOffset(
        SortedMap<Long, TableVersion> versions,
        @Nullable String cut,
        @Nullable String fingerprint,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Long> carried) {
    public StreamOffset(SortedMap<Long, TableVersion> versions) {
        this(versions, null, null);
    }

    public StreamOffset(SortedMap<Long, TableVersion> versions, @Nullable String cut, @Nullable String fingerprint) {
        this(versions, cut, fingerprint, null);
    }

    public StreamOffset cutBy(String cause) {
        return new StreamOffset(versions, cause, fingerprint, carried);
    }

    public StreamOffset carrying(@Nullable List<Long> others) {
        return new StreamOffset(versions, cut, fingerprint, others);
    }
}
