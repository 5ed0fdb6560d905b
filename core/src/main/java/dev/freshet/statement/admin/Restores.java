package dev.freshet.statement.admin;

import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableKinds;
import dev.freshet.connector.ExternalKind;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.backup.Backups;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.stream.UpgradedStreams;
import dev.freshet.view.managed.StageStore;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.managed.ViewCompiler;
import java.nio.file.Path;
import java.util.List;

/** Takes over stored data that comes from a backup or from an earlier release. */
public record Restores(Store store, ViewCompiler compiler) {
    /** To be called when a database has been opened, which may be a backup that is opened in place. */
    public void afterOpening() {
        store.externalWrites().ifFreshCopy(() -> {
            if (!prepare(store.state()).equals(store.state())) {
                try (Write write = store.write(schema -> List.of(), new Cancellation())) {
                    write.change(Restores::prepare);
                    write.commit();
                }
            }
        });
        if (store.externalWrites().areStopped()
                && store.state().schema().tables().stream().anyMatch(TableDefinition::isExternal)) {
            System.getLogger(Restores.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Nothing is written to other systems, and no topic is consumed, until SYSTEM START EXTERNAL WRITES");
        }
        if (store.wasUpgraded()) {
            UpgradedStreams.carryOver(store, compiler);
        }
    }

    void restore(Path backup, Cancellation cancellation) {
        if (new Backups(store).restore(backup, cancellation, Restores::prepare)) {
            UpgradedStreams.carryOver(store, compiler);
        }
    }

    /** A backup holds nothing of other systems, which may have moved on since. */
    private static State prepare(State saved) {
        State state = saved;
        for (StageStore stages : StageStores.ALL) {
            state = stages.restored(state);
        }
        for (ExternalKind kind : TableKinds.all(ExternalKind.class)) {
            state = kind.restored(state);
        }
        return state;
    }
}
