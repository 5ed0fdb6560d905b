package dev.freshet.catalog;

import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import java.util.Map;

/** A named set of limits on background refreshes. The components' names are the stored format. */
public record Workload(String name, Map<String, String> values) {
    public Settings settings() {
        return ScheduleSettings.WORKLOAD.of(values);
    }
}
