package dev.freshet.query;

import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;

import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Evaluates a recursive query a step at a time. Each step sees only the rows of the step before, and the first empty one is the last. */
final class Recursion {
    /** So many steps' tables are joined into one, as DuckDB is slow to plan a long union. */
    private static final int MAX_PARTS = 32;

    private Recursion() {}

    static Plan run(Transaction transaction, Plan first, UnaryOperator<Plan> step, long maxDepth) {
        List<Plan> parts = new ArrayList<>();
        Plan rows = transaction.materializeUnlessEmpty(first);
        for (long depth = 1; !Plans.isEmpty(rows); depth++) {
            if (depth > maxDepth) {
                throw new QueryException(
                        TOO_DEEP_RECURSION,
                        "A recursive query takes more steps than max_recursive_cte_evaluation_depth, " + maxDepth);
            }
            if (parts.size() == MAX_PARTS) {
                Plan earlier = transaction.materialize(Plans.union(first.columns(), parts));
                parts.clear();
                parts.add(earlier);
            }
            parts.add(Plans.rename(rows, first.columns()));
            rows = transaction.materializeUnlessEmpty(step.apply(rows));
        }
        return Plans.union(first.columns(), parts);
    }
}
