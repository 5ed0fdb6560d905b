package dev.freshet.bench;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Times workloads on both databases turn about, so that a busy moment of the machine slows both. */
final class Race {
    /** Freshet runs on a JVM, which compiles a path only after it has run many times. */
    private static final int WARM_UP_STATEMENTS = 500;

    /** Times are in milliseconds. */
    record Medians(double freshet, double clickHouse) {
        double ratio() {
            return clickHouse / freshet;
        }
    }

    private record Answer(String text, double millis) {}

    private final Database freshet;
    private final Database clickHouse;
    private long literal;

    Race(Database freshet, Database clickHouse) {
        this.freshet = freshet;
        this.clickHouse = clickHouse;
    }

    Medians run(Workload workload) {
        workload.prepare(freshet, clickHouse);
        checkRead(workload);
        for (int i = 0; i < WARM_UP_STATEMENTS; i++) {
            freshet.execute(workload.freshetQuery(++literal));
        }
        Medians medians = measure(workload, fastestWay(workload), workload.rounds());
        checkRead(workload);
        return medians;
    }

    /** These trials are also the rest of the warm-up, for both sides and for the client. */
    private int fastestWay(Workload workload) {
        int fastest = 0;
        double best = Double.POSITIVE_INFINITY;
        for (int way = 0; way < workload.clickHouseQueries(literal).size(); way++) {
            double millis = measure(workload, way, workload.rounds() / 4 + 1).clickHouse();
            if (millis < best) {
                best = millis;
                fastest = way;
            }
        }
        return fastest;
    }

    private Medians measure(Workload workload, int way, int rounds) {
        double[] ourTimes = new double[rounds];
        double[] theirTimes = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            String ourQuery = workload.freshetQuery(++literal);
            String theirQuery = workload.clickHouseQueries(literal).get(way);
            Answer ours = ask(freshet, ourQuery);
            Answer theirs = ask(clickHouse, theirQuery);
            if (!ours.text().equals(theirs.text())) {
                throw new BenchmarkException("The answers differ.\nFreshet: %s\n  %s\nClickHouse: %s\n  %s"
                        .formatted(ourQuery, firstDifference(ours, theirs), theirQuery, firstDifference(theirs, ours)));
            }
            ourTimes[round] = ours.millis();
            theirTimes[round] = theirs.millis();
        }
        return new Medians(Timing.median(ourTimes), Timing.median(theirTimes));
    }

    private void checkRead(Workload workload) {
        String plan = freshet.execute("EXPLAIN " + workload.freshetQuery(++literal));
        if (!Pattern.compile("\\b" + workload.expectedRead() + "\\b")
                .matcher(plan)
                .find()) {
            throw new BenchmarkException("Freshet's read is not " + workload.expectedRead() + ":\n" + plan);
        }
    }

    private static Answer ask(Database database, String sql) {
        long start = System.nanoTime();
        String text = database.execute(sql);
        return new Answer(text, (System.nanoTime() - start) / 1e6);
    }

    private static String firstDifference(Answer answer, Answer other) {
        List<String> rows = answer.text().lines().toList();
        int row = Arrays.mismatch(rows.toArray(), other.text().lines().toArray());
        return row >= 0 && row < rows.size() ? "row " + (row + 1) + ": " + rows.get(row) : rows.size() + " rows";
    }
}
