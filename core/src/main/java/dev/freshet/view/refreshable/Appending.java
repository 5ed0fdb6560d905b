package dev.freshet.view.refreshable;

import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Trigger;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.storage.table.Arrivals;
import dev.freshet.storage.table.Attachments;

/** A run that adds rows to the target: all that the query gives, or with INCREMENTAL those of the source's new rows. */
record Appending(RunContext run) {
    RunOutcome append(RunChoice choice) {
        RunInputs inputs = run.inputs();
        if (choice.isIdle()) {
            if (inputs.remote() != null) {
                // The gates must not take the table's rows for those of this run.
                Plan.Scan target = inputs.target().scan();
                run.write().transaction().virtualTables().put(target, () -> Plans.empty(target.columns()));
            }
            return RunOutcome.NOTHING;
        }
        RefreshableView view = inputs.view();
        if (view.refresh().mode() == RefreshClause.Mode.APPEND) {
            return insert(run.analyzer().definition(view), inputs.sourceRows());
        }
        TableDefinition source = IncrementalSource.of(view, run.write().schema());
        TableVersion cursor = inputs.cursor(source);
        TableVersion now = run.write().state().version(source.id());
        if (inputs.remote() != null) {
            Attachments.rewind(run.write(), source.id(), view.id(), cursor.version());
        }
        Plan block = Arrivals.of(run.write().state(), source.id(), view.id(), cursor.version())
                .newRows(run.write().transaction(), source, source.scan());
        return insert(
                run.analyzer()
                        .triggered(view, new Trigger(source.name(), view.query().syntax()), block),
                Math.min(now.rows(), now.added() - cursor.added()));
    }

    private RunOutcome insert(Plan rows, long readRows) {
        return new RunOutcome(readRows, run.insert(rows, true), 0);
    }
}
