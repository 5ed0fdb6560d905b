package dev.freshet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.ScheduleTestBase;
import dev.freshet.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClockJumpsTest extends ScheduleTestBase {
    private static final int YEAR = 365 * 24;

    @Test
    void appendsNeitherRepeatASlotNorLoseARow() {
        create("slots", "EVERY 1 HOUR APPEND ENGINE = MergeTree ORDER BY t AS SELECT refreshTime() AS t");
        create("copy", "EVERY 1 HOUR APPEND INCREMENTAL ENGINE = MergeTree ORDER BY id AS SELECT id FROM orders");
        int id = 100;
        for (int hours : List.of(1, 1, -2, 1, 1, 1, YEAR, -YEAR, 1)) {
            db.execute("INSERT INTO orders (id) VALUES (" + id++ + ")");
            passHours(hours, "slots", "copy");
        }

        assertThat(all("slots")).hasSize(5).doesNotHaveDuplicates();
        assertThat(all("copy")).hasSize(id).doesNotHaveDuplicates();
    }

    @Test
    void aReplacingViewGoesOnAfterTheClockComesBack() {
        create("totals", "AFTER 1 HOUR ENGINE = Memory " + TOTALS);
        passHours(YEAR, "totals");
        passHours(-YEAR, "totals");
        db.execute("DELETE FROM orders WHERE shop = 'a'");

        passHours(1, "totals");

        assertThat(all("totals")).containsExactly("b\t400");
    }

    @Test
    void aJumpAheadDoesNotMakeAStreamStale() {
        db.execute("CREATE STREAM kept ON TABLE orders APPEND_ONLY = false", "DELETE FROM orders WHERE id = 1");
        clock.advance(Duration.ofHours(YEAR));
        // This table comes later in the clean-up's round.
        db.execute(
                "CREATE TABLE witness ORDER BY n SETTINGS change_retention = 0 AS SELECT 1 AS n",
                "CREATE STREAM lost ON TABLE witness APPEND_ONLY = false",
                "DELETE FROM witness WHERE 1");
        clock.advance(Duration.ofSeconds(1));
        TestDatabase.await(
                "the clean-up",
                () -> !db.rows("SELECT name FROM system.streams WHERE invalid_reason != ''")
                        .isEmpty());

        assertThat(db.rows("SELECT change$action, id FROM kept")).containsExactly("DELETE\t1");
    }
}
