package dev.freshet.bench.race;

import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times one workload on both databases turn about, so that a busy moment of the machine slows both. */
public final class Race {
    private static final int TRIALS = 3;

    private final Database freshet;
    private final Database clickHouse;
    private long literal;

    public Race(Database freshet, Database clickHouse) {
        this.freshet = freshet;
        this.clickHouse = clickHouse;
    }

    Database freshet() {
        return freshet;
    }

    Database clickHouse() {
        return clickHouse;
    }

    void onBoth(String statement) {
        freshet.execute(statement);
        clickHouse.execute(statement);
    }

    /** One that no other statement had, so that no cache of results can answer. */
    long literal() {
        return ++literal;
    }

    /** Of ClickHouse's correct ways to an answer, each given a literal. */
    LongFunction<String> fastest(int trials, List<LongFunction<String>> ways) {
        double[] times = Timing.medians(
                0,
                trials,
                round -> ways.stream()
                        .mapToDouble(way -> Timing.millis(clickHouse, way.apply(literal())))
                        .toArray());
        return ways.get(IntStream.range(0, times.length)
                .boxed()
                .min(Comparator.comparingDouble(i -> times[i]))
                .orElseThrow());
    }

    /** Of the ways to the daily rollup that are right after any change: its summaries miss updates and deletes. */
    LongFunction<String> fastestRawQuery() {
        return fastest(
                TRIALS,
                Stream.of("", " SETTINGS optimize_aggregation_in_order = 1", " SETTINGS optimize_move_to_prewhere = 0")
                        .<LongFunction<String>>map(settings ->
                                value -> Sales.ROLLUP + " HAVING revenue != " + value + " ORDER BY day" + settings)
                        .toList());
    }

    public static String read(long literal) {
        return "SELECT day, orders, revenue FROM daily WHERE revenue != " + literal + " ORDER BY day";
    }

    /** Each side reads the rollup, and the answers must be equal. Gives Freshet's time and then ClickHouse's. */
    double[] reads(LongFunction<String> way) {
        long value = literal();
        List<String> answers = new ArrayList<>();
        double ours = Timing.millis(() -> answers.add(freshet.execute(read(value))));
        double theirs = Timing.millis(() -> answers.add(clickHouse.execute(way.apply(value))));
        if (!answers.get(0).equals(answers.get(1))) {
            throw new BenchmarkException("The answers differ.\nFreshet: %s\n  %s\nClickHouse: %s\n  %s"
                    .formatted(
                            read(value),
                            firstDifference(answers.get(0), answers.get(1)),
                            way.apply(value),
                            firstDifference(answers.get(1), answers.get(0))));
        }
        return new double[] {ours, theirs};
    }

    void requireRead(String kind) {
        String plan = freshet.execute("EXPLAIN " + read(literal()));
        if (!Pattern.compile("\\b" + kind + "\\b").matcher(plan).find()) {
            throw new BenchmarkException("Freshet's read is not " + kind + ":\n" + plan);
        }
    }

    private static String firstDifference(String answer, String other) {
        List<String> rows = answer.lines().toList();
        int row = Arrays.mismatch(rows.toArray(), other.lines().toArray());
        return row >= 0 && row < rows.size() ? "row " + (row + 1) + ": " + rows.get(row) : rows.size() + " rows";
    }
}
