package dev.freshet.iceberg.stages;

import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.iceberg.kind.SeenTables;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The Iceberg tables that hold the stages of a view which Spark refreshes. Which snapshot of each counts commits at home,
 * with the checkpoint, so all of them show together or not at all. The components' names are the stored format.
 *
 * @param engine with its arguments and options is the address of a source. The stages lie beside it.
 * @param prefix starts the names of all the view's tables, those that an attempt left behind included
 */
record StageTables(
        IcebergAddress.Home engine,
        List<String> arguments,
        Map<String, String> options,
        String prefix,
        List<String> tables,
        List<Long> snapshots) {
    private static final System.Logger LOG = System.getLogger(StageTables.class.getName());
    private static final String MARK = "stages";

    static Optional<StageTables> of(State state, long viewId) {
        return Optional.ofNullable(state.marks(viewId).get(MARK))
                .map(text -> StoredForms.read(text, StageTables.class));
    }

    static StageTables beside(IcebergAddress source) {
        return new StageTables(
                source.home(),
                source.arguments(),
                source.options(),
                "freshet_" + randomName() + "_",
                List.of(),
                List.of());
    }

    static String randomName() {
        return UUID.randomUUID().toString().replace("-", "").substring(16);
    }

    /** Lets the snapshot's plans scan the view's stages, if they are in Iceberg. */
    static void attach(Snapshot snapshot, long viewId) {
        of(snapshot.state(), viewId)
                .ifPresent(stages -> IntStream.range(0, stages.tables.size())
                        .forEach(i -> SeenTables.in(snapshot)
                                .put(
                                        ViewDefinition.stageName(viewId, i),
                                        new StageRows(
                                                () -> SeenTables.in(snapshot)
                                                        .open(stages.address(stages.tables.get(i))),
                                                stages.snapshots.get(i)))));
    }

    IcebergAddress home() {
        return new IcebergAddress(engine, arguments, options);
    }

    IcebergAddress address(String table) {
        return home().sibling(table);
    }

    StageTables with(List<String> otherTables, List<Long> otherSnapshots) {
        return new StageTables(
                engine, arguments, options, prefix, List.copyOf(otherTables), List.copyOf(otherSnapshots));
    }

    void store(Write write, long viewId) {
        Map<String, String> marks = Map.of(MARK, StoredForms.write(this));
        write.change(state -> state.withMarks(viewId, marks));
    }

    /** Forgets the view's stage tables, and drops them once the write has committed. */
    static void drop(Write write, long viewId) {
        of(write.state(), viewId).ifPresent(stages -> {
            IntStream.range(0, stages.tables.size())
                    .forEach(i -> write.transaction().virtualTables().remove(ViewDefinition.stageName(viewId, i)));
            write.change(state -> state.withMarks(viewId, null));
            write.afterCommit(() -> stages.dropAllBut(SeenTables.in(write).client(), List.of()));
        });
    }

    /** What cannot be dropped now is found again by the next refresh. */
    void dropAllBut(IcebergClient client, Collection<String> kept) {
        tidy(() -> client.siblings(home()).stream()
                .filter(name -> name.startsWith(prefix) && !kept.contains(name))
                .forEach(name -> tidy(() -> client.drop(address(name)))));
    }

    private void tidy(Runnable step) {
        try {
            step.run();
        } catch (QueryException failure) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Iceberg tables named " + prefix + "* are left behind: " + failure.getMessage());
        }
    }
}
