package dev.freshet.function;

import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** What a function may know of the statement that calls it. */
public record Environment(
        Settings settings,
        String database,
        Instant now,
        @Nullable Refresh refresh,
        String user) {
    /** The environment of the plans that the system builds, which use neither the clock nor settings. */
    public static final Environment INTERNAL = new Environment(QuerySettings.DEFAULTS, "default", Instant.EPOCH);

    /** The run of a refreshable view that the statement is a part of. */
    public record Refresh(long id, Instant time, long previousRows) {}

    public Environment(Settings settings, String database, Instant now) {
        this(settings, database, now, null);
    }

    public Environment(Settings settings, String database, Instant now, @Nullable Refresh refresh) {
        this(settings, database, now, refresh, "default");
    }

    /** The zone of a time whose type names none. It is null for the server's own, UTC. */
    public @Nullable ZoneId zone() {
        return QuerySettings.sessionZone(settings);
    }

    public Environment with(Settings others, String otherDatabase) {
        return new Environment(others, otherDatabase, now, refresh, user);
    }
}
