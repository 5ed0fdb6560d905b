package dev.freshet.bench.race;

import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.function.LongFunction;

/** An UPDATE of 1,000 rows and then a read of the rollup, against ClickHouse's lightweight UPDATE and its query on the table. */
final class Corrections {
    private static final int ROWS = 1000;
    private static final int WARM_UP = 100;

    private final Race race;
    private final Sales sales;
    private final LongFunction<String> way;

    Corrections(Race race, Sales sales) {
        this.race = race;
        this.sales = sales;
        Sales.merge(race.clickHouse());
        way = race.fastestRawQuery();
        race.freshet().execute("SYSTEM START VIEW daily");
        // Each is undone by the next, so ClickHouse need not follow, and has no patches to slow it.
        for (int i = 0; i < WARM_UP; i++) {
            race.freshet().execute(update(i % 2 == 0 ? 1 : -1, range(i / 2)));
            race.freshet().execute(Race.read(race.literal()));
        }
    }

    /** Each round's ids are neighbours, somewhere else in the table. */
    double[] ofNeighbours() {
        return Timing.medians(1, 11, round -> round(update(1, range(round))));
    }

    /** Neither database has an index on the id, so both read all of them. */
    double[] scattered() {
        return Timing.medians(0, 5, round -> round(update(1, "id %% %d = %d".formatted(sales.rows() / ROWS, round))));
    }

    private String range(int round) {
        long first = round * 1_299_709L % (sales.rows() - ROWS);
        return "id >= %d AND id < %d".formatted(first, first + ROWS);
    }

    private static String update(int difference, String condition) {
        return "UPDATE sales SET price = price + %d WHERE %s".formatted(difference, condition);
    }

    private double[] round(String update) {
        double ours = Timing.millis(race.freshet(), update);
        double theirs = Timing.millis(race.clickHouse(), update);
        double[] reads = race.reads(way);
        return new double[] {ours + reads[0], theirs + reads[1]};
    }
}
