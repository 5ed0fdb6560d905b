package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.JoinGraph;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The change of a plan, from the changes of what it scans. Keyed operators have no rule here, as each ends a stage. */
public final class ChangeRules {
    private final Function<Plan.Scan, Change> scans;
    private final Evaluator evaluator;
    private final IdentityHashMap<Plan, Change> known = new IdentityHashMap<>();

    public ChangeRules(Function<Plan.Scan, Change> scans, Evaluator evaluator) {
        this.scans = scans;
        this.evaluator = evaluator;
    }

    /** Whether {@link #of} applies to the normalized plan as a whole. */
    public static boolean cover(Plan plan) {
        return Plans.nodes(plan).stream()
                .noneMatch(node -> node instanceof Plan.Aggregate
                        || node instanceof Plan.Windowed
                        || node instanceof Plan.Limit
                        || (node instanceof Plan.Join join && join.isAsOf())
                        || !node.expressions().stream().allMatch(Expressions::dependsOnRowAlone));
    }

    public Change of(Plan plan) {
        Change change = known.get(plan);
        if (change == null) {
            change = derive(plan);
            known.put(plan, change);
        }
        return change;
    }

    private Change derive(Plan plan) {
        JoinGraph graph = JoinGraph.of(plan);
        if (graph.inputs().size() > 1) {
            // Changed inputs go first, so that each unchanged one is joined once, and to few rows.
            Plan tree = graph.joined(input -> !of(input).isEmpty());
            return ofJoined(tree, graph).map(new Plan.Project(tree, graph.outputs()));
        }
        if (plan instanceof Plan.Scan scan) {
            return scans.apply(scan);
        }
        if (plan instanceof Plan.Join join) {
            return JoinRules.of(join, of(join.left()), of(join.right()), evaluator);
        }
        if (plan instanceof Plan.Union union) {
            return union(union);
        }
        if (plan instanceof Plan.Arrival arrival) {
            // Whatever uses the numbers takes its rows from after.
            Change input = of(arrival.input());
            Change unnumbered = input.map(
                    (Plan.Unary) Plans.extend(arrival.input(), Map.of(arrival.number(), Expressions.literal(0))));
            return new Change(
                    unnumbered.before(),
                    arrival.withInput(input.after()),
                    unnumbered.kept(),
                    unnumbered.delta(),
                    input.adds(),
                    input.removes());
        }
        if (plan instanceof Plan.Filter || plan instanceof Plan.Project || plan instanceof Plan.Unnest) {
            return of(((Plan.Unary) plan).input()).map((Plan.Unary) plan);
        }
        if (!plan.inputs().isEmpty()) {
            throw new IllegalArgumentException(
                    "No change rule for " + plan.getClass().getSimpleName());
        }
        return Change.none(plan);
    }

    private Change ofJoined(Plan tree, JoinGraph graph) {
        if (graph.inputs().stream().anyMatch(input -> input == tree)) {
            return of(tree);
        }
        return tree instanceof Plan.Join join
                ? JoinRules.of(join, ofJoined(join.left(), graph), ofJoined(join.right(), graph), evaluator)
                : ofJoined(((Plan.Filter) tree).input(), graph).map((Plan.Filter) tree);
    }

    private Change union(Plan.Union union) {
        List<Column> columns = union.columns();
        List<Change> branches =
                union.inputs().stream().map(input -> of(input).as(columns)).toList();
        Function<Function<Change, Plan>, Plan> all =
                part -> Plans.union(columns, branches.stream().map(part).toList());
        Delta delta = new Delta(columns);
        branches.forEach(branch -> delta.like(branch, branch.delta()));
        return delta.change(all.apply(Change::before), all.apply(Change::after), all.apply(Change::kept));
    }
}
