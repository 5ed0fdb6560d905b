package dev.freshet.function;

import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import java.time.Instant;

/** What a function may know of the statement that calls it. */
public record Environment(Settings settings, String database, Instant now) {
    /** For plans that the system builds, which use neither the clock nor settings. */
    public static final Environment INTERNAL = new Environment(QuerySettings.DEFAULTS, "default", Instant.EPOCH);
}
