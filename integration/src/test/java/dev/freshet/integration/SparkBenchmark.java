package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Times a rollup's refreshes in Freshet and on Spark, over one Iceberg table of {@code freshet.rows} rows. */
class SparkBenchmark extends LakeTest {
    private static final int ROUNDS = 3;
    private static final String QUERY =
            "SELECT day, shop, count() AS n, sum(price) AS revenue FROM sales GROUP BY day, shop";
    private static final String ROWS =
            "SELECT number AS id, toDate('2026-01-01') + number % 365 AS day, number * 7919 % 97 AS shop, toDecimal64(number % 9973, 2) AS price FROM numbers";

    private long millis(String statement) {
        long start = System.nanoTime();
        db.execute(statement);
        return Duration.ofNanos(System.nanoTime() - start).toMillis();
    }

    @Test
    void refreshes() {
        long rows = Long.getLong("freshet.rows", 20_000_000);
        db.execute("CREATE TABLE sales ENGINE = IcebergLocal('%s/sales') AS %s(%d)"
                .formatted(SparkServer.WAREHOUSE, ROWS, rows));
        view("embedded", "", QUERY);
        view("spark", "SETTINGS executor = 'spark', spark_remote = '" + SparkServer.SHARED.remote() + "'", QUERY);
        Map<String, List<Long>> times = new TreeMap<>();
        for (int round = 0; round <= ROUNDS; round++) {
            for (String how : List.of(" FULL", "")) {
                db.execute("INSERT INTO sales %s(%d)".formatted(ROWS, rows / 1000));
                for (String view : List.of("embedded", "spark")) {
                    times.computeIfAbsent(view + how, key -> new ArrayList<>())
                            .add(millis("REFRESH MATERIALIZED VIEW " + view + how));
                }
                assertThat(db.rows("SELECT * FROM spark ORDER BY ALL"))
                        .isEqualTo(db.rows("SELECT * FROM embedded ORDER BY ALL"));
            }
        }
        // The first round warms up.
        times.forEach((name, all) -> System.out.printf(
                "%-14s %,7d ms%n", name, all.stream().skip(1).sorted().toList().get(ROUNDS / 2)));
    }
}
