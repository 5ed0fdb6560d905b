package dev.freshet.view;

import dev.freshet.engine.Transaction;
import dev.freshet.incremental.Evaluator;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Evaluates parts of a change plan into temporary tables, which go when the transaction ends. */
record TransactionEvaluator(Transaction transaction) implements Evaluator {
    @Override
    public Plan materialize(Plan plan) {
        if (Plans.isEmpty(plan) || plan instanceof Plan.Scan) {
            return plan;
        }
        // A table needs a column.
        Plan rows = plan.columns().isEmpty()
                ? Plans.extend(plan, Map.of(new Column("row", Types.UINT8), Expressions.TRUE))
                : plan;
        return Plans.select(transaction.materializeUnlessEmpty(rows), plan.columns());
    }

    @Override
    public List<List<@Nullable Object>> probe(Plan plan) {
        return transaction.rows(plan);
    }
}
