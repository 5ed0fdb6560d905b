package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;

/** Counts what a search has covered. It is safe for many threads. */
final class Tally {
    static final String PAIRS = "pairs";
    static final String SKIPPED = "pairs skipped, since the query fails Live";

    private final Map<String, Integer> events = new TreeMap<>();
    private final Map<String, Integer> operators = new TreeMap<>();

    /** Each error, with the shortest query that had it. */
    private final Map<String, String> skips = new TreeMap<>();

    synchronized void count(String event) {
        events.merge(event, 1, Integer::sum);
    }

    synchronized void countOperator(String operator) {
        operators.merge(operator, 1, Integer::sum);
    }

    synchronized void countSkip(String error, String query) {
        count(SKIPPED);
        skips.merge(
                error.lines().findFirst().orElse("").replaceAll(" \\(at line.*", ""),
                query,
                (one, other) -> one.length() <= other.length() ? one : other);
    }

    synchronized int get(String event) {
        return events.getOrDefault(event, 0);
    }

    synchronized String report() {
        String reasons = skips.entrySet().stream()
                .map(skip -> "  " + skip.getKey() + "\n    " + skip.getValue() + "\n")
                .collect(joining());
        return lines(events) + "Reasons for skipping:\n" + reasons + "Queries that use each operator:\n"
                + lines(operators);
    }

    private static String lines(Map<String, Integer> counts) {
        return counts.entrySet().stream()
                .map(count -> "%8d  %s\n".formatted(count.getValue(), count.getKey()))
                .collect(joining());
    }
}
