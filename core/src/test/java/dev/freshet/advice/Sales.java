package dev.freshet.advice;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.util.List;

/** A table that is large enough for advice, whose last day is the clock's. */
final class Sales {
    static final String NOW = "2026-03-10T10:20:00Z";

    private Sales() {}

    static void load(TestDatabase db) {
        db.execute(
                """
                CREATE TABLE sales (id UInt32, ts DateTime, shop UInt8, kind LowCardinality(String), buyer UInt32, price Decimal(10, 2), \
                tip Nullable(Int32), tags Array(String), note String) ORDER BY id""",
                """
                INSERT INTO sales SELECT number, now() - number * 60, number % 5, ['new', 'paid', 'it''s void'][number % 7 % 3 + 1], \
                number * 31 % 13, number % 113, if(number % 4 = 0, NULL, number % 9), ['all', toString(number % 3)], toString(number) FROM numbers(60000)""",
                "CREATE TABLE shops ORDER BY shop AS SELECT toUInt8(number) AS shop, concat('city ', toString(number % 3)) AS city FROM numbers(4)");
    }

    static List<String> statements(Session reader) {
        return reader.execute("SELECT statement FROM system.view_advice").rows().stream()
                .map(row -> (String) row.get(0))
                .toList();
    }

    /** Runs the advice unedited, and waits for its views. */
    static List<String> takeAdvice(Session reader) {
        Result advice = reader.execute("SELECT statement, database, view FROM system.view_advice");
        for (List<?> row : advice.rows()) {
            reader.execute((String) row.get(0));
            reader.execute("REFRESH MATERIALIZED VIEW `%s`.`%s`".formatted(row.get(1), row.get(2)));
        }
        return advice.rows().stream().map(row -> (String) row.get(0)).toList();
    }

    static boolean isAnsweredFromAView(Session reader, String query) {
        return reader.execute("EXPLAIN " + query).toString().contains("in place of its tables");
    }
}
