package dev.freshet.bench;

import java.util.List;

/** A view that is up to date, against ClickHouse's SummingMergeTree summary merged into one part. */
final class FreshRead implements Workload {
    static String read(long literal) {
        return unordered(literal) + " ORDER BY day";
    }

    private static String unordered(long literal) {
        return "SELECT day, orders, revenue FROM daily WHERE revenue != " + literal;
    }

    @Override
    public String name() {
        return "Fresh read";
    }

    @Override
    public int target() {
        return 2;
    }

    @Override
    public int rounds() {
        return 1001;
    }

    @Override
    public String expectedRead() {
        return "Fresh";
    }

    @Override
    public void prepare(Database freshet, Database clickHouse) {
        freshet.execute("SYSTEM START VIEW daily");
        freshet.execute("REFRESH MATERIALIZED VIEW daily");
        clickHouse.execute("CREATE OR REPLACE TABLE daily ENGINE = SummingMergeTree ORDER BY day AS " + Sales.ROLLUP);
        clickHouse.execute("OPTIMIZE TABLE daily FINAL");
    }

    @Override
    public String freshetQuery(long literal) {
        return read(literal);
    }

    /** A merged summary needs neither FINAL nor GROUP BY, and one thread reads its one part in order. */
    @Override
    public List<String> clickHouseQueries(long literal) {
        String oneThread = " SETTINGS max_threads = 1";
        return List.of(read(literal), read(literal) + oneThread, unordered(literal) + oneThread);
    }
}
