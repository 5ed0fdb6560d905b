package dev.freshet.storage.table;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import java.util.Map;

/**
 * What decides how long removed rows are kept for a consumer that does not come.
 *
 * @param steadyMillis have really passed since the clock last jumped ahead. A jump ages nothing.
 */
public record Retention(long now, long steadyMillis, boolean diskIsShort) {
    /** Fewer rows are kept for the whole of change_retention, however small their table. */
    private static final long ALWAYS_KEPT = 1_000_000;

    /** Rows removed before this time have expired. */
    long from(Definition source) {
        // A refreshable view needs its stages' removed rows only within the run that removes them.
        Settings settings = source instanceof TableDefinition table
                ? table.settings()
                : source instanceof ManagedView view ? view.settings() : ObjectSettings.VIEW.of(Map.of());
        long millis = settings.get(ObjectSettings.CHANGE_RETENTION).toMillis();
        return steadyMillis < millis ? 0 : now - millis;
    }

    /** A view this far behind rebuilds more quickly than it would catch up. */
    boolean keepsForView(TableVersion seen, TableVersion present) {
        return present.removed() - seen.removed() <= Math.max(ALWAYS_KEPT, 2 * present.rows());
    }

    /** A stream would lose its changes for good, so it gives way only to a full disk. */
    boolean keepsForStream(TableVersion seen, TableVersion present) {
        return !diskIsShort || keepsForView(seen, present);
    }
}
