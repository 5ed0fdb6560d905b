package dev.freshet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.ScheduleTestBase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No run of a view adds a row twice, or erases one that could not be made again. */
class OnlyCopiesTest extends ScheduleTestBase {
    private static final String DAILY = "SELECT toDate(ts) AS day, count() AS n FROM hits GROUP BY day";

    private void createCopy() {
        db.execute(
                "CREATE OR REPLACE MATERIALIZED VIEW copier REFRESH EVERY 1 HOUR APPEND INCREMENTAL TO copy AS SELECT * FROM src",
                "SYSTEM WAIT VIEW copier");
    }

    private void copyOneRow() {
        db.execute(
                "CREATE TABLE src (p UInt8, id UInt8) PARTITION BY p ORDER BY id",
                "CREATE TABLE copy AS src",
                "INSERT INTO src VALUES (1, 1)");
        createCopy();
    }

    private List<String> copied() {
        db.execute("REFRESH MATERIALIZED VIEW copier");
        return db.rows("SELECT id FROM copy ORDER BY id");
    }

    @Test
    void anAppendedRowIsNotAppendedAgain() {
        copyOneRow();

        db.execute("ALTER TABLE src DETACH PARTITION 1", "ALTER TABLE src ATTACH PARTITION 1");
        assertThat(copied()).containsExactly("1");

        db.execute("INSERT INTO src VALUES (1, 2)", "ALTER TABLE src DETACH PARTITION 1");
        createCopy();
        assertThat(copied()).containsExactly("1");
        db.execute("ALTER TABLE src ATTACH PARTITION 1");
        createCopy();
        assertThat(copied()).containsExactly("1", "2");
    }

    @Test
    void aReplacedPartitionGivesJustTheRowsThatItGained() {
        copyOneRow();
        db.execute(
                "INSERT INTO src VALUES (1, 2), (1, 9)",
                "CREATE TABLE staged AS src",
                "INSERT INTO staged VALUES (1, 1), (1, 1), (1, 2), (1, 3)",
                "ALTER TABLE src REPLACE PARTITION 1 FROM staged");

        assertThat(copied()).containsExactly("1", "1", "2", "3");
        assertThat(all("src")).isEqualTo(all("staged"));
    }

    private void createDaily() {
        db.execute(
                "CREATE OR REPLACE MATERIALIZED VIEW v REFRESH EVERY 1 HOUR LOOKBACK 2 DAY ON day TO daily AS " + DAILY,
                "SYSTEM WAIT VIEW v");
    }

    private List<String> countHitsAndRemoveOldOnes(String removal) {
        db.execute(
                "CREATE TABLE hits (ts DateTime) PARTITION BY toDate(ts) ORDER BY ts",
                "CREATE TABLE daily (day Date, n UInt64) ORDER BY day",
                "INSERT INTO hits SELECT toDateTime('2026-03-01 06:00:00') + number * 43200 FROM numbers(19)");
        createDaily();
        List<String> history = all("daily");
        db.execute(removal);
        return history;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE hits MODIFY TTL ts + INTERVAL 5 DAY",
                // This takes half of the first day, and no whole one.
                "ALTER TABLE hits MODIFY TTL ts + INTERVAL 9 DAY",
                "ALTER TABLE hits DROP PARTITION '2026-03-01'",
                "DELETE FROM hits WHERE ts < '2026-03-04'"
            })
    void daysThatTheSourceHasLostStayUntilTheyAreDiscarded(String removal) {
        List<String> history = countHitsAndRemoveOldOnes(removal);

        assertThat(db.failure("REFRESH MATERIALIZED VIEW v FULL")).hasMessageContaining("FULL DISCARD");
        assertThat(db.failure("ALTER TABLE v MODIFY REFRESH EVERY 2 HOUR")).hasMessageContaining("FULL DISCARD");
        clock.advance(Duration.ofSeconds(1));
        db.execute("ALTER TABLE v MODIFY QUERY " + DAILY + " HAVING n > 0", "REFRESH MATERIALIZED VIEW v");
        assertThat(lastRun("v", "reason")).contains("older rows stay");
        createDaily();
        assertThat(all("daily")).isEqualTo(history);

        db.execute("REFRESH MATERIALIZED VIEW v FULL DISCARD", "REFRESH MATERIALIZED VIEW v FULL");
        db.assertEqualsQuery("daily", DAILY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ts < '2026-03-04' AND ts > '2026-03-01'", "toDate(ts) = '2026-03-03'"})
    void aChangedQueryKeepsLostDaysThatFollowItsFirst(String lost) {
        List<String> history = countHitsAndRemoveOldOnes("DELETE FROM hits WHERE " + lost);

        db.execute(
                "INSERT INTO hits VALUES ('2026-02-01 00:00:00')",
                "ALTER TABLE v MODIFY QUERY " + DAILY + " HAVING n > 0",
                "REFRESH MATERIALIZED VIEW v");

        assertThat(all("daily")).isEqualTo(history);
    }

    @Test
    void aViewWithTheOnlyCopyIsNotReplacedByOneThatWouldEraseIt() {
        String owner = "CREATE OR REPLACE MATERIALIZED VIEW own REFRESH EVERY 1 HOUR LOOKBACK 2 DAY ON day"
                + " ENGINE = MergeTree ORDER BY day AS " + DAILY;
        String whole = "CREATE OR REPLACE MATERIALIZED VIEW v REFRESH EVERY 1 HOUR TO daily AS " + DAILY;
        List<String> history = countHitsAndRemoveOldOnes(owner);
        db.execute("SYSTEM WAIT VIEW own", owner, "SYSTEM WAIT VIEW own", "DELETE FROM hits WHERE ts < '2026-03-04'");

        for (String statement : List.of(owner, whole, "CREATE OR REPLACE MATERIALIZED VIEW own AS " + DAILY)) {
            assertThat(db.failure(statement)).hasMessageContaining("FULL DISCARD");
        }
        assertThat(all("own")).isEqualTo(history);
        assertThat(all("daily")).isEqualTo(history);

        db.execute(
                "REFRESH MATERIALIZED VIEW own FULL DISCARD", "REFRESH MATERIALIZED VIEW v FULL DISCARD", owner, whole);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ORDER BY d AS SELECT d, c, sum(n) AS total FROM sales GROUP BY d, c",
                "ORDER BY (d, c) AS SELECT * FROM sales"
            })
    void aGroupThatTheSourceHasLostStaysThoughItsDayHasOthers(String definition) {
        db.execute(
                "CREATE TABLE sales (d Date, c String, n Int64) PARTITION BY c ORDER BY d",
                "INSERT INTO sales VALUES ('2026-03-01', 'a', 1), ('2026-03-01', 'b', 2)",
                "CREATE MATERIALIZED VIEW v REFRESH EVERY 1 HOUR LOOKBACK 2 DAY ON d ENGINE = MergeTree " + definition,
                "SYSTEM WAIT VIEW v",
                "ALTER TABLE sales UPDATE n = 3 WHERE c = 'b'",
                "REFRESH MATERIALIZED VIEW v FULL",
                "ALTER TABLE sales DROP PARTITION 'a'");

        assertThat(db.failure("REFRESH MATERIALIZED VIEW v FULL")).hasMessageContaining("FULL DISCARD");
        assertThat(all("v")).containsExactly("2026-03-01\ta\t1", "2026-03-01\tb\t3");
    }

    @Test
    void aCorrectionOfTheSourceIsNoLoss() {
        countHitsAndRemoveOldOnes("DELETE FROM hits WHERE ts = '2026-03-02 06:00:00'");

        db.execute("REFRESH MATERIALIZED VIEW v FULL");

        db.assertEqualsQuery("daily", DAILY);
    }

    @Test
    void aFirstRunGoesOnFromTheHistoryInItsTarget() {
        db.execute(
                "CREATE TABLE hits ORDER BY ts AS SELECT toDateTime('2026-03-01 06:00:00') AS ts",
                "CREATE TABLE daily ORDER BY day AS SELECT toDate('2020-01-01') AS day, toUInt64(7) AS n");

        createDaily();

        assertThat(all("daily")).containsExactly("2020-01-01\t7", "2026-03-01\t1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO sums VALUES ('a', 5)",
                "INSERT INTO v VALUES ('z', 5)",
                "INSERT INTO grand VALUES ('z', 5)",
                "CREATE TABLE old AS sums; INSERT INTO old VALUES ('z', 5); ALTER TABLE sums ATTACH PARTITION tuple() FROM old",
                "CREATE MATERIALIZED VIEW gone TO sums AS SELECT 'z' AS shop, x AS total FROM brake; INSERT INTO brake VALUES (5); DROP VIEW gone"
            })
    void rowsThatCameAnotherWayStayInATriggeredViewsTargets(String script) {
        db.execute(
                "CREATE TABLE sums (shop String, total Int64) ENGINE = SummingMergeTree ORDER BY shop",
                "CREATE MATERIALIZED VIEW grand ENGINE = SummingMergeTree ORDER BY shop AS SELECT * FROM sums",
                "CREATE MATERIALIZED VIEW v TO sums POPULATE " + TOTALS);
        db.execute(script.split("; "));
        List<String> before = all("grand FINAL");

        assertThat(db.failure("REFRESH MATERIALIZED VIEW v FULL")).hasMessageContaining("add DISCARD");
        assertThat(all("grand FINAL")).isEqualTo(before);

        db.execute(
                "REFRESH MATERIALIZED VIEW v FULL DISCARD",
                "DELETE FROM orders WHERE shop = 'a'",
                "REFRESH MATERIALIZED VIEW v FULL");
        assertThat(all("grand FINAL")).containsExactly("b\t400");
    }

    @Test
    void neitherPopulateNorARepairRepeatsRows() {
        String create = "CREATE OR REPLACE MATERIALIZED VIEW v TO src POPULATE AS SELECT x AS id FROM brake";
        db.execute(
                "CREATE TABLE src (id UInt8) ORDER BY id",
                "CREATE TABLE copy AS src",
                "INSERT INTO brake VALUES (1)",
                create);
        createCopy();

        assertThat(db.failure(create)).hasMessageContaining("POPULATE would count the rows again");
        assertThat(db.failure("REFRESH MATERIALIZED VIEW v FULL")).hasMessageContaining("would append all rows");
        assertThat(copied()).containsExactly("1");
    }
}
