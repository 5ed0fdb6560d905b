package dev.freshet.view;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.engine.Transaction;
import dev.freshet.incremental.Evaluator;
import dev.freshet.incremental.Pending;
import dev.freshet.incremental.Stage;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes a managed view's stages, under the view's lock. */
public final class StageWriter {
    /** The rows in each stage afterwards, and the work done. */
    record Outcome(List<Long> stageRows, long readRows, long writtenRows) {}

    private final Write write;
    private final Transaction transaction;
    private final CompiledView view;
    private final StagedView staged;

    StageWriter(Write write, CompiledView view) {
        write.requireLocked(view.view());
        this.write = write;
        this.transaction = write.transaction();
        this.view = view;
        this.staged = requireNonNull(view.staged());
    }

    /** Drops whatever stages the view has. */
    public static void drop(Write write, ViewDefinition view) {
        write.requireLocked(view);
        int stages = write.state()
                .checkpoint(view.id())
                .map(checkpoint -> checkpoint.stageRows().size())
                .orElse(0);
        IntStream.range(0, stages)
                .forEach(stage -> write.transaction().dropTable(ViewDefinition.stageName(view.id(), stage)));
    }

    /** Stores the rows in order again, without the space of replaced ones. The checkpoint stays. */
    public static void compact(Write write, CompiledView view) {
        if (Lag.of(view, write.state()).checkpoint() != null) {
            StageWriter writer = new StageWriter(write, view);
            writer.staged
                    .stages()
                    .forEach(stage ->
                            write.transaction().rewriteTable(stage.scan(), writer.ordered(stage, stage.scan())));
        }
    }

    private Plan ordered(Stage stage, Plan rows) {
        return Plans.sort(rows, stage.equals(staged.last()) ? view.order() : stage.order());
    }

    Outcome rebuild(Lag lag) {
        drop(write, view.view());
        List<Long> rows = new ArrayList<>();
        for (Stage stage : staged.stages()) {
            transaction.createTable(stage.scan());
            rows.add(transaction.insert(stage.scan(), ordered(stage, stage.build())));
        }
        return new Outcome(
                rows, lag.sourceRows(), rows.stream().mapToLong(Long::longValue).sum());
    }

    Outcome applyChange(Lag lag) {
        Checkpoint checkpoint = requireNonNull(lag.checkpoint());
        // Every stage's change is evaluated before any is applied, since a later one reads an earlier one's old rows.
        List<Pending> changes = staged.pending(checkpoint, write.state(), new Evaluator() {
            @Override
            public Plan share(Plan plan) {
                return transaction.materialize(plan);
            }

            @Override
            public List<List<@Nullable Object>> probe(Plan plan) {
                return transaction.rows(plan);
            }
        });
        List<Long> rows = new ArrayList<>();
        long written = 0;
        for (int i = 0; i < changes.size(); i++) {
            Pending change = changes.get(i);
            long removed = transaction.deleteMatching(change.stored(), change.keys(), change.touched(), change.keys());
            long added =
                    transaction.insert(change.stored(), ordered(staged.stages().get(i), change.added()));
            rows.add(checkpoint.stageRows().get(i) - removed + added);
            written += added;
        }
        return new Outcome(
                rows,
                lag.pendingRows()
                        + changes.stream().mapToLong(Pending::rereadRows).sum(),
                written);
    }
}
