package dev.freshet.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to a table between two reads of a stream, its consumer gets each row once. */
class StreamConsumptionTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE t (p UInt8, id UInt32) PARTITION BY p ORDER BY id",
                "CREATE TABLE sink AS t",
                "CREATE STREAM s ON TABLE t");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> take(String stream) {
        return db.rows("SELECT * FROM " + stream + " WITH CONSUME");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TABLE sums", "VIEW plain", "VIEW feeder"})
    void aRowThatAMergeFoldsIsGivenAsItWasInserted(String source) {
        db.execute(
                "CREATE TABLE sums (p UInt8, id Int64) ENGINE = SummingMergeTree ORDER BY p",
                "SYSTEM STOP MERGES sums",
                "CREATE VIEW plain AS SELECT * FROM sums WHERE p > 0",
                "CREATE MATERIALIZED VIEW feeder TO sums AS SELECT * FROM t",
                "CREATE STREAM quick ON " + source,
                "CREATE STREAM slow ON " + source,
                "INSERT INTO t VALUES (1, 10)");
        assertThat(take("quick")).containsExactly("1\t10");

        db.execute(
                "INSERT INTO t VALUES (1, 5)",
                "OPTIMIZE TABLE sums",
                "INSERT INTO t VALUES (1, 2)",
                "OPTIMIZE TABLE sums");
        db.restart();

        assertThat(db.rows("SELECT * FROM sums")).containsExactly("1\t17");
        assertThat(take("quick")).containsExactlyInAnyOrder("1\t5", "1\t2");
        assertThat(take("slow")).containsExactlyInAnyOrder("1\t10", "1\t5", "1\t2");
        db.execute("INSERT INTO sums VALUES (1, -17)", "OPTIMIZE TABLE sums");
        assertThat(take("slow")).containsExactly("1\t-17");
        assertThat(take("slow")).isEmpty();
    }

    @Test
    void soIsOneThatCancelsAnother() {
        db.execute(
                "CREATE TABLE states (k UInt8, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY k",
                "INSERT INTO states VALUES (1, 1)",
                "CREATE STREAM c ON TABLE states",
                "INSERT INTO states VALUES (1, -1)",
                "OPTIMIZE TABLE states",
                "ALTER TABLE states ADD COLUMN note String DEFAULT toString(k)");

        assertThat(take("c")).containsExactly("1\t-1\t1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ReplacingMergeTree", "SummingMergeTree", "CollapsingMergeTree(n)"})
    void theRowsOfADeletedKeyAreNotGivenThoughTheyHadMerged(String engine) {
        db.execute(
                "CREATE TABLE m (k UInt8, n Int8) ENGINE = " + engine + " PARTITION BY k ORDER BY k",
                "CREATE STREAM parts ON TABLE m",
                "INSERT INTO m SELECT number, 1 FROM numbers(5)",
                "INSERT INTO m VALUES (0, 1), (1, 1), (2, 1), (3, -1), (4, 1)",
                "OPTIMIZE TABLE m FINAL",
                "DELETE FROM m WHERE k IN (1, 3)",
                "ALTER TABLE m DROP PARTITION 2",
                "ALTER TABLE m MODIFY TTL toDate('2001-01-01') + k WHERE k = 4");

        assertThat(take("parts")).containsExactly("0\t1", "0\t1");
    }

    @Test
    void thePartsOfAMergedRowStayWhileItDoes() {
        db.execute(
                "CREATE TABLE sums (k UInt8, n Int64) ENGINE = SummingMergeTree ORDER BY k",
                "SYSTEM STOP MERGES sums",
                "CREATE STREAM parts ON TABLE sums",
                "INSERT INTO sums VALUES (1, 10), (2, 1)",
                "INSERT INTO sums VALUES (1, 5), (2, 2)",
                "OPTIMIZE TABLE sums",
                "INSERT INTO sums VALUES (1, 10), (2, 7)",
                "DELETE FROM sums WHERE n IN (10, 3)");

        assertThat(take("parts")).containsExactlyInAnyOrder("1\t10", "1\t5", "2\t7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DETACH ACKNOWLEDGE ATTACH",
                "DETACH ATTACH ACKNOWLEDGE",
                "DETACH ATTACH DETACH ACKNOWLEDGE ATTACH",
                "DETACH ATTACH DETACH ATTACH ACKNOWLEDGE"
            })
    void aReceiptCoversRowsThatWereDetachedAfterItsRead(String steps) {
        db.execute("INSERT INTO t VALUES (1, 1)");
        Object receipt = db.value("SELECT change$receipt FROM s WITH RECEIPT");
        db.execute("INSERT INTO t VALUES (1, 2)");

        for (String step : steps.split(" ", -1)) {
            db.execute(
                    step.equals("ACKNOWLEDGE")
                            ? "ALTER STREAM s ACKNOWLEDGE '" + receipt + "'"
                            : "ALTER TABLE t " + step + " PARTITION 1");
            db.restart();
        }

        assertThat(take("s")).containsExactly("1\t2");
    }

    @Test
    void aManagedViewThatCouldNotShowSuchRowsIsRefused() {
        db.execute(
                "CREATE TABLE sums (k UInt8, n Int64) ENGINE = SummingMergeTree ORDER BY k",
                "CREATE MATERIALIZED VIEW copy AS SELECT * FROM sums",
                "CREATE MATERIALIZED VIEW merged AS SELECT * FROM sums FINAL",
                "CREATE STREAM keys ON VIEW merged");

        assertThat(db.failure("CREATE STREAM c ON VIEW copy")).hasMessageContaining("folds into older ones");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM s WITH CONSUME LIMIT 2",
                "SELECT * FROM s WITH RECEIPT LIMIT 2",
                "SELECT * FROM s WITH CONSUME LIMIT 1 BY id % 2",
                "SELECT * FROM s WITH CONSUME LIMIT 1 BY id % 2 LIMIT 5",
                "SELECT * FROM s WITH CONSUME LIMIT 20 OFFSET 1",
                "SELECT * FROM s WITH CONSUME ORDER BY id LIMIT 2 WITH TIES",
                "SELECT count() FROM (SELECT * FROM s WITH CONSUME LIMIT 2)",
                "SELECT * FROM (SELECT * FROM s WITH CONSUME UNION ALL SELECT * FROM sink) LIMIT 2",
                "SELECT * FROM s WITH CONSUME SETTINGS max_result_rows = 2, result_overflow_mode = 'break'",
                "INSERT INTO sink SELECT * FROM s LIMIT 2",
                "CREATE TABLE copy AS SELECT * FROM s LIMIT 2"
            })
    void aResultThatIsCutShortConsumesNothing(String statement) {
        db.execute("INSERT INTO t SELECT 1, number FROM numbers(10)");

        assertThat(db.failure(statement).reason()).containsAnyOf("LIMIT would leave out", "max_result_rows");

        assertThat(db.rows("SELECT * FROM s LIMIT 2")).hasSize(2);
        assertThat(db.rows("SELECT * FROM s WITH CONSUME WHERE p IN (SELECT p FROM t LIMIT 1) LIMIT 10"))
                .hasSize(10);
        assertThat(take("s")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TABLE t", "TABLE t APPEND_ONLY = false", "VIEW plain", "VIEW managed"})
    void aReceiptConsumesJustWhatItsReadGave(String source) {
        db.execute("CREATE VIEW plain AS SELECT * FROM t");
        db.stoppedView("managed", "AS SELECT * FROM t");
        db.execute("CREATE STREAM r ON " + source, "INSERT INTO t VALUES (1, 1)");
        String first = (String) db.value("SELECT change$receipt FROM r WITH RECEIPT WHERE id = 1");
        db.execute("INSERT INTO t VALUES (1, 2)");
        String second = (String) db.value("SELECT any(change$receipt) FROM r WITH RECEIPT HAVING count() = 2");
        db.execute("INSERT INTO t VALUES (1, 3)");
        db.restart();

        db.execute("ALTER STREAM r ACKNOWLEDGE '" + first + "'");
        assertThat(db.rows("SELECT id FROM r")).containsExactlyInAnyOrder("2", "3");
        try (Session session = db.newSession()) {
            session.request("ALTER STREAM r ACKNOWLEDGE {receipt:String}")
                    .parameter("receipt", second)
                    .fetch();
        }
        db.execute("ALTER STREAM r ACKNOWLEDGE '" + first + "'");
        assertThat(db.rows("SELECT * FROM r WITH RECEIPT")).containsExactly("1\t3");

        assertThat(db.failure("ALTER STREAM s ACKNOWLEDGE '" + second + "'")).hasMessageContaining("not from stream");
        assertThat(db.failure("ALTER STREAM r ACKNOWLEDGE '1" + second + "'")).hasMessageContaining("is none");
    }

    @Test
    void aChangeAfterTheReadIsShownAgainstWhatWasRead() {
        db.execute("CREATE STREAM r ON TABLE t APPEND_ONLY = false", "INSERT INTO t VALUES (1, 1)");
        Object receipt = db.value("SELECT change$receipt FROM r WITH RECEIPT");

        db.execute("DELETE FROM t WHERE 1", "ALTER STREAM r ACKNOWLEDGE '" + receipt + "'");

        assertThat(db.rows("SELECT change$action, id FROM r")).containsExactly("DELETE\t1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TABLE t", "VIEW plain"})
    void aPartitionThatComesBackGoesToThoseWhoMissedIt(String source) {
        db.execute("CREATE VIEW plain AS SELECT * FROM t");
        Stream.of("early", "meanwhile", "late").forEach(name -> db.execute("CREATE STREAM " + name + " ON " + source));
        db.execute("INSERT INTO t VALUES (1, 1)");
        take("early");
        db.execute("INSERT INTO t VALUES (1, 2), (2, 9)", "ALTER TABLE t DETACH PARTITION 1");
        assertThat(take("meanwhile")).containsExactly("2\t9");

        db.execute("ALTER TABLE t ATTACH PARTITION 1", "ALTER TABLE t DETACH PARTITION 1");
        db.restart();
        db.execute("ALTER TABLE t ATTACH PARTITION 1", "CREATE STREAM twin ON " + source + " AT (STREAM => early)");

        assertThat(take("early")).containsExactlyInAnyOrder("1\t2", "2\t9");
        assertThat(take("twin")).containsExactlyInAnyOrder("1\t2", "2\t9");
        assertThat(take("meanwhile")).containsExactlyInAnyOrder("1\t1", "1\t2");
        assertThat(take("late")).containsExactlyInAnyOrder("1\t1", "1\t2", "2\t9");
        assertThat(db.rows("SELECT count() FROM t")).containsExactly("3");
    }

    @Test
    void aReplacedPartitionOfAMergingTableKeepsItsOrder() {
        db.execute(
                "CREATE TABLE latest (k UInt8, v UInt8) ENGINE = ReplacingMergeTree ORDER BY k",
                "CREATE TABLE staged AS latest",
                "SYSTEM STOP MERGES",
                "INSERT INTO latest VALUES (1, 1), (2, 2)",
                "CREATE STREAM l ON TABLE latest",
                "INSERT INTO staged VALUES (1, 7), (2, 2)",
                "INSERT INTO staged VALUES (1, 1)",
                "ALTER TABLE latest REPLACE PARTITION tuple() FROM staged");

        assertThat(db.rows("SELECT * FROM latest FINAL ORDER BY k")).containsExactly("1\t1", "2\t2");
        assertThat(take("l")).containsExactly("1\t7", "1\t1");
    }

    @Test
    void aMergedRowThatComesBackIsNotAddedToItsParts() {
        db.execute(
                "CREATE TABLE sums (p UInt8, n Int64) ENGINE = SummingMergeTree ORDER BY p",
                "CREATE STREAM parts ON TABLE sums",
                "INSERT INTO sums VALUES (1, 10), (2, 1)",
                "INSERT INTO sums VALUES (1, 5)",
                "OPTIMIZE TABLE sums",
                "ALTER TABLE sums DETACH PARTITION tuple()",
                "ALTER TABLE sums ATTACH PARTITION tuple()");

        assertThat(take("parts")).containsExactlyInAnyOrder("1\t10", "1\t5", "2\t1");
    }
}
