package dev.freshet.view.managed;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.connector.RemoteKind;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.Evaluator;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates parts of a change plan into temporary tables, which go when the transaction ends. */
public record TransactionEvaluator(Snapshot snapshot) implements Evaluator {
    @Override
    public Plan materialize(Plan plan) {
        if (Plans.isEmpty(plan) || plan instanceof Plan.Scan) {
            return plan;
        }
        return Plans.select(snapshot.transaction().materializeUnlessEmpty(Evaluator.withAColumn(plan)), plan.columns());
    }

    @Override
    public List<List<@Nullable Object>> probe(Plan plan) {
        return snapshot.transaction().rows(plan);
    }

    /** A remote table is asked even if no row has changed, as a compaction there gives rows new identities. */
    @Override
    public Change change(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
        return snapshot.schema().find(scan.tableId()).orElse(null) instanceof TableDefinition table && table.isRemote()
                ? RemoteKind.of(table).change(snapshot, table, scan, checkpoint)
                : Change.ofTable(scan, checkpoint, now);
    }
}
