package dev.freshet.bench.race;

import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.List;
import java.util.function.LongFunction;

/** A view that is up to date, against ClickHouse's SummingMergeTree summary merged into one part. */
final class FreshRead {

    private static final int TRIALS = 101;
    private static final int ROUNDS = 601;
    private static final String ONE_THREAD = " SETTINGS max_threads = 1";

    private FreshRead() {}

    static void summarize(Race race) {
        race.freshet().execute("REFRESH MATERIALIZED VIEW daily");
        race.clickHouse()
                .execute("CREATE OR REPLACE TABLE daily ENGINE = SummingMergeTree ORDER BY day AS " + Sales.ROLLUP);
        race.clickHouse().execute("OPTIMIZE TABLE daily FINAL");
    }

    static double[] run(Race race) {
        summarize(race);
        race.requireRead("Fresh");

        // A merged summary needs neither FINAL nor GROUP BY, and one thread reads its one part in order.
        LongFunction<String> way = race.fastest(
                TRIALS,
                List.of(
                        Race::read,
                        value -> Race.read(value) + ONE_THREAD,
                        value -> Race.read(value).replace(" ORDER BY day", ONE_THREAD)));
        return Timing.medians(TRIALS, ROUNDS, round -> race.reads(way));
    }
}
