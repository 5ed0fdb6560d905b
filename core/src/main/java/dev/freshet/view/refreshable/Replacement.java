package dev.freshet.view.refreshable;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableVersion;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.ChangeRules;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.PruneColumns;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.TargetColumns;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.RefreshChoice;
import dev.freshet.view.managed.RefreshLog;
import dev.freshet.view.managed.Refresher;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.managed.TransactionEvaluator;
import java.time.Instant;

/**
 * A run that replaces the target's rows. A query over versioned tables keeps a managed view's stages beside the target,
 * and writes only the rows that changed.
 */
final class Replacement {
    private final RunContext run;
    private final Write write;
    private final RunInputs inputs;
    private final TableDefinition target;

    Replacement(RunContext run) {
        this.run = run;
        this.write = run.write();
        this.inputs = run.inputs();
        this.target = inputs.target();
    }

    RunOutcome run(RunChoice choice, Statement.Extent extent, Instant now, RefreshLog.Attempt log) {
        if (choice.isIdle()) {
            return RunOutcome.NOTHING;
        }
        if (choice.stages() != null) {
            return throughStages(requireNonNull(inputs.compiled()), choice.stages());
        }
        StageStores.drop(write, inputs.view());
        write.change(state -> state.withoutCheckpoint(inputs.view().id()));
        RefreshClause.Lookback lookback = inputs.view().refresh().lookback();
        if (lookback != null) {
            TrailingWindow window = new TrailingWindow(run, lookback, now);
            if (choice.strategy() == RefreshChoice.Strategy.INCREMENTAL) {
                return window.replace(false);
            }
            RetainedHistory history = new RetainedHistory(run.analyzer(), write, inputs.view());
            RunResult last = inputs.last();
            String retained = extent == Statement.Extent.FULL_DISCARD
                    ? null
                    : history.find(last != null && last.meaning().equals(inputs.meaning()), now)
                            .orElse(null);
            if (retained != null && extent == Statement.Extent.FULL) {
                throw RetainedHistory.refusal(inputs.view(), retained);
            }
            if (retained != null) {
                log.chose(
                        RefreshChoice.Strategy.INCREMENTAL, choice.reason() + ", but older rows stay, as " + retained);
                return window.replace(true);
            }
            history.noteFullRun();
        }
        return new RunOutcome(inputs.sourceRows(), replaceAll(run.analyzer().definition(inputs.view())), 0);
    }

    private RunOutcome throughStages(CompiledView view, RefreshChoice choice) {
        boolean isWhole = choice.strategy() == RefreshChoice.Strategy.FULL;
        TableVersion before = write.state().version(view.id());
        long read = Refresher.apply(write, view, choice, run.start()).readRows();
        Plan result = view.staged().result();
        boolean holdsRowsAsGiven = !target.tableEngine().merges()
                && !target.isRemote()
                && !Expiry.appliesTo(target)
                && target.tableEngine().family() != TableEngine.Family.NULL;
        if (isWhole || !holdsRowsAsGiven || Plans.isOrdered(result) || !inputs.hasSteadyDefaults()) {
            return new RunOutcome(read, replaceAll(result), 0);
        }
        TableVersion after = write.state().version(view.id());
        Change change = new ChangeRules(scan -> Change.ofTable(scan, before, after), new TransactionEvaluator(write))
                .of(PruneColumns.copy(result));
        if (change.removes()) {
            run.writer()
                    .removeEqual(
                            TargetColumns.asSelected(change.removed(), target).complete(target, run.analyzer()));
        }
        return new RunOutcome(read, change.adds() ? run.insert(change.added(), false) : 0, 0);
    }

    private long replaceAll(Plan rows) {
        Plan kept = inputs.readsItsTarget() ? write.transaction().materialize(rows) : rows;
        if (!target.isRemote()) {
            run.writer().truncate();
        }
        return run.insert(kept, false);
    }
}
