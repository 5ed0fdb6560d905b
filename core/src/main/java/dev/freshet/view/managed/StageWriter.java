package dev.freshet.view.managed;

import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.TargetView;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.incremental.Pending;
import dev.freshet.incremental.PendingStages;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.Consumers;
import dev.freshet.storage.table.RemovedRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Writes a managed view's stages and its checkpoint, under the view's lock. The exposed stages are versioned as a table is,
 * under the view's id, so that views and streams above can follow their changes.
 */
final class StageWriter {
    /** A stage is compacted once this share of its rows has been replaced, which bounds both waste and rewriting. */
    private static final double MAX_REPLACED = 0.1;

    private static final long LEAST_REPLACED = 1000;

    /** A smaller stage is scanned whole anyway, and compaction orders it once it has grown. */
    private static final long LEAST_ORDERED = 10_000;

    private final Write write;
    private final Transaction transaction;
    private final CompiledView view;
    private final List<Stage> stages;
    private final TableVersion version;
    private final boolean isFollowed;
    private long added;
    private long removed;
    private long written;

    StageWriter(Write write, CompiledView view) {
        write.requireLocked(view.view());
        this.write = write;
        this.transaction = write.transaction();
        this.view = view;
        this.stages = view.staged().stages();
        this.version = write.state().version(view.id());
        // A refreshable view passes the change on to its target.
        this.isFollowed =
                view.view() instanceof TargetView || new Consumers(write.state(), view.view()).wantRemovedRows();
    }

    void compact(Stage stage) {
        Plan.Scan table = versioned(stage);
        transaction.rewriteTable(table, Plans.sort(table, view.order(stage)));
    }

    private static Plan.Scan versioned(Stage stage) {
        return stage.scan().with(HiddenColumn.WRITTEN.column(), HiddenColumn.WRITTEN.storedName());
    }

    private Expression nextVersion() {
        return Expressions.literal(version.version() + 1);
    }

    /** The rows in all the stages that were written. */
    long writtenRows() {
        return written;
    }

    void rebuild(Lag lag, Instant start) {
        rebuild(lag.checkpoint() != null && view.view() instanceof ManagedView, Stage::build, start);
    }

    /** Storage of the same layout gives up its rows as any change would, so what follows the view need not rebuild. */
    void rebuild(boolean sameLayout, Function<Stage, Plan> contents, Instant start) {
        if (!sameLayout) {
            StageStores.drop(write, view.view());
            view.exposed().forEach(stage -> transaction.createTable(RemovedRows.scan(versioned(stage))));
        }
        List<Long> rows = new ArrayList<>();
        for (Stage stage : stages) {
            if (sameLayout) {
                log(stage, UnaryOperator.identity());
            }
            transaction.createTable(versioned(stage));
            rows.add(insert(stage, contents.apply(stage), true));
        }
        removed = version.rows();
        publish(sameLayout, rows, Collections.nCopies(rows.size(), 0L), start);
    }

    void applyChange(Checkpoint checkpoint, Instant start) {
        PendingStages pending = new PendingStages(
                view.staged(),
                checkpoint,
                write.state(),
                new TransactionEvaluator(write),
                scan -> Optional.empty(),
                PendingStages.Purpose.REFRESH);
        apply(
                checkpoint,
                stages.stream().map(stage -> pending.of(stage.scan().table())).toList(),
                start);
    }

    /** Writes down what memory has worked out. If the stages then have other sizes than there, the refresh fails, and so rebuilds. */
    void applyKnown(Checkpoint checkpoint, List<KnownChanges.Known> known, Instant start) {
        List<Long> rows =
                apply(checkpoint, known.stream().map(KnownChanges.Known::change).toList(), start);
        if (!rows.equals(known.stream().map(KnownChanges.Known::rows).toList())) {
            throw new QueryException(
                    LOGICAL_ERROR, "The stored rows of " + view.view().name() + " differ from those in memory");
        }
    }

    private List<Long> apply(Checkpoint checkpoint, List<Pending> changes, Instant start) {
        List<Long> rows = new ArrayList<>(checkpoint.stageRows());
        List<Long> replaced = new ArrayList<>(checkpoint.replacedRows());
        // The last stage goes first, since its change may still read the old rows of the earlier ones.
        for (int i = stages.size() - 1; i >= 0; i--) {
            Pending change = changes.get(i);
            Stage stage = stages.get(i);
            boolean isLarge = rows.get(i) > LEAST_ORDERED;
            log(stage, old -> change.matching(Plan.Join.Kind.SEMI, old));
            long gone = change.touched().equals(Plans.SINGLE_ROW)
                    ? transaction.delete(stage.scan(), Expressions.TRUE)
                    : transaction.deleteMatching(stage.scan(), change.keys(), change.touched(), change.keys(), isLarge);
            long come = insert(stage, change.added(), isLarge);
            removed += view.exposed().contains(stage) ? gone : 0;
            rows.set(i, rows.get(i) - gone + come);
            replaced.set(i, replaced.get(i) + (view.order(stage).isEmpty() ? gone : Math.max(gone, come)));
            if (replaced.get(i) > Math.max(LEAST_REPLACED, (long) (MAX_REPLACED * (double) rows.get(i)))) {
                compact(stage);
                replaced.set(i, 0L);
            }
        }
        publish(true, rows, replaced, start);
        return rows;
    }

    private long insert(Stage stage, Plan rows, boolean inOrder) {
        if (Plans.isEmpty(rows)) {
            return 0;
        }
        Plan stamped = Plans.extend(rows, Map.of(HiddenColumn.WRITTEN.column(), nextVersion()));
        long count = transaction.insert(versioned(stage), inOrder ? Plans.sort(stamped, view.order(stage)) : stamped);
        written += count;
        added += view.exposed().contains(stage) ? count : 0;
        return count;
    }

    /** Keeps the stored rows that the function picks, which are about to go, if anything follows them. */
    private void log(Stage stage, UnaryOperator<Plan> doomed) {
        if (isFollowed && view.exposed().contains(stage)) {
            Plan.Scan table = versioned(stage);
            transaction.insert(
                    RemovedRows.scan(table), RemovedRows.stamp(doomed.apply(table), nextVersion(), write.now()));
        }
    }

    private void publish(boolean keepsHistory, List<Long> rows, List<Long> replaced, Instant start) {
        Checkpoint checkpoint = new Checkpoint(
                view.fingerprint(),
                view.versions(write.state()),
                List.copyOf(rows),
                start.toEpochMilli(),
                List.copyOf(replaced),
                view.exposed().stream().map(stages::indexOf).toList());
        TableVersion next = keepsHistory && added + removed == 0
                ? version
                : version.next(added, removed, keepsHistory && isFollowed, write.now());
        TableVersion published = keepsHistory ? next : next.forgetting(next.version(), 0);
        write.change(state -> state.withCheckpoint(view.id(), checkpoint).withVersion(view.id(), published));
    }
}
