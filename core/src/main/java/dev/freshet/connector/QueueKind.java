package dev.freshet.connector;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Settings;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import java.nio.file.Path;

/** A kind of table through which another system's messages pass to triggered views. It starts its own consumers. */
public interface QueueKind extends ExternalKind {
    @Override
    default Rows rows() {
        return Rows.QUEUE;
    }

    /** The messages that are yet to be consumed, with the columns of the table's scan. The plan may read the scratch file. */
    Plan pending(Snapshot snapshot, TableDefinition table, Settings settings, Path scratchFile);
}
