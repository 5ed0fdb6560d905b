package dev.freshet.analyze.names;

import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.function.Function;

/**
 * What a FROM clause gives: rows, and names for their columns.
 *
 * @param prefiltered gives the rows under a PREWHERE condition, which for FINAL comes before the merge
 * @param order is that in which ClickHouse gives the rows to a query that neither groups nor sorts them
 */
public record Relation(Plan plan, Scope scope, Function<Expression, Plan> prefiltered, List<Expression> order) {
    public Relation(Plan plan, Scope scope) {
        this(plan, scope, condition -> Plans.filter(plan, condition), List.of());
    }
}
