package dev.freshet.external.spark;

import dev.freshet.context.Cancellation;
import dev.freshet.plan.Plan;

/** The Spark connector. */
public interface SparkConnector {
    /**
     * Fails, naming the function, unless the cluster can compute the plan exactly as DuckDB would.
     *
     * @param query is the one that the plan came from, which has the names of its aggregate functions
     */
    void check(Plan plan, Plan query);

    SparkClient connect(String address, Cancellation cancellation);
}
