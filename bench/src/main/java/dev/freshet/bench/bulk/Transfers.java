package dev.freshet.bench.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Duel;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import dev.freshet.bench.scan.Events;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Many rows into a table and out of it. Both databases read the same bytes, which ClickHouse wrote. */
public final class Transfers {
    private static final int ROUNDS = 3;
    private static final String SORTED = Events.COLUMNS + " ENGINE = MergeTree ORDER BY (site, time)";
    private static final String TOTALS =
            "SELECT count(), sum(id), max(toDateTime(time)), sum(user), sum(amount), uniqExact(kind), sum(length(url) + length(details)) FROM ";

    private final Duel duel;
    private final Path files;
    private final Report report;

    /** The folder is the one to which Freshet confines its files. */
    public Transfers(Duel duel, Path files, Report report) throws IOException {
        this.duel = duel;
        this.files = Files.createDirectories(files);
        this.report = report;
    }

    public void run(long rows) {
        report.heading("Rows in bulk: Freshet, ClickHouse");
        duel.load("source", Events.COLUMNS + " ENGINE = MergeTree ORDER BY id", Events.query(rows));
        loads(
                "INSERT .. SELECT of %,d rows, sorted anew".formatted(rows),
                0.7,
                each -> each.execute("INSERT INTO target SELECT * FROM source"));
        duel.execute("DROP TABLE source");
        duel.load("source", Events.COLUMNS + " ENGINE = MergeTree ORDER BY id", Events.query(rows / 10));
        List.of("CSV", "JSONEachRow").forEach(format -> text(format, rows / 10));
        List.of("Native", "RowBinary", "Parquet", "Arrow").forEach(this::file);
        duel.execute("DROP TABLE source");
    }

    private void text(String format, long rows) {
        String query = "SELECT * FROM source FORMAT " + format;
        String text = duel.clickHouse().execute(query);
        Answers.requireSame(format, duel.freshet().execute(query), text);
        byte[] data = text.getBytes(UTF_8);
        loads(
                "%,d rows of %s, in".formatted(rows, format),
                1.2,
                each -> each.insert("INSERT INTO target FORMAT " + format, data));
        report.atLeast(
                ".. out",
                Timing.turnAbout(
                        1,
                        ROUNDS,
                        round -> Timing.millis(() -> duel.freshet().discard(query)),
                        round -> Timing.millis(() -> duel.clickHouse().discard(query))),
                1);
    }

    private void file(String format) {
        Timing.Pair out = Timing.turnAbout(
                1,
                ROUNDS,
                round -> Timing.millis(duel.freshet(), export("ours", format)),
                round -> Timing.millis(duel.clickHouse(), export("theirs", format)));
        String expected = duel.clickHouse().execute(TOTALS + "source");
        Answers.requireSame(format, duel.clickHouse().execute(TOTALS + read("ours", format)), expected);
        loads(
                "A file of " + format + ", in",
                0.8,
                each -> each.execute("INSERT INTO target SELECT * FROM " + read("theirs", format)));
        report.atLeast(".. out", out, 0.8);
    }

    private String export(String name, String format) {
        return "SELECT * FROM source INTO OUTFILE '%s' TRUNCATE FORMAT %s".formatted(files.resolve(name), format);
    }

    private String read(String name, String format) {
        return "file('%s', '%s', '%s')"
                .formatted(files.resolve(name), format, Events.COLUMNS.substring(1, Events.COLUMNS.length() - 1));
    }

    private void loads(String title, double target, Consumer<HttpDatabase> load) {
        String expected = duel.clickHouse().execute(TOTALS + "source");
        report.atLeast(
                title,
                Timing.turnAbout(
                        1,
                        ROUNDS,
                        round -> load(duel.freshet(), load, expected),
                        round -> load(duel.clickHouse(), load, expected)),
                target);
    }

    /** The table is dropped at once, so that no merge or checkpoint of it runs in the other's turn. */
    private static double load(HttpDatabase database, Consumer<HttpDatabase> load, String expected) {
        database.execute("CREATE TABLE target " + SORTED);
        double millis = Timing.millis(() -> load.accept(database));
        Answers.requireSame("The loaded table", database.execute(TOTALS + "target"), expected);
        database.execute("DROP TABLE target SYNC");
        return millis;
    }
}
