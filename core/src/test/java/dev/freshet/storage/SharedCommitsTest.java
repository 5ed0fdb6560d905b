package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small INSERTs that wait for the same table commit together, and each still has its own outcome. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SharedCommitsTest {
    private TestDatabase db;
    private Session holder;
    private CompletableFuture<Result> holding;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE t (id UInt32, n Int32, CONSTRAINT positive CHECK n >= 0) ORDER BY id SETTINGS non_replicated_deduplication_window = 100",
                "CREATE TABLE blocks (rows UInt64, share Int32) ORDER BY ()",
                "CREATE MATERIALIZED VIEW each TO blocks AS SELECT count() AS rows, intDiv(100, min(n)) AS share FROM t");
        db.stoppedView("total", "AS SELECT count() AS c, sum(n) AS s FROM t");
        assertThat(db.rows("SELECT * FROM total")).containsExactly("0\t0");

        // An endless INSERT holds the table, so that the test's statements line up behind it.
        holder = db.newSession();
        holding = start(holder, "INSERT INTO t SELECT max(number % 7), 1 FROM system.numbers");
        TestDatabase.await("the table to be locked", () -> {
            try {
                db.execute("TRUNCATE TABLE t SETTINGS max_execution_time = 0.1");
                return false;
            } catch (QueryException failure) {
                return true;
            }
        });
    }

    @AfterEach
    void close() {
        db.close();
    }

    private static CompletableFuture<Result> start(Session session, String sql) {
        return CompletableFuture.supplyAsync(() -> session.execute(sql), task -> new Thread(task).start());
    }

    /** Starts the INSERT, and returns once it waits. */
    private CompletableFuture<Result> lineUp(Session session, String sql) {
        CompletableFuture<Thread> waiter = new CompletableFuture<>();
        CompletableFuture<Result> result = CompletableFuture.supplyAsync(
                () -> session.request(sql)
                        .onWait(() -> waiter.complete(Thread.currentThread()))
                        .fetch(),
                task -> new Thread(task).start());
        TestDatabase.await("the INSERT to wait", () -> waiter.join().getState() == Thread.State.TIMED_WAITING);
        return result;
    }

    private List<CompletableFuture<Result>> lineUp(String... statements) {
        return Stream.of(statements).map(sql -> lineUp(db.newSession(), sql)).toList();
    }

    /** Frees the table, and gives each statement's outcome. */
    private List<String> release(List<CompletableFuture<Result>> inserts) {
        holder.cancel();
        assertThatThrownBy(holding::join).hasMessageContaining("QUERY_WAS_CANCELLED");
        return inserts.stream()
                .map(insert -> insert.handle((result, failure) -> failure == null
                                ? "ok"
                                : QueryException.of(failure.getCause()).code().name())
                        .join())
                .toList();
    }

    private void assertStored(String... ids) {
        for (int opening = 0; opening < 2; opening++) {
            assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly(ids);
            db.assertEqualsQuery("total", "SELECT count(), sum(n) FROM t");
            db.restart();
        }
    }

    @Test
    void eachIsABlockOfItsOwnForTriggeredViews() {
        assertThat(release(lineUp(
                        "INSERT INTO t VALUES (1, 10)",
                        "INSERT INTO t VALUES (2, 20), (3, 25)",
                        "INSERT INTO t FORMAT CSV 4,50")))
                .containsOnly("ok");

        assertThat(db.events("SharedInsert")).isEqualTo(3);
        assertThat(db.rows("SELECT * FROM blocks ORDER BY share")).containsExactly("1\t2", "2\t5", "1\t10");
        assertThat(db.rows("SELECT uniqExact(_block_number) FROM t")).containsExactly("3");
        assertStored("1", "2", "3", "4");
    }

    @Test
    void aBadRowFailsOnlyItsOwnStatement() {
        assertThat(release(lineUp(
                        "INSERT INTO t VALUES (1, 10)",
                        "INSERT INTO t VALUES (2, 1), (3, -1)",
                        "INSERT INTO t VALUES (4, 0)",
                        "INSERT INTO t VALUES (5, 'five')",
                        "INSERT INTO t VALUES (6, 20)")))
                .containsExactly("ok", "VIOLATED_CONSTRAINT", "ILLEGAL_DIVISION", "CANNOT_PARSE_TEXT", "ok");

        assertThat(db.rows("SELECT share FROM blocks ORDER BY share")).containsExactly("5", "10");
        assertStored("1", "6");
    }

    @Test
    void aRetryIsDroppedEvenInTheCommitOfTheOriginal() {
        String withToken = "INSERT INTO t SETTINGS insert_deduplication_token = 'once' VALUES (%d, 1)";
        assertThat(release(lineUp(
                        "INSERT INTO t VALUES (1, 10)",
                        withToken.formatted(2),
                        "INSERT INTO t VALUES (1, 10)",
                        withToken.formatted(3))))
                .containsOnly("ok");

        assertThat(db.events("SharedInsert")).isEqualTo(4);
        assertThat(db.rows("SELECT count() FROM blocks")).containsExactly("2");
        assertStored("1", "2");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aCancelStopsOnlyItsOwnStatement(int cancelled) {
        List<Session> sessions = Stream.generate(db::newSession).limit(4).toList();
        List<CompletableFuture<Result>> inserts = IntStream.rangeClosed(1, 4)
                .mapToObj(id -> lineUp(sessions.get(id - 1), "INSERT INTO t VALUES (%d, 1)".formatted(id)))
                .toList();

        sessions.get(cancelled - 1).cancel();
        assertThatThrownBy(inserts.get(cancelled - 1)::join).hasMessageContaining("QUERY_WAS_CANCELLED");

        assertThat(release(inserts)).containsOnlyOnce("QUERY_WAS_CANCELLED");
        assertThat(db.events("SharedInsert")).isEqualTo(3);
        assertStored(Integer.toString(3 - cancelled), "3", "4");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aCancelIsHeededWhileAnotherStatementOfTheCommitIsSlow(int cancelled) {
        List<Session> sessions = Stream.generate(db::newSession).limit(3).toList();
        List<CompletableFuture<Result>> inserts = List.of(
                lineUp(sessions.get(0), "INSERT INTO t VALUES (0, 1)"),
                lineUp(sessions.get(1), "INSERT INTO t VALUES (1, (SELECT max(number % 7) FROM system.numbers))"),
                lineUp(sessions.get(2), "INSERT INTO t VALUES (2, 1)"));
        release(List.of());
        // The leader takes the whole line as soon as it has the lock.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));

        sessions.get(cancelled).cancel();

        try {
            assertThatThrownBy(() -> inserts.get(cancelled).get(30, TimeUnit.SECONDS))
                    .hasMessageContaining("QUERY_WAS_CANCELLED");
        } finally {
            sessions.get(1).cancel();
        }
        inserts.get(2 - cancelled).join();
        assertThatThrownBy(inserts.get(1)::join).hasMessageContaining("QUERY_WAS_CANCELLED");
        assertStored(Integer.toString(2 - cancelled));
    }

    @Test
    void eachKeepsItsOwnUserAndDefaults() {
        db.execute("CREATE USER ann IDENTIFIED WITH no_password", "GRANT INSERT ON t TO ann");
        List<CompletableFuture<Result>> inserts = List.of(
                lineUp(db.newSession(), "INSERT INTO t VALUES (1, length(currentUser()))"),
                lineUp(db.login("ann", ""), "INSERT INTO t VALUES (2, length(currentUser()))"),
                lineUp(db.login("ann", ""), "INSERT INTO t VALUES (3, (SELECT count() + 1 FROM blocks))"));

        assertThat(release(inserts)).containsExactly("ok", "ok", "ACCESS_DENIED");
        assertThat(db.rows("SELECT * FROM t ORDER BY id")).containsExactly("1\t7", "2\t3");
    }
}
