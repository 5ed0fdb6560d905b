package dev.freshet.incremental;

import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The change of a plan, from the changes of what it scans. It covers the operators that treat each row on its own. */
final class ChangeRules {
    private ChangeRules() {}

    /** The operator that keeps {@link #of} from applying, in words for the user. */
    static Optional<String> obstacle(Plan plan) {
        if (plan.expressions().stream().anyMatch(Expressions::hasSubquery)) {
            return Optional.of("a subquery");
        }
        if (plan instanceof Plan.Join) {
            return Optional.of("a join");
        }
        if (plan instanceof Plan.Windowed) {
            return Optional.of("a window or LIMIT BY");
        }
        if (plan instanceof Plan.Shared) {
            return Optional.of("WITH FILL");
        }
        if (plan instanceof Plan.Limit) {
            return Optional.of("LIMIT");
        }
        if (plan instanceof Plan.Aggregate aggregate) {
            return obstacle(aggregate.input())
                    .or(() -> Optional.of(
                            aggregate.groupingSets().isEmpty() ? "grouping at this depth" : "grouping sets"));
        }
        return plan.inputs().stream().flatMap(input -> obstacle(input).stream()).findFirst();
    }

    /** A filter, a projection, an array join or a UNION ALL applies to each of the three relations. Order is no part of a change. */
    static Change of(Plan plan, Function<Plan.Scan, Change> scans) {
        if (plan instanceof Plan.Scan scan) {
            return scans.apply(scan);
        }
        if (plan instanceof Plan.Sort sort) {
            return of(sort.input(), scans);
        }
        if (plan instanceof Plan.Unary node) {
            return of(node.input(), scans)
                    .map(input -> Plans.isEmpty(input) ? Plans.empty(node.columns()) : node.withInput(input));
        }
        if (plan instanceof Plan.Union union) {
            List<Change> branches = union.inputs().stream()
                    .map(input -> of(input, scans).map(rows -> Plans.rename(rows, union.columns())))
                    .toList();
            Function<Function<Change, Plan>, Plan> all = part ->
                    Plans.union(union.columns(), branches.stream().map(part).toList());
            return new Change(all.apply(Change::kept), all.apply(Change::removed), all.apply(Change::added));
        }
        if (!plan.inputs().isEmpty()) {
            throw new IllegalArgumentException(
                    "No change rule for " + plan.getClass().getSimpleName());
        }
        return Change.none(plan);
    }
}
