package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.io.IOException;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Statements of a usual size and of ten times that. A time is in proportion if it grows by less than twice as much. */
public final class LargeInputs {
    private static final int FACTOR = 10;
    private static final int ROUNDS = 3;

    private final Database freshet;
    private final Report report;

    private LargeInputs(Database freshet, Report report) {
        this.freshet = freshet;
        this.report = report;
    }

    public static void run(HttpDatabase server, Report report) throws IOException {
        report.heading("Ten times the input: large, usual");
        server.execute("CREATE DATABASE sizes");
        try (HttpDatabase own = server.connectTo("sizes")) {
            LargeInputs inputs = new LargeInputs(own, report);
            own.execute("CREATE TABLE t (n UInt32, s String) ORDER BY n");
            inputs.compare(
                    "A VALUES list",
                    10_000,
                    size -> Timing.millis(
                            own, "INSERT INTO t VALUES " + list(size, i -> "(%d, 's%1$d')".formatted(i))));
            inputs.compare(
                    "An IN list",
                    10_000,
                    size -> Timing.millis(
                            own,
                            "SELECT count() FROM numbers(1000) WHERE number IN ("
                                    + list(size, i -> Integer.toString(3 * i)) + ")"));
            inputs.compare("Columns: create, insert, read, refresh", 100, inputs::columns);
            inputs.compare("A chain of views: read, refresh", 5, inputs::chain);
        }
        server.execute("DROP DATABASE sizes");
    }

    private void compare(String title, int usual, IntToDoubleFunction work) {
        Timing.Pair times = Timing.turnAbout(
                1, ROUNDS, round -> work.applyAsDouble(usual), round -> work.applyAsDouble(FACTOR * usual));
        report.atMost(title + ", " + FACTOR * usual, times.other(), times.base(), times.ratio(), 2 * FACTOR);
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(", "));
    }

    private double columns(int count) {
        String insert = "INSERT INTO wide FORMAT CSV\n" + (list(count, Integer::toString) + "\n").repeat(20);
        return Timing.millis(() -> Stream.of(
                        "CREATE TABLE wide (" + list(count, i -> "c" + i + " Int32") + ") ORDER BY c0",
                        insert,
                        "CREATE MATERIALIZED VIEW sums AS SELECT " + list(count, i -> "sum(c%d) AS s%1$d".formatted(i))
                                + " FROM wide",
                        "REFRESH MATERIALIZED VIEW sums",
                        insert,
                        "SELECT * FROM sums",
                        "REFRESH MATERIALIZED VIEW sums",
                        "DROP TABLE sums, wide")
                .forEach(freshet::execute));
    }

    private double chain(int count) {
        String name = "chain" + count + "_";
        freshet.execute(
                "CREATE TABLE IF NOT EXISTS %s0 ORDER BY k AS SELECT number %% 10 AS k, 1 AS total FROM numbers(100000)"
                        .formatted(name));
        for (int i = 1; i <= count; i++) {
            freshet.execute(
                    "CREATE MATERIALIZED VIEW IF NOT EXISTS %s AS SELECT k, sum(total) AS total FROM %s GROUP BY k"
                            .formatted(name + i, name + (i - 1)));
            freshet.execute("SYSTEM STOP VIEW " + name + i);
        }
        String refresh = "REFRESH MATERIALIZED VIEW " + name + count;
        freshet.execute(refresh);
        freshet.execute("INSERT INTO " + name + "0 VALUES (3, 7)");
        return Timing.millis(freshet, "SELECT * FROM " + name + count) + Timing.millis(freshet, refresh);
    }
}
