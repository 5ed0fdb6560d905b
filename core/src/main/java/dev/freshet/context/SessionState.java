package dev.freshet.context;

import static dev.freshet.error.ErrorCode.READONLY;

import dev.freshet.error.QueryException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What USE and SET change. */
public final class SessionState {
    private final Settings defaults;
    private String database = "default";
    private Settings settings;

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
