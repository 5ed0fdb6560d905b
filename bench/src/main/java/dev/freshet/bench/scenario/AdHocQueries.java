package dev.freshet.bench.scenario;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.BareDuckDb;
import dev.freshet.bench.harness.HttpDatabase;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Sales;
import dev.freshet.bench.harness.Timing;
import java.util.List;

/** Queries that no view answers, through Freshet's server against the same query written by hand for DuckDB. */
public final class AdHocQueries {

    private static final int ROUNDS = 51;
    private static final String WITHOUT_REWRITE = " SETTINGS enable_materialized_view_rewrite = 0";

    private record Query(String name, String freshet, String duckDb) {}

    private static final String JOIN = """
            SELECT region, count(*), sum(price) FROM sales JOIN buyers ON sales.buyer = buyers.id \
            WHERE time < '2025-04-01 00:00:00' GROUP BY region""";
    private static final String TOP = """
            SELECT buyer, sum(price) AS spent FROM sales WHERE state = 'cancelled' GROUP BY buyer ORDER BY spent DESC, buyer LIMIT 10""";

    private static final List<Query> QUERIES = List.of(
            new Query("the daily rollup", Sales.ROLLUP, BareDuckDb.ROLLUP + " GROUP BY day"),
            new Query("a quarter joined to buyers", JOIN, JOIN),
            new Query("the top ten buyers", TOP, TOP));

    private AdHocQueries() {}

    static List<String> statements() {
        return QUERIES.stream().map(query -> query.freshet() + WITHOUT_REWRITE).toList();
    }

    public static void run(HttpDatabase freshet, BareDuckDb duckDb, Report report) {
        for (Query query : QUERIES) {
            String ours = query.freshet() + WITHOUT_REWRITE;
            Answers.requireSame(query.name(), freshet.execute(ours), duckDb.execute(query.duckDb()));
            Timing.Pair times = Timing.turnAbout(
                    1, ROUNDS, round -> Timing.millis(duckDb, query.duckDb()), round -> Timing.millis(freshet, ours));
            report.atMost(
                    "Ad hoc, " + query.name() + ": Freshet, DuckDB", times.other(), times.base(), times.ratio(), 1.1);
        }
    }
}
