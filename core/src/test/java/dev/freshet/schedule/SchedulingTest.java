package dev.freshet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import dev.freshet.testing.ScheduleTestBase;
import dev.freshet.testing.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When refreshable views run: dependencies, commands, workloads and restarts. */
class SchedulingTest extends ScheduleTestBase {
    private static final String COUNTER = "APPEND ENGINE = Memory AS SELECT refreshId() AS id";
    private static final String FRAGILE =
            "SETTINGS refresh_retries = 0 ENGINE = Memory AS SELECT count() + throwIf((SELECT count() FROM brake) > 0) AS n FROM orders";

    @Test
    void aFailedParentHoldsItsChildrenUnlessTheyLosePatience() {
        create("parent", "EVERY 1 HOUR " + FRAGILE);
        create("child", "EVERY 1 HOUR DEPENDS ON parent " + COUNTER);
        create("hasty", "EVERY 1 HOUR DEPENDS ON parent SETTINGS dependency_timeout = 3600 " + COUNTER);
        create("follower", "DEPENDS ON parent " + COUNTER);
        db.execute("INSERT INTO brake VALUES (1)");

        for (int hour = 0; hour < 2; hour++) {
            passHours(1);
            failedRun("parent");
            passHours(0, "child", "hasty", "follower");
            assertThat(all("hasty")).hasSize(1 + hour);
        }

        assertThat(all("child")).containsExactly("1");
        assertThat(all("follower")).containsExactly("1");
        assertThat(status("child", "status")).isEqualTo("WaitingForDependencies");
        assertThat(alerts()).containsExactly("child\tblocked_dependency", "follower\tblocked_dependency");

        db.execute("TRUNCATE TABLE brake");
        passHours(1, "parent", "child", "follower");
        assertThat(all("child")).containsExactly("1", "2");
        assertThat(all("follower")).containsExactly("1", "2");
        assertThat(alerts()).isEmpty();
    }

    @Test
    void anHourlyViewOnADailyOneRunsHourly() {
        create("daily", "EVERY 1 DAY " + COUNTER);
        create("hourly", "EVERY 1 HOUR DEPENDS ON daily " + COUNTER);
        create("orphan", "EVERY 1 HOUR DEPENDS ON orders " + COUNTER);

        passHours(1, "hourly", "orphan");

        assertThat(all("hourly")).containsExactly("1", "2");
        assertThat(all("orphan")).isEmpty();
        assertThat(status("orphan", "status")).isEqualTo("MissingDependencies");
    }

    @Test
    void aCascadeRunsInOrderAndStopsBelowAFailure() {
        create("top", "EVERY 1 YEAR " + FRAGILE);
        create("middle", "EVERY 1 YEAR DEPENDS ON top ENGINE = Memory AS SELECT n + 1 AS n FROM top");
        create(
                "bottom",
                "EVERY 1 YEAR DEPENDS ON top, middle ENGINE = Memory AS SELECT top.n + middle.n AS n FROM top, middle");
        db.execute("DELETE FROM orders WHERE id >= 10", "SYSTEM REFRESH VIEW top CASCADE", "SYSTEM WAIT VIEW bottom");
        assertThat(all("bottom")).containsExactly("21");

        db.execute("INSERT INTO brake VALUES (1)", "SYSTEM REFRESH VIEW top CASCADE");

        assertThat(failedRun("bottom")).contains("its dependency default.top failed");
        assertThat(all("bottom")).containsExactly("21");
    }

    @Test
    void cascadesFromBothEndsOfACycleDoNotWaitForEachOther() {
        create("a", "AFTER 1 YEAR DEPENDS ON b " + COUNTER);
        create("b", "AFTER 1 YEAR DEPENDS ON a " + COUNTER);
        db.execute(
                "SET max_execution_time = 30",
                "SYSTEM STOP VIEWS",
                "SYSTEM REFRESH VIEW a CASCADE",
                "SYSTEM REFRESH VIEW b CASCADE",
                "SYSTEM START VIEWS",
                "SYSTEM WAIT VIEW a");

        assertThat(all("a")).containsExactly("1");
        assertThat(all("b")).containsExactly("1");
    }

    @Test
    void stoppingWhatIsNoViewDoesNothing() {
        db.execute("SYSTEM STOP VIEW orders", "SYSTEM STOP VIEW nothing");

        assertThat(db.rows("SELECT view FROM system.view_refreshes")).isEmpty();
    }

    @Test
    void manualRefreshesAreHeldWhileStoppedAndLeaveTheScheduleAlone() {
        create("v", "EVERY 1 HOUR " + COUNTER);
        db.execute(
                "SYSTEM PAUSE VIEW v",
                "SYSTEM REFRESH VIEW v",
                "SYSTEM REFRESH VIEW v",
                "SYSTEM REFRESH VIEW v",
                "SYSTEM WAIT VIEW v");
        assertThat(all("v")).containsExactly("1");

        db.execute("REFRESH MATERIALIZED VIEW v", "SYSTEM START VIEW v", "SYSTEM WAIT VIEW v");

        assertThat(all("v")).containsExactly("1", "2", "3");
        assertThat(status("v", "status, next_refresh_time") + alerts()).isEqualTo("Scheduled\t2026-03-10 11:00:00[]");
    }

    @Test
    void aRestartBeforeOrAfterARunRepeatsNothing() {
        create("v", "EVERY 1 HOUR " + COUNTER);
        create("later", "EVERY 1 HOUR APPEND ENGINE = Memory EMPTY AS SELECT refreshId() AS id");
        create("stopped", "EVERY 1 HOUR " + COUNTER);
        db.execute("SYSTEM STOP VIEW stopped");
        String before = status("v", "*");

        db.restart();
        passHours(0, "v", "later");
        assertThat(status("v", "* REPLACE (toNullable(1.0) AS progress)")).isEqualTo(before);
        assertThat(all("later")).isEmpty();

        passHours(50, "v", "later");
        db.restart();
        passHours(0, "v", "later", "stopped");
        assertThat(all("v")).containsExactly("1", "2");
        assertThat(all("later")).containsExactly("1");
        assertThat(all("stopped")).containsExactly("1");
        assertThat(status("stopped", "status") + alerts()).isEqualTo("Disabled[]");
    }

    @Test
    void aRunThatARestartCutsOffRunsAgainOnce() {
        db.execute("CREATE VIEW slow " + SLOW);
        db.execute(
                "INSERT INTO brake VALUES (1)",
                "CREATE MATERIALIZED VIEW v REFRESH EVERY 1 HOUR APPEND ENGINE = Memory AS SELECT refreshId() AS id, n FROM slow");
        awaitRunning("v");

        db.restart();
        awaitRunning("v");
        assertThat(all("v")).isEmpty();
        db.execute(
                "SYSTEM STOP VIEW v",
                "SYSTEM WAIT VIEW v",
                "CREATE OR REPLACE VIEW slow AS SELECT toUInt64(5) AS n",
                "SYSTEM START VIEW v",
                "SYSTEM WAIT VIEW v");

        assertThat(all("v")).containsExactly("1\t5");
        assertThat(status("v", "retry, exception") + alerts()).isEqualTo("0\t[]");
    }

    @Test
    void aTimeoutFailsTheAttemptAndKeepsTheLastResult() {
        db.execute(
                "CREATE WORKLOAD brief SETTINGS refresh_timeout = 0.1",
                "CREATE VIEW source AS SELECT toUInt64(5) AS n");
        create("v", "EVERY 1 HOUR ENGINE = Memory AS SELECT n FROM source");
        db.execute(
                "ALTER TABLE v MODIFY REFRESH EVERY 1 HOUR SETTINGS workload = 'brief', refresh_retry_initial_backoff_ms = 0",
                "INSERT INTO brake VALUES (1)",
                "CREATE OR REPLACE VIEW source " + SLOW);
        passHours(1);

        awaitRetriesSpent("v");

        assertThat(failedRun("v")).contains("TIMEOUT_EXCEEDED", "refresh_timeout");
        assertThat(all("v")).containsExactly("5");
        assertThat(status("v", "status, retry")).isEqualTo("Scheduled\t3");
        assertThat(alerts()).containsExactly("v\trepeated_failures");
        assertThat(db.failure("DROP WORKLOAD brief").reason()).contains("default.v");
    }

    @Test
    void aSlowViewHoldsUpOnlyItsOwnWorkload() {
        db.execute("CREATE WORKLOAD single SETTINGS max_concurrent_refreshes = 1", "INSERT INTO brake VALUES (1)");
        db.execute(
                "CREATE MATERIALIZED VIEW slow REFRESH EVERY 1 HOUR SETTINGS workload = 'single', refresh_retries = 0 ENGINE = Memory "
                        + SLOW);
        awaitRunning("slow");
        db.execute("CREATE MATERIALIZED VIEW queued REFRESH EVERY 1 DAY SETTINGS workload = 'single' " + COUNTER);

        create("other", "EVERY 1 DAY " + COUNTER);
        passHours(2);
        assertThat(all("other")).containsExactly("1");
        assertThat(all("queued")).isEmpty();
        assertThat(alerts()).containsExactly("slow\toverrun");

        db.execute(
                "SYSTEM PAUSE VIEW queued",
                "ALTER TABLE slow MODIFY REFRESH EVERY 1 YEAR SETTINGS refresh_retries = 0",
                "SYSTEM CANCEL VIEW slow",
                "SYSTEM START VIEW queued");
        assertThat(failedRun("slow")).endsWith("cancelled");
        passHours(0, "queued");
        assertThat(all("queued")).containsExactly("1");
    }

    @Test
    void scheduledRunsKeepToOffPeakHours() {
        db.execute("CREATE WORKLOAD night SETTINGS off_peak = '22:00-06:00'");
        db.execute("CREATE MATERIALIZED VIEW managed SETTINGS workload = 'night' " + TOTALS);
        create("v", "EVERY 1 HOUR SETTINGS workload = 'night' " + COUNTER);
        assertThat(all("v")).isEmpty();
        assertThat(db.readPath("managed")).startsWith("Live");

        passHours(12, "v");

        assertThat(all("v")).containsExactly("1");
        TestDatabase.await("the managed view", () -> db.readPath("managed").startsWith("Fresh"));
    }

    @Test
    void fakeTimeMovesOneViewsClock() {
        create("v", "EVERY 1 HOUR " + COUNTER);

        db.execute("SYSTEM TEST VIEW v SET FAKE TIME '2050-01-01 00:30:00'", "SYSTEM WAIT VIEW v");
        assertThat(status("v", "last_success_time, next_refresh_time"))
                .isEqualTo("2050-01-01 00:30:00\t2050-01-01 01:00:00");

        db.execute("SYSTEM TEST VIEW v UNSET FAKE TIME", "SYSTEM WAIT VIEW v");
        assertThat(all("v")).containsExactly("1", "2");
        assertThat(status("v", "next_refresh_time")).isEqualTo("2026-03-10 11:00:00");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SYNTAX_ERROR    | AFTER 1 HOUR OFFSET 1 MINUTE
            SYNTAX_ERROR    | EVERY INTERVAL 1 HOUR
            SYNTAX_ERROR    | EVERY 1 HOUR 2 HOUR
            BAD_ARGUMENTS   | EVERY 500 MILLISECOND
            BAD_ARGUMENTS   | EVERY 1 MONTH 1 DAY
            BAD_ARGUMENTS   | EVERY 1 HOUR OFFSET 60 MINUTE
            BAD_ARGUMENTS   | EVERY 1 HOUR LOOKBACK 1 DAY ON shop
            BAD_ARGUMENTS   | EVERY 1 HOUR SETTINGS workload = none
            UNKNOWN_SETTING | EVERY 1 HOUR SETTINGS retries = 1
            """)
    void aBadClauseIsRefused(ErrorCode code, String clause) {
        assertThat(db.failure("CREATE MATERIALIZED VIEW v REFRESH " + clause + " ENGINE = Memory " + TOTALS)
                        .code())
                .isEqualTo(code);
    }
}
