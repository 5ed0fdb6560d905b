package dev.freshet.bench.scan;

import static dev.freshet.bench.harness.Scatter.below;
import static dev.freshet.bench.harness.Scatter.skewed;
import static dev.freshet.bench.harness.Scatter.word;
import static java.util.stream.Collectors.joining;

import dev.freshet.bench.advice.TakenAdvice;
import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Duel;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** ClickBench's queries on generated rows. Its license keeps them out of this project, so they are read from a copy of its repository. */
public final class ClickBench {
    private static final int ROUNDS = 3;

    private ClickBench() {}

    public static void run(Duel duel, Path repository, long rows, Report report) throws IOException {
        report.heading("ClickBench, on %,d generated rows: Freshet, ClickHouse".formatted(rows));
        List<String> queries = load(duel, repository, rows, report);
        if (!queries.isEmpty()) {
            report.atLeast("ClickBench, geometric mean", race(duel, queries, report), 0.8);
            duel.execute("DROP TABLE hits");
        }
    }

    /** Logs each query twice, takes Freshet's advice, and then races. */
    public static void runOnAdvice(Duel duel, Path repository, long rows, Report report) throws IOException {
        report.heading("ClickBench on the advised views, on %,d generated rows: Freshet, ClickHouse".formatted(rows));
        List<String> queries = load(duel, repository, rows, report);
        if (!queries.isEmpty()) {
            queries.forEach(duel.freshet()::execute);
            queries.forEach(duel.freshet()::execute);
            TakenAdvice.take(duel.freshet(), 0, report);
            // The first reads bring the views into memory.
            IntStream.range(0, ROUNDS).forEach(round -> queries.forEach(duel.freshet()::execute));
            report.list(
                    "Answered from a view",
                    IntStream.range(0, queries.size())
                            .filter(i -> duel.freshet()
                                    .execute("EXPLAIN " + queries.get(i))
                                    .contains("in place of its tables"))
                            .mapToObj(i -> "Q" + i)
                            .toList());
            report.atLeast("ClickBench on the advised views, geometric mean", race(duel, queries, report), 0);
        }
    }

    /** Fills the table and returns the queries, or none if the repository is not there. */
    private static List<String> load(Duel duel, Path repository, long rows, Report report) throws IOException {
        Path queries = repository.resolve("clickhouse/queries.sql");
        if (!Files.exists(queries)) {
            report.skipped("ClickBench", "there is no " + queries + ". See --clickbench");
            return List.of();
        }
        // Its settings are for measuring loads and cold reads.
        duel.execute(
                Files.readString(repository.resolve("clickhouse/create.sql")).replaceFirst("(?s)SETTINGS.*", ""));
        List<String> columns =
                duel.clickHouse().execute("DESCRIBE hits").lines().toList();
        duel.execute(IntStream.range(0, columns.size())
                .mapToObj(i ->
                        value(columns.get(i).split("\t", -1)[0], columns.get(i).split("\t", -1)[1], i))
                .collect(joining(", ", "INSERT INTO hits SELECT ", " FROM numbers(" + rows + ")")));
        duel.clickHouse().execute("OPTIMIZE TABLE hits FINAL");
        return Files.readAllLines(queries).stream()
                .map(line -> line.replaceFirst(";\\s*$", ""))
                .toList();
    }

    private static Timing.Pair race(Duel duel, List<String> queries, Report report) {
        List<Timing.Pair> all = new ArrayList<>();
        for (String sql : queries) {
            String title = "Q" + all.size();
            duel.freshet().execute(sql);
            // ClickHouse's mean of 64-bit integers overflows.
            String settled = withoutTies(sql, duel.clickHouse().execute(sql))
                    .replace("AVG(UserID)", "round(avg(toInt128(UserID)) / 1e9)");
            Answers.requireSame(
                    title, duel.freshet().execute(settled), duel.clickHouse().execute(settled));
            Timing.Pair times = duel.time(sql, ROUNDS);
            all.add(times);
            report.atLeast("  " + title, times, 0);
        }
        return Timing.geometricMean(all);
    }

    /** A LIMIT may cut between equal rows, so answers are compared with every column added to the order. */
    private static String withoutTies(String sql, String answer) {
        int width = answer.lines().findFirst().orElse("").split("\t", -1).length;
        String places =
                IntStream.rangeClosed(1, width).mapToObj(Integer::toString).collect(joining(", "));
        return sql.replace(" LIMIT ", (sql.contains("ORDER BY") ? ", " : " ORDER BY ") + places + " LIMIT ");
    }

    /** The columns that the queries read get about the share of distinct and of empty values that real traffic has. */
    private static String value(String column, String type, int seed) {
        String user = skewed(6_000_000, 201);
        String page = skewed(8_000_000, 202);
        return switch (column) {
            case "WatchID" -> wide("number", 1);
            case "UserID" -> wide(user, 2);
            case "URLHash" -> wide(page, 3);
            case "RefererHash", "FUniqID" -> wide(skewed(8_000_000, seed), 4);
            case "CounterID" ->
                "if(%s = 0, 62, %s)"
                        .formatted(below(14, 203), below(1500, 204, user) + " % (1 + " + below(60, 205, user) + ")");
            case "EventDate" -> "toDate(15887 + %s)".formatted(below(31, 206));
            case "EventTime", "ClientEventTime", "LocalEventTime" ->
                "toDateTime((15887 + %s) * 86400 + %s)".formatted(below(31, 206), below(86_400, 207));
            case "ClientIP", "RemoteIP" -> below(2_000_000_000, 208, user);
            case "RegionID" -> "intDiv(%s, 1 + %s)".formatted(below(9000, 209, user), below(100, 210, user));
            case "URL" -> address(page, 211);
            case "Referer" -> sometimes(80, seed, address(skewed(8_000_000, 212), 213), "''");
            case "Title" ->
                "concat(if(%s = 0, 'Google ', ''), 'Новости и объявления, страница ', toString(intDiv(%s, 2)), ' - The daily paper')"
                        .formatted(below(2000, 214, page), page);
            case "SearchPhrase" ->
                sometimes(
                        13,
                        215,
                        "concat(%s, ' ', toString(%s))"
                                .formatted(
                                        word(216, "купить квартиру", "weather tomorrow", "смотреть онлайн"),
                                        below(300_000, 217)),
                        "''");
            case "SearchEngineID" -> sometimes(13, 215, skewed(90, seed), "0");
            case "MobilePhoneModel" ->
                sometimes(6, 218, "concat('model ', toString(%s))".formatted(skewed(160, seed)), "''");
            case "MobilePhone" -> sometimes(6, 218, skewed(40, seed), "0");
            case "AdvEngineID" -> sometimes(1, seed, below(18, 219), "0");
            case "ResolutionWidth", "WindowClientWidth", "WindowClientHeight" -> "800 + 8 * " + below(150, seed, user);
            case "TraficSourceID" -> "toInt16(%s) - 1".formatted(below(10, seed));
            case "IsRefresh", "IsLink", "IsDownload", "DontCountHits" -> sometimes(8, seed, "1", "0");
            default ->
                type.equals("String")
                        ? sometimes(5, seed, "concat('text ', toString(%s))".formatted(below(100, seed + 300)), "''")
                        : below(type.equals("Int16") ? 4 : 1000, seed);
        };
    }

    private static String wide(String source, int seed) {
        return "%s * 4294967296 + %s".formatted(below(2_000_000_000, seed, source), source);
    }

    private static String address(String page, int seed) {
        return "concat('http://', if(%s = 0, 'www.google.com', concat('site', toString(%s %% (1 + %s)), '.example.org')), '/catalog/section/', toString(%s), '/index.html?from=list&page=', toString(%s))"
                .formatted(
                        below(5000, seed, page),
                        below(5000, seed + 400, page),
                        below(40, seed + 500, page),
                        page,
                        below(90, seed + 600, page));
    }

    private static String sometimes(int percent, int seed, String value, String otherwise) {
        return "if(%s < %d, %s, %s)".formatted(below(100, seed + 700), percent, value, otherwise);
    }
}
