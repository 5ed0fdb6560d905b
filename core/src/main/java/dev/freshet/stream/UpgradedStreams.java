package dev.freshet.stream;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.incremental.Stage;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.TransactionEvaluator;
import dev.freshet.view.managed.ViewCompiler;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A new release may compile a view differently, which would make the streams on it stale and lose their pending changes.
 * This lets them go on, once, after stored data of an earlier format was taken over.
 */
public final class UpgradedStreams {
    /** A version before the start of any history, so that the view is rebuilt and its streams get the net change. */
    private static final TableVersion FORGOTTEN = new TableVersion(-1, 0, 0, 0, 0, 0, 0, 0, 0, 0);

    private UpgradedStreams() {}

    public static void carryOver(Store store, ViewCompiler compiler) {
        for (Definition definition : store.state().schema().definitions()) {
            if (definition instanceof StreamDefinition stream && stream.onView()) {
                try (Write write = store.write(schema -> Streams.locks(schema, List.of(stream)), new Cancellation())) {
                    carryOver(write, stream, compiler);
                    write.commit();
                } catch (QueryException failure) {
                    System.getLogger(UpgradedStreams.class.getName())
                            .log(System.Logger.Level.WARNING, "The stream " + stream.name() + " may be stale", failure);
                }
            }
        }
    }

    private static void carryOver(Write write, StreamDefinition stream, ViewCompiler compiler) {
        if (!(write.schema().get(stream.source()) instanceof ViewDefinition view)) {
            return;
        }
        if (view instanceof ManagedView managed) {
            keepStages(write, compiler.compile(managed, write));
            return;
        }
        String fingerprint = PlainViewSource.of(stream, view, write, new TransactionEvaluator(write))
                .end()
                .fingerprint();
        StreamOffset offset = write.state().offset(stream.id());
        write.change(
                state -> state.withOffset(stream.id(), new StreamOffset(offset.versions(), offset.cut(), fingerprint)));
    }

    /** The stored rows can stand for the view's past if they have the columns that it has now. */
    private static void keepStages(Write write, CompiledView view) {
        Checkpoint old = write.state().checkpoint(view.id()).orElse(null);
        List<Stage> stages = view.staged().stages();
        if (old == null
                || old.fingerprint().equals(view.fingerprint())
                || old.stageRows().size() != stages.size()
                || !old.exposed()
                        .equals(view.exposed().stream().map(stages::indexOf).toList())
                || !stages.stream()
                        .allMatch(stage -> write.transaction()
                                .hasColumns(stage.scan()
                                        .with(HiddenColumn.WRITTEN.column(), HiddenColumn.WRITTEN.storedName())))) {
            return;
        }
        SortedMap<Long, TableVersion> sources = new TreeMap<>(old.sources());
        sources.replaceAll((id, version) -> FORGOTTEN);
        write.change(state -> state.withCheckpoint(
                view.id(),
                new Checkpoint(
                        view.fingerprint(),
                        sources,
                        old.stageRows(),
                        old.takenAt(),
                        old.replacedRows(),
                        old.exposed())));
    }
}
