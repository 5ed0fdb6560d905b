package dev.freshet.bench.race;

import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Text inserted under the managed view, which refreshes meanwhile, against ClickHouse with a triggered view into its summary. */
final class Inserts {
    /** The number of timed turns, which follow one turn of warming up. */
    private static final int TURNS = 12;

    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(20);

    private Inserts() {}

    static double[] run(Race race, Sales sales, Sales.Format format, int rows, int inATurn) {
        FreshRead.summarize(race);
        race.clickHouse().execute("CREATE MATERIALIZED VIEW to_daily TO daily AS " + Sales.ROLLUP);
        race.freshet().execute("SYSTEM START VIEW daily");
        String sql = "INSERT INTO sales FORMAT " + format.title;
        // Each side has a run of inserts in turn, so that its background work slows itself and not the other.
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int turn = 0; turn <= TURNS; turn++) {
            List<byte[]> batches = Stream.generate(() -> sales.text(format, rows))
                    .limit(inATurn)
                    .toList();
            if (turn == 1) {
                ours.clear();
                theirs.clear();
            }
            batches.forEach(data -> ours.add(Timing.millis(() -> race.freshet().insert(sql, data))));
            batches.forEach(
                    data -> theirs.add(Timing.millis(() -> race.clickHouse().insert(sql, data))));
            while (!race.clickHouse()
                    .execute("SELECT count() FROM system.merges")
                    .strip()
                    .equals("0")) {
                LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
            }
        }
        double[] times = Stream.of(ours, theirs)
                .mapToDouble(each -> Timing.median(
                        each.stream().mapToDouble(Double::doubleValue).toArray()))
                .toArray();
        race.reads(value -> Race.read(value).replace("daily", "daily FINAL"));
        race.clickHouse().execute("DROP VIEW to_daily");
        race.freshet().execute("SYSTEM STOP VIEW daily");
        return times;
    }
}
