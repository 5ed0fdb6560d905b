package dev.freshet.bench;

import java.util.List;

/**
 * A monthly rollup of sales joined to their buyers, refreshed after 0.1% new sales, against ClickHouse building the same
 * rows anew: its own incremental views miss changes to the buyers, so that is its only way to be right after any change.
 */
final class JoinRefresh {
    static final String NAME = "Join refresh";
    static final int TARGET = 15;

    private static final int ONE_IN = 1000;
    private static final int BUYERS = 1_000_000;
    private static final int WARM_UP_ROUNDS = 5;
    private static final int ROUNDS = 11;

    private static final String ROLLUP = """
            SELECT toStartOfMonth(time) AS month, region, count() AS orders, sum(price) AS revenue \
            FROM sales INNER JOIN buyers ON sales.buyer = buyers.id GROUP BY month, region""";

    private static final String REBUILD =
            "CREATE OR REPLACE TABLE monthly ENGINE = MergeTree ORDER BY (month, region) AS " + ROLLUP;

    /** The race uses the fastest. */
    private static final List<String> REBUILDS = List.of(
            REBUILD,
            REBUILD + " SETTINGS join_algorithm = 'hash'",
            REBUILD + " SETTINGS join_algorithm = 'parallel_hash'");

    private final Database freshet;
    private final Database clickHouse;
    private final long newSales;
    private long nextId;

    JoinRefresh(Database freshet, Database clickHouse, Sales sales) {
        this.freshet = freshet;
        this.clickHouse = clickHouse;
        newSales = sales.rows() / ONE_IN;
        // Clear of the ids that other workloads insert.
        nextId = 2 * sales.rows();
    }

    Race.Medians run() {
        prepare();
        String rebuild = fastestRebuild();
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            round(rebuild);
        }
        double[] ourTimes = new double[ROUNDS];
        double[] theirTimes = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            Race.Medians times = round(rebuild);
            ourTimes[round] = times.freshet();
            theirTimes[round] = times.clickHouse();
        }
        return new Race.Medians(Timing.median(ourTimes), Timing.median(theirTimes));
    }

    private void prepare() {
        onBoth("CREATE TABLE buyers (id UInt32, region LowCardinality(String)) ENGINE = MergeTree ORDER BY id");
        onBoth("INSERT INTO buyers SELECT number, concat('region ', toString(number * 613 % 1009 % 25)) FROM numbers("
                + BUYERS + ")");
        clickHouse.execute("OPTIMIZE TABLE buyers FINAL");
        freshet.execute("CREATE MATERIALIZED VIEW monthly AS " + ROLLUP);
        // No other view's background refresh may share the cores.
        freshet.execute("SYSTEM STOP VIEWS");
        freshet.execute("REFRESH MATERIALIZED VIEW monthly");
    }

    private String fastestRebuild() {
        String fastest = REBUILD;
        double best = Double.POSITIVE_INFINITY;
        for (String rebuild : REBUILDS) {
            double millis = Math.min(Timing.millis(clickHouse, rebuild), Timing.millis(clickHouse, rebuild));
            if (millis < best) {
                best = millis;
                fastest = rebuild;
            }
        }
        return fastest;
    }

    private Race.Medians round(String rebuild) {
        onBoth(Sales.insert(nextId, newSales));
        nextId += newSales;
        double ours = Timing.millis(freshet, "REFRESH MATERIALIZED VIEW monthly");
        double theirs = Timing.millis(clickHouse, rebuild);
        // The stored rows, since any other read would be right even if the refresh had done nothing.
        Answers.requireSame(
                "Freshet's monthly rollup",
                freshet.execute("SELECT * FROM monthly SETTINGS view_read_mode = 'stored'"),
                clickHouse.execute("SELECT * FROM monthly"));
        return new Race.Medians(ours, theirs);
    }

    private void onBoth(String statement) {
        freshet.execute(statement);
        clickHouse.execute(statement);
    }
}
