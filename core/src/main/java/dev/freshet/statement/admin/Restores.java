package dev.freshet.statement.admin;

import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.connector.ExternalKind;
import dev.freshet.context.Cancellation;
import dev.freshet.storage.backup.Chain;
import dev.freshet.storage.backup.WholeRestore;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.stream.UpgradedStreams;
import dev.freshet.view.managed.StageStore;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.managed.ViewCompiler;
import java.util.List;
import java.util.stream.Stream;

/** Takes over stored data that comes from a backup or from an earlier release. */
public record Restores(Store store, ViewCompiler compiler) {
    /** Readies a database that has just been opened, which may be a backup or have had an earlier format. */
    public void afterOpening() {
        // Without a table's connector this waits for a later opening. Meanwhile nothing can be written to that table.
        if (externalTables(store.state()).allMatch(table -> table.kind() instanceof ExternalKind)) {
            store.externalWrites().ifFreshCopy(this::prepareCopy);
        }
        if (store.externalWrites().areStopped()
                && externalTables(store.state()).findAny().isPresent()) {
            System.getLogger(Restores.class.getName())
                    .log(
                            System.Logger.Level.WARNING,
                            "Nothing is written to other systems, and no topic is consumed, until SYSTEM START EXTERNAL WRITES");
        }
        store.finishUpgrade(() -> UpgradedStreams.carryOver(store, compiler));
    }

    private void prepareCopy() {
        if (!prepare(store.state()).equals(store.state())) {
            try (Write write = store.write(schema -> List.of(), new Cancellation())) {
                write.change(Restores::prepare);
                write.commit();
            }
        }
    }

    private static Stream<TableDefinition> externalTables(State state) {
        return state.schema().withDetached().stream()
                .filter(TableDefinition.class::isInstance)
                .map(TableDefinition.class::cast)
                .filter(TableDefinition::isExternal);
    }

    void restore(Chain backup, Cancellation cancellation) {
        if (new WholeRestore(store).run(backup, cancellation, Restores::prepare)) {
            UpgradedStreams.carryOver(store, compiler);
        }
    }

    /** A backup holds nothing of other systems, which may have moved on since. */
    static State prepare(State saved) {
        State state = saved;
        for (StageStore stages : StageStores.ALL) {
            state = stages.restored(state);
        }
        for (ExternalKind kind :
                externalTables(saved).map(ExternalKind::of).distinct().toList()) {
            state = kind.restored(state);
        }
        return state;
    }
}
