package dev.freshet.incremental;

import dev.freshet.catalog.TableVersion;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/**
 * A stage's pending change: the stored rows whose keys occur in {@code touched} give way to {@code added}.
 *
 * @param removed are those rows
 * @param after is the stage with the change applied, in the form that is quickest to read
 */
public record Pending(Stage stage, List<Column> keys, Plan touched, Plan removed, Plan added, Plan after) {
    public static Pending of(Stage stage, List<Column> keys, Plan touched, Plan added) {
        Plan.Scan stored = stage.scan();
        Plan kept = Plans.matching(Plan.Join.Kind.ANTI, stored, keys, touched, keys);
        return new Pending(
                stage,
                keys,
                touched,
                Plans.matching(Plan.Join.Kind.SEMI, stored, keys, touched, keys),
                Plans.select(added, stored.columns()),
                Plans.union(stored.columns(), List.of(kept, added)));
    }

    public static Pending none(Stage stage) {
        return of(
                stage,
                List.of(),
                Plans.empty(List.of()),
                Plans.empty(stage.scan().columns()));
    }

    /** The change in which the given rows replace all the stored ones. */
    public static Pending replacing(Stage stage, Plan rows) {
        Plan added = Plans.select(rows, stage.scan().columns());
        return new Pending(stage, List.of(), Plans.SINGLE_ROW, stage.scan(), added, added);
    }

    Pending readAs(Plan quicker) {
        return new Pending(stage, keys, touched, removed, added, quicker);
    }

    Pending removing(Plan quicker) {
        return new Pending(stage, keys, touched, quicker, added, after);
    }

    /** The distinct keys that the change touches. */
    public Plan touchedKeys() {
        return WindowStage.keysOf(touched, keys);
    }

    public boolean isEmpty() {
        return Plans.isEmpty(touched) && Plans.isEmpty(added);
    }

    /** Takes rows with the stage's columns, and gives those that the change replaces (SEMI) or those that stay (ANTI). */
    public Plan matching(Plan.Join.Kind kind, Plan rows) {
        return Plans.matching(kind, rows, keys, touched, keys);
    }

    /** What a scan of the stage will give once the change is applied. */
    public Plan after(Plan.Scan scan) {
        return isEmpty() ? scan : Plans.project(after, Maps.zip(scan.columns(), stage.columnsOf(scan)));
    }

    /**
     * The change as a later stage sees it through a scan. Old rows come from storage and are never recomputed. A row that
     * comes back with the same scanned values is no change: a maximum that stays must not move all that depends on it.
     */
    Change change(Plan.Scan scan, Evaluator evaluator) {
        Plan.Scan stored = stage.scan();
        List<Column> columns = Lists.concat(stage.identity(), stage.columnsOf(scan)).stream()
                .distinct()
                .toList();
        Plan rows = Plans.select(stored, columns);
        Change raw = new Delta(columns).add(added).remove(removed).change(rows, rows, rows);
        // A count or a sum that is touched nearly always changes.
        boolean readsSums = stage instanceof AggregateStage groups
                && groups.onlySubtracts()
                && !groups.keys().containsAll(columns);
        Change net = readsSums ? raw : raw.withDelta(delta -> evaluator.materialize(cancelled(raw)));
        if (net.isEmpty()) {
            return Change.none(scan);
        }
        Plan kept = Plans.matching(Plan.Join.Kind.ANTI, rows, stage.identity(), net.removed(), stage.identity());
        return new Change(
                        rows,
                        Plans.union(columns, List.of(kept, net.added())),
                        kept,
                        net.delta(),
                        net.adds(),
                        net.removes())
                .map(new Plan.Project(rows, Maps.zip(scan.columns(), stage.columnsOf(scan))));
    }

    private static Plan cancelled(Change change) {
        if (!change.isMixed()) {
            return change.delta();
        }
        Map<Column, Expression> values = Plans.identity(change.columns());
        // Grouping takes -0 for 0, and their text differs.
        change.columns().stream()
                .filter(column -> SqlTypes.holdsFloats(column.type()))
                .forEach(column ->
                        Plans.name(Expressions.apply("text", column, term -> Term.cast(Types.STRING, "$1")), values));
        AggregateCall sum = AggregateCall.of(Accumulator::sum, change.sign());
        Column balance = new Column("balance", sum.type());
        Map<Column, Expression> outputs = Plans.identity(change.columns());
        outputs.put(change.sign(), Expressions.apply("CAST", balance, term -> Term.cast(Types.INT64, "$1")));
        return Plans.project(
                Plans.filter(new Plan.Aggregate(change.delta(), values, Map.of(balance, sum)), balance), outputs);
    }

    /**
     * The change as another view sees it, whose checkpoint is older than this stage's. Rows that give way count as removed
     * only if that view has seen them; if not, they are no longer added.
     */
    public Change since(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
        Change stored = Change.ofTable(stage.scan(), checkpoint, now);
        Change both = isEmpty()
                ? stored
                : Change.of(
                        stored.before(),
                        after,
                        matching(Plan.Join.Kind.ANTI, stored.kept()),
                        Plans.union(stored.removed(), matching(Plan.Join.Kind.SEMI, stored.kept())),
                        Plans.union(matching(Plan.Join.Kind.ANTI, stored.added()), added));
        return both.map(new Plan.Project(stage.scan(), Maps.zip(scan.columns(), stage.columnsOf(scan))));
    }
}
