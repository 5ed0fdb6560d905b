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
        table.family("Aggregates", WeightedQuantiles::declare);
        table.family("Aggregates", Downsampling::declare);
        table.family("Aggregates", FrequencyAggregates::declare);
        table.family("Aggregates", OrderedAggregates::declare);
        table.family("Aggregates", PairAggregates::declare);
        table.family("Aggregates", BitmapFunctions::declareAggregates);
        table.family("Bitmaps", BitmapFunctions::declare);
    }
}
