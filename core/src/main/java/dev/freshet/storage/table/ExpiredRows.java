package dev.freshet.storage.table;

import static dev.freshet.error.ErrorCode.ABORTED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.expired.KeptTable;
import dev.freshet.analyze.expired.TableFold;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes the rows that views keep of what has expired. They are in a table that the view owns, so the view follows them as it does any change. */
public record ExpiredRows(Write write, Analyzer analyzer) {
    /** The mark of a table that tells when its rows last expired past a view that UNDROP could bring back. */
    private static final String MISSED_AT = "expiredPastDroppedView";

    /** Whether UNDROP can still bring back a view that keeps the table's expired rows. The background leaves those for it. */
    public static boolean hasDroppedKeeper(State state, TableDefinition table) {
        return state.dropped().values().stream()
                .anyMatch(each -> each.object() instanceof ManagedView view
                        && view.foldedTables().contains(table.id()));
    }

    public static boolean hasMissedSome(State state, State.Dropped dropped) {
        return dropped.object() instanceof ManagedView view
                && view.foldedTables().stream()
                        .anyMatch(id -> Long.parseLong(state.marks(id).getOrDefault(MISSED_AT, "0")) >= dropped.at());
    }

    /** The views that fold the table's expired rows. */
    public static List<ManagedView> keepers(Schema schema, TableDefinition table) {
        return schema.managedViewsOn(table.name()).stream()
                .filter(view -> view.foldedTables().contains(table.id()))
                .toList();
    }

    /** What a write must lock beside the table, if it may expire rows. The views are not among it, so it waits for no refresh. */
    public static List<Definition> locks(Schema schema, TableDefinition table) {
        return keepers(schema, table).stream()
                .map(view -> schema.get(view.innerTable().orElseThrow()))
                .toList();
    }

    /** Folds rows that have the columns of the table's scan into every view that keeps them. They must be stored, as they are read several times. */
    void keep(TableDefinition table, Plan rows) {
        Set<Long> keepers = keeperIds(write.schema(), table);
        // A view is created without a lock on its tables, and must not lose rows that it has shown.
        write.require(state -> {
            if (!keepers.containsAll(keeperIds(state.schema(), table))) {
                throw new QueryException(
                        ABORTED,
                        "A view that keeps the expired rows of %s was created meanwhile. Try again"
                                .formatted(table.name()));
            }
        });
        keepers(write.schema(), table).forEach(view -> keep(view, table, rows));
        String now = Long.toString(write.now());
        write.change(state -> hasDroppedKeeper(state, table) ? state.withMark(table.id(), MISSED_AT, now) : state);
    }

    private static Set<Long> keeperIds(Schema schema, TableDefinition table) {
        return keepers(schema, table).stream().map(ManagedView::id).collect(Collectors.toSet());
    }

    public void keep(ManagedView view, TableDefinition table, Plan rows) {
        try {
            KeptTable layout = analyzer.kept(view).query().layout();
            layout.folds().stream()
                    .filter(fold -> fold.table().id() == table.id())
                    .forEach(fold -> add(view, layout, fold, rows));
        } catch (QueryException failure) {
            throw ViewErrors.areShownTo(analyzer.authority(), write.schema(), view)
                    ? failure.within("while folding expired rows into view " + view.name())
                    : ViewErrors.withoutValues(failure, view.name());
        }
    }

    /** Each identity keeps one row, so the table grows with the groups and not with the times that rows expire. */
    private void add(ManagedView view, KeptTable layout, TableFold fold, Plan rows) {
        Plan added = write.transaction().materializeUnlessEmpty(fold.of(rows));
        if (Plans.isEmpty(added)) {
            return;
        }
        TableDefinition kept = tableOf(view);
        Plan.Scan scan = layout.scan(kept, fold);
        Plan touched = write.transaction()
                .materializeUnlessEmpty(Plans.matching(
                        Plan.Join.Kind.SEMI,
                        Plans.filter(scan, fold.isOwn()),
                        fold.identity(),
                        added,
                        fold.identity()));
        TableWriter writer = new TableWriter(write, kept, analyzer);
        if (!Plans.isEmpty(touched)) {
            writer.remove(scan, touched);
        }
        writer.append(
                writer.stamp(KeptTable.padded(Plans.isEmpty(touched) ? added : fold.merged(touched, added), scan)));
    }

    /** Removes the folded rows that meet a condition on their keys. */
    public void erase(ManagedView view, KeptTable layout, TableFold fold, Expression condition) {
        TableDefinition kept = tableOf(view);
        new TableWriter(write, kept, analyzer)
                .delete(layout.scan(kept, fold), Expressions.and(List.of(fold.isOwn(), condition)));
    }

    /** Gives the view's table another layout, with these rows for its folds. */
    public void rearrange(TableDefinition kept, KeptTable layout, Map<TableFold, Plan> rows) {
        Map<TableFold, Plan> stored = Maps.mapValues(rows, write.transaction()::materialize);
        TableDefinition next = layout.definition(kept.id(), kept.name(), write::newId);
        new TableWriter(write, kept, analyzer).startAnewAs(next);
        write.change(state -> state.with(next));
        TableWriter writer = new TableWriter(write, next, analyzer);
        stored.forEach(
                (fold, folded) -> writer.append(writer.stamp(KeptTable.padded(folded, layout.scan(next, fold)))));
    }

    private TableDefinition tableOf(ManagedView view) {
        return write.schema().writable(view.innerTable().orElseThrow());
    }
}
