package dev.freshet.function.aggregate;

import dev.freshet.function.Functions;

/** Lists the families of aggregate functions. */
public final class AggregateLibrary implements Functions.Library {
    @Override
    public void declare(Functions.Registry table) {
        table.family("Aggregates", BasicAggregates::declare);
        table.family("Aggregates", StatisticalAggregates::declare);
        table.family("Aggregates", DistinctAggregates::declare);
        table.family("Aggregates", QuantileAggregates::declare);
        table.family("Aggregates", CollectionAggregates::declare);
        table.family("Aggregates", FunnelAggregates::declare);
    }
}
