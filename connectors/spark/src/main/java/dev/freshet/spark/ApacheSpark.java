package dev.freshet.spark;

import dev.freshet.context.Cancellation;
import dev.freshet.external.spark.SparkClient;
import dev.freshet.external.spark.SparkConnector;
import dev.freshet.plan.Plan;

/** Found by {@link java.util.ServiceLoader}. */
public final class ApacheSpark implements SparkConnector {
    @Override
    public void check(Plan plan, Plan query) {
        try {
            new QueryPrinter(scan -> scan.table()).print(plan);
        } catch (UnsupportedOnSpark failure) {
            throw failure.refusal(query);
        }
    }

    @Override
    public SparkClient connect(String address, Cancellation cancellation) {
        return new SparkCluster(new Connection(address, cancellation));
    }
}
