package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.race.Race;
import java.io.IOException;
import java.time.Duration;

/**
 * The warm-up. A JVM compiles a method fully once it has run thousands of times, and on two cores its compiler takes one from
 * DuckDB meanwhile. So the server first gets statements of each kind for some seconds, on small tables of their own.
 */
public final class WarmUp {
    private static final Duration LENGTH = Duration.ofSeconds(10);
    private static final int READS_IN_A_ROUND = 12;
    private static final int ROUNDS_BETWEEN_LARGE_WORK = 50;

    private WarmUp() {}

    public static void run(HttpDatabase freshet) throws IOException {
        long end = System.nanoTime() + LENGTH.toNanos();
        freshet.execute("CREATE DATABASE practice");
        try (HttpDatabase own = freshet.connectTo("practice")) {
            Sales sales = new Sales(10_000);
            own.execute("CREATE TABLE sales " + Sales.COLUMNS);
            own.execute("CREATE TABLE bulk AS sales");
            own.execute(
                    "CREATE TABLE buyers (id UInt32, region LowCardinality(String)) ENGINE = MergeTree ORDER BY id");
            own.execute(sales.insert(sales.rows()));
            own.execute("CREATE MATERIALIZED VIEW daily AS " + Sales.ROLLUP);
            own.execute("SYSTEM STOP VIEW daily");
            for (int round = 0; System.nanoTime() < end; round++) {
                if (round % 4 == 0) {
                    own.execute("REFRESH MATERIALIZED VIEW daily");
                }
                for (int read = 0; read < READS_IN_A_ROUND; read++) {
                    own.execute(Race.read(read));
                }
                own.insert("INSERT INTO sales FORMAT JSONEachRow", sales.text(Sales.Format.JSON, 20));
                own.insert("INSERT INTO bulk FORMAT JSONEachRow", sales.text(Sales.Format.JSON, 100));
                own.insert("INSERT INTO bulk FORMAT JSONEachRow", sales.text(Sales.Format.JSON, 100));
                if (round % 4 == 2) {
                    own.execute("UPDATE sales SET price = price + 1 WHERE id = " + (sales.rows() + round));
                }
                own.execute(Race.read(round));
                if (round % ROUNDS_BETWEEN_LARGE_WORK == 0) {
                    own.insert("INSERT INTO bulk FORMAT CSV", sales.text(Sales.Format.CSV, 20_000));
                    own.execute("TRUNCATE TABLE bulk");
                    AdHocQueries.statements().forEach(own::execute);
                }
            }
        }
        freshet.execute("DROP DATABASE practice");
    }
}
