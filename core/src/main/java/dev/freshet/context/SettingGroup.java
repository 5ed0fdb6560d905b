package dev.freshet.context;

import static dev.freshet.error.ErrorCode.UNKNOWN_SETTING;

import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The settings that one kind of owner (a statement, a table, a view, the database) accepts. */
public final class SettingGroup {
    private final String owner;
    private final Map<String, Setting<?>> settings = new LinkedHashMap<>();

    /** The files that class ClickHouse's other names. They are read on first use, as most programs give none of them. */
    private final List<String> othersFiles;

    private volatile @Nullable Map<String, Setting<?>> others;

    public SettingGroup(String owner, String... othersFiles) {
        this.owner = owner;
        this.othersFiles = List.of(othersFiles);
    }

    private Map<String, Setting<?>> others() {
        Map<String, Setting<?>> known = others;
        if (known == null) {
            known = ClickHouseSettings.read(othersFiles);
            others = known;
        }
        return known;
    }

    public <T> Setting<T> add(Setting<T> setting) {
        settings.put(setting.name(), setting);
        return setting;
    }

    public void addHints(String names) {
        Pattern.compile("\\s+").splitAsStream(names.strip()).map(Setting::hint).forEach(this::add);
    }

    /** The settings that Freshet's own code declares. */
    public List<Setting<?>> declared() {
        return List.copyOf(settings.values());
    }

    /** The declared settings, and then those that only ClickHouse has. */
    public List<Setting<?>> all() {
        return Lists.concat(settings.values(), others().values());
    }

    public boolean has(String name) {
        return settings.containsKey(name) || others().containsKey(name);
    }

    Setting<?> find(String name) {
        Setting<?> setting = this == QuerySettings.GROUP && name.startsWith(QuerySettings.PARAMETER)
                ? Setting.text(name, "", "A query parameter.")
                : settings.containsKey(name) ? settings.get(name) : others().get(name);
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
