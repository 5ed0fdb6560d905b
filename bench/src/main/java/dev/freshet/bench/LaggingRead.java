package dev.freshet.bench;

import java.util.List;

/**
 * A view that has not seen the last changes, against ClickHouse's query on the raw table: its summaries miss updates
 * and deletes, so that is its only way to be right after any change.
 */
record LaggingRead(String name, List<String> changes) implements Workload {
    private static final int ONE_IN = 1000;

    /** Each changes 0.1% of the rows, all over the table, and leaves the others' rows alone. */
    static List<Workload> all(Sales sales) {
        long count = sales.rows() / ONE_IN;
        return List.of(
                new LaggingRead("0.1% inserted", List.of(Sales.insert(sales.rows(), count))),
                new LaggingRead("0.1% updated", List.of(update(ONE_IN, 1))),
                new LaggingRead("0.1% deleted", List.of(delete(ONE_IN, 2))),
                new LaggingRead(
                        "0.1% mixed",
                        List.of(
                                Sales.insert(sales.rows() + count, count / 3),
                                update(3 * ONE_IN, 3),
                                delete(3 * ONE_IN, 4))));
    }

    private static String update(int oneIn, int remainder) {
        return "ALTER TABLE sales UPDATE price = price + 1 WHERE id % " + oneIn + " = " + remainder;
    }

    private static String delete(int oneIn, int remainder) {
        return "ALTER TABLE sales DELETE WHERE id % " + oneIn + " = " + remainder;
    }

    @Override
    public int target() {
        return 10;
    }

    @Override
    public int rounds() {
        return 31;
    }

    @Override
    public String expectedRead() {
        return "Hybrid";
    }

    @Override
    public void prepare(Database freshet, Database clickHouse) {
        freshet.execute("SYSTEM STOP VIEW daily");
        freshet.execute("REFRESH MATERIALIZED VIEW daily");
        changes.forEach(freshet::execute);
        clickHouse.execute("SET mutations_sync = 2");
        changes.forEach(clickHouse::execute);
        Sales.merge(clickHouse);
    }

    @Override
    public String freshetQuery(long literal) {
        return FreshRead.read(literal);
    }

    @Override
    public List<String> clickHouseQueries(long literal) {
        String query = Sales.ROLLUP + " HAVING revenue != " + literal + " ORDER BY day";
        return List.of(
                query,
                query + " SETTINGS optimize_aggregation_in_order = 1",
                query + " SETTINGS optimize_move_to_prewhere = 0");
    }
}
