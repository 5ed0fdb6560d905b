package dev.freshet.statement.admin;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.context.Cancellation;
import dev.freshet.external.iceberg.IcebergTarget;
import dev.freshet.external.spark.StageTables;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A backup holds nothing of other systems, which may have moved on since. This readies the views and Kafka tables that keep something there. */
public final class RestoredViews {
    /**
     * The mark of a Kafka table whose offsets are from a backup, or from before there were claims. A claim in its group may then be
     * this very server's under another name, and following it would skip messages.
     */
    public static final String UNCLAIMED = "#unclaimed";

    /** Ends the mark that lifts {@link #UNCLAIMED} for one partition, which has been read since. */
    public static final String CLAIMED = "/claimed";

    private RestoredViews() {}

    /** For a backup that was opened in place. */
    public static void prepareCopy(Store store) {
        store.externalWrites().ifFreshCopy(() -> {
            if (!prepare(store.state()).equals(store.state())) {
                try (Write write = store.write(schema -> List.of(), new Cancellation())) {
                    write.change(RestoredViews::prepare);
                    write.commit();
                }
            }
        });
        if (store.externalWrites().areStopped()
                && store.state().schema().tables().stream().anyMatch(TableDefinition::isExternal)) {
            System.getLogger(RestoredViews.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Nothing is written to Iceberg tables or topics, and no topic is consumed, until SYSTEM START EXTERNAL WRITES");
        }
    }

    public static State prepare(State saved) {
        State state = saved;
        for (Definition definition : Lists.<Definition>concat(
                saved.schema().definitions(), saved.schema().detached())) {
            if (definition instanceof ViewDefinition view) {
                // Its stages may be gone, or still in use by the database that was backed up.
                state = StageTables.of(saved, view.id()).isPresent()
                        ? state.withMarks(view.id(), null).withCheckpoint(view.id(), null)
                        : IcebergTarget.markRestored(state, view);
            } else if (definition instanceof TableDefinition table
                    && table.isKafka()
                    && !saved.marks(table.id()).isEmpty()) {
                Map<String, String> marks = new HashMap<>(saved.marks(table.id()));
                marks.keySet().removeIf(key -> key.endsWith(CLAIMED));
                marks.put(UNCLAIMED, "");
                state = state.withMarks(table.id(), Map.copyOf(marks));
            }
        }
        return state;
    }
}
