package dev.freshet.incremental;

import dev.freshet.catalog.TableVersion;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a change plan gets at data while it is being made. */
public interface Evaluator {
    /** Evaluates the plan now, and returns one with the same rows and columns. If there are none, it is known to be empty. */
    Plan materialize(Plan plan);

    /** Runs a plan that has few rows. */
    List<List<@Nullable Object>> probe(Plan plan);

    /** How the table that the scan reads has changed. */
    Change change(Plan.Scan scan, TableVersion checkpoint, TableVersion now);

    /** Whether its scans need literal ranges to pass over rows. One that finds rows by index is never asked to {@link #probe}. */
    default boolean prunesByRanges() {
        return true;
    }

    /** A plan with the same rows and columns, which can be used many times and is evaluated once. */
    default Plan share(Plan plan) {
        return materialize(plan);
    }

    /** Adds a constant column to a plan that has none, since a DuckDB table needs at least one. */
    static Plan withAColumn(Plan plan) {
        return plan.columns().isEmpty()
                ? Plans.extend(plan, Map.of(new Column("row", Types.UINT8), Expressions.TRUE))
                : plan;
    }

    /** An evaluator for a change that only one statement will use, which can therefore compute shared parts within itself. */
    default Evaluator inline() {
        Evaluator eager = this;
        return new Evaluator() {
            @Override
            public Plan materialize(Plan plan) {
                return eager.materialize(plan);
            }

            @Override
            public List<List<@Nullable Object>> probe(Plan plan) {
                return eager.probe(plan);
            }

            @Override
            public Change change(Plan.Scan scan, TableVersion checkpoint, TableVersion now) {
                return eager.change(scan, checkpoint, now);
            }

            @Override
            public Plan share(Plan plan) {
                return Plans.shared(plan);
            }
        };
    }
}
