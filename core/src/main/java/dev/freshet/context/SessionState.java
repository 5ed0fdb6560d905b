package dev.freshet.context;

import static dev.freshet.error.ErrorCode.READONLY;

import dev.freshet.error.QueryException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What USE, SET and SET ROLE change. */
public final class SessionState {
    private static final AtomicLong SESSIONS = new AtomicLong();

    private final Settings defaults;
    private String database = "default";
    private Settings settings;
    private @Nullable Set<Long> roles;
    private final String key = Long.toHexString(ThreadLocalRandom.current().nextLong()) + SESSIONS.incrementAndGet();

    public SessionState(Settings defaults) {
        this.defaults = defaults;
        this.settings = defaults;
    }

    public String database() {
        return database;
    }

    public Settings settings() {
        return settings;
    }

    /** Tells the session from all others, those before a restart included. */
    public String key() {
        return key;
    }

    /** The ids of the roles that SET ROLE chose, or null for the user's default ones. */
    public @Nullable Set<Long> roles() {
        return roles;
    }

    public void setRoles(@Nullable Set<Long> chosen) {
        roles = chosen;
    }

    public void use(String other) {
        database = other;
    }

    /** A setting that is reset goes back to the database's default. */
    public void set(Map<String, String> changed, List<String> reset) {
        Map<String, String> restored = new HashMap<>(defaults.changed());
        restored.keySet().retainAll(reset);
        Settings next = settings.without(reset).with(restored).with(changed);
        if (settings.get(QuerySettings.READONLY) > 0 && next.get(QuerySettings.READONLY) == 0) {
            throw new QueryException(READONLY, "The setting readonly cannot be switched off");
        }
        settings = next;
    }
}
