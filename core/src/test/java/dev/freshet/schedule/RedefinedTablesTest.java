package dev.freshet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.ScheduleTestBase;
import org.junit.jupiter.api.Test;

/** What a refreshable view keeps when the tables under it are altered, renamed or exchanged. */
class RedefinedTablesTest extends ScheduleTestBase {
    private static final String NEW_IDS = "EVERY 1 HOUR APPEND INCREMENTAL ENGINE = Memory AS SELECT id FROM orders";

    @Test
    void anIdleViewNoticesRowsInANewTableUnderTheOldName() {
        create("v", NEW_IDS);
        db.execute("RENAME TABLE orders TO archive", "CREATE TABLE orders AS archive");
        passHours(1, "v");

        db.execute("INSERT INTO orders (id) VALUES (500)");
        passHours(1, "v");

        assertThat(db.rows("SELECT count(), max(id) FROM v")).containsExactly("101\t500");
    }

    @Test
    void aSourceThatComesBackGoesOnFromItsCursor() {
        create("v", NEW_IDS);
        db.execute("CREATE TABLE spare AS orders", "INSERT INTO spare (id) VALUES (500)");
        for (int i = 0; i < 3; i++) {
            db.execute("EXCHANGE TABLES orders AND spare");
            passHours(1, "v");
        }

        assertThat(db.rows("SELECT count(), max(id) FROM v")).containsExactly("101\t500");
    }

    @Test
    void aLookupThatBecomesTheSourceIsReadFromItsStart() {
        db.execute("INSERT INTO brake VALUES (200)");
        create("v", NEW_IDS + " WHERE id NOT IN (SELECT x FROM brake)");

        db.execute("ALTER TABLE v MODIFY QUERY SELECT x AS id FROM brake");
        passHours(1, "v");

        assertThat(db.rows("SELECT count(), max(id) FROM v")).containsExactly("101\t200");
    }

    @Test
    void anAlterLeavesTheRowsBeforeTheWindowAlone() {
        create(
                "v",
                "EVERY 1 HOUR LOOKBACK 2 DAY ON day ENGINE = Memory AS SELECT day, sum(cents) AS n FROM orders GROUP BY day");
        db.execute("DELETE FROM orders WHERE day < '2026-03-05'", "ALTER TABLE orders ADD COLUMN note String");
        passHours(1, "v");
        db.execute("ALTER TABLE v MODIFY REFRESH EVERY 1 HOUR LOOKBACK 3 DAY ON day");
        passHours(1, "v");
        assertThat(db.rows("SELECT sum(n) FROM v")).containsExactly("1000");

        db.execute("CREATE TABLE spare AS orders", "EXCHANGE TABLES orders AND spare");
        passHours(1, "v");
        assertThat(db.rows("SELECT sum(n) FROM v")).containsExactly("800");
    }
}
