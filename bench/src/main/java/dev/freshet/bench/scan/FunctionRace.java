package dev.freshet.bench.scan;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.Duel;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Times each function of {@code system.functions} over a column of typical values. */
public final class FunctionRace {
    private static final double TARGET = 0.25;
    private static final int SAMPLE_ROWS = 300;

    /** A function that takes longer than this on a tenth of the rows is judged by that tenth. */
    private static final double SLOW_MILLIS = 250;

    /** These may give any of several answers. */
    private static final String OPEN_RESULTS =
            "rand.*|generateUUID.*|dateTimeToUUIDv7|array(Shuffle|RandomSample|Union|SymmetricDifference)|(array|map)Partial.*|any(Last|Heavy)?|assumeNotNull|groupUniqArray";

    private record Result(String function, String call, Timing.Pair times) {}

    private final Duel duel;
    private final Calls calls = new Calls();
    private final List<String> differing = new ArrayList<>();

    public FunctionRace(Duel duel) throws IOException {
        this.duel = duel;
    }

    /** Races the functions whose names match the pattern. */
    public void run(String pattern, long rows, Report report) {
        duel.load("whole", "ENGINE = MergeTree ORDER BY id EMPTY AS " + Calls.query(0), Calls.query(rows));
        duel.load("tenth", "AS whole", Calls.query(rows / 10));
        duel.load("few", "AS whole", "SELECT * FROM tenth WHERE id % " + Math.max(1, rows / 10 / SAMPLE_ROWS) + " = 0");
        report.heading("Functions over %,d values, the slowest first: Freshet, ClickHouse".formatted(rows));
        List<Result> results = new ArrayList<>();
        List<String> untimed = new ArrayList<>();
        for (String line : duel.freshet()
                .execute("SELECT name, is_aggregate FROM system.functions WHERE alias_to = '' ORDER BY name")
                .lines()
                .toList()) {
            String function = line.split("\t", -1)[0];
            if (function.matches(pattern) && !calls.of(function).isEmpty()) {
                calls.of(function).stream()
                        .flatMap(call -> race(function, call, line.endsWith("1")).stream())
                        .findFirst()
                        .ifPresentOrElse(results::add, () -> untimed.add(function));
            }
        }
        results.sort(Comparator.comparingDouble(result -> result.times.ratio()));
        for (Result result : results) {
            report.atLeast("  " + result.call, result.times, calls.isCommon(result.function) ? TARGET : 0);
        }
        report.atLeast(
                "%d functions, geometric mean".formatted(results.size()),
                Timing.geometricMean(results.stream().map(Result::times).toList()),
                0);
        report.list(
                "Below " + TARGET,
                results.stream()
                        .filter(result -> result.times.ratio() < TARGET)
                        .map(Result::function)
                        .sorted()
                        .toList());
        report.list("Not timed, as no call suits both databases", untimed);
        report.list("Answers that differ, which docs/differences.md must explain", differing);
        List.of("whole", "tenth", "few").forEach(table -> duel.execute("DROP TABLE " + table));
    }

    /** Gives nothing if either database refuses the call. */
    private Optional<Result> race(String function, String call, boolean isAggregate) {
        String query;
        String ours;
        String theirs;
        try {
            String type = duel.freshet().execute("SELECT toTypeName(" + call + ") FROM few LIMIT 1");
            String shown = type.startsWith("FixedString")
                    ? "hex(" + call + ")"
                    : type.startsWith("AggregateFunction") ? digest(call, type) : call;
            String sample =
                    isAggregate ? "SELECT k, " + shown + " FROM few GROUP BY k" : "SELECT id, " + shown + " FROM few";
            theirs = duel.clickHouse().execute(sample);
            ours = duel.freshet().execute(sample);
            query = isAggregate
                    ? "SELECT max(%s) FROM (SELECT %s AS v FROM @ GROUP BY k)".formatted(digest("v", type), call)
                    : "SELECT max(%s) FROM @".formatted(digest(call, type));
            duel.execute(query.replace("@", "few"));
        } catch (BenchmarkException refused) {
            return Optional.empty();
        }
        try {
            Answers.requireSame(call, ours, theirs);
        } catch (BenchmarkException differs) {
            if (!function.matches(OPEN_RESULTS)) {
                differing.add(function);
            }
        }
        Timing.Pair times = duel.time(query.replace("@", "tenth"), 1);
        if (times.base() > SLOW_MILLIS) {
            return Optional.of(new Result(function, call + ", on a tenth", times));
        }
        times = duel.time(query.replace("@", "whole"), 1);
        // One run can be unlucky, so a function that is near its target gets more.
        boolean isNear = times.ratio() > TARGET / 1.5 && times.ratio() < TARGET * 1.5;
        return Optional.of(new Result(function, call, isNear ? duel.time(query.replace("@", "whole"), 3) : times));
    }

    /** A value that costs little beside the call, and that neither database can get without making it. */
    private static String digest(String value, String type) {
        if (type.startsWith("Tuple")) {
            return digest("tupleElement(" + value + ", 1)", type.replaceFirst("Tuple\\((\\w+ )?", ""));
        } else if (type.startsWith("AggregateFunction")) {
            return "bitmapCardinality(" + value + ")";
        }
        return type.matches("(?s)(Nullable\\()?(Array|Map|String).*") ? "length(" + value + ")" : value;
    }
}
