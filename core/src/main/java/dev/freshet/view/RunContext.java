package dev.freshet.view;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.Runs;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.RefreshClause;
import dev.freshet.storage.Store;
import dev.freshet.storage.TableWriter;
import dev.freshet.storage.Write;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
