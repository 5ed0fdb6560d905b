package dev.freshet.server.faults;

import java.util.List;

/** Inserts rows that are past their TTL and expires them, under a view that must go on counting each exactly once. */
final class Archivist extends Actor<Long> {
    static final String TOTALS =
            "SELECT id % 10 AS door, count() AS n, sum(id) AS total, max(id) AS last, uniqExact(id % 100) AS visitors FROM visits GROUP BY door";

    /** None of these may change the view's rows. */
    private static final List<String> UPKEEP = List.of(
            "ALTER TABLE visits MATERIALIZE TTL",
            "ALTER TABLE visits MATERIALIZE TTL",
            "OPTIMIZE TABLE visits FINAL",
            "REFRESH MATERIALIZED VIEW visited FULL",
            "ALTER MATERIALIZED VIEW visited MODIFY QUERY " + TOTALS,
            "ALTER MATERIALIZED VIEW visited MODIFY QUERY SELECT id % 10 AS door, max(id) AS last, uniqExact(id % 100) AS visitors, sum(id) AS total, count() AS n FROM visits GROUP BY door");

    /** Its state is the number of rows that the table has ever had. */
    Archivist(ServerProcess server, long seed) {
        super(server, seed, 1L);
    }

    static String insert(long first, long rows) {
        return "INSERT INTO visits SELECT number, '2020-01-01' FROM numbers(%d, %d)".formatted(first, rows);
    }

    @Override
    Step<Long> next(Long rows) {
        long more = 1L + random.nextInt(5000);
        return random.nextBoolean()
                ? new Step<>(insert(rows, more), rows + more)
                : new Step<>(UPKEEP.get(random.nextInt(UPKEEP.size())), rows);
    }

    @Override
    String observe() {
        return server.sql("SELECT sum(n), sum(total), max(last) FROM visited");
    }

    @Override
    String expect(Long rows) {
        return "%d\t%d\t%d".formatted(rows, rows * (rows - 1) / 2, rows - 1);
    }

    @Override
    public String toString() {
        return "the archivist";
    }
}
