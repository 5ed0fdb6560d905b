package dev.freshet.monitor;

import dev.freshet.catalog.State;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.context.Settings;
import dev.freshet.mirror.Mirrors;
import dev.freshet.mirror.Progress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds what is wrong with the mirrors now. What concerns a whole mirror is told of its first table. */
final class MirrorAlerts {
    private MirrorAlerts() {}

    /** The map goes from a table's id to its alerts' kinds and messages. */
    static Map<Long, Map<String, String>> of(State state, Mirrors mirrors) {
        Map<Long, Map<String, String>> found = new LinkedHashMap<>();
        for (Mirror mirror : state.mirrors().values()) {
            List<MirroredTable> tables = mirror.tables().values().stream()
                    .filter(table -> table.id() != 0)
                    .toList();
            Settings settings = MirrorSettings.of(mirror.settings());
            for (MirroredTable table : tables) {
                AlertRules rules = new AlertRules(settings);
                if (table.status() == MirroredTable.Status.STOPPED) {
                    rules.found().put("mirror_stopped", table.reason());
                }
                if (table.id() == tables.get(0).id()) {
                    Progress progress = mirrors.progress(mirror);
                    rules.failures(progress.failuresInARow(), progress.error());
                    rules.retainedLog(progress.backlog().retainedBytes());
                }
                found.put(table.id(), rules.found());
            }
        }
        return found;
    }
}
