package dev.freshet.context;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Immutable, checked values of one group's settings. */
public final class Settings {
    private final SettingGroup group;
    private final Map<String, String> texts;
    private final Map<String, Object> values;

    Settings(SettingGroup group, Map<String, String> texts, Map<String, Object> values) {
        this.group = group;
        this.texts = Collections.unmodifiableMap(texts);
        this.values = values;
    }

    public <T> T get(Setting<T> setting) {
        return setting.type().cast(values.getOrDefault(setting.name(), setting.defaultValue()));
    }

    /** The value of a setting that Freshet declares, or that was given. */
    public Object value(String name) {
        Setting<?> setting = group.find(name);
        if (!values.containsKey(name) && isIgnored(name)) {
            throw new QueryException(NOT_IMPLEMENTED, "Setting " + name + " has no effect here, and so no default");
        }
        return get(setting);
    }

    public boolean isIgnored(String name) {
        return group.find(name).description().equals(Setting.IGNORED);
    }

    /** The settings that were given, as they were written. */
    public Map<String, String> changed() {
        return texts;
    }

    public Settings with(Map<String, String> changes) {
        if (changes.isEmpty()) {
            return this;
        }
        Map<String, String> newTexts = new LinkedHashMap<>(texts);
        Map<String, Object> newValues = new HashMap<>(values);
        changes.forEach((name, text) -> {
            newValues.put(name, group.find(name).parser().apply(text));
            newTexts.put(name, text);
        });
        return new Settings(group, newTexts, newValues);
    }

    /** Returns the named settings to their defaults. */
    public Settings without(Collection<String> names) {
        Map<String, String> kept = new LinkedHashMap<>(texts);
        names.forEach(name -> kept.remove(group.find(name).name()));
        return group.of(kept);
    }
}
