package dev.freshet.context;

import static dev.freshet.error.ErrorCode.UNKNOWN_SETTING;

import dev.freshet.error.QueryException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The settings that one kind of owner (a statement, a table, a view, the database) accepts. */
public final class SettingGroup {
    private final String owner;
    private final Map<String, Setting<?>> settings = new LinkedHashMap<>();

    public SettingGroup(String owner) {
        this.owner = owner;
    }

    public <T> Setting<T> add(Setting<T> setting) {
        settings.put(setting.name(), setting);
        return setting;
    }

    public void addHints(String names) {
        Pattern.compile("\\s+").splitAsStream(names.strip()).map(Setting::hint).forEach(this::add);
    }

    public List<Setting<?>> all() {
        return List.copyOf(settings.values());
    }

    public boolean has(String name) {
        return settings.containsKey(name);
    }

    Setting<?> find(String name) {
        Setting<?> setting = this == QuerySettings.GROUP && name.startsWith(QuerySettings.PARAMETER)
                ? Setting.text(name, "", "A query parameter.")
                : settings.get(name);
        if (setting == null) {
            throw new QueryException(UNKNOWN_SETTING, "Unknown " + owner + " setting " + name);
        }
        return setting;
    }

    /** Checks the names and values. */
    public Settings of(Map<String, String> values) {
        return new Settings(this, Map.of(), Map.of()).with(values);
    }
}
