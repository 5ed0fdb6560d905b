package dev.freshet.subscription;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionTest {
    private static final String TOTALS = "SUBSCRIBE SELECT * FROM totals ORDER BY shop";

    private TestDatabase db;

    /** Follows on a thread of its own, and takes a batch only while it has a permit. */
    private static final class Subscriber implements AutoCloseable {
        final Session session;
        final Semaphore permits = new Semaphore(Integer.MAX_VALUE);
        final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
        final CompletableFuture<QueryException> end = new CompletableFuture<>();
        final List<String> rows = new ArrayList<>();
        long version;

        Subscriber(Session session, String sql) {
            this.session = session;
            new Thread(() -> {
                        try {
                            session.request(sql).parameter("shop", "b").follow(batch -> {
                                permits.acquireUninterruptibly();
                                batch.toString().lines().forEach(lines::add);
                            });
                        } catch (QueryException failure) {
                            end.complete(failure);
                            lines.add(failure.getMessage());
                        }
                    })
                    .start();
        }

        /** The lines up to the next mark that ends something, less their versions. They are also applied to the rows. */
        List<String> next() throws InterruptedException {
            List<String> got = new ArrayList<>();
            while (true) {
                String line = lines.poll(1, TimeUnit.MINUTES);
                assertThat(line).matches(".*\t[A-Z]+\t\\d+");
                String row = line.replaceFirst("\t[A-Z]+\t\\d+$", "");
                String action = line.substring(row.length() + 1, line.lastIndexOf('\t'));
                version = Long.parseLong(line.substring(line.lastIndexOf('\t') + 1));
                got.add(action.matches("INSERT|DELETE") ? action + " " + row.replace('\t', ' ') : action);
                switch (action) {
                    case "RESET" -> rows.clear();
                    case "INSERT" -> rows.add(row);
                    case "DELETE" -> assertThat(rows.remove(row)).as(line).isTrue();
                    default -> {
                        return got;
                    }
                }
            }
        }

        ErrorCode failure() throws Exception {
            return end.get(1, TimeUnit.MINUTES).code();
        }

        @Override
        public void close() {
            session.close();
            end.join();
        }
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(
                folder,
                Map.of(
                        "max_subscriptions",
                        "3",
                        "max_subscription_memory_usage",
                        "2000000",
                        "max_concurrent_queries",
                        "1"));
        db.execute(
                "CREATE TABLE sales (id UInt32, shop String, amount UInt32) ORDER BY id",
                "INSERT INTO sales VALUES (1, 'a', 10), (2, 'b', 5)",
                "CREATE MATERIALIZED VIEW totals AS SELECT shop, sum(amount) AS total FROM sales GROUP BY shop");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private Subscriber subscribe(String sql) {
        return new Subscriber(db.newSession(), sql);
    }

    @Test
    void theResultComesFirstAndThenEachNetChange() throws Exception {
        try (Subscriber one = subscribe(TOTALS)) {
            assertThat(one.next()).containsExactly("RESET", "INSERT a 10", "INSERT b 5", "COMMIT");
            db.execute("UPDATE sales SET amount = amount WHERE id = 1", "INSERT INTO sales VALUES (3, 'b', 1)");
            assertThat(one.next()).containsExactly("DELETE b 5", "INSERT b 6", "COMMIT");
            db.execute("DELETE FROM sales WHERE id = 1");
            assertThat(one.next()).containsExactly("DELETE a 10", "COMMIT");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM totals",
                "SELECT shop, amount % 3 FROM sales",
                "SELECT shop, groupArraySorted(2)(amount), avg(amount) FROM sales GROUP BY shop",
                "SELECT id, total FROM sales JOIN totals USING (shop) ORDER BY amount DESC, id LIMIT 3"
            })
    void applyingTheChangesGivesTheQuerysResult(String query) throws Exception {
        Random random = new Random(Long.getLong("freshet.seed", 1));
        try (Subscriber one = subscribe("SUBSCRIBE " + query)) {
            one.next();
            for (int step = 0; step < 30; step++) {
                List<String> before = db.rows(query).stream().sorted().toList();
                db.execute(
                        switch (random.nextInt(4)) {
                            case 0 -> "DELETE FROM sales WHERE id % 5 = " + random.nextInt(5);
                            case 1 -> "UPDATE sales SET shop = 's%d' WHERE id %% 3 = 1".formatted(random.nextInt(3));
                            default ->
                                "INSERT INTO sales VALUES (%d, 's%d', %d)"
                                        .formatted(step + 3, random.nextInt(3), random.nextInt(9));
                        });
                List<String> after = db.rows(query).stream().sorted().toList();
                if (!after.equals(before)) {
                    assertThat(one.next()).doesNotContain("RESET");
                }
                assertThat(one.rows).containsExactlyInAnyOrderElementsOf(after);
            }
        }
    }

    @Test
    void parametersAndHeartbeats() throws Exception {
        try (Subscriber one = subscribe(
                "SUBSCRIBE SELECT total FROM totals WHERE shop = {shop:String} SETTINGS subscribe_heartbeat = 0.1")) {
            assertThat(one.next()).containsExactly("RESET", "INSERT 5", "COMMIT");
            assertThat(one.next()).containsExactly("HEARTBEAT");
        }
    }

    @Test
    void aReconnectionResumesOrSaysThatItStartsAfresh() throws Exception {
        long version;
        try (Subscriber one = subscribe(TOTALS)) {
            one.next();
            version = one.version;
        }
        db.execute("INSERT INTO sales VALUES (3, 'b', 1)", "INSERT INTO sales VALUES (4, 'b', 1)");
        try (Subscriber again = subscribe(TOTALS + " SETTINGS subscribe_after_version = " + version)) {
            assertThat(again.next()).containsExactly("RESUME");
            again.rows.add("b\t5");
            assertThat(again.next()).containsExactly("DELETE b 5", "INSERT b 7", "COMMIT");
            version = again.version;
        }
        db.restart();
        try (Subscriber again = subscribe(TOTALS + " SETTINGS subscribe_after_version = " + version)) {
            assertThat(again.next()).containsExactly("RESET", "INSERT a 10", "INSERT b 7", "COMMIT");
        }
    }

    @Test
    void aUnionResumesToo() throws Exception {
        String query = "SUBSCRIBE SELECT id FROM sales UNION ALL SELECT amount FROM sales";
        try (Subscriber one = subscribe(query)) {
            one.next();
            db.execute("INSERT INTO sales VALUES (3, 'b', 1)");
            one.next();
            long version = one.version;
            db.execute("INSERT INTO sales VALUES (4, 'b', 1)");
            try (Subscriber again = subscribe(query + " SETTINGS subscribe_after_version = " + version)) {
                assertThat(again.next()).containsExactly("RESUME");
            }
        }
    }

    @Test
    void queriesWhoseOwnSettingsDifferShareNothing() throws Exception {
        String query =
                "SUBSCRIBE SELECT sum(amount) FROM sales WHERE id > 9 SETTINGS aggregate_functions_null_for_empty = ";
        String closing = " FORMAT TSV SETTINGS aggregate_functions_null_for_empty = 0";
        try (Subscriber zero = subscribe(query + 0 + closing)) {
            assertThat(zero.next()).contains("INSERT 0");
            try (Subscriber none = subscribe(query + 1 + closing)) {
                none.next();
                assertThat(none.rows).isEqualTo(db.rows(query.substring("SUBSCRIBE ".length()) + 1 + closing));
            }
        }
    }

    @Test
    void aUsersFunctionCountsAsItIsNow() throws Exception {
        db.execute("CREATE FUNCTION gross AS (net) -> net * 2");
        try (Subscriber one = subscribe("SUBSCRIBE SELECT gross(sum(amount)) AS total FROM sales")) {
            assertThat(one.next()).contains("INSERT 30");
            db.execute("CREATE OR REPLACE FUNCTION gross AS (net) -> net * 3");
            assertThat(one.next()).containsExactly("DELETE 30", "INSERT 45", "COMMIT");
        }
    }

    @Test
    void aStuckSubscriberHoldsUpNobodyAndThenStartsAfresh() throws Exception {
        String query = "SUBSCRIBE SELECT shop, repeat(toString(total), 30000) FROM totals";
        try (Subscriber stuck = subscribe(query);
                Subscriber quick = subscribe(query)) {
            stuck.next();
            quick.next();
            stuck.permits.drainPermits();
            for (int i = 0; i < 12; i++) {
                db.execute("INSERT INTO sales VALUES (9, 'a', 1)");
                assertThat(quick.next()).hasSize(3);
            }
            stuck.permits.release(100);
            stuck.next();
            assertThat(stuck.next()).startsWith("RESET");
            assertThat(stuck.rows).containsExactlyInAnyOrderElementsOf(quick.rows);
        }
    }

    @Test
    void eachUserGetsTheRowsOfTheirPolicyUntilTheGrantIsRevoked() throws Exception {
        db.execute(
                "CREATE USER ann",
                "GRANT SELECT ON sales TO ann",
                "CREATE ROW POLICY own ON sales USING shop = 'a' TO ann",
                "CREATE ROW POLICY everything ON sales USING 1 TO default");
        String query = "SUBSCRIBE SELECT sum(amount) FROM sales";
        try (Subscriber owner = subscribe(query);
                Subscriber ann = new Subscriber(db.login("ann", ""), query)) {
            assertThat(owner.next()).contains("INSERT 15");
            assertThat(ann.next()).contains("INSERT 10");
            db.execute("ALTER ROW POLICY own ON sales USING shop = 'b'");
            assertThat(ann.next()).containsExactly("DELETE 10", "INSERT 5", "COMMIT");
            db.execute("REVOKE SELECT ON sales FROM ann");
            assertThat(ann.failure()).isEqualTo(ErrorCode.ACCESS_DENIED);
        }
    }

    @Test
    void aTokenThatExpiresEndsIt() throws Exception {
        db.execute("CREATE USER ann IDENTIFIED BY 'a long password'", "GRANT SELECT, CREATE TOKEN ON *.* TO ann");
        String token = (String) db.login("ann", "a long password")
                .execute("CREATE TOKEN VALID FOR INTERVAL 3 SECOND")
                .get(0, 0);
        try (Subscriber ann = new Subscriber(db.login("ann", token), TOTALS)) {
            ann.next();
            assertThat(ann.failure()).isEqualTo(ErrorCode.AUTHENTICATION_FAILED);
        }
    }

    @Test
    void rowsLeaveAsTheClockMoves() throws Exception {
        db.execute("CREATE TABLE seen ORDER BY time AS SELECT now() AS time, 1 AS n");
        try (Subscriber one = subscribe("SUBSCRIBE SELECT n FROM seen WHERE time > now() - 3")) {
            assertThat(one.next()).contains("INSERT 1");
            assertThat(one.next()).containsExactly("DELETE 1", "COMMIT");
        }
    }

    @Test
    void itEndsIfItsColumnsChangeOrItIsKilled() throws Exception {
        try (Subscriber all = subscribe("SUBSCRIBE SELECT * FROM sales");
                Subscriber totals = subscribe(TOTALS)) {
            all.next();
            totals.next();
            db.execute("ALTER TABLE sales ADD COLUMN note String");
            assertThat(all.failure()).isEqualTo(ErrorCode.INCOMPATIBLE_COLUMNS);
            db.execute("KILL QUERY WHERE query_kind = 'Subscribe'");
            assertThat(totals.failure()).isEqualTo(ErrorCode.QUERY_WAS_CANCELLED);
        }
    }

    @Test
    void theirNumberIsLimited() throws Exception {
        try (Subscriber one = subscribe(TOTALS);
                Subscriber two = subscribe(TOTALS);
                Subscriber three = subscribe(TOTALS)) {
            assertThat(one.next()).isEqualTo(two.next()).isEqualTo(three.next());
            assertThat(db.failure(TOTALS)).hasMessageContaining("max_subscriptions is 3");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT rand() FROM sales                                | cannot use rand()
            SELECT name FROM system.tables                          | cannot be tracked
            SELECT shop FROM sales GROUP BY shop WITH TOTALS        | WITH TOTALS
            SELECT number FROM numbers(100000)                      | max_subscription_memory_usage
            SELECT * FROM totals SETTINGS view_read_mode = 'stored' | view_read_mode
            SELECT * FROM (FROM totals SELECT * SETTINGS view_read_mode = 'stored') | view_read_mode
            SELECT 1 AS `change$action`                             | another name
            SELECT * FROM totals                                    | Request.follow
            """)
    void refusals(String query, String reason) {
        assertThat(db.failure("SUBSCRIBE " + query)).hasMessageContaining(reason);
    }
}
