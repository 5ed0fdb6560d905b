package dev.freshet.view.refreshable;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.connector.RemoteTarget;
import dev.freshet.context.Settings;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.view.TargetColumns;
import dev.freshet.view.triggered.InsertCascade;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** What the steps of one {@link ScheduledRun} share. */
record RunContext(Write write, Analyzer analyzer, Settings settings, RunInputs inputs, Instant start) {
    /** Adds rows to the target, and returns how many it took. */
    long insert(Plan rows, boolean firesViews) {
        RemoteTarget remote = inputs.remote();
        if (remote != null) {
            return remote.stage(write, analyzer, forRemote(rows));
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

    private Plan forRemote(Plan rows) {
        TableDefinition target = inputs.target();
        Map<String, Column> selected = new HashMap<>();
        rows.columns().forEach(column -> selected.put(column.name(), column));
        Plan own =
                TargetColumns.asSelected(rows, target).withoutWrapping(selected).complete(target, analyzer);
        if (inputs.view().expectations().isEmpty()) {
            return own;
        }
        // The gates read the new rows in the table's place.
        Plan block = write.transaction().materialize(TableWriter.stamp(own, Expressions.literal(Long.MAX_VALUE)));
        write.transaction().virtualTables().put(target.scan(), () -> block);
        return Plans.select(block, own.columns());
    }

    TableWriter writer() {
        return new TableWriter(write, inputs.target(), analyzer);
    }
}
