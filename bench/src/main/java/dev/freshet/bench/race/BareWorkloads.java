package dev.freshet.bench.race;

import dev.freshet.bench.harness.BareDuckDb;
import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;

/**
 * The least that each workload needs on DuckDB, by hand: a summary table, new rows found by their ids, and data already in a file.
 * There is no HTTP, no ordering of inserted rows, and no tracking of changes.
 */
public final class BareWorkloads {
    private static final int ROUNDS = 11;
    private static final String MONTHLY = """
            SELECT date_trunc('month', time)::DATE AS month, region, count(*) AS orders, sum(price) AS revenue \
            FROM sales JOIN buyers ON sales.buyer = buyers.id WHERE sales.id >= %d GROUP BY ALL""";

    private BareWorkloads() {}

    /** Gives each workload's time in milliseconds. */
    public static Map<Workload, Double> run(BareDuckDb duckDb, long rows, Path file) {
        Map<Workload, Double> times = new EnumMap<>(Workload.class);
        Sales sales = new Sales(2 * rows);
        long few = rows / 1000;
        duckDb.execute("CREATE TABLE daily AS " + BareDuckDb.ROLLUP + " GROUP BY day");
        times.put(Workload.FRESH_READ, Timing.median(300, 101, round -> Timing.millis(duckDb, Race.read(round))));

        duckDb.execute(BareDuckDb.insert(rows, few));
        String lagging =
                "SELECT day, sum(orders), sum(revenue) FROM (FROM daily UNION ALL %s AND id >= %d GROUP BY day) GROUP BY day ORDER BY day"
                        .formatted(BareDuckDb.ROLLUP, rows);
        times.put(Workload.READ_AFTER_INSERTS, Timing.median(ROUNDS, ROUNDS, round -> Timing.millis(duckDb, lagging)));
        times.put(
                Workload.UPDATE,
                Timing.median(
                        ROUNDS,
                        ROUNDS,
                        round -> Timing.millis(
                                duckDb,
                                "UPDATE sales SET price = price + 1 WHERE id >= %d AND id < %d; %s"
                                        .formatted(round * few, round * few + 1000, lagging))));

        duckDb.execute("CREATE TABLE monthly AS " + MONTHLY.formatted(rows));
        times.put(Workload.JOIN_REFRESH, Timing.median(1, ROUNDS, round -> {
            long first = rows + (round + 1) * few;
            duckDb.execute(BareDuckDb.insert(first, few));
            return Timing.millis(duckDb, "INSERT INTO monthly " + MONTHLY.formatted(first));
        }));

        times.put(
                Workload.CSV_INSERT,
                copy(duckDb, file, sales.text(Sales.Format.CSV, 100_000), "csv, AUTO_DETECT false"));
        times.put(Workload.JSON_INSERT, copy(duckDb, file, sales.text(Sales.Format.JSON, 1000), "json"));
        return times;
    }

    private static double copy(BareDuckDb duckDb, Path file, byte[] data, String format) {
        try {
            Files.write(file, data);
        } catch (IOException e) {
            throw new BenchmarkException("Cannot write " + file, e);
        }
        String sql =
                "COPY sales FROM '%s' (FORMAT %s)".formatted(file.toString().replace("'", "''"), format);
        return Timing.median(1, ROUNDS, round -> Timing.millis(duckDb, sql));
    }
}
