package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * What a view's work is expected to cost, in rows read. It comes from the plans and the counters alone, and leans towards
 * the change where those cannot tell, as past runs correct it.
 *
 * @param query is running the query
 * @param change is working out the pending change
 * @param storedRows and {@code changedRows} are those of all the stages
 * @param resultRows and {@code changedResultRows} are those of the stages that a read scans
 */
public record Estimate(
        double query,
        double change,
        double storedRows,
        double changedRows,
        double resultRows,
        double changedResultRows) {
    /** An added row costs what it does in the query. Beside removed rows, each is also signed. */
    private static final double SIGNED_ROW = 1.3;

    /** There are no indexes: to meet a change, a join may have to scan the other side's keys. */
    private static final double KEY_SCAN = 0.15;

    /** The share of groups that a change touches is unknown: they are often few, as changes come in runs of keys. */
    private static final double MAX_REREAD = 0.5;

    private static final double WRITTEN_ROW = 5;
    private static final double STORED_ROW = 0.5;

    /**
     * One relation.
     *
     * @param query and {@code change} are the cost of all its rows and of its changed ones
     */
    public record Flow(double rows, double changed, boolean removes, double query, double change) {
        public static Flow of(double rows, double changed, boolean removes) {
            return new Flow(rows, changed, removes, rows, removes ? changed * SIGNED_ROW : changed);
        }

        private double share() {
            return changed / Math.max(1, rows);
        }
    }

    /** Estimates a view's work. The function gives the size and the change of each table, and of each view below, by its id. */
    public static Estimate of(StagedView view, List<Long> stageRows, LongFunction<Flow> sources) {
        Map<String, Flow> stages = new HashMap<>();
        double query = 0;
        double change = 0;
        for (int i = 0; i < stageRows.size(); i++) {
            Stage stage = view.stages().get(i);
            Flow input = flow(
                    stage.build(),
                    scan -> scan.tableId() == view.id()
                            ? requireNonNull(stages.get(scan.table()))
                            : sources.apply(scan.tableId()));
            double rows = stageRows.get(i);
            double reread = input.changed == 0 ? 0 : reread(stage, input, rows);
            double changed = stage instanceof RowStage
                    ? Math.max(rows * input.share(), Math.min(1, input.changed))
                    : Math.max(Math.min(rows, input.changed), reread * rows);
            // Distinct values, extremes and first rows mostly stay as they are.
            boolean mostlyStays = stage instanceof TopStage
                    || (stage instanceof AggregateStage groups
                            && groups.states().stream().skip(1).noneMatch(GroupState::subtracts));
            query += input.query;
            change += input.change + reread * input.query;
            stages.put(stage.scan().table(), Flow.of(rows, mostlyStays ? changed / 10 : changed, true));
        }
        List<Flow> exposed = view.exposed().stream()
                .flatMap(stage -> Stream.ofNullable(stages.get(stage.scan().table())))
                .toList();
        return new Estimate(
                query,
                change,
                sum(stages.values(), Flow::rows),
                sum(stages.values(), Flow::changed),
                sum(exposed, Flow::rows),
                sum(exposed, Flow::changed));
    }

    /** The cost of a query on tables, whose sizes the function gives by id. */
    public static double ofQuery(Plan query, LongUnaryOperator rows) {
        return flow(query, scan -> Flow.of((double) rows.applyAsLong(scan.tableId()), 0, false)).query;
    }

    private static double sum(Collection<Flow> flows, ToDoubleFunction<Flow> part) {
        return flows.stream().mapToDouble(part).sum();
    }

    /** The share of its input that a stage reads again. */
    private static double reread(Stage stage, Flow input, double rows) {
        double touched = Math.min(MAX_REREAD, input.changed / Math.max(1, rows));
        if (stage instanceof AggregateStage groups) {
            boolean always = groups.has(Maintenance.RECOMPUTE);
            boolean onLoss = groups.has(Maintenance.ADD) || groups.has(Maintenance.MERGE);
            return always || (onLoss && input.removes) ? (groups.keys().isEmpty() ? 1 : touched) : 0;
        }
        if (stage instanceof WindowStage window) {
            return window.keys().isEmpty() ? 1 : Math.min(MAX_REREAD, Math.sqrt(input.share()));
        }
        return stage instanceof WholeStage ? 1 : 0;
    }

    private static Flow flow(Plan plan, Function<Plan.Scan, Flow> scans) {
        if (plan instanceof Plan.Scan scan) {
            return scans.apply(scan);
        }
        List<Flow> inputs = Stream.concat(
                        plan.inputs().stream(), plan.expressions().stream().flatMap(Plans::subqueries))
                .map(input -> flow(input, scans))
                .toList();
        boolean removes = inputs.stream().anyMatch(Flow::removes);
        if (!(plan instanceof Plan.Join join)) {
            double sorting =
                    plan instanceof Plan.Windowed ? sum(inputs, Flow::rows) : plan instanceof Plan.Aggregate ? 1 : 0;
            return new Flow(
                    sum(inputs, Flow::rows),
                    sum(inputs, Flow::changed),
                    removes,
                    sum(inputs, Flow::query) + sorting,
                    sum(inputs, Flow::change));
        }
        Flow left = inputs.get(0);
        Flow right = inputs.get(1);
        boolean leftOnly = join.kind() == Plan.Join.Kind.SEMI || join.kind() == Plan.Join.Kind.ANTI;
        double rows = leftOnly ? left.rows : Math.max(left.rows, right.rows);
        double changed = rows * Math.min(1, left.share() + right.share() * (leftOnly ? MAX_REREAD : 1));
        double scanned = (left.changed > 0 ? right.query : 0) + (right.changed > 0 ? left.query : 0);
        return new Flow(
                rows,
                changed,
                removes || (join.kind() != Plan.Join.Kind.INNER && right.changed > 0),
                left.query + right.query + rows,
                left.change + right.change + scanned * KEY_SCAN + changed);
    }

    /** This estimate plus the cost of the changes of the views below, which either kind of read needs. */
    public Estimate after(double below) {
        return new Estimate(query + below, change + below, storedRows, changedRows, resultRows, changedResultRows);
    }

    /** Running the query makes each stage's rows, and does not write them. */
    public double live() {
        return query + storedRows;
    }

    public double rebuild() {
        return query + storedRows * WRITTEN_ROW;
    }

    public double refresh() {
        return change + changedRows * WRITTEN_ROW;
    }

    /** Reading so many stored rows with the pending change. */
    public double hybrid(double rows) {
        return change + rows * STORED_ROW;
    }
}
