package dev.freshet.incremental;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * How a relation changed since a checkpoint: before = kept + removed, and after = kept + added. Removed rows really were
 * there, so there are no negative counts. {@code before} and {@code after} are plans of their own, as they are much
 * shorter than those sums.
 *
 * @param delta holds the added and the removed rows, so that one join serves both. Its extra last column is their sign.
 * @param adds is false only if no row was added; {@code removes} likewise
 */
public record Change(Plan before, Plan after, Plan kept, Plan delta, boolean adds, boolean removes) {
    static final Expression PLUS = Expressions.literal(1);
    static final Expression MINUS = Expressions.literal(-1);

    /** A change of under one row in so many is small. */
    private static final int FEW = 20;

    public Change {
        adds &= !Plans.isEmpty(delta);
        removes &= !Plans.isEmpty(delta);
    }

    public static Change none(Plan plan) {
        return new Delta(plan.columns()).change(plan, plan, plan);
    }

    static Change of(Plan before, Plan after, Plan kept, Plan removed, Plan added) {
        return new Delta(kept.columns()).add(added).remove(removed).change(before, after, kept);
    }

    /** The change of a relation that has only grown. */
    public static Change ofAppends(Plan kept, Plan added) {
        return of(kept, Plans.union(kept, added), kept, Plans.empty(kept.columns()), added);
    }

    /** The change of a table whose kept, removed and added rows are known, each with the columns of its scan. */
    public static Change ofParts(Plan.Scan scan, Plan kept, Plan removed, Plan added) {
        return of(Plans.union(scan.columns(), List.of(kept, removed)), scan, kept, removed, added);
    }

    /**
     * kept = live rows written up to the checkpoint; added = live rows written after it; removed = side rows written up to
     * it and removed after it. The versions' counters tell which of them are empty, and those are never printed.
     */
    public static Change ofTable(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
        Expression version = Expressions.literal(checkpoint.version());
        Column written = HiddenColumn.WRITTEN.column();
        Column removedBy = HiddenColumn.REMOVED.column();
        Plan.Scan live = scan.with(written, HiddenColumn.WRITTEN.storedName());
        Plan.Scan side =
                live.from(TableDefinition.removedName(scan.table())).with(removedBy, HiddenColumn.REMOVED.storedName());
        Expression old = Expressions.call("lessOrEquals", written, version);
        long added = now.added() - checkpoint.added();
        long removed = checkpoint.rows() == 0 ? 0 : now.removed() - checkpoint.removed();
        Plan kept = added == 0 ? scan : Plans.select(Plans.filter(live, old), scan.columns());
        Plan gone = rows(
                side, Expressions.and(List.of(old, Expressions.call("greater", removedBy, version))), removed, scan);
        Change change = of(
                Plans.union(scan.columns(), List.of(kept, gone)),
                scan,
                kept,
                gone,
                rows(live, Expressions.call("greater", written, version), added, scan));
        // DuckDB assumes that a filter on _written passes a fifth of the table. So a small change gets a LIMIT at its
        // known size, which cuts nothing. It is rounded up, so that changes of a like size share a prepared statement.
        return added + removed < now.rows() / FEW
                ? change.withDelta(delta -> new Plan.Limit(delta, 2 * Long.highestOneBit(added + removed), 0))
                : change;
    }

    private static Plan rows(Plan.Scan from, Expression condition, long most, Plan like) {
        return most == 0 ? Plans.empty(like.columns()) : Plans.select(Plans.filter(from, condition), like.columns());
    }

    public List<Column> columns() {
        return kept.columns();
    }

    Column sign() {
        List<Column> columns = delta.columns();
        return columns.get(columns.size() - 1);
    }

    public Plan added() {
        return part(adds, "greater");
    }

    public Plan removed() {
        return part(removes, "less");
    }

    private Plan part(boolean any, String comparison) {
        Expression test = isMixed() ? Expressions.call(comparison, sign(), Expressions.literal(0)) : Expressions.TRUE;
        return any ? Plans.select(Plans.filter(delta, test), columns()) : Plans.empty(columns());
    }

    /** The added and the removed rows, without their sign. */
    Plan changed() {
        return Plans.select(delta, columns());
    }

    public boolean isEmpty() {
        return !adds && !removes;
    }

    boolean isMixed() {
        return adds && removes;
    }

    /** The same change, with its delta evaluated in another way. */
    Change withDelta(UnaryOperator<Plan> evaluation) {
        return isEmpty() ? this : new Change(before, after, kept, evaluation.apply(delta), adds, removes);
    }

    /** Applies an operator that treats each row on its own. */
    Change map(Plan.Unary node) {
        UnaryOperator<Plan> apply = input -> Plans.isEmpty(input) ? Plans.empty(node.columns()) : node.withInput(input);
        Delta mapped = new Delta(node.columns());
        if (node instanceof Plan.Project project) {
            Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
            outputs.put(sign(), sign());
            mapped.like(this, Plans.project(delta, outputs));
        } else {
            mapped.like(this, apply.apply(delta));
        }
        return mapped.change(apply.apply(before), apply.apply(after), apply.apply(kept));
    }

    /** This change under other columns, which are matched by position. */
    Change as(List<Column> others) {
        return map(new Plan.Project(after, Maps.zip(others, columns())));
    }
}
