package dev.freshet.bench.live;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.util.List;

/** What views that do not match cost a query on their table, which one further view answers. */
final class PassedOverViews {
    private static final int VIEWS = 300;
    private static final String QUERY =
            "SELECT shop, sum(price) AS total FROM %s WHERE kind = 'k1' GROUP BY shop HAVING total != %s";

    private PassedOverViews() {}

    static void run(Database freshet, Report report) {
        for (String table : List.of("few", "many")) {
            freshet.execute(
                    "CREATE TABLE %s ORDER BY id AS SELECT number AS id, number %% 60 AS shop, concat('k', toString(number %% 7)) AS kind, number %% 100 AS price FROM numbers(100000)"
                            .formatted(table));
            create(
                    freshet,
                    table + "_totals",
                    "SELECT shop, kind, sum(price) FROM %s GROUP BY shop, kind".formatted(table));
        }
        List<String> others = List.of(
                "SELECT shop, kind, sum(price) FROM many WHERE kind = 'other %s' GROUP BY shop, kind",
                "SELECT id %% (%s + 2) AS slot, sum(price) FROM many GROUP BY slot",
                "SELECT shop, kind, sum(price) FROM many WHERE id > %s GROUP BY shop, kind",
                "SELECT shop, kind, max(price + %s) FROM many GROUP BY shop, kind");
        for (int i = 0; i < VIEWS; i++) {
            create(freshet, "other" + i, others.get(i % others.size()).formatted(i));
        }
        Timing.Pair times = Timing.turnAbout(
                100,
                101,
                round -> Timing.millis(freshet, QUERY.formatted("few", round)),
                round -> Timing.millis(freshet, QUERY.formatted("many", round)));
        report.atMost(
                "A query beside " + VIEWS + " views that do not match, and none",
                times.other(),
                times.base(),
                times.ratio(),
                1.2);
    }

    private static void create(Database freshet, String name, String query) {
        freshet.execute("CREATE MATERIALIZED VIEW " + name + " AS " + query);
        freshet.execute("REFRESH MATERIALIZED VIEW " + name);
    }
}
