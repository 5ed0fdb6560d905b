package dev.freshet.access;

import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.error.QueryException;
import dev.freshet.testing.AccessTestBase;
import dev.freshet.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither a log nor an error shows what its reader may not see. */
class SecretsAndRightsTest extends AccessTestBase {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM postgresql('db:5432', 'shop', 'orders', 'ann', 'hunter2')",
                "SELECT * FROM missing, mysql('db', 'shop', 'orders', 'ann', $$hunter2$$)",
                "CREATE TABLE m (x UInt8) ENGINE = MySQL('db:3306', 'shop', 'orders', 'ann', 'hunter2')",
                "CREATE TABLE IF NOT EXISTS orders (x UInt8) ENGINE = MySQL('db', 'shop', 'orders', 'ann', 'hunter2')",
                "CREATE TABLE orders (x UInt8) SETTINGS kafka_ssl_key_pin = 'hunter2'",
                "CREATE DATABASE d ENGINE = PostgreSQL('db', 'shop', 'ann', 'hunter2')",
                "CREATE NAMED COLLECTION c AS pin = 220022 -- was hunter2",
                "INSERT INTO FUNCTION remote('db', 'shop.orders', 'ann', \"hunter2\") VALUES (1)",
                "SELECT * FROM postgresql('db' 'hunter2')",
                "SELECT * FROM postgresql('db', 'hunter2",
                "SELEC 'it\\'s hunter2, and then so much more that an error cuts it short'",
                "SELECT * FROM file('https://ann:hunter2@files/orders.csv')",
                "SELECT * FROM postgresql('db', 'shop', 'orders', 'ann', `hunter2`)",
                "SELECT * FROM mysql(shop, password = hunter2)",
                "SET pin = 'hunter2'"
            })
    void theLogHidesWhatAStatementThatIsNotUnderstoodWasGiven(String statement) {
        try {
            db.execute(statement);
        } catch (QueryException refused) {
            assertThat(refused.code()).isNotEqualTo(LOGICAL_ERROR);
        }

        assertThat(db.rows("SELECT query, exception FROM system.query_log").toString())
                .contains("[HIDDEN]")
                .doesNotContain("hunter2", "220022");
    }

    @Test
    void itShowsAnyOtherStatementAsItWas() {
        List<String> statements = List.of(
                "INSERT INTO orders (id, shop) /* late */ VALUES (5, lower('A'))",
                "CREATE TABLE e (x Enum8('a' = 1) DEFAULT 'a') ENGINE = ReplacingMergeTree() ORDER BY (x) SETTINGS change_retention = 5",
                "SELECT sumIf(id, shop IN ('a', 'b')), toDate('2026-01-01') FROM orders SETTINGS final = 0");
        statements.forEach(db::execute);
        db.failure("SELECT throwIf(1, 'stop')");

        assertThat(ownLog()).containsAll(statements).contains("SELECT throwIf(1, 'stop')");
    }

    private List<Object> ownLog() {
        try (Session session = db.newSession()) {
            return session.execute("SELECT query FROM system.query_log").rows().stream()
                    .map(row -> row.get(0))
                    .toList();
        }
    }

    @Test
    void aViewsErrorsQuoteNoValueToThoseWhoMayNotReadItsTables() {
        db.execute(
                "CREATE MATERIALIZED VIEW managed AS SELECT sum(toInt32(name)) FROM salaries",
                "CREATE MATERIALIZED VIEW timed REFRESH EVERY 1 HOUR SETTINGS refresh_retry_initial_backoff_ms = 0 ENGINE = Memory AS SELECT toInt32(name) AS n FROM salaries",
                "CREATE MATERIALIZED VIEW child REFRESH DEPENDS ON timed ENGINE = Memory AS SELECT id FROM orders",
                "CREATE MATERIALIZED VIEW fired ENGINE = Memory AS SELECT toInt32(name) AS n FROM orders, salaries",
                "GRANT SELECT, INSERT, SYSTEM VIEWS ON default.* TO ann",
                "REVOKE SELECT ON salaries FROM ann");
        TestDatabase.await(
                "the alert",
                () -> db.rows("SELECT message FROM system.view_alerts WHERE view = 'timed'")
                        .toString()
                        .contains("hush"));
        TestDatabase.await(
                "the failure",
                () -> db.rows("SELECT last_error FROM system.materialized_views WHERE view = 'managed'")
                        .toString()
                        .contains("hush"));

        for (String table :
                List.of("view_refreshes", "view_refresh_log", "materialized_views", "view_alerts", "view_alert_log")) {
            assertThat(rows(ann, "SELECT * FROM system." + table).toString())
                    .as(table)
                    .contains("CANNOT_PARSE")
                    .doesNotContain("hush");
        }
        for (String statement : List.of(
                "SYSTEM WAIT VIEW timed",
                "REFRESH MATERIALIZED VIEW timed",
                "REFRESH MATERIALIZED VIEW managed",
                "SYSTEM REFRESH VIEW managed",
                "SELECT * FROM managed",
                "CHECK VIEW timed",
                "INSERT INTO orders VALUES (9, 'a')")) {
            assertThatThrownBy(() -> ann.execute(statement), statement)
                    .hasMessageContaining("CANNOT_PARSE")
                    .hasMessageNotContaining("hush");
        }

        db.execute("GRANT SELECT ON salaries TO ann");
        assertThat(rows(ann, "SELECT exception FROM system.view_refreshes").toString())
                .contains("hush");
    }

    @Test
    void aTtlsSubqueryStopsWithItsDefinersRight() {
        db.execute("GRANT CREATE TABLE, INSERT ON default.* TO ann", "GRANT SELECT ON salaries TO ann");
        ann.execute(
                "CREATE TABLE guesses (pay UInt8, day Date) ORDER BY pay TTL day WHERE pay IN (SELECT pay FROM salaries) SETTINGS merge_with_ttl_timeout = 0");
        db.execute(
                "REVOKE SELECT ON salaries FROM ann",
                "CREATE TABLE witness (day Date) ORDER BY day TTL day SETTINGS merge_with_ttl_timeout = 0");
        db.restart();
        db.execute("INSERT INTO guesses VALUES (7, '2020-01-01'), (8, '2020-01-01')");

        // Tables take their turns by name, so each pass over the witness follows one over the guesses.
        for (int round = 0; round < 2; round++) {
            db.execute("INSERT INTO witness VALUES ('2020-01-01')");
            awaitRows("witness", 0);
        }
        assertThat(db.rows("SELECT pay FROM guesses")).hasSize(2);
        assertThat(db.failure("DROP USER ann")).hasMessageContaining("default.guesses");

        db.execute("GRANT SELECT ON salaries TO ann");
        awaitRows("guesses", 1);
    }

    private void awaitRows(String table, int count) {
        TestDatabase.await("the TTL of " + table, () -> {
            clock.advance(Duration.ofSeconds(1));
            return db.rows("SELECT * FROM " + table).size() == count;
        });
    }

    @Test
    void acknowledgingAndSwitchingExternalWritesNeedTheirRights() {
        db.execute(
                "CREATE STREAM s ON TABLE orders",
                "INSERT INTO orders VALUES (9, 'a')",
                "GRANT SELECT, SYSTEM ON *.* TO ann");
        String acknowledge =
                "ALTER STREAM s ACKNOWLEDGE '" + db.value("SELECT change$receipt FROM s WITH RECEIPT") + "'";

        assertThat(denied(ann, "SYSTEM STOP EXTERNAL WRITES")).contains("ALL");
        assertThat(denied(ann, acknowledge)).contains("ALTER DELETE");
        db.execute("GRANT ALTER DELETE ON s TO ann");
        ann.execute(acknowledge);
        assertThat(db.rows("SELECT * FROM s")).isEmpty();
    }
}
