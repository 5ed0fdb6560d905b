package dev.freshet;

import static dev.freshet.error.ErrorCode.QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static dev.freshet.error.ErrorCode.TOO_MANY_ROWS_OR_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.testing.AccessTestBase;
import dev.freshet.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** system.processes, system.query_log, KILL QUERY and the limits on statements. */
class ProcessesTest extends AccessTestBase {
    private static final String ENDLESS =
            "SELECT count() FROM numbers(1000000000000) WHERE number % 7 = 9 - number % 2";

    private static CompletableFuture<Result> start(TestDatabase database, Session session, String id) {
        CompletableFuture<Result> running = CompletableFuture.supplyAsync(
                () -> session.request(ENDLESS).queryId(id).fetch(), task -> new Thread(task).start());
        TestDatabase.await(
                "the query",
                () -> database.rows("KILL QUERY WHERE query_id = '%s' TEST".formatted(id))
                                .size()
                        == 1);
        return running;
    }

    @Test
    void usersSeeAndKillOnlyTheirOwnStatements() {
        CompletableFuture<Result> others = start(db, db.newSession(), "others");
        CompletableFuture<Result> own = start(db, db.login("ann", ""), "own");
        assertThat(rows(ann, "SELECT query_id FROM system.processes WHERE query LIKE 'SELECT count%'"))
                .containsExactly("own");

        assertThat(rows(ann, "KILL QUERY WHERE 1 SYNC")).containsExactly("finished\town\tann\t" + ENDLESS);
        assertThatThrownBy(own::join).hasMessageContaining("QUERY_WAS_CANCELLED");
        assertThat(others).isNotDone();

        db.execute("GRANT KILL QUERY ON *.* TO ann");
        ann.execute("KILL QUERY WHERE user = 'default'");
        assertThatThrownBy(others::join).hasMessageContaining("QUERY_WAS_CANCELLED");
    }

    @Test
    void theLogHasEachStatementsOutcome() {
        db.execute("GRANT SELECT, INSERT ON orders TO ann");
        Session.Request insert = ann.request("INSERT INTO orders SELECT * FROM orders");
        insert.fetch();
        ann.execute("SELECT * FROM orders");
        denied(ann, "DROP TABLE orders");
        fails(SYNTAX_ERROR, () -> ann.execute("SELEC 1"));

        db.execute("SYSTEM FLUSH LOGS");

        assertThat(insert.summary().writtenRows()).isEqualTo(3);
        assertThat(
                        db.rows(
                                "SELECT type, query_kind, written_rows, result_rows, exception_code, left(query, 6) FROM system.query_log WHERE user = 'ann'"))
                .containsExactly(
                        "QueryFinish\tInsert\t3\t0\t0\tINSERT",
                        "QueryFinish\tSelect\t0\t6\t0\tSELECT",
                        "ExceptionWhileProcessing\tDrop\t0\t0\t497\tDROP T",
                        "ExceptionBeforeStart\t\t0\t0\t62\tSELEC ");
    }

    @Test
    void theLogIsBounded() {
        IntStream.range(0, 10_500).forEach(i -> ann.execute("SET max_threads = 1"));

        assertThat(db.rows("SELECT count() FROM system.query_log")).containsExactly("10000");
    }

    @Test
    void aLimitIsNamedWhenItIsPassed(@TempDir Path folder) {
        try (TestDatabase small = new TestDatabase(
                folder, Map.of("max_concurrent_queries", "1", "max_query_size", "200", "max_parser_depth", "40"))) {
            Session session = small.newSession();
            byte[] longText = ("SELECT '" + "x".repeat(200) + "'").getBytes(UTF_8);
            assertThat(fails(
                            SYNTAX_ERROR,
                            () -> session.request(new ByteArrayInputStream(longText))
                                    .settings(Map.of("max_query_size", "9999"))
                                    .fetch()))
                    .contains("max_query_size");
            assertThat(small.failure("SELECT 1" + " + 1".repeat(50)).reason()).contains("max_parser_depth");

            CompletableFuture<Result> running =
                    CompletableFuture.supplyAsync(() -> session.execute(ENDLESS), task -> new Thread(task).start());
            TestDatabase.await(
                    "the query",
                    () -> running.isDone()
                            || small.rows("KILL QUERY WHERE 1 TEST").size() == 1);
            assertThat(small.failure("SELECT 1").reason()).contains("max_concurrent_queries");
            small.execute("KILL QUERY WHERE 1 SYNC", "SELECT 1");
        }
    }

    @Test
    void aUserCannotRunOneIdTwice() {
        CompletableFuture<Result> first = start(db, db.login("ann", ""), "once");

        fails(
                QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING,
                () -> ann.request("SELECT 1").queryId("once").fetch());
        assertThat(db.newSession().request("SELECT 1").queryId("once").fetch()).hasToString("1\n");
        ann.request("KILL QUERY WHERE query_id = 'once' SYNC").queryId("once").fetch();

        assertThatThrownBy(first::join).hasMessageContaining("QUERY_WAS_CANCELLED");
        assertThat(ann.request("SELECT 2").queryId("once").fetch()).hasToString("2\n");
    }

    @Test
    void aLongResultFailsOrIsCutOff() {
        db.execute(
                "CREATE MATERIALIZED VIEW v AS SELECT id FROM orders GROUP BY id",
                "REFRESH MATERIALIZED VIEW v",
                "GRANT SELECT ON *.* TO ann");
        ann.execute("SET max_result_rows = 2");

        assertThat(rows(ann, "SELECT * FROM numbers(2)")).containsExactly("0", "1");
        for (String query :
                List.of("SELECT * FROM system.numbers", "SELECT * FROM v", "SELECT * FROM orders FORMAT Parquet")) {
            assertThat(fails(TOO_MANY_ROWS_OR_BYTES, () -> ann.request(query).writeTo(OutputStream.nullOutputStream())))
                    .contains("max_result_rows");
        }
        ann.execute("SET result_overflow_mode = 'break'");
        assertThat(rows(ann, "SELECT toString(id) FROM orders ORDER BY id DESC"))
                .containsExactly("2", "1");
        assertThat(rows(ann, "SELECT number FROM numbers(99999) ORDER BY -number LIMIT 1, 5"))
                .containsExactly("99997", "99996");
        assertThat(rows(ann, "SELECT count() FROM (SELECT * FROM orders)")).containsExactly("3");
    }

    @Test
    void aMistypedOrCommentedStatementLogsNoSecret() {
        fails(SYNTAX_ERROR, () -> db.execute("CREATE LOGIN bob WITH PASSWORD 'hush'"));
        db.execute("DROP /* leaked */ TOKEN IF EXISTS 'hush'");

        assertThat(db.rows("SELECT query FROM system.query_log WHERE query_kind != 'CreateTable'")
                        .toString())
                .contains("leaked")
                .doesNotContain("hush");
    }

    @Test
    void noRequestCanOutlastTheDatabasesTimeLimit(@TempDir Path folder) {
        try (TestDatabase brief = new TestDatabase(folder, Map.of("max_statement_time", "0.05"))) {
            assertThat(brief.failure(ENDLESS + " SETTINGS max_execution_time = 0")
                            .reason())
                    .contains("max_statement_time");
        }
    }
}
