package dev.freshet.bench.race;

/** What Freshet races ClickHouse on, and how many times as fast it must be, or 0 if there is no target. */
public enum Workload {
    FRESH_READ("Read the Fresh rollup", 2.5),
    READ_AFTER_INSERTS("Read it with 0.1% inserted", 15),
    READ_AFTER_UPDATES("Read it with 0.1% updated", 15),
    READ_AFTER_DELETES("Read it with 0.1% deleted", 15),
    JOIN_REFRESH("Refresh the join view", 20),
    CSV_INSERT("Insert 100,000 CSV rows", 1.5),
    JSON_INSERT("Insert 1,000 JSONEachRow rows", 1.5),
    UPDATE("Update 1,000 neighbours, then read", 20),
    SCATTERED_UPDATE("Update 1,000 scattered rows, then read", 0),
    RAW_SCAN("Run the rollup's query on the table", 0),
    BULK_LOAD("Load the tables", 0);

    public final String title;
    final double must;

    Workload(String title, double must) {
        this.title = title;
        this.must = must;
    }
}
