package dev.freshet.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import dev.freshet.testing.AccessTestBase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Column grants, SET ROLE, settings profiles and temporary tables, which let users share a server. */
class SharingTest extends AccessTestBase {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM salaries",
                "SELECT name FROM salaries WHERE pay > 1",
                "SELECT name FROM salaries PREWHERE pay > 1",
                "SELECT name FROM salaries ORDER BY salaries.pay",
                "SELECT COLUMNS('p') FROM salaries",
                "SELECT name FROM salaries JOIN (SELECT 7 AS pay) AS guess USING pay",
                "SELECT (SELECT max(pay) FROM salaries)",
                "SELECT pay FROM merge('^salaries$')",
                "SELECT 1 WHERE ('hush', 7) IN salaries",
                "SELECT name FROM salaries SETTINGS additional_table_filters = {'salaries': 'pay = 7'}"
            })
    void aColumnThatIsNotGrantedCannotBeUsed(String query) {
        db.execute("GRANT SELECT(name) ON salaries TO ann");

        denied(ann, query);
        assertThat(rows(ann, "SELECT name, count() FROM salaries GROUP BY name"))
                .containsExactly("hush\t1");
    }

    @Test
    void columnGrantsAreShownKeptAndRevoked() {
        db.execute(
                "GRANT SELECT ON salaries TO ann",
                "REVOKE SELECT(pay) ON salaries FROM ann",
                "GRANT INSERT(id) ON orders TO ann");
        db.restart();
        ann = db.login("ann", "");

        assertThat(rows(ann, "SHOW GRANTS"))
                .containsExactlyInAnyOrder(
                        "GRANT INSERT(id) ON default.orders TO ann",
                        "GRANT SELECT ON default.salaries TO ann",
                        "REVOKE SELECT(pay) ON default.salaries FROM ann");
        denied(ann, "SELECT pay FROM salaries");
        denied(ann, "INSERT INTO orders VALUES (5, 'c')");
        ann.execute("INSERT INTO orders (id) VALUES (5)");
        assertThat(db.rows("SELECT count() FROM orders")).containsExactly("4");
    }

    @Test
    void setRoleChoosesAmongGrantedRoles() {
        db.execute("CREATE ROLE clerk, boss", "GRANT SELECT ON orders TO clerk", "GRANT clerk TO ann");

        ann.execute("SET ROLE NONE");
        denied(ann, "SELECT count() FROM orders");
        ann.execute("SET ROLE clerk");
        assertThat(rows(ann, "SELECT count() FROM orders")).containsExactly("3");
        fails(ErrorCode.SET_NON_GRANTED_ROLE, () -> ann.execute("SET ROLE boss"));
        db.execute("REVOKE clerk FROM ann");
        denied(ann, "SELECT count() FROM orders");
    }

    @Test
    void aProfileGivesDefaultsAndBounds() {
        db.execute(
                "CREATE SETTINGS PROFILE small SETTINGS max_result_rows = 2 MIN 1 MAX 5, join_use_nulls = 1 CONST TO ann");
        db.restart();
        ann = db.login("ann", "");

        fails(ErrorCode.TOO_MANY_ROWS_OR_BYTES, () -> ann.execute("SELECT * FROM numbers(3)"));
        assertThat(rows(ann, "SELECT * FROM numbers(3) SETTINGS max_result_rows = 5"))
                .hasSize(3);
        for (String statement : List.of(
                "SET max_result_rows = 6",
                "SET join_use_nulls = 0",
                "SELECT 1 SETTINGS max_result_rows = 0",
                "SELECT * FROM (SELECT 1 SETTINGS join_use_nulls = 0)")) {
            fails(ErrorCode.SETTING_CONSTRAINT_VIOLATION, () -> ann.execute(statement));
        }
    }

    @Test
    void aTemporaryTableIsItsSessionsAlone() {
        db.execute("GRANT CREATE TEMPORARY TABLE ON *.* TO ann");
        ann.execute("CREATE TEMPORARY TABLE orders ENGINE = MergeTree ORDER BY a AS SELECT 5 AS a");

        assertThat(rows(ann, "SELECT * FROM orders")).containsExactly("5");
        assertThat(db.rows("SELECT count() FROM orders")).containsExactly("3");
        assertThat(db.rows("SELECT database FROM system.tables WHERE name = 'orders'"))
                .containsExactly("default");
        assertThat(db.rows("SELECT DISTINCT database FROM system.parts")).containsExactly("default");
        denied(db.login("ann", ""), "SELECT * FROM orders");

        ann.close();
        db.restart();
        assertThat(db.rows("SELECT count() FROM orders")).containsExactly("3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE staff SET name = toString(pay) WHERE 1",
                "DELETE FROM staff WHERE pay = 7",
                "ALTER TABLE staff ADD COLUMN copy UInt8 ALIAS pay",
                "ALTER TABLE staff RENAME COLUMN pay TO free",
                "ALTER TABLE staff MODIFY COLUMN name String DEFAULT toString(pay)",
                "SELECT name FROM staff SAMPLE 1 / 2"
            })
    void noChangeOrSampleRevealsAColumnThatIsNotGranted(String statement) {
        db.execute(
                "CREATE TABLE staff (name String, pay UInt8, badge UInt8) ORDER BY badge SAMPLE BY badge",
                "INSERT INTO staff VALUES ('a', 7, 1)",
                "GRANT SELECT(name), ALTER ON staff TO ann");

        denied(ann, statement);
        ann.execute("UPDATE staff SET name = 'b', pay = 8 WHERE name = 'a'");
        assertThat(db.rows("SELECT name, pay FROM staff")).containsExactly("b\t8");
    }
}
