package dev.freshet.bench.race;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.List;

/**
 * The monthly rollup of sales joined to their buyers, refreshed after 0.1% new sales, against ClickHouse building the same rows
 * anew: its own incremental views miss changes to the buyers, so that is its only way to be right after any change.
 */
final class JoinRefresh {
    private static final int WARM_UP = 15;
    private static final int ROUNDS = 7;
    private static final String REFRESH = "REFRESH MATERIALIZED VIEW monthly";
    private static final String REBUILD =
            "CREATE OR REPLACE TABLE monthly ENGINE = MergeTree ORDER BY (month, region) AS " + Sales.JOINED_ROLLUP;

    private JoinRefresh() {}

    static double[] run(Race race, Sales sales) {
        for (int i = 0; i < WARM_UP; i++) {
            race.onBoth(sales.insert(sales.small()));
            race.freshet().execute(REFRESH);
        }
        String rebuild = race.fastest(
                        1,
                        List.of(
                                unused -> REBUILD,
                                unused -> REBUILD + " SETTINGS join_algorithm = 'hash'",
                                unused -> REBUILD + " SETTINGS join_algorithm = 'parallel_hash'"))
                .apply(0);
        return Timing.medians(0, ROUNDS, round -> {
            race.onBoth(sales.insert(sales.small()));
            double[] times = {Timing.millis(race.freshet(), REFRESH), Timing.millis(race.clickHouse(), rebuild)};
            // The stored rows, since any other read would be right even if the refresh had done nothing.
            Answers.requireSame(
                    "Freshet's monthly rollup",
                    race.freshet().execute("SELECT * FROM monthly SETTINGS view_read_mode = 'stored'"),
                    race.clickHouse().execute("SELECT * FROM monthly"));
            return times;
        });
    }
}
