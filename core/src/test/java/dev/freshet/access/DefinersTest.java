package dev.freshet.access;

import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.AccessTestBase;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views run with their definers' rights. */
class DefinersTest extends AccessTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"VIEW v", "MATERIALIZED VIEW v"})
    void aViewLendsItsDefinersRightsForAsLongAsThoseLast(String view) {
        db.execute("CREATE USER bob", "GRANT SELECT, CREATE VIEW ON * TO bob", "GRANT SELECT ON v TO ann");
        db.login("bob", "").execute("CREATE " + view + " AS SELECT sum(pay) AS total FROM salaries");
        assertThat(rows(ann, "SELECT * FROM v")).containsExactly("7");
        assertThat(db.failure("DROP USER bob").reason()).contains("default.v");
        assertThat(db.value("SHOW CREATE VIEW v").toString()).contains("DEFINER = bob SQL SECURITY DEFINER");

        db.execute("REVOKE SELECT ON salaries FROM bob");

        assertThat(denied(ann, "SELECT * FROM v")).startsWith("bob: ");
    }

    @Test
    void anInvokersViewLendsNothing() {
        db.execute("CREATE VIEW v SQL SECURITY INVOKER AS SELECT * FROM salaries", "GRANT SELECT ON v TO ann");

        assertThat(denied(ann, "SELECT * FROM v")).startsWith("ann: ");
        fails(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                () -> db.execute("CREATE MATERIALIZED VIEW m SQL SECURITY INVOKER AS SELECT 1"));
    }

    @Test
    void aRewriteOrAKeptPlanWidensNothing() {
        String query = "SELECT sum(pay) AS total FROM salaries";
        db.stoppedView("v", "AS " + query);
        db.execute("GRANT SELECT ON v TO ann", query + " SETTINGS view_read_mode = 'hybrid'");
        ann.execute("SELECT * FROM v");

        denied(ann, query + " SETTINGS view_read_mode = 'hybrid'");
        db.execute("REVOKE SELECT ON v FROM ann");
        denied(ann, "SELECT * FROM v");
    }

    @Test
    void aConditionNeverMeetsTheRowsThatAViewLeavesOut() {
        db.execute(
                "CREATE VIEW mine AS SELECT id, shop FROM orders WHERE id IN (SELECT number FROM numbers(2))",
                "CREATE VIEW outer_view AS SELECT * FROM mine",
                "GRANT SELECT ON mine, SELECT ON outer_view TO ann");

        assertThat(rows(ann, "SELECT count() FROM mine WHERE NOT throwIf(shop = 'b')"))
                .containsExactly("2");
        assertThat(rows(ann, "SELECT count() FROM outer_view WHERE NOT throwIf(shop = 'b')"))
                .containsExactly("2");
    }

    @Test
    void anInsertNeedsNoRightsOnWhatItsViewsWrite() {
        db.execute(
                "CREATE MATERIALIZED VIEW v TO salaries AS SELECT shop AS name FROM orders",
                "GRANT INSERT ON orders TO ann");

        ann.execute("INSERT INTO orders VALUES (9, 'z')");

        assertThat(db.rows("SELECT name FROM salaries ORDER BY name")).containsExactly("hush", "z");
    }

    @Test
    void aViewIsNoWayIntoItsTarget() {
        db.execute("GRANT ALL ON v, SELECT ON orders, INSERT ON salaries TO ann");
        ann.execute("CREATE MATERIALIZED VIEW v TO salaries AS SELECT shop AS name FROM orders");

        Stream.of(
                        "SELECT * FROM v",
                        "CHECK VIEW v",
                        "DELETE FROM v WHERE 1",
                        "OPTIMIZE TABLE v DEDUPLICATE",
                        "REFRESH MATERIALIZED VIEW v FULL",
                        "ALTER TABLE v DROP COLUMN pay")
                .forEach(statement -> assertThat(denied(ann, statement)).contains("default.salaries"));
    }

    @Test
    void aTablesExpressionsDoNotFollowTheDatabaseOfWhoeverUsesIt() {
        db.execute("CREATE DATABASE own", "GRANT ALL ON own.* TO ann");
        ann.execute("USE own");
        ann.execute("CREATE TABLE salaries ORDER BY name AS SELECT 'mine' AS name, 1 AS pay");
        ann.execute("""
                CREATE TABLE t (n UInt8, d Date, given String DEFAULT (SELECT name FROM salaries), shown String ALIAS (SELECT name FROM salaries),
                CONSTRAINT c CHECK n NOT IN (SELECT pay FROM salaries)) ORDER BY n TTL d WHERE n IN (SELECT pay FROM salaries)""");

        db.execute("INSERT INTO own.t (n, d) VALUES (7, '2000-01-01')", "OPTIMIZE TABLE own.t FINAL");

        assertThat(db.rows("SELECT n, given, shown FROM own.t")).containsExactly("7\tmine\tmine");
        db.execute("GRANT ALL ON default.t TO ann");
        assertThat(denied(ann, "RENAME TABLE t TO default.t")).contains("default.salaries");
    }

    @Test
    void aGateAndAChangedQueryHaveTheirAuthorsRights() {
        db.execute(
                "CREATE MATERIALIZED VIEW v REFRESH EVERY 1 YEAR ENGINE = Memory EMPTY AS SELECT id FROM orders",
                "GRANT ALL ON v, ALL ON w, SELECT ON orders TO ann");
        denied(
                ann,
                "CREATE MATERIALIZED VIEW w REFRESH EVERY 1 YEAR ENGINE = Memory EXPECT (count() < (SELECT max(pay) FROM salaries)) AS SELECT 1 AS x");
        ann.execute(
                "CREATE MATERIALIZED VIEW w REFRESH EVERY 1 YEAR ENGINE = Memory EMPTY EXPECT (count() > 0) AS SELECT 1 AS x");
        ann.execute("REFRESH MATERIALIZED VIEW w");

        ann.execute("ALTER TABLE v MODIFY QUERY SELECT id + 1 AS id FROM orders");
        db.execute("REVOKE SELECT ON orders FROM ann");

        assertThat(db.failure("REFRESH MATERIALIZED VIEW v").reason()).startsWith("ann: ");
    }
}
