package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** What the server spends on many refreshable views whose table does not change. It reads /proc, so it needs Linux. */
public final class IdleViews {
    private static final int VIEWS = 1000;

    /** Long enough for the compiler threads to have finished with the code of the first runs. */
    private static final Duration SETTLING = Duration.ofSeconds(30);

    private static final Duration MEASURED = Duration.ofSeconds(30);

    private final Database freshet;
    private final ProcessHandle server;

    public IdleViews(Database freshet, ProcessHandle server) {
        this.freshet = freshet;
        this.server = server;
    }

    public void run(Report report) throws IOException, InterruptedException {
        freshet.execute("CREATE TABLE events ORDER BY k AS SELECT number % 100 AS k, number AS x FROM numbers(10000)");
        long threadsBefore = threads();
        for (int i = 0; i < VIEWS; i++) {
            freshet.execute("""
                    CREATE MATERIALIZED VIEW v%d REFRESH EVERY 1 SECOND ENGINE = MergeTree ORDER BY k \
                    AS SELECT k, sum(x) AS total FROM events WHERE x > %d GROUP BY k""".formatted(i, i));
            freshet.execute("SYSTEM WAIT VIEW v" + i);
        }
        Thread.sleep(SETTLING.toMillis());

        Duration before = processorTime();
        Thread.sleep(MEASURED.toMillis());
        double share = (double) processorTime().minus(before).toNanos() / (double) MEASURED.toNanos();

        String punctual = "SELECT count() FROM system.view_refreshes WHERE last_success_time >= now() - 3";
        Answers.requireSame("The views that keep their schedule", freshet.execute(punctual), VIEWS + "\n");
        report.heading("%d idle views on one-second schedules, with %d threads against %d without them"
                .formatted(VIEWS, threads(), threadsBefore));
        report.under("Their load", 100 * share, "% of a core", 10);
    }

    private Duration processorTime() {
        return server.info().totalCpuDuration().orElseThrow();
    }

    private long threads() throws IOException {
        try (Stream<Path> tasks = Files.list(Path.of("/proc", Long.toString(server.pid()), "task"))) {
            return tasks.count();
        }
    }
}
