package dev.freshet.context;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** The settings that the server gives a new table unless its CREATE names them. They are stored with the table. */
public record TableDefaults(Settings database) {
    public Map<String, String> complete(String engine, Map<String, String> given) {
        Map<String, String> all = new LinkedHashMap<>(given);
        if (engine.endsWith("AggregatingMergeTree") && database.get(ObjectSettings.ALLOW_DIMENSIONS_BY_DEFAULT)) {
            all.putIfAbsent(ObjectSettings.ALLOW_DIMENSIONS.name(), "1");
        }
        return Collections.unmodifiableMap(all);
    }
}
