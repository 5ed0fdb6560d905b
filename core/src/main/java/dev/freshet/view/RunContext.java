package dev.freshet.view;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Settings;
import dev.freshet.plan.Plan;
import dev.freshet.storage.TableWriter;
import dev.freshet.storage.Write;
import java.time.Instant;

/** What the steps of one {@link ScheduledRun} share. */
record RunContext(Write write, Analyzer analyzer, Settings settings, RunInputs inputs, Instant start) {
    /** Adds rows to the target, and returns how many it took. */
    long insert(Plan rows, boolean firesViews) {
        LakeTarget lake = inputs.lake();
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
