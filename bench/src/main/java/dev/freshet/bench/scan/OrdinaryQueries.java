package dev.freshet.bench.scan;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.Duel;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.util.ArrayList;
import java.util.List;

/** Twelve queries of the kinds that people write every day. */
public final class OrdinaryQueries {
    private static final int ROUNDS = 3;

    private record Query(String title, String sql) {}

    private static final List<Query> QUERIES = List.of(
            new Query(
                    "a filtered total",
                    "SELECT count(), sum(amount) FROM events WHERE kind = 'order' AND millis > 500"),
            new Query(
                    "a daily rollup",
                    "SELECT toDate(time) AS day, kind, count(), avg(millis) FROM events GROUP BY day, kind"),
            new Query(
                    "days in a time zone",
                    "SELECT toDate(time, 'America/New_York') AS day, count() FROM events GROUP BY day"),
            new Query(
                    "the top users",
                    "SELECT user, sum(amount) AS spent FROM events GROUP BY user ORDER BY spent DESC, user LIMIT 10"),
            new Query(
                    "domain()",
                    "SELECT domain(url) AS host, count() AS n FROM events GROUP BY host ORDER BY n DESC, host LIMIT 10"),
            new Query("quantile", "SELECT kind, quantile(0.95)(millis) FROM events GROUP BY kind"),
            new Query("uniq", "SELECT toStartOfMonth(time) AS month, uniq(user) FROM events GROUP BY month"),
            new Query("LIKE", "SELECT count() FROM events WHERE url LIKE '%checkout/1%'"),
            new Query("splitByChar", "SELECT splitByChar(',', tags)[2] AS device, count() FROM events GROUP BY device"),
            new Query(
                    "JSONExtract",
                    "SELECT JSONExtractString(details, 'plan') AS plan, sum(JSONExtractInt(details, 'items')) FROM events GROUP BY plan"),
            new Query(
                    "a join",
                    "SELECT country, count(), sum(amount) FROM events INNER JOIN users USING (user) WHERE kind = 'order' GROUP BY country"),
            new Query("each site's latest event", "SELECT site, argMax(url, id), max(time) FROM events GROUP BY site"));

    private OrdinaryQueries() {}

    public static void run(Duel duel, long rows, Report report) {
        duel.load("events", Events.COLUMNS + " ENGINE = MergeTree ORDER BY time", Events.query(rows));
        duel.load(
                "users",
                "(user UInt32, country LowCardinality(String)) ENGINE = MergeTree ORDER BY user",
                "SELECT number, concat('country ', toString(number * 613 % 1009 % 60)) FROM numbers(2000000)");
        report.heading("Ordinary queries: Freshet, ClickHouse");
        List<Timing.Pair> all = new ArrayList<>();
        for (Query query : QUERIES) {
            Answers.requireSame(
                    query.title,
                    duel.freshet().execute(query.sql),
                    duel.clickHouse().execute(exact(query.sql)));
            duel.clickHouse().execute(query.sql);
            Timing.Pair times = duel.time(query.sql, ROUNDS);
            all.add(times);
            report.atLeast("  " + query.title, times, 0.25);
        }
        report.atLeast("Ordinary queries, geometric mean", Timing.geometricMean(all), 0.8);
        List.of("events", "users").forEach(table -> duel.execute("DROP TABLE " + table));
    }

    /** ClickHouse is timed with its estimates, but only its exact functions can check Freshet's answers. */
    private static String exact(String sql) {
        return sql.replace("uniq(", "uniqExact(").replace("quantile(", "quantileExactInclusive(");
    }
}
