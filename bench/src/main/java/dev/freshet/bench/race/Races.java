package dev.freshet.bench.race;

import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.EnumMap;
import java.util.Map;

/** All the workloads against ClickHouse, on one pair of databases. */
public final class Races {
    private final Map<Workload, Double> ours = new EnumMap<>(Workload.class);
    private final Race race;
    private final Sales sales;
    private final Report report;

    public Races(Race race, Sales sales, Report report) {
        this.race = race;
        this.sales = sales;
        this.report = report;
    }

    /** Freshet has been loaded already, in so many milliseconds. Returns its times. */
    public Map<Workload, Double> run(double loading) {
        report.heading("Against ClickHouse "
                + race.clickHouse().execute("SELECT version()").strip() + ": Freshet, ClickHouse");
        note(Workload.BULK_LOAD, new double[] {loading, Timing.millis(() -> sales.loadClickHouse(race.clickHouse()))});
        Sales.merge(race.clickHouse());
        note(Workload.RAW_SCAN, Timing.medians(1, 5, round -> new double[] {
            Timing.millis(race.freshet(), Sales.ROLLUP + " SETTINGS enable_materialized_view_rewrite = 0"),
            Timing.millis(race.clickHouse(), Sales.ROLLUP)
        }));
        note(Workload.FRESH_READ, FreshRead.run(race));
        note(Workload.READ_AFTER_INSERTS, LaggingRead.INSERTED.run(race, sales));
        note(Workload.READ_AFTER_UPDATES, LaggingRead.UPDATED.run(race, sales));
        note(Workload.READ_AFTER_DELETES, LaggingRead.DELETED.run(race, sales));
        note(Workload.JOIN_REFRESH, JoinRefresh.run(race, sales));
        note(Workload.CSV_INSERT, Inserts.run(race, sales, Sales.Format.CSV, 100_000, 4));
        note(Workload.JSON_INSERT, Inserts.run(race, sales, Sales.Format.JSON, 1000, 40));
        Corrections corrections = new Corrections(race, sales);
        note(Workload.UPDATE, corrections.ofNeighbours());
        note(Workload.SCATTERED_UPDATE, corrections.scattered());
        race.freshet().execute("SYSTEM STOP VIEWS");
        return ours;
    }

    private void note(Workload workload, double[] times) {
        ours.put(workload, times[0]);
        report.atLeast(workload.title, times[0], times[1], times[1] / times[0], workload.must);
    }
}
