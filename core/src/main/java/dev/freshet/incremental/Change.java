package dev.freshet.incremental;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * How a relation changed since a checkpoint, as three ordinary relations with its columns. {@code removed} holds only rows
 * that really were there, so there are no negative counts.
 */
public record Change(Plan kept, Plan removed, Plan added) {
    static Change none(Plan plan) {
        return new Change(plan, Plans.empty(plan.columns()), Plans.empty(plan.columns()));
    }

    /**
     * kept = live rows written up to the checkpoint; added = live rows written after it; removed = side rows written up to
     * it and removed after it. The versions' counters tell which of them are empty.
     */
    public static Change ofTable(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
        Expression version = Expressions.literal(checkpoint.version());
        Column written = HiddenColumn.WRITTEN.column();
        Column removedBy = HiddenColumn.REMOVED.column();
        Plan.Scan live = scan.with(written, HiddenColumn.WRITTEN.storedName());
        Plan.Scan side = live.from(TableDefinition.removedName(scan.tableId()))
                .with(removedBy, HiddenColumn.REMOVED.storedName());
        Expression old = Expressions.call("lessOrEquals", written, version);
        boolean anyAdded = now.added() > checkpoint.added();
        boolean anyRemoved = now.removed() > checkpoint.removed() && checkpoint.rows() > 0;
        Plan nothing = Plans.empty(scan.columns());
        return new Change(
                anyAdded ? rows(live, old, scan) : scan,
                anyRemoved
                        ? rows(
                                side,
                                Expressions.and(List.of(old, Expressions.call("greater", removedBy, version))),
                                scan)
                        : nothing,
                anyAdded ? rows(live, Expressions.call("greater", written, version), scan) : nothing);
    }

    private static Plan rows(Plan.Scan from, Expression condition, Plan like) {
        return Plans.select(Plans.filter(from, condition), like.columns());
    }

    public Plan after() {
        return Plans.union(kept.columns(), List.of(kept, added));
    }

    boolean isEmpty() {
        return Plans.isEmpty(removed) && Plans.isEmpty(added);
    }

    Change map(UnaryOperator<Plan> operator) {
        return new Change(operator.apply(kept), operator.apply(removed), operator.apply(added));
    }
}
