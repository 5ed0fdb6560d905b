package dev.freshet.view.lasting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views with keep_expired_rows. */
class ExpiredRowsTest {
    private static final String DAILY =
            "SELECT toDate(ts) AS day, shop, count() AS n, sum(amount) AS total, min(amount) AS least, uniqExact(buyer) AS buyers FROM events GROUP BY day, shop";
    private static final String KEEP = "SETTINGS keep_expired_rows = 1 AS ";

    private final FrozenClock clock = new FrozenClock("2026-03-02T12:00:00Z");
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"), clock);
        db.execute(
                "CREATE TABLE events (ts DateTime, shop Enum8('a' = 1, 'b' = 2), buyer UInt32, amount UInt32, note String) PARTITION BY toDate(ts) ORDER BY ts TTL ts + INTERVAL 30 DAY",
                "SYSTEM STOP MERGES events",
                "CREATE TABLE buyers (id UInt32, country String, rate Decimal(4, 2)) ORDER BY id",
                "INSERT INTO buyers VALUES (1, 'DE', 1.5), (2, 'FR', 2)",
                """
                INSERT INTO events VALUES ('2026-03-01 10:00:00', 'a', 1, 10, ''), ('2026-03-01 11:00:00', 'a', 2, 3, ''),
                    ('2026-03-01 13:00:00', 'a', 1, 7, ''), ('2026-03-02 10:00:00', 'b', 1, 5, '')""");
        db.stoppedView("daily", KEEP + DAILY);
    }

    @AfterEach
    void close() {
        db.close();
    }

    /** Lets the first two rows go. */
    private void expire() {
        clock.advance(Duration.ofDays(29));
        db.execute("ALTER TABLE events MATERIALIZE TTL");
        assertThat(db.rows("SELECT count() FROM events")).containsExactly("2");
    }

    private void assertDaily(String... rows) {
        for (String mode : List.of("hybrid", "live")) {
            assertThat(db.rows("SELECT * FROM daily ORDER BY ALL SETTINGS view_read_mode = '%s'".formatted(mode)))
                    .containsExactly(rows);
        }
        assertThat(db.rows("CHECK VIEW daily").get(0)).startsWith("1\t");
    }

    private void assertUnchanged() {
        assertDaily("2026-03-01\ta\t3\t20\t3\t2", "2026-03-02\tb\t1\t5\t5\t1");
    }

    private List<String> warningsOf(String statement) {
        List<String> warnings = new ArrayList<>();
        try (Session session = db.newSession()) {
            session.request(statement).onWarning(warnings::add).fetch();
        }
        return warnings;
    }

    @Test
    void totalsOutliveTheirRowsThroughARefreshARebuildAndARestart() {
        db.stoppedView("overall", "AS SELECT sum(total), min(least) FROM daily");
        db.execute("CREATE STREAM changes ON VIEW daily APPEND_ONLY = false");
        expire();
        assertUnchanged();
        assertThat(db.rows("SELECT * FROM changes")).isEmpty();
        assertThat(db.refresh("daily")).startsWith("Incremental");
        db.execute("REFRESH MATERIALIZED VIEW daily FULL");
        db.restart();
        assertUnchanged();
        assertThat(db.rows("SELECT * FROM overall")).containsExactly("25\t3");
    }

    @Test
    void liveRowsStillChangeAndLateRowsStillAdd() {
        expire();
        db.execute(
                "INSERT INTO events VALUES ('2026-03-01 09:00:00', 'a', 2, 1, '')",
                "UPDATE events SET amount = 8 WHERE amount = 7");
        assertDaily("2026-03-01\ta\t4\t22\t1\t2", "2026-03-02\tb\t1\t5\t5\t1");
        db.execute("DELETE FROM events WHERE amount = 1", "ALTER TABLE events DROP PARTITION '2026-03-02'");
        assertDaily("2026-03-01\ta\t3\t21\t3\t2");
        db.execute("TRUNCATE TABLE events");
        assertDaily("2026-03-01\ta\t2\t13\t3\t2");
    }

    @Test
    void theBackgroundAndOptimizeFoldToo() {
        clock.advance(Duration.ofDays(29));
        db.execute("OPTIMIZE TABLE events FINAL", "SYSTEM START MERGES events");
        clock.advance(Duration.ofDays(10));
        TestDatabase.await("the expiry", () -> {
            clock.advance(Duration.ofSeconds(1));
            return db.rows("SELECT * FROM events").isEmpty();
        });
        assertUnchanged();
    }

    @Test
    void aQueryOnTheTableGetsLiveRowsAlone() {
        expire();
        String query = "SELECT shop, count(), min(amount) FROM events GROUP BY shop ORDER BY shop";
        assertThat(db.rows("EXPLAIN " + query).get(0)).contains("in place of its tables");
        assertThat(db.rows(query)).containsExactly("a\t1\t7", "b\t1\t5");
        assertThat(db.rows(DAILY + " ORDER BY day"))
                .containsExactly("2026-03-01\ta\t1\t7\t7\t1", "2026-03-02\tb\t1\t5\t5\t1");
    }

    @Test
    void expiredRowsFollowAChangeOfTheTableThatTheyJoin() {
        db.stoppedView(
                "countries",
                KEEP
                        + "SELECT country, sum(amount * rate), uniqExact(shop), max(rate), countIf(rate > 1.5) FROM events JOIN buyers ON buyer = id GROUP BY country");
        expire();
        assertThat(db.rows("SELECT * FROM countries ORDER BY 1"))
                .containsExactly("DE\t33\t2\t1.5\t0", "FR\t6\t1\t2\t1");
        db.execute("UPDATE buyers SET country = 'DE', rate = 3 WHERE id = 2");
        assertThat(db.rows("SELECT * FROM countries")).containsExactly("DE\t42\t2\t3\t1");
        assertThat(db.failure("ALTER MATERIALIZED VIEW countries DELETE EXPIRED WHERE country = 'DE'"))
                .hasMessageContaining("only whole groups");
        db.execute(
                "ALTER MATERIALIZED VIEW countries DELETE EXPIRED WHERE buyer IN (SELECT id FROM buyers WHERE rate = 3)");
        assertThat(db.rows("SELECT * FROM countries")).containsExactly("DE\t33\t2\t1.5\t0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "avg(amount)",
                "argMax(note, ts), argMin(amount, ts)",
                "quantileExact(0.5)(amount), median(amount)",
                "varPop(amount)",
                "groupBitOr(amount)",
                "arraySort(groupUniqArray(buyer)), arraySort(groupArray(amount))",
                "uniq(buyer, shop), uniqIf(buyer, amount > 4)",
                "sumMap([buyer], [amount])",
                "finalizeAggregation(uniqState(buyer)), finalizeAggregation(avgState(amount))",
                "topK(1)(buyer)",
                "min((amount, buyer)), any(note)",
                "sumDistinct(buyer), avgDistinct(amount / 2)",
                "max(toLowCardinality(note)), sum(toDecimal64(amount, 2)), corr(amount, buyer)"
            })
    void everyFunctionThatMergesIsKept(String functions) {
        String query = "SELECT %s FROM events".formatted(functions);
        List<String> before = db.rows(query);
        db.stoppedView("v", KEEP + query);
        expire();
        assertThat(db.rows("SELECT * FROM v")).isEqualTo(before);
        clock.advance(Duration.ofDays(10));
        db.execute("OPTIMIZE TABLE events");
        db.restart();
        assertThat(db.rows("SELECT * FROM v")).isEqualTo(before);
        assertThat(db.refresh("v")).startsWith("Incremental");
        assertThat(db.rows("SELECT * FROM v")).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        SELECT * FROM events | Group the rows
        SELECT sum(n) FROM (SELECT row_number() OVER (ORDER BY ts) AS n FROM events) | put that step above the GROUP BY
        SELECT count() FROM buyers LEFT JOIN events ON id = buyer | group it first
        SELECT count() FROM events a JOIN events b USING buyer | both expire
        SELECT groupArray(amount) FROM (SELECT * FROM events ORDER BY ts) | groupArray() depends on the order
        SELECT varPopStable(amount) FROM events | varPopStable() has no exact state
        SELECT median(rate) FROM events JOIN buyers ON id = buyer | of a value from another table
        """)
    void aQueryThatCannotBeKeptIsRefusedWithTheFormThatCan(String query, String hint) {
        assertThat(db.failure("CREATE MATERIALIZED VIEW v " + KEEP + query))
                .hasMessageContaining("cannot keep expired rows")
                .hasMessageContaining(hint);
        assertThat(db.rows("SHOW TABLES")).containsExactly("buyers", "daily", "events");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        ALTER TABLE events MODIFY COLUMN amount UInt32 TTL ts + INTERVAL 1 DAY | own TTL
        ALTER TABLE events MODIFY TTL ts + INTERVAL 1 DAY GROUP BY ts | has a GROUP BY
        ALTER TABLE events MODIFY COLUMN amount Float64 | keeps expired rows
        ALTER TABLE events DROP COLUMN buyer | default.daily
        CREATE OR REPLACE TABLE events AS events | other rows
        CREATE OR REPLACE MATERIALIZED VIEW daily AS SELECT 1 | would lose them
        ALTER MATERIALIZED VIEW daily MODIFY SETTING keep_expired_rows = 0 | would lose them
        ALTER MATERIALIZED VIEW daily RESET SETTING keep_expired_rows | would lose them
        DETACH TABLE daily | while it is detached
        ALTER MATERIALIZED VIEW daily DELETE EXPIRED WHERE amount = 3 | only whole groups
        ALTER MATERIALIZED VIEW daily DELETE EXPIRED WHERE total > 3 | only whole groups
        INSERT INTO buyers SETTINGS insert_as_expired = 1 VALUES (1, '', 1) | no view keeps
        """)
    void whatWouldLoseHistoryIsRefused(String statement, String reason) {
        expire();
        assertThat(db.failure(statement)).hasMessageContaining(reason);
        assertUnchanged();
    }

    @Test
    void theTableOfExpiredRowsIsOutOfReach() {
        String uuid =
                db.rows("SELECT uuid FROM system.tables WHERE name = 'daily'").get(0);
        String table =
                "`.inner_id.expired.%d`".formatted(Long.parseLong(uuid.substring(uuid.lastIndexOf('-') + 1), 16));
        for (String statement : List.of(
                "SELECT * FROM $",
                "TRUNCATE TABLE $",
                "INSERT INTO $ (fold) VALUES (1)",
                "DROP TABLE $",
                "ALTER TABLE $ DROP COLUMN part")) {
            assertThat(db.failure(statement.replace("$", table))).hasMessageContaining("only through that view");
        }
    }

    @Test
    void historyOutlivesHarmlessDdl() {
        expire();
        db.execute(
                "ALTER TABLE events MODIFY COLUMN shop Enum8('a' = 1, 'b' = 2, 'c' = 3), MODIFY COLUMN amount UInt64, DROP COLUMN note, ADD COLUMN more UInt8",
                "ALTER TABLE events RENAME COLUMN amount TO price, REMOVE TTL",
                "RENAME TABLE events TO sales",
                "CREATE DATABASE other",
                "RENAME TABLE daily TO other.totals",
                "RENAME TABLE other.totals TO daily");
        db.restart();
        assertUnchanged();
        db.execute("ALTER TABLE sales MODIFY TTL ts + INTERVAL 1 DAY");
        assertThat(db.rows("SELECT * FROM sales")).isEmpty();
        assertUnchanged();
    }

    @Test
    void aNewQueryMustFitTheHistory() {
        expire();
        String modify = "ALTER MATERIALIZED VIEW daily MODIFY QUERY ";
        assertThat(db.failure(modify + DAILY.replace("count()", "max(amount)")))
                .hasMessageContaining("kept without the max of `amount`");
        assertThat(db.failure(modify + DAILY.replace("min(amount)", "1")))
                .hasMessageContaining("would lose the min of `amount`");
        assertThat(db.failure(modify + DAILY + ", note")).hasMessageContaining("kept without a key on `note`");
        assertThat(db.failure(modify + DAILY.replace("toDate", "toStartOfMonth")))
                .hasMessageContaining("a key on `ts`");
        assertThat(db.failure(modify + DAILY.replace("GROUP", "WHERE amount > 4 GROUP")))
                .hasMessageContaining("other rows");
        db.execute(
                modify
                        + "SELECT shop, toYear(toDate(ts) AS day) AS year, uniq(buyer), min(amount), avg(amount) FROM events GROUP BY shop, year, day HAVING count() > 1");
        assertThat(db.rows("SELECT * EXCEPT `avg(amount)` FROM daily")).containsExactly("a\t2026\t2\t3");
        db.execute(modify + DAILY);
        assertUnchanged();
    }

    @Test
    void rowsCanBeImportedAsExpired() {
        db.execute(
                "CREATE MATERIALIZED VIEW everything " + KEEP + "SELECT count() FROM events",
                "CREATE STREAM arrivals ON TABLE events",
                "ALTER TABLE events MODIFY SETTING non_replicated_deduplication_window = 10");
        String insert =
                "INSERT INTO events (ts, shop, buyer, amount) SETTINGS %s VALUES ('2020-01-01 00:00:00', 'b', 1, 4), ('2020-01-01 00:00:01', 'b', 1, 2)";
        db.execute(
                insert.formatted("insert_as_expired = 1"),
                insert.formatted("insert_as_expired = 1"),
                insert.formatted("insert_as_expired_view = 'everything'"));
        assertDaily("2020-01-01\tb\t2\t6\t2\t1", "2026-03-01\ta\t3\t20\t3\t2", "2026-03-02\tb\t1\t5\t5\t1");
        assertThat(db.rows("SELECT * FROM everything")).containsExactly("8");
        assertThat(db.rows("SELECT (SELECT count() FROM events), count() FROM arrivals"))
                .containsExactly("4\t0");
    }

    @Test
    void aGroupCanBeErasedAlsoFromItsSubtotals() {
        db.stoppedView(
                "rolled",
                KEEP + "SELECT toDate(ts) AS day, buyer, sum(amount) FROM events GROUP BY day, buyer WITH ROLLUP");
        expire();
        db.execute(
                "ALTER MATERIALIZED VIEW daily DELETE EXPIRED WHERE day = '2026-03-01' AND shop = 'a'",
                "ALTER MATERIALIZED VIEW rolled DELETE EXPIRED WHERE day = '2026-03-01' AND buyer = 2");
        assertDaily("2026-03-01\ta\t1\t7\t7\t1", "2026-03-02\tb\t1\t5\t5\t1");
        assertThat(db.rows("SELECT * FROM rolled WHERE day < '2026-03-02' ORDER BY ALL"))
                .containsExactly("1970-01-01\t0\t22", "2026-03-01\t0\t17", "2026-03-01\t1\t17");
        db.execute("ALTER MATERIALIZED VIEW daily MODIFY SETTING keep_expired_rows = 0");
        assertDaily("2026-03-01\ta\t1\t7\t7\t1", "2026-03-02\tb\t1\t5\t5\t1");
    }

    @Test
    void aFoldThatFailsPostponesTheExpiry() {
        db.execute("CREATE MATERIALIZED VIEW ratios " + KEEP + "SELECT sum(intDiv(100, amount - 3)) FROM events");
        clock.advance(Duration.ofDays(29));
        assertThat(db.failure("OPTIMIZE TABLE events"))
                .hasMessageContaining("while folding expired rows into view default.ratios");
        assertThat(db.rows("SELECT count() FROM events")).containsExactly("4");
        assertUnchanged();
    }

    @Test
    void theStatementInWhichATtlAndTotalsMeetSaysWhatWillHappen() {
        assertThat(warningsOf("CREATE MATERIALIZED VIEW v AS SELECT count() FROM events"))
                .singleElement()
                .asString()
                .contains("will shrink", "keep_expired_rows = 1");
        assertThat(warningsOf("ALTER TABLE events MODIFY TTL ts + INTERVAL 40 DAY"))
                .isEmpty();
        assertThat(db.rows("SELECT view FROM system.warnings")).containsExactly("v");
        assertThat(warningsOf("ALTER MATERIALIZED VIEW v MODIFY SETTING keep_expired_rows = 1"))
                .singleElement()
                .asString()
                .contains("will still count", "keep_expired_rows = 0");
        assertThat(db.rows("SELECT view FROM system.warnings")).isEmpty();

        assertThat(warningsOf("CREATE MATERIALIZED VIEW plain_rows AS SELECT * FROM events"))
                .isEmpty();
        assertThat(warningsOf("CREATE MATERIALIZED VIEW w AS SELECT count() FROM buyers"))
                .isEmpty();
        assertThat(warningsOf("ALTER TABLE buyers MODIFY TTL toDate(id) + 30000"))
                .singleElement()
                .asString()
                .contains("default.w will shrink");
        assertThat(db.failure("CREATE MATERIALIZED VIEW x " + KEEP + "SELECT count() FROM plain_rows"))
                .hasMessageContaining("through default.plain_rows");
    }

    @Test
    void aTableThatGetsItsTtlLaterIsFoldedFromThenOn() {
        db.execute("CREATE TABLE archive ORDER BY ts AS SELECT ts, amount FROM events");
        db.stoppedView(
                "both",
                KEEP + "SELECT sum(amount) FROM (SELECT amount FROM archive UNION ALL SELECT amount FROM events)");
        expire();
        db.execute("ALTER TABLE archive MODIFY TTL ts + INTERVAL 1 DAY");
        assertThat(db.rows("SELECT (SELECT count() FROM archive), * FROM both")).containsExactly("0\t50");
    }

    @Test
    void aPolicyOnTheDefinerHoldsBackReadsAndExpiryUnlessItPassesAll() {
        db.execute("CREATE ROW POLICY p ON events USING shop = 'a' TO ALL");
        clock.advance(Duration.ofDays(29));
        assertThat(db.failure("SELECT * FROM daily")).hasMessageContaining("a row policy");
        assertThat(db.failure("OPTIMIZE TABLE events")).hasMessageContaining("a row policy");
        db.execute("CREATE ROW POLICY everything ON events USING 1 TO default", "OPTIMIZE TABLE events");
        assertThat(db.rows("SELECT count() FROM events")).containsExactly("2");
        assertUnchanged();
    }

    @ParameterizedTest
    @ValueSource(strings = {"JOIN names ON names.buyer = events.buyer", "JOIN names USING buyer"})
    void theKeyOfAJoinedTableCanBeRetyped(String join) {
        db.execute("CREATE TABLE names ORDER BY tuple() AS SELECT id::UInt8 AS buyer, country FROM buyers");
        db.stoppedView("v", KEEP + "SELECT country, sum(amount) FROM events %s GROUP BY country".formatted(join));
        expire();
        db.execute("ALTER TABLE names MODIFY COLUMN buyer Nullable(Int64)");
        assertThat(db.rows("SELECT * FROM v ORDER BY 1")).containsExactly("DE\t22", "FR\t3");
    }

    @Test
    void aDroppedViewComesBackWithItsHistory() {
        expire();
        db.execute("DROP VIEW daily");
        assertThat(warningsOf("UNDROP TABLE daily")).noneMatch(warning -> warning.contains("lacks"));
        assertUnchanged();
        db.execute("DROP VIEW daily", "ALTER TABLE events MODIFY TTL ts + 1");
        assertThat(warningsOf("UNDROP TABLE daily"))
                .anyMatch(warning -> warning.contains("lacks the rows that a statement expired"));
        assertDaily("2026-03-01\ta\t2\t13\t3\t2");
    }

    @Test
    void aViewAloneCanBeRestoredOverItsTable(@TempDir Path backups) {
        expire();
        String place = "File('%s/b')".formatted(backups);
        db.execute("BACKUP VIEW daily TO " + place, "DROP VIEW daily SYNC");
        assertThat(warningsOf("RESTORE VIEW daily FROM " + place))
                .anyMatch(warning -> warning.contains("without its table's rows"));
        db.execute("ALTER TABLE events MODIFY TTL ts + 1");
        assertUnchanged();
        db.execute("DROP VIEW daily SYNC", "ALTER TABLE events MODIFY COLUMN amount Float64");
        assertThat(db.failure("RESTORE VIEW daily FROM " + place))
                .hasMessageContaining("kept for other tables, or other types");
    }

    @Test
    void rowsThatMayHaveBeenKeptAreNotRestoredASecondTime(@TempDir Path backups) {
        db.execute("BACKUP TABLE events TO File('%s/early')".formatted(backups));
        expire();
        db.execute("BACKUP TABLE events TO File('%s/late')".formatted(backups), "TRUNCATE TABLE events");
        assertThat(db.failure("RESTORE TABLE events FROM File('%s/early')".formatted(backups)))
                .hasMessageContaining("may have them already");
        db.execute("RESTORE TABLE events FROM File('%s/late')".formatted(backups));
        assertUnchanged();
    }

    @Test
    void aBackupHasTheHistory(@TempDir Path backups) {
        expire();
        db.execute(
                "BACKUP ALL TO File('%s/b')".formatted(backups),
                "DROP TABLE daily, events, buyers SYNC",
                "RESTORE ALL FROM File('%s/b')".formatted(backups));
        db.execute("REFRESH MATERIALIZED VIEW daily FULL");
        assertUnchanged();
    }

    @Test
    void rowsThatWereKeptUnderAnEarlierTtlAreNotRestoredASecondTime(@TempDir Path backups) {
        String place = "File('%s/b')".formatted(backups);
        db.execute("BACKUP TABLE events TO " + place);
        expire();
        db.execute("ALTER TABLE events REMOVE TTL", "TRUNCATE TABLE events");
        assertThat(db.failure("RESTORE TABLE events FROM " + place + " SETTINGS allow_different_table_def = 1"))
                .hasMessageContaining("may have them already");
    }

    @Test
    void aHistoryIsRestoredOnlyIntoAnEmptyViewWithItsQuery(@TempDir Path backups) {
        expire();
        String place = "File('%s/b')".formatted(backups);
        String restore = "RESTORE VIEW daily FROM " + place;
        db.execute("BACKUP VIEW daily TO " + place);
        assertThat(db.failure(restore + " SETTINGS allow_non_empty_tables = 1"))
                .hasMessageContaining("has expired rows already");
        db.execute("ALTER MATERIALIZED VIEW daily DELETE EXPIRED WHERE true", restore);
        assertUnchanged();
        db.execute(
                "DROP VIEW daily",
                "CREATE MATERIALIZED VIEW daily " + KEEP + DAILY.replace("sum(amount)", "sum(buyer)"));
        assertThat(db.failure(restore + " SETTINGS allow_different_table_def = 1"))
                .hasMessageContaining("has another query");
    }

    @Test
    void anEmptyTableAndViewAreFilledTogetherThoughRowsAreDue(@TempDir Path backups) {
        expire();
        clock.advance(Duration.ofDays(5));
        String place = "File('%s/b')".formatted(backups);
        db.execute(
                "BACKUP DATABASE default TO " + place,
                "TRUNCATE TABLE events",
                "ALTER MATERIALIZED VIEW daily DELETE EXPIRED WHERE true",
                "RESTORE VIEW daily, TABLE events FROM " + place);
        assertUnchanged();
    }

    @Test
    void undropTellsIfTheViewsColumnsNowMeanOthers() {
        expire();
        db.execute("DROP VIEW daily");
        db.restart();
        assertThat(warningsOf("UNDROP TABLE daily")).noneMatch(warning -> warning.contains("has changed"));
        db.execute(
                "DROP VIEW daily",
                "ALTER TABLE events RENAME COLUMN amount TO spare, RENAME COLUMN buyer TO amount, RENAME COLUMN spare TO buyer");
        assertThat(warningsOf("UNDROP TABLE daily")).anyMatch(warning -> warning.contains("has changed"));
    }

    @Test
    void aViewThatIsRestoredWithItsEmptyTableLacksNothing(@TempDir Path backups) {
        expire();
        String place = "File('%s/b')".formatted(backups);
        db.execute("TRUNCATE TABLE events", "BACKUP DATABASE default TO " + place);
        assertThat(warningsOf("RESTORE DATABASE default AS copy FROM " + place))
                .noneMatch(warning -> warning.contains("without its table's rows"));
    }

    @Test
    void aGroupIsErasedByAKeyThatAssumesNoNull() {
        db.execute("CREATE MATERIALIZED VIEW v " + KEEP
                + "SELECT assumeNotNull(nullIf(buyer, 0)) AS who, count() FROM events GROUP BY who");
        expire();
        db.execute("ALTER MATERIALIZED VIEW v DELETE EXPIRED WHERE who = 2");
        assertThat(db.rows("SELECT * FROM v")).containsExactly("1\t3");
    }

    @Test
    void aNewQueryCannotTakeTheHistoryPastAPolicy() {
        expire();
        db.execute(
                "CREATE USER ann IDENTIFIED BY 'secret'",
                "GRANT SELECT ON events TO ann",
                "GRANT SELECT, ALTER VIEW MODIFY QUERY ON daily TO ann",
                "CREATE ROW POLICY own ON daily USING n = 1 TO ann");
        String modify =
                "ALTER MATERIALIZED VIEW daily MODIFY QUERY " + DAILY.replace("count() AS n", "1 AS n, count() AS m");
        try (Session ann = db.login("ann", "secret")) {
            assertThatThrownBy(() -> ann.execute(modify)).hasMessageContaining("rules out changing its query");
            db.execute("DROP ROW POLICY own ON daily");
            ann.execute(modify);
        }
    }
}
