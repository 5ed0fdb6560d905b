package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Triggered views on system.query_log, with which applications archive it. */
class QueryLogViewsTest {
    private static final String ARCHIVED =
            "SELECT team, type, result_rows, read_bytes, memory_usage FROM archive ORDER BY team";

    private TestDatabase db;

    @BeforeEach
    void start(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE archive (team Int64, type String, result_rows UInt64, read_bytes Nullable(UInt64), memory_usage Int64 DEFAULT -1, micros UInt64) ORDER BY team",
                query(1));
    }

    @AfterEach
    void stop() {
        db.close();
    }

    private static String query(int team) {
        return "SELECT * FROM numbers(3) SETTINGS log_comment = '{\"team\": %d}'".formatted(team);
    }

    private void createView(String security) {
        db.execute(
                "CREATE MATERIALIZED VIEW v TO archive " + security
                        + " AS SELECT JSONExtractInt(log_comment, 'team') AS team, type, result_rows, read_bytes, memory_usage, ProfileEvents['RealTimeMicroseconds'] AS micros FROM system.query_log WHERE type > 1 AND team > 0");
    }

    @Test
    void getsEachLaterEntryOnceAndTheLastOnesAtTheClose() {
        createView("");
        db.execute(query(2), "SYSTEM FLUSH LOGS", "SYSTEM FLUSH LOGS");
        assertThat(db.rows(ARCHIVED)).containsExactly("2\tQueryFinish\t3\t\\N\t-1");
        db.failure(query(3).replace("*", "nonsense"));
        db.restart();
        db.execute(query(4));
        TestDatabase.await("the log's own flush", () -> db.rows(ARCHIVED).size() == 3);
        assertThat(db.rows("SELECT team, type FROM archive WHERE micros > 0 ORDER BY team"))
                .containsExactly("2\tQueryFinish", "3\tExceptionWhileProcessing", "4\tQueryFinish");
        assertThat(db.rows("SELECT message FROM system.warnings")).noneMatch(warning -> warning.contains("never fire"));
    }

    @Test
    void theArchiveIsNeverRebuiltFromWhatIsLeftOfTheLog() {
        createView("");
        db.execute(query(2));
        db.restart();
        db.failure("REFRESH MATERIALIZED VIEW v FULL");
        assertThat(db.rows(ARCHIVED)).hasSize(1);
    }

    @Test
    void stopsWhenItsDefinerMayNoLongerReadTheLog() {
        db.execute(
                "CREATE USER keeper IDENTIFIED BY 'a secret'",
                "GRANT INSERT ON archive TO keeper",
                "GRANT SELECT ON system.query_log TO keeper");
        createView("DEFINER = keeper SQL SECURITY DEFINER");
        db.execute(
                query(2),
                "SYSTEM FLUSH LOGS",
                "REVOKE SELECT ON system.query_log FROM keeper",
                query(3),
                "SYSTEM FLUSH LOGS");
        assertThat(db.rows("SELECT team FROM archive")).containsExactly("2");
    }
}
