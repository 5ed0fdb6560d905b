package dev.freshet.view.managed;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.ObjectSettings;
import dev.freshet.storage.commit.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Stages in DuckDB tables, which commit with the view's checkpoint. */
final class LocalStages implements StageStore {
    @Override
    public ObjectSettings.Executor executor() {
        return ObjectSettings.Executor.LOCAL;
    }

    @Override
    public boolean keepsRemovedRows() {
        return true;
    }

    @Override
    public Work rebuild(Write write, CompiledView view, Lag lag, Instant start) {
        write.store().part(KnownChanges.class).rebuilding(write, view);
        long startNanos = System.nanoTime();
        StageWriter writer = new StageWriter(write, view);
        writer.rebuild(lag, start);
        view.reads()
                .recordAtMost(
                        Costs.of(view, write.state()).rebuild(), Duration.ofNanos(System.nanoTime() - startNanos));
        return new Work(lag.sourceRows(), writer.writtenRows());
    }

    @Override
    public Work applyChange(Write write, CompiledView view, Lag lag, Instant start) {
        StageWriter writer = new StageWriter(write, view);
        Checkpoint checkpoint = requireNonNull(lag.checkpoint());
        Optional<List<KnownChanges.Known>> known =
                write.store().part(KnownChanges.class).of(write, view);
        if (known.isPresent()) {
            writer.applyKnown(checkpoint, known.get(), start);
            return new Work(lag.pendingRows(), writer.writtenRows());
        }
        Runnable work = () -> writer.applyChange(checkpoint, start);
        long scanned = 0;
        if (view.readsOnlyChanges()) {
            work.run();
        } else {
            scanned = write.transaction().countScannedRows(view.sourceTables(), work);
        }
        return new Work(Math.max(lag.pendingRows(), scanned), writer.writtenRows());
    }

    @Override
    public void compact(Write write, CompiledView view) {
        Checkpoint checkpoint = Lag.of(view, write.state()).checkpoint();
        if (checkpoint != null) {
            view.staged().stages().forEach(new StageWriter(write, view)::compact);
            write.change(state -> state.withCheckpoint(view.id(), checkpoint.compacted()));
        }
    }

    @Override
    public void drop(Write write, ViewDefinition view) {
        write.state().checkpoint(view.id()).ifPresent(checkpoint -> {
            for (int stage = 0; stage < checkpoint.stageRows().size(); stage++) {
                String table = ViewDefinition.stageName(view.id(), stage);
                write.transaction().dropTable(table);
                if (checkpoint.exposed().contains(stage)) {
                    write.transaction().dropTable(TableDefinition.removedName(table));
                }
            }
        });
    }
}
