package dev.freshet;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_TEXT;
import static dev.freshet.error.ErrorCode.TIMEOUT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The statements here would run for years, so each test ends only if they are stopped. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CancellationTest {
    private static final String ENDLESS = "SELECT max(number % 7) FROM system.numbers";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute("CREATE TABLE t (n UInt64) ORDER BY ()");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {ENDLESS, "INSERT INTO t " + ENDLESS, "SELECT number FROM system.numbers FORMAT Null"})
    void maxExecutionTimeStopsAStatementAndTheSessionGoesOn(String statement) {
        try (Session session = db.newSession()) {
            assertThatThrownBy(() -> session.request(statement)
                            .settings(Map.of("max_execution_time", "0.2"))
                            .writeTo(OutputStream.nullOutputStream()))
                    .hasMessageEndingWith("(TIMEOUT_EXCEEDED)");

            session.execute("INSERT INTO t VALUES (1)");
            assertThat(session.execute("SELECT n FROM t")).hasToString("1\n");
        }
    }

    @Test
    void aWriterThatHoldsATableHoldsUpNoReaderAndCanBeCancelled() {
        try (Session session = db.newSession()) {
            CompletableFuture<Result> insert =
                    CompletableFuture.supplyAsync(() -> session.execute("INSERT INTO t " + ENDLESS));
            TestDatabase.await("the table to be locked", this::writersTimeOut);

            assertThat(db.rows("SELECT count() FROM t")).containsExactly("0");
            db.stoppedView("v", "AS SELECT count() FROM t");

            TestDatabase.await("the INSERT to end", () -> {
                session.cancel();
                return insert.isDone();
            });
            assertThatThrownBy(insert::join).hasMessageEndingWith("(QUERY_WAS_CANCELLED)");
            session.execute("INSERT INTO t VALUES (1)");
            assertThat(db.rows("SELECT * FROM v")).containsExactly("1");
        }
    }

    @Test
    void anErrorThatOnlySoundsFatalStopsNobodyElse() {
        try (Session session = db.newSession()) {
            CompletableFuture<Result> insert =
                    CompletableFuture.supplyAsync(() -> session.execute("INSERT INTO t " + ENDLESS));
            TestDatabase.await("the table to be locked", this::writersTimeOut);

            assertThat(db.failure("SELECT toInt32('FATAL Error' || toString(number)) FROM numbers(1)")
                            .code())
                    .isEqualTo(CANNOT_PARSE_TEXT);

            assertThat(db.rows("SELECT count() FROM t")).containsExactly("0");
            assertThat(writersTimeOut()).isTrue();
            assertThat(insert).isNotDone();
        }
    }

    private boolean writersTimeOut() {
        try {
            db.execute("DELETE FROM t WHERE 0 SETTINGS max_execution_time = 0.2");
            return false;
        } catch (QueryException failure) {
            return failure.code() == TIMEOUT_EXCEEDED;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SYSTEM STOP VIEW v", "DROP VIEW v"})
    void anEndlessBuildHoldsUpNoWriterAndGivesWay(String statement) {
        startEndlessBuild();

        db.execute("INSERT INTO t VALUES (1)", statement, "DROP VIEW IF EXISTS v");

        assertThat(db.rows("SHOW TABLES")).containsExactly("t");
    }

    @Test
    void closingTheDatabaseStopsWhatIsRunning() {
        startEndlessBuild();
        Session session = db.newSession();
        CompletableFuture<Result> insert =
                CompletableFuture.supplyAsync(() -> session.execute("INSERT INTO t " + ENDLESS));
        TestDatabase.await("the table to be locked", this::writersTimeOut);

        db.restart();

        assertThatThrownBy(insert::join).hasMessageMatching(".*\\((QUERY_WAS_CANCELLED|ABORTED)\\)");
        assertThat(db.rows("SELECT count() FROM t")).containsExactly("0");
    }

    private void startEndlessBuild() {
        db.execute(
                "CREATE MATERIALIZED VIEW v AS SELECT max(number % 7) FROM (SELECT number FROM numbers(1000000000000000000) UNION ALL SELECT n FROM t)");
        TestDatabase.await(
                "the build to start",
                () -> db.value("SELECT state FROM system.materialized_views").equals("Refreshing"));
    }
}
