package dev.freshet.bench.bulk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Servers;
import dev.freshet.bench.harness.Timing;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** The resident memory of a server that takes in far more than it may hold. Each measure has a new server, as a peak never falls. */
public final class MemoryUse {
    private static final int ROW_BYTES = 500;
    private static final int KEYS = 1000;
    private static final long LIMIT = 2_000_000_000;
    private static final Duration SETTLING = Duration.ofSeconds(10);
    private static final String TOTALS = "SELECT count(), sum(id), sum(length(text)) FROM ";

    /** Megabytes at the peak of an insert and some time after it. */
    private record Resident(double peak, double after) {}

    private final Path checkout;
    private final Report report;

    public MemoryUse(Path checkout, Report report) {
        this.checkout = checkout;
        this.report = report;
    }

    /** One INSERT of so many bytes and one of a tenth, at default settings. */
    public void inserts(long bytes) throws IOException, InterruptedException {
        report.heading("The server's resident memory, with default settings");
        Resident small = insert(bytes / 10);
        Resident large = insert(bytes);
        report.under("At the peak of an insert of %,d MB".formatted(bytes / 10_000_000), small.peak, "MB", 0);
        report.under("At the peak of an insert of %,d MB".formatted(bytes / 1_000_000), large.peak, "MB", 1500);
        report.under(".. compared with the smaller", 100 * large.peak / small.peak, "%", 130);
        report.under(".. and ten seconds later", large.after, "MB", 750);
    }

    private Resident insert(long bytes) throws IOException, InterruptedException {
        try (Servers servers = new Servers(checkout);
                HttpDatabase freshet = servers.startFreshet(List.of())) {
            create(freshet);
            load(freshet, 0, bytes / ROW_BYTES);
            double peak = servers.megabytes("VmHWM");
            Thread.sleep(SETTLING.toMillis());
            Resident resident = new Resident(peak, servers.megabytes("VmRSS"));
            Answers.requireSame("The loaded table", freshet.execute(TOTALS + "wide"), totals(bytes / ROW_BYTES));
            return resident;
        }
    }

    /** Loads, queries and refreshes so many bytes on a server that is given 2 GB. */
    public void beyondTheLimit(long bytes) throws IOException, InterruptedException {
        report.heading("%,d MB on a server that is given %,d MB".formatted(bytes / 1_000_000, LIMIT / 1_000_000));
        long rows = bytes / ROW_BYTES;
        long more = rows / 100;
        try (Servers servers = new Servers(checkout);
                HttpDatabase freshet = servers.startFreshet(List.of("--max_server_memory_usage", "" + LIMIT))) {
            create(freshet);
            seconds("Load", () -> load(freshet, 0, rows));
            seconds("Scan", () -> Answers.requireSame("The scan", freshet.execute(TOTALS + "wide"), totals(rows)));
            seconds(
                    "Group by a key that differs in each row",
                    () -> Answers.requireSame(
                            "The groups",
                            freshet.execute("SELECT count() FROM (SELECT left(text, 40) FROM wide GROUP BY 1)"),
                            rows + "\n"));
            freshet.execute("CREATE MATERIALIZED VIEW totals AS SELECT key, count() AS rows, sum(id) AS ids,"
                    + " sum(length(text)) AS letters FROM wide GROUP BY key");
            freshet.execute("SYSTEM STOP VIEW totals");
            seconds("Build a view", () -> freshet.execute("REFRESH MATERIALIZED VIEW totals"));
            load(freshet, rows, rows + more);
            seconds("Refresh it after a hundredth more", () -> freshet.execute("REFRESH MATERIALIZED VIEW totals"));
            Answers.requireSame(
                    "The view",
                    freshet.execute("SELECT sum(rows), sum(ids), sum(letters) FROM totals"),
                    totals(rows + more));
            report.under("The most resident memory", servers.megabytes("VmHWM"), "MB", LIMIT / 1_000_000);
        }
    }

    private void seconds(String title, Runnable work) {
        report.under(title, Timing.millis(work) / 1000, "s", 0);
    }

    private static void create(HttpDatabase freshet) {
        freshet.execute("CREATE TABLE wide (id UInt64, key UInt16, text String) ENGINE = MergeTree ORDER BY (key, id)");
    }

    private static String totals(long rows) {
        return "%d\t%d\t%d\n".formatted(rows, rows * (rows - 1) / 2, rows * ROW_BYTES);
    }

    private static void load(HttpDatabase freshet, long first, long end) {
        freshet.insert("INSERT INTO wide FORMAT TSV", body -> write(first, end, body));
    }

    /** The text is of sixteen letters at random, so it compresses to no less than half. */
    private static void write(long first, long end, OutputStream body) throws IOException {
        OutputStream out = new BufferedOutputStream(body, 1 << 16);
        SplittableRandom random = new SplittableRandom(first);
        byte[] text = new byte[ROW_BYTES];
        for (long id = first; id < end; id++) {
            random.nextBytes(text);
            for (int i = 0; i < text.length; i++) {
                text[i] = (byte) ('a' + (text[i] & 0xF));
            }
            out.write((id + "\t" + random.nextInt(KEYS) + "\t").getBytes(US_ASCII));
            out.write(text);
            out.write('\n');
        }
        out.flush();
    }
}
