package dev.freshet.view.memory;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.engine.memory.arrangement.ArrangedTable;
import dev.freshet.engine.memory.arrangement.Arrangement;
import dev.freshet.engine.memory.operator.MemoryTable;
import dev.freshet.engine.memory.operator.Program;
import dev.freshet.engine.memory.operator.Run;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.ChangePlans;
import dev.freshet.incremental.Pending;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.memory.Effort;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.storage.memory.ResidentTable;
import dev.freshet.storage.memory.SnapshotInputs;
import dev.freshet.storage.memory.TableChange;
import dev.freshet.storage.memory.TableRows;
import dev.freshet.type.Types;
import dev.freshet.view.managed.CompiledView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Takes a view in memory from one version to a later one, by running its change plans in the memory engine. The plans depend only on
 * which tables have gained and lost rows, so they are made once for each such pattern. It is for one thread at a time.
 */
final class ChangeProgram {
    private static final Run.Limits LIMITS = new Run.Limits(4_000_000, 2_000_000, 16);
    private static final int PATTERNS_KEPT = 16;

    /** The names under which the plans scan the parts of a table's change. */
    private static final String KEPT = "kept";

    private static final String ADDED = "added";
    private static final String REMOVED = "removed";

    /** One stage's change: the positions of the rows that go, and the rows that come. */
    private record Step(String table, Plan removed, Plan added) {}

    private record Compiled(Program program, List<Step> steps) {}

    /** The ids of the tables that have gained rows, and of those that have lost some. */
    private record Shape(Set<Long> gainers, Set<Long> losers) {}

    private final ViewLayout layout;
    private final MemoryBudget budget;
    private final Map<Shape, Compiled> compiled = new HashMap<>();

    ChangeProgram(ViewLayout layout, MemoryBudget budget) {
        this.layout = layout;
        this.budget = budget;
    }

    /** The version for the snapshot. */
    ViewVersion advance(ViewVersion from, Snapshot snapshot) {
        Map<String, Arrangement> stages = new HashMap<>(from.stages());
        // Every change is known before any stage gets its own, so that a step that is declined leaves nothing half
        // done.
        evaluate(from, snapshot, false).forEach((table, change) -> {
            int[] positions = new int[change.removed().size()];
            Arrays.setAll(positions, row -> (int) change.removed().column(0).get(row));
            stages.put(table, from.stage(table).changed(positions, change.added()));
        });
        return new ViewVersion(layout.versions(snapshot.state()::version), stages, true, null);
    }

    /** Runs the plans only to load and index whatever they need, however large. */
    void rehearse(ViewVersion from, Snapshot snapshot) {
        evaluate(from, snapshot, true);
    }

    /** The entries of the view's tables. Each is told what the view reads of it. */
    static Map<Long, ResidentTable> tables(ViewLayout layout, Snapshot snapshot) {
        boolean mayLookUp = !layout.views.stream().allMatch(CompiledView::readsOnlyChanges);
        Map<Long, ResidentTable> tables = new HashMap<>();
        layout.scans.forEach((id, scans) -> {
            ResidentTable table = ResidentTable.of(
                    snapshot, (TableDefinition) snapshot.schema().find(id).orElseThrow());
            scans.forEach(scan -> table.follow(scan, mayLookUp));
            tables.put(id, table);
        });
        return tables;
    }

    /** The changes of the tables that have any, between the version and the snapshot. */
    Map<Long, TableChange> changes(ViewVersion from, Snapshot snapshot) {
        return changes(from, snapshot, tables(layout, snapshot));
    }

    private Map<Long, TableChange> changes(ViewVersion from, Snapshot snapshot, Map<Long, ResidentTable> tables) {
        Map<Long, TableChange> changes = new HashMap<>();
        from.tables().forEach((id, seen) -> {
            if (!seen.hasRowsOf(snapshot.state().version(id))) {
                changes.put(
                        id,
                        requireNonNull(tables.get(id)).change(snapshot, seen, layout.columnsOf(id), Effort.STATEMENT));
            }
        });
        return changes;
    }

    private Map<String, Arrangement.Difference> evaluate(ViewVersion from, Snapshot snapshot, boolean rehearses) {
        Map<Long, ResidentTable> tables = tables(layout, snapshot);
        Map<Long, TableChange> changes = changes(from, snapshot, tables);
        Shape shape = new Shape(new HashSet<>(), new HashSet<>());
        changes.forEach((id, change) -> {
            if (change.added().size() > 0) {
                shape.gainers.add(id);
            }
            if (change.removed().size() > 0) {
                shape.losers.add(id);
            }
        });
        ArrangedTable.IndexPolicy indexes = budget.indexes(rehearses ? Effort.BACKGROUND : Effort.STATEMENT);
        Run run = new Run(
                new SnapshotInputs(snapshot, scan -> {
                    ResidentTable table = tables.get(scan.tableId());
                    if (table == null) {
                        return new ArrangedTable(from.stage(scan.table()), indexes, Effort.MAX_SCANNED_ROWS);
                    }
                    if (scan.table().equals(ADDED) || scan.table().equals(REMOVED)) {
                        TableChange change = requireNonNull(changes.get(scan.tableId()));
                        return MemoryTable.of(
                                change.names(), scan.table().equals(ADDED) ? change.added() : change.removed());
                    }
                    long upTo = scan.table().equals(KEPT)
                            ? requireNonNull(from.tables().get(scan.tableId())).version()
                            : Long.MAX_VALUE;
                    return new TableRows(snapshot, table, rehearses, upTo);
                }),
                LIMITS,
                snapshot.cancellation());
        if (compiled.size() >= PATTERNS_KEPT && !compiled.containsKey(shape)) {
            compiled.clear();
        }
        Compiled plans = compiled.computeIfAbsent(shape, this::compile);
        Map<String, Arrangement.Difference> differences = new HashMap<>();
        for (Step step : plans.steps) {
            differences.put(
                    step.table,
                    new Arrangement.Difference(
                            plans.program.run(step.removed, run), plans.program.run(step.added, run)));
        }
        return differences;
    }

    private Compiled compile(Shape shape) {
        List<Step> steps = new ArrayList<>();
        for (Pending change :
                ChangePlans.of(layout.views.stream().map(CompiledView::staged).toList(), scan -> change(scan, shape))) {
            if (!change.isEmpty()) {
                Column position = new Column("position", Types.INT64);
                Plan.Scan stored = change.stage().scan().with(position, Arrangement.POSITION);
                steps.add(new Step(
                        stored.table(),
                        Plans.select(change.matching(Plan.Join.Kind.SEMI, stored), List.of(position)),
                        change.added()));
            }
        }
        return new Compiled(new Program(), steps);
    }

    private static Change change(Plan.Scan scan, Shape shape) {
        boolean gains = shape.gainers.contains(scan.tableId());
        boolean loses = shape.losers.contains(scan.tableId());
        Function<String, Plan> part = name -> new Plan.Scan(scan.tableId(), name, scan.stored());
        Plan none = Plans.empty(scan.columns());
        return gains || loses
                ? Change.ofParts(
                        scan,
                        gains ? part.apply(KEPT) : scan,
                        loses ? part.apply(REMOVED) : none,
                        gains ? part.apply(ADDED) : none)
                : Change.none(scan);
    }
}
