package dev.freshet.bench.advice;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Duel;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A dashboard fills Freshet's log. Then the advice is taken, and the dashboard goes on with new literals, against ClickHouse on its tables. */
public final class Replay {
    private static final int LOGGED_ROUNDS = 4;
    private static final int WARM_UP_ROUNDS = 100;
    private static final int ROUNDS = 12;
    private static final int MAX_VIEWS = 6;
    private static final double TARGET = 20;

    private final Duel duel;
    private final Orders orders;
    private final Random random = new Random(1);
    private int round;

    public Replay(Duel duel, long rows) {
        this.duel = duel;
        orders = new Orders(duel, rows);
    }

    public void run(Report report) {
        orders.load();
        report.heading("A dashboard on changing rows, before the advice: Freshet, ClickHouse");
        report.atLeast(
                "20 panels, geometric mean",
                Timing.geometricMean(List.copyOf(rounds(LOGGED_ROUNDS).values())),
                0);

        report.heading("The dashboard on the advised views: Freshet, ClickHouse");
        TakenAdvice.take(duel.freshet(), MAX_VIEWS, report);
        for (int i = 0; i < WARM_UP_ROUNDS; i++) {
            orders.insertSome();
            Panels.of(i, random).values().forEach(duel.freshet()::execute);
        }
        Map<String, Timing.Pair> times = rounds(ROUNDS);
        times.forEach((title, pair) -> report.atLeast("  " + title, pair, 0));
        report.atLeast(
                "20 panels on the advised views, geometric mean",
                Timing.geometricMean(List.copyOf(times.values())),
                TARGET);
    }

    /** Each panel's geometric mean over the rounds, which have periods of different lengths. */
    private Map<String, Timing.Pair> rounds(int count) {
        Map<String, List<Timing.Pair>> all = new LinkedHashMap<>();
        for (int i = 0; i < count; i++, round++) {
            orders.correctSome(round);
            Panels.of(round, random).forEach((title, sql) -> {
                orders.insertSome();
                all.computeIfAbsent(title, key -> new ArrayList<>()).add(race(title, sql));
            });
        }
        Map<String, Timing.Pair> means = new LinkedHashMap<>();
        all.forEach((title, pairs) -> means.put(title, Timing.geometricMean(pairs)));
        return means;
    }

    /** The two take turns at going first. */
    private Timing.Pair race(String title, String sql) {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        String[] answers = new String[2];
        double[] millis = new double[2];
        for (int turn = 0; turn < 2; turn++) {
            int side = (round + round / 4 + turn) % 2;
            millis[side] =
                    Timing.millis(() -> answers[side] = duel.both().get(side).execute(sql));
        }
        // Across midnight, the two may have meant different days by today().
        if (today.equals(LocalDate.now(ZoneOffset.UTC))) {
            Answers.requireSame(title, answers[0], answers[1]);
        }
        return new Timing.Pair(millis[0], millis[1], millis[1] / millis[0]);
    }
}
