package dev.freshet.incremental;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * Rows that each come from one source row. They are stored with that row's identity and removed by it, which is far
 * quicker than comparing values and keeps duplicates apart.
 */
record RowStage(Plan.Scan scan, Plan build, List<Column> identity) implements Stage {
    /** A stage with the wanted columns of the plan, unless a row can have no source row or share one. */
    static Optional<RowStage> of(String table, Plan plan, Collection<Column> wanted) {
        List<Column> identity = List.of(
                new Column("branch", Types.INT64),
                HiddenColumn.BLOCK_NUMBER.column(),
                HiddenColumn.BLOCK_OFFSET.column());
        List<Column> columns = Plans.concat(wanted, identity);
        return identified(plan, identity, new AtomicInteger())
                .map(rows -> new RowStage(Stage.scanOf(table, columns), Plans.select(rows, columns), identity));
    }

    private static Optional<Plan> identified(Plan plan, List<Column> identity, AtomicInteger branches) {
        if (plan instanceof Plan.Scan scan) {
            Plan rows = scan.with(identity.get(1), HiddenColumn.BLOCK_NUMBER.storedName())
                    .with(identity.get(2), HiddenColumn.BLOCK_OFFSET.storedName());
            return Optional.of(
                    Plans.extend(rows, Map.of(identity.get(0), Expressions.literal(branches.getAndIncrement()))));
        }
        if (plan instanceof Plan.Sort sort) {
            return identified(sort.input(), identity, branches);
        }
        if (plan instanceof Plan.Filter filter) {
            return identified(filter.input(), identity, branches).map(filter::withInput);
        }
        if (plan instanceof Plan.Project project) {
            Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
            outputs.putAll(Plans.identity(identity));
            return identified(project.input(), identity, branches).map(input -> Plans.project(input, outputs));
        }
        if (plan instanceof Plan.Union union) {
            List<Plan> inputs = union.inputs().stream()
                    .flatMap(input -> identified(input, identity, branches)
                            .map(rows -> Plans.select(rows, Plans.concat(input.columns(), identity)))
                            .stream())
                    .toList();
            return inputs.size() == union.inputs().size()
                    ? Optional.of(new Plan.Union(Plans.concat(union.columns(), identity), inputs))
                    : Optional.empty();
        }
        return Optional.empty();
    }

    @Override
    public List<Column> order() {
        return List.of();
    }

    @Override
    public String describe() {
        return "rows, added and removed by the identity of their source rows";
    }

    @Override
    public Pending pending(Function<Plan.Scan, Change> scans, long storedRows, Evaluator evaluator) {
        Change change = ChangeRules.of(build, scans);
        return Pending.of(scan, identity, change.removed(), change.added(), 0);
    }
}
