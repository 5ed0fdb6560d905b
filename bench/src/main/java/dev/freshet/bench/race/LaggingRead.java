package dev.freshet.bench.race;

import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.function.LongFunction;

/** A view that has not seen a change to 0.1% of the rows, nor the few that come before each read, against the query on the table. */
enum LaggingRead {
    INSERTED,
    UPDATED,
    DELETED;

    private static final int WARM_UP = 100;
    private static final int ROUNDS = 15;
    private static final int NEW_ROWS = 10;

    /** A statement that changes rows all over the table. */
    private String change(Sales sales) {
        return switch (this) {
            case INSERTED -> sales.insert(sales.small());
            case UPDATED -> "ALTER TABLE sales UPDATE price = price + 1 WHERE id % 1000 = 1";
            case DELETED -> "ALTER TABLE sales DELETE WHERE id % 1000 = 2";
        };
    }

    double[] run(Race race, Sales sales) {
        for (int i = 0; i < WARM_UP; i++) {
            race.onBoth(sales.insert(NEW_ROWS));
            race.freshet().execute(Race.read(race.literal()));
        }
        race.freshet().execute("REFRESH MATERIALIZED VIEW daily");
        race.clickHouse().execute("SET mutations_sync = 2");
        race.onBoth(change(sales));
        Sales.merge(race.clickHouse());
        LongFunction<String> way = race.fastestRawQuery();
        race.requireRead("Hybrid");
        return Timing.medians(1, ROUNDS, round -> {
            race.onBoth(sales.insert(NEW_ROWS));
            return race.reads(way);
        });
    }
}
