package dev.freshet.bench;

/** Text inserted under the managed view, which refreshes meanwhile, against ClickHouse with a triggered view into its summary. */
final class Inserts {
    private Inserts() {}

    /** Most of the warm-up is for the JVM, and so goes into a table that only Freshet has. */
    static double[] run(Race race, Sales sales, Sales.Format format, int rows, int warmUp, int rounds) {
        race.freshet().execute("CREATE TABLE practice AS sales");
        byte[] practice = sales.text(format, rows);
        for (int i = 0; i < warmUp; i++) {
            race.freshet().insert("INSERT INTO practice FORMAT " + format.title, practice);
        }
        race.freshet().execute("DROP TABLE practice");
        FreshRead.summarize(race);
        race.clickHouse().execute("CREATE MATERIALIZED VIEW to_daily TO daily AS " + Sales.ROLLUP);
        race.freshet().execute("SYSTEM START VIEW daily");
        String sql = "INSERT INTO sales FORMAT " + format.title;
        double[] times = Timing.medians(rounds / 5, rounds, round -> {
            byte[] data = sales.text(format, rows);
            return new double[] {
                Timing.millis(() -> race.freshet().insert(sql, data)),
                Timing.millis(() -> race.clickHouse().insert(sql, data))
            };
        });
        race.reads(value -> Race.read(value).replace("daily", "daily FINAL"));
        race.clickHouse().execute("DROP VIEW to_daily");
        race.freshet().execute("SYSTEM STOP VIEW daily");
        return times;
    }
}
