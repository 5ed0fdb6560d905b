package dev.freshet.view.managed;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableVersion;
import dev.freshet.external.iceberg.SeenTables;
import dev.freshet.external.iceberg.client.IcebergChange;
import dev.freshet.external.iceberg.client.IcebergTable;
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

    /** An Iceberg table is asked even if no row has changed, as a compaction gives rows new identities. */
    @Override
    public Change change(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
        SeenTables lakes = snapshot.lakes();
        IcebergTable lake = lakes.find(scan.tableId()).orElse(null);
        if (lake == null) {
            return Change.ofTable(scan, checkpoint, now);
        }
        IcebergChange change = lake.since(checkpoint.snapshot(), HiddenColumn.identifies(scan));
        return Change.ofParts(
                scan,
                lakes.scan(change.kept(), scan),
                lakes.scan(change.removed(), scan),
                lakes.scan(change.added(), scan));
    }
}
