package dev.freshet.view.refreshable;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Settings;
import dev.freshet.external.iceberg.IcebergTarget;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.view.TargetColumns;
import dev.freshet.view.triggered.InsertCascade;
import java.time.Instant;

/** What the steps of one {@link ScheduledRun} share. */
record RunContext(Write write, Analyzer analyzer, Settings settings, RunInputs inputs, Instant start) {
    /** Adds rows to the target, and returns how many it took. */
    long insert(Plan rows, boolean firesViews) {
        IcebergTarget lake = inputs.lake();
        if (lake != null) {
            return lake.stage(write, analyzer, rows);
        }
        TableDefinition target = inputs.target();
        long before = write.state().version(target.id()).added();
        InsertCascade cascade = new InsertCascade(write, analyzer, settings);
        if (firesViews) {
            cascade.insert(target, TargetColumns.asSelected(rows, target), new InsertCascade.Identity.None());
        } else {
            cascade.fill(target, TargetColumns.asSelected(rows, target));
        }
        return write.state().version(target.id()).added() - before;
    }

    TableWriter writer() {
        return new TableWriter(write, inputs.target(), analyzer);
    }
}
