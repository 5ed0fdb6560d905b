package dev.freshet.view.check;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.MergeRules;
import dev.freshet.analyze.merge.ColumnMerges;
import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.type.Types;
import dev.freshet.view.TargetColumns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares a triggered view's target with what one insert of the whole source would have made of it. Both go through the
 * same merge, so it does not matter how the rows were split into inserts, or how far background merges have come.
 */
public final class TargetCheck {
    private final Snapshot snapshot;
    private final Analyzer analyzer;
    private final TableDefinition target;

    /** A shared target can only be checked against all the views that write to it. */
    private final List<? extends TargetView> writers;

    private TargetCheck(
            Snapshot snapshot, Analyzer analyzer, TableDefinition target, List<? extends TargetView> writers) {
        this.snapshot = snapshot;
        this.analyzer = analyzer;
        this.target = target;
        this.writers = writers;
    }

    public static Comparison ofTriggered(Snapshot snapshot, Analyzer analyzer, TriggeredView view) {
        TableDefinition target = snapshot.schema().writable(view.name());
        List<TriggeredView> writers = snapshot.schema().all(TriggeredView.class).stream()
                .filter(each -> snapshot.schema().writesTo(each, target))
                .toList();
        if (target.forwardsTo().isPresent()
                || writers.stream().anyMatch(each -> !each.target().equals(target.name()))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "View %s cannot be checked: rows reach its target through a Distributed table"
                            .formatted(view.name()));
        }
        return new TargetCheck(snapshot, analyzer, target, writers).againstSources(writers);
    }

    /** Compares the target of a view that replaces its rows with the view's query. */
    public static Comparison ofReplacing(Snapshot snapshot, Analyzer analyzer, RefreshableView view) {
        return new TargetCheck(snapshot, analyzer, snapshot.schema().writable(view.name()), List.of(view))
                .against(analyzer.definition(view));
    }

    /** A table's rows as one block. They are in the order of insertion if a merge could show it. */
    public static Plan asOneBlock(TableDefinition source, List<TableDefinition> targets) {
        Plan rows = source.scan();
        return targets.stream().anyMatch(target -> target.tableEngine().merges())
                ? Plans.sort(rows, TableWriter.identity(rows))
                : rows;
    }

    private Comparison againstSources(List<TriggeredView> views) {
        Plan.Scan scan = target.scan();
        List<Plan> results = new ArrayList<>();
        List<Plan> blocks = new ArrayList<>();
        for (TriggeredView view : views) {
            for (Trigger trigger : view.triggers()) {
                TableDefinition source = source(view, trigger);
                Plan rows = analyzer.triggered(view, trigger, asOneBlock(source, List.of(target)));
                results.add(rows);
                // No insert fires a view without rows, although count() would give a row for none.
                if (snapshot.state().version(source.id()).rows() > 0
                        && !target.tableEngine().keepsNoRows()) {
                    Plan block = TableWriter.stamp(
                            TargetColumns.byName(rows, target).complete(target, analyzer),
                            Expressions.literal(blocks.size()));
                    blocks.add(Plans.rename(block, scan.columns()));
                }
            }
        }
        PartialAggregates partials = new PartialAggregates(results);
        return Comparison.of(
                snapshot.transaction(),
                comparable(target.scan(), partials),
                comparable(Plans.union(scan.columns(), blocks), partials));
    }

    private Comparison against(Plan rows) {
        PartialAggregates none = new PartialAggregates(List.of(Plans.empty(rows.columns())));
        Plan block = TableWriter.stamp(
                TargetColumns.asSelected(rows, target).complete(target, analyzer), Expressions.literal(0));
        return Comparison.of(snapshot.transaction(), comparable(target.scan(), none), comparable(block, none));
    }

    private TableDefinition source(ViewDefinition view, Trigger trigger) {
        if (snapshot.schema().get(trigger.source()) instanceof TableDefinition table
                && !table.tableEngine().keepsNoRows()) {
            table.refuseIfQueue("keeps no rows to check a view against");
            return table;
        }
        throw new QueryException(
                BAD_ARGUMENTS,
                "View %s cannot be checked: its source %s is a Null table or a view, and keeps no inserted rows"
                        .formatted(view.name(), trigger.source()));
    }

    /** The merged rows, with just the columns that the views write: a default such as now() would never agree. */
    private Plan comparable(Plan rows, PartialAggregates partials) {
        boolean merges = target.tableEngine().merges()
                && !(target.sortingKey().isEmpty() && target.tableEngine().combines());
        Plan live = unexpired(rows);
        Plan merged = merges ? withoutNearZeros(MergeRules.read(analyzer, target, live)) : live;
        Map<Column, Expression> written = new LinkedHashMap<>();
        List<ColumnDefinition> stored = target.storedColumns();
        for (int i = 0; i < stored.size(); i++) {
            String name = stored.get(i).name();
            if (writers.stream().anyMatch(view -> view.query().columns().contains(name))) {
                written.put(
                        new Column(name, stored.get(i).type()), merged.columns().get(i));
            }
        }
        Plan own = Plans.project(merged, written);
        return Comparison.finalized(merges ? own : partials.combine(own));
    }

    /** Expired rows go in the background, so they may or may not be there. */
    private Plan unexpired(Plan rows) {
        if (!Expiry.appliesTo(target)) {
            return rows;
        }
        Expiry expiry = new Expiry(analyzer, target, rows);
        Map<Column, Expression> outputs = Plans.identity(rows.columns());
        outputs.putAll(expiry.values());
        return Plans.project(Plans.filter(rows, Expressions.isNotTrue(expiry.rowsDue())), outputs);
    }

    /** A merge drops a row whose sums are all zero, and a float sum reaches exactly zero in one order but not in another. */
    private Plan withoutNearZeros(Plan rows) {
        List<Column> sums = ColumnMerges.summed(target).stream()
                .map(column -> rows.columns().get(target.storedColumns().indexOf(column)))
                .toList();
        boolean keepsZeros = target.storedColumns().stream()
                .anyMatch(column -> ColumnMerges.mergesByFunction(column.type())
                        || column.name().contains("Map."));
        if (keepsZeros || sums.stream().noneMatch(sum -> Types.isFloat(sum.type()))) {
            return rows;
        }

        return Plans.filter(
                rows,
                Expressions.isNotTrue(Expressions.and(sums.stream()
                        .map(sum -> Types.isFloat(sum.type())
                                ? Expressions.call(
                                        "lessOrEquals",
                                        Expressions.call("abs", sum),
                                        new Expression.Literal(Types.FLOAT64, NearMatches.tolerance(sum.type())))
                                : Expressions.call("equals", sum, Expressions.literal(0)))
                        .toList())));
    }
}
