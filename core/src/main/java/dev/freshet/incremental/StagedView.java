package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.State;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * A view's plan, split into stored stages and a remainder that runs at each read.
 *
 * @param result gives the view's columns from the last stage
 */
public record StagedView(List<Stage> stages, Plan result) {
    /** The function names the table of each stage. */
    public static StagedView compile(Plan plan, IntFunction<String> tables) {
        List<Stage> stages = new ArrayList<>();
        Optional<Plan> result =
                groups(plan, stages, tables).or(() -> rows(plan, new HashSet<>(plan.columns()), stages, tables));
        if (result.isPresent()) {
            return new StagedView(List.copyOf(stages), result.get());
        }
        Plan.Scan scan = Stage.scanOf(tables.apply(0), plan.columns());
        return new StagedView(
                List.of(new WholeStage(
                        scan, plan, ChangeRules.obstacle(plan).orElse("rows that come from no single table row"))),
                scan);
    }

    /** The lowest aggregate is stored. HAVING, the final projection, an order or a limit above it run on the groups. */
    private static Optional<Plan> groups(Plan plan, List<Stage> stages, IntFunction<String> tables) {
        if (!(plan instanceof Plan.Unary node) || plan.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return Optional.empty();
        }
        if (plan instanceof Plan.Aggregate aggregate
                && aggregate.groupingSets().isEmpty()
                && ChangeRules.obstacle(aggregate.input()).isEmpty()) {
            return Optional.of(new GroupCompiler(aggregate, stages, tables)
                    .compile(aggregate.keys().isEmpty() ? "one row of totals" : "one row for each group"));
        }
        return groups(node.input(), stages, tables).map(node::withInput);
    }

    /** The rows are stored as they are below any ORDER BY, which then runs at each read. */
    private static Optional<Plan> rows(Plan plan, Set<Column> needed, List<Stage> stages, IntFunction<String> tables) {
        if (ChangeRules.obstacle(plan).isPresent()) {
            return Optional.empty();
        }
        if (Plans.isOrdered(plan)) {
            Set<Column> below = Expressions.columns(plan.expressions());
            if (!(plan instanceof Plan.Project)) {
                below.addAll(needed);
            }
            return rows(((Plan.Unary) plan).input(), below, stages, tables).map(((Plan.Unary) plan)::withInput);
        }
        List<Column> wanted = plan.columns().stream().filter(needed::contains).toList();
        return RowStage.of(tables.apply(0), plan, wanted).map(stage -> {
            stages.add(stage);
            return Plans.select(stage.scan(), wanted);
        });
    }

    /** The operator that has no change rule, if there is one. */
    public Optional<String> obstacle() {
        return last() instanceof WholeStage whole ? Optional.of(whole.obstacle()) : Optional.empty();
    }

    public Stage last() {
        return stages.get(stages.size() - 1);
    }

    /** Each stage's pending change, in order, from the checkpoint to the tables' versions in the state. */
    public List<Pending> pending(Checkpoint checkpoint, State now, Evaluator evaluator) {
        Map<String, Pending> earlier = new LinkedHashMap<>();
        Function<Plan.Scan, Change> scans = scan -> scan.tableId() == Plan.Scan.UNVERSIONED
                ? requireNonNull(earlier.get(scan.table())).change()
                : Change.ofTable(
                        scan, requireNonNull(checkpoint.sources().get(scan.tableId())), now.version(scan.tableId()));
        for (int i = 0; i < stages.size(); i++) {
            earlier.put(
                    stages.get(i).scan().table(),
                    stages.get(i).pending(scans, checkpoint.stageRows().get(i), evaluator));
        }
        return List.copyOf(earlier.values());
    }

    /** The view's columns from storage and the pending change: stored - removed + added. */
    public Plan hybrid(Checkpoint checkpoint, State now, Evaluator evaluator) {
        Plan after = pending(checkpoint, now, evaluator).get(stages.size() - 1).after();
        return Plans.replaceScans(result, scan -> after);
    }

    /** An expression on the view's columns as one on the last stage's, if each stored row gives its own value. */
    public Optional<Expression> onLastStage(Expression expression) {
        Expression restated = expression;
        for (Plan plan = result; plan instanceof Plan.Unary node; plan = node.input()) {
            if (node instanceof Plan.Project project) {
                restated = Expressions.replace(restated, project.outputs());
            }
            if (node instanceof Plan.Aggregate aggregate) {
                restated = Expressions.replace(restated, aggregate.keys());
            }
        }
        return Optional.of(restated).filter(each -> last().scan().columns().containsAll(Expressions.columns(each)));
    }
}
