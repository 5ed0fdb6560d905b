package dev.freshet.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.error.ErrorCode;
import dev.freshet.testing.AccessTestBase;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No way of reading a table shows a user a row that their policies hide. */
class RowPoliciesTest extends AccessTestBase {
    @BeforeEach
    void limitAnnToOneShop() {
        db.execute("GRANT SELECT ON default.* TO ann", "CREATE ROW POLICY own ON orders USING shop = 'a' TO ann");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT count() FROM orders",
                "SELECT count() FROM orders PREWHERE id < 9",
                "SELECT count() FROM numbers(9) WHERE number IN (SELECT id FROM orders)",
                "SELECT count() FROM merge('^orders$')",
                "SELECT count() FROM view(SELECT * FROM orders)",
                "SELECT count() FROM orders WHERE throwIf(shop = 'b') = 0",
                "SELECT count() FROM orders SETTINGS additional_table_filters = {'orders': '1'}",
                "SELECT count() FROM (SELECT 'a' AS shop, id FROM orders WHERE shop = 'a')"
            })
    void everyReadIsFiltered(String query) {
        assertThat(rows(ann, query)).containsExactly("2");
    }

    @Test
    void aRewriteAndAProjectionDoNotBypassIt() {
        String query = "SELECT shop, count() FROM orders GROUP BY shop";
        db.stoppedView("totals", "AS SELECT shop, count() AS n FROM orders GROUP BY shop");
        db.execute(
                "ALTER TABLE orders ADD PROJECTION p (SELECT shop, count() GROUP BY shop)",
                "ALTER TABLE orders MATERIALIZE PROJECTION p");

        assertThat(rows(ann, query)).containsExactly("a\t2");
        assertThat(db.rows(query)).containsExactlyInAnyOrder("a\t2", "b\t1");
    }

    @Test
    void aViewIsNotEmptiedThroughItsInnerTable() {
        db.execute(
                "CREATE MATERIALIZED VIEW copy ENGINE = MergeTree ORDER BY id AS SELECT id FROM orders",
                "CREATE ROW POLICY few ON copy USING id = 1 TO ann",
                "GRANT TRUNCATE ON default.* TO ann");
        Object inner = db.value("SELECT name FROM system.tables WHERE name LIKE '.inner%'");

        assertThat(denied(ann, "TRUNCATE `" + inner + "`")).contains("row policy");
    }

    @Test
    void enginesThatStandForTheTableAreFiltered() {
        db.execute(
                "CREATE TABLE merged AS orders ENGINE = Merge(default, '^orders$')",
                "CREATE TABLE buffered AS orders ENGINE = Buffer(default, orders, 1, 1, 1, 1, 1, 1, 1)",
                "CREATE VIEW plain SQL SECURITY INVOKER AS SELECT * FROM orders");

        for (String table : List.of("merged", "buffered", "plain")) {
            assertThat(rows(ann, "SELECT count() FROM " + table)).as(table).containsExactly("2");
        }
    }

    @Test
    void aDictionaryAndAStreamDoNotBypassIt() {
        db.execute(
                "CREATE DICTIONARY shops (id UInt64, shop String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE orders)) LAYOUT(FLAT()) LIFETIME(0)",
                "CREATE STREAM changes ON TABLE orders",
                "GRANT dictGet ON shops TO ann");

        assertThat(rows(ann, "SELECT dictGet(shops, 'shop', 1), dictHas(shops, 2)"))
                .containsExactly("a\t0");
        assertThat(rows(ann, "SELECT count() FROM shops")).containsExactly("2");
        assertThat(denied(ann, "SELECT * FROM changes")).contains("row policy");
    }

    @Test
    void aViewFollowsThePoliciesOfItsDefinerAsTheyChange() {
        db.execute("GRANT CREATE VIEW ON default.* TO ann");
        ann.execute("CREATE MATERIALIZED VIEW seen AS SELECT sum(id) AS total FROM orders");
        db.execute("REFRESH MATERIALIZED VIEW seen");
        assertThat(db.rows("SELECT * FROM seen")).containsExactly("1");
        assertThat(db.rows("SELECT sum(id) FROM orders")).containsExactly("3");

        db.execute("ALTER ROW POLICY own ON orders USING shop = 'b'");
        assertThat(db.rows("SELECT * FROM seen")).containsExactly("2");

        db.execute("REFRESH MATERIALIZED VIEW seen", "DROP ROW POLICY own ON orders");
        db.restart();
        assertThat(db.rows("SELECT * FROM seen")).containsExactly("3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE copy CLONE AS orders",
                "RENAME TABLE orders TO free",
                "TRUNCATE TABLE orders",
                "OPTIMIZE TABLE orders FINAL DEDUPLICATE",
                "DELETE FROM orders WHERE throwIf(shop = 'b')",
                "ALTER TABLE orders UPDATE shop = 'a' WHERE 1"
            })
    void statementsThatWouldExposeHiddenRowsAreRefused(String statement) {
        db.execute("GRANT CREATE, DROP, ALTER, INSERT, TRUNCATE, OPTIMIZE ON default.* TO ann");
        assertThat(denied(ann, statement)).contains("row policy");
    }

    @Test
    void limitsAndLogsDoNotCountHiddenRows() {
        assertThat(rows(ann, "SELECT sum(id) FROM orders SETTINGS max_rows_to_read = 2"))
                .containsExactly("1");
        assertThatThrownBy(() -> rows(ann, "SELECT sum(id) FROM orders SETTINGS max_rows_to_read = 1"))
                .hasMessageContaining("max_rows_to_read");

        db.execute("GRANT CREATE VIEW ON default.* TO ann");
        ann.execute("CREATE MATERIALIZED VIEW seen AS SELECT sum(id) AS total FROM orders");
        db.execute("REFRESH MATERIALIZED VIEW seen");
        String read = "SELECT max(read_rows) FROM system.view_refresh_log";
        assertThat(db.rows(read)).containsExactly("3");
        assertThat(rows(ann, read)).containsExactly("0");
    }

    @Test
    void aPolicyOnTheSystemTableNarrowsShowTables() {
        db.execute(
                "CREATE TABLE secret (id UInt8) ORDER BY id",
                "CREATE ROW POLICY few ON system.tables USING name != 'secret' TO ann");
        assertThat(rows(ann, "SHOW TABLES")).contains("orders").doesNotContain("secret");
    }

    @Test
    void theTypeOfAViewsColumnShowsNoHiddenRow() {
        db.execute(
                "CREATE VIEW sized SQL SECURITY INVOKER AS SELECT toFixedString('', assumeNotNull((SELECT count() FROM orders))) AS s");
        assertThat(rows(ann, "SELECT type FROM system.columns WHERE table = 'sized'"))
                .containsExactly("FixedString(2)");
        assertThat(rows(ann, "DESCRIBE sized").get(0)).contains("FixedString(2)");
    }

    @Test
    void permissivePoliciesAddRowsAndRestrictiveOnesTakeThemAway() {
        db.execute(
                "CREATE ROW POLICY more ON orders USING id = 2 TO ALL EXCEPT default",
                "CREATE ROW POLICY fewer ON default.* AS RESTRICTIVE USING id > 0 TO ann");
        db.restart();

        assertThat(rows(db.login("ann", ""), "SELECT id FROM orders ORDER BY id"))
                .containsExactly("1", "2");
        assertThat(db.rows("SELECT short_name FROM system.row_policies ORDER BY 1"))
                .containsExactly("fewer", "more", "own");
    }

    @Test
    void theRowsThatWereReadAreNotTold() {
        ann.execute("SELECT id FROM orders");

        assertThat(db.rows("SELECT read_rows FROM system.query_log WHERE user = 'ann'"))
                .containsExactly("0");
    }

    @Test
    void settingARoleEscapesNoPolicy() {
        db.execute("CREATE ROLE clerk", "GRANT clerk TO ann", "ALTER ROW POLICY own ON orders TO clerk");
        ann.execute("SET ROLE NONE");

        assertThat(rows(ann, "SELECT count() FROM orders")).containsExactly("2");
    }

    @Test
    void aViewsInnerTableDoesNotBypassTheViewsLimits() {
        db.execute(
                "CREATE MATERIALIZED VIEW copy ENGINE = MergeTree ORDER BY id POPULATE AS SELECT * FROM orders",
                "CREATE ROW POLICY own ON copy USING shop = 'a' TO ann");
        String query =
                "SELECT shop FROM `%s`".formatted(db.value("SELECT name FROM system.tables WHERE name LIKE '.inner%'"));

        assertThat(denied(ann, query)).contains("row policy");
        assertThat(denied(ann, "CHECK VIEW copy")).contains("row policy");
        assertThat(rows(ann, "SELECT count() FROM copy")).containsExactly("2");

        db.execute("DROP ROW POLICY own ON copy");
        assertThat(rows(ann, query)).hasSize(3);

        db.execute("REVOKE SELECT(shop) ON copy FROM ann");
        denied(ann, query);
    }

    @Test
    void systemTablesTellNothingOfHiddenRows() {
        db.execute("GRANT SELECT ON *.* TO ann");

        assertThat(rows(ann, "EXPLAIN ESTIMATE SELECT * FROM orders")).isEmpty();
        assertThat(rows(ann, "SELECT DISTINCT table FROM system.parts")).containsExactly("salaries");
        assertThat(rows(ann, "SELECT total_rows, total_bytes FROM system.tables WHERE name = 'orders'"))
                .containsExactly("\\N\t\\N");
        assertThat(rows(ann, "SELECT sum(data_uncompressed_bytes) FROM system.columns WHERE table = 'orders'"))
                .containsExactly("0");
    }

    @Test
    void aConditionReadsNothingThatItsAuthorMayNot() {
        db.execute("GRANT CREATE ROW POLICY ON *.* TO ann");
        for (String function : List.of("in", "globalIn", "nullIn", "globalNotIn")) {
            denied(ann, "CREATE ROW POLICY probe ON orders USING %s(id, other.secrets) TO ann".formatted(function));
        }

        db.execute("GRANT SELECT ON *.* TO ann");
        String rest = " USING id IN (SELECT * FROM file('ids.csv', CSV, 'id UInt64')) TO ann";
        fails(ErrorCode.NOT_IMPLEMENTED, () -> ann.execute("CREATE ROW POLICY probe ON orders" + rest));
        ann.execute("CREATE ROW POLICY probe ON default.*" + rest);
        fails(ErrorCode.NOT_IMPLEMENTED, () -> ann.execute("SELECT * FROM orders"));
    }
}
