package dev.freshet.spark;

import dev.freshet.connector.Cluster;
import dev.freshet.connector.ClusterConnector;
import dev.freshet.context.Cancellation;
import dev.freshet.plan.Plan;

/** Found by {@link java.util.ServiceLoader}. */
public final class SparkConnector implements ClusterConnector {
    @Override
    public void check(Plan plan, Plan query) {
        try {
            new QueryPrinter(scan -> scan.table()).print(plan);
        } catch (Unspellable failure) {
            throw failure.refusal(query);
        }
    }

    @Override
    public Cluster connect(String address, Cancellation cancellation) {
        return new SparkCluster(new Connection(address, cancellation));
    }
}
