package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import java.util.List;
import java.util.function.Function;

/** The result of a query that has no change rule. It can only be rebuilt. */
record WholeStage(Plan.Scan scan, Plan build, String obstacle) implements Stage {
    @Override
    public List<Column> order() {
        return List.of();
    }

    @Override
    public String describe() {
        return "the whole result, recomputed when a table changes";
    }

    @Override
    public Pending pending(Function<Plan.Scan, Change> scans, long storedRows, Evaluator evaluator) {
        throw new IllegalStateException("There is no change rule for " + obstacle);
    }
}
