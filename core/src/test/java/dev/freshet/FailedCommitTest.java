package dev.freshet;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.access.Login;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Faults;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.session.Instance;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB reports a failed checkpoint, and other trouble, as a failed commit. The database reopens if need be, and tells the writer the truth. */
class FailedCommitTest {
    @TempDir
    Path folder;

    private Instance instance;
    private Session session;

    @BeforeEach
    void open() {
        instance = Instance.open(folder, Map.of(), Clock.systemUTC());
        session = new Session(instance, Login.OWNER);
        Stream.of(
                        "CREATE TABLE t ORDER BY n AS SELECT 1 AS n",
                        "CREATE MATERIALIZED VIEW v AS SELECT sum(n) FROM t",
                        "SYSTEM STOP VIEW v",
                        "REFRESH MATERIALIZED VIEW v")
                .forEach(session::execute);
    }

    @AfterEach
    void close() {
        instance.close();
    }

    private void failNextCheckpoint(boolean afterLogging) {
        try (Snapshot snapshot = instance.store().read(new Cancellation())) {
            Faults.failNextCheckpoint(snapshot.transaction(), afterLogging);
        }
    }

    @Test
    void aCommitThatReachedTheDiskSucceeds() {
        failNextCheckpoint(true);

        session.execute("INSERT INTO t VALUES (10)");

        session.execute("INSERT INTO t VALUES (100)");
        assertThat(session.execute("SELECT * FROM v")).hasToString("111\n");
    }

    @Test
    void oneThatDidNotFailsAndLeavesNothing() {
        failNextCheckpoint(false);

        assertThatThrownBy(() -> session.execute("INSERT INTO t VALUES (10)")).isInstanceOf(QueryException.class);

        session.execute("INSERT INTO t VALUES (100)");
        assertThat(session.execute("SELECT * FROM v")).hasToString("101\n");
    }

    @Test
    void aCommitThatTookEffectSucceedsThoughDuckDbGoesOn() {
        try (Write write = instance.store().write(schema -> List.of(), new Cancellation())) {
            write.change(state -> state.withSchema(state.schema().withDatabase("other")));
            Faults.failAfterCommit(write.transaction());

            write.commit();
        }

        session.execute("CREATE TABLE other.t ORDER BY n AS SELECT 1 AS n");
        session.execute("INSERT INTO t VALUES (100)");
        assertThat(session.execute("SELECT * FROM v")).hasToString("101\n");
    }

    /** The janitor, merges and a Kafka consumer each have one cancellation for their whole life. */
    @Test
    void reopeningEndsOtherTransactionsButNotTheWorkThatBeganThem() {
        Cancellation lifelong = new Cancellation();
        try (Snapshot bystander = instance.store().read(lifelong)) {
            failNextCheckpoint(true);
            session.execute("INSERT INTO t VALUES (10)");

            assertThatThrownBy(() -> bystander.transaction().hasTable("journal"))
                    .hasMessageEndingWith("(ABORTED)");
        }

        try (Snapshot next = instance.store().read(lifelong)) {
            assertThat(next.transaction().hasTable("journal")).isTrue();
        }
    }

    /** Whether the statement succeeds with that much memory. */
    private boolean fitsIn(long bytes, String statement) {
        try (Snapshot snapshot = instance.store().read(new Cancellation())) {
            Faults.leaveMemory(snapshot.transaction(), bytes);
        }
        try {
            session.execute(statement);
            return true;
        } catch (QueryException failure) {
            assertThat(failure.code()).isIn(MEMORY_LIMIT_EXCEEDED, NOT_ENOUGH_SPACE, ABORTED);
            return false;
        } finally {
            try (Snapshot snapshot = instance.store().read(new Cancellation())) {
                Faults.restoreMemory(snapshot.transaction());
            }
        }
    }

    @Test
    void anInsertThatRanOutOfMemoryAtAnyPointLeavesNoValuesForTheNext() {
        session.execute("CREATE TABLE u (n UInt64) ORDER BY tuple()");
        long failures = 0;
        while (!fitsIn((failures + 1) << 20, "INSERT INTO u SELECT 7 FROM numbers(100000)")) {
            session.execute("INSERT INTO u VALUES (1)");
            assertThat(session.execute("SELECT sum(n) FROM u")).hasToString(++failures + "\n");
        }

        assertThat(failures).isPositive();
        assertThat(session.execute("SELECT sum(n) FROM u")).hasToString(700_000 + failures + "\n");
    }

    @Test
    void aTableThatAFailedStatementStillClaimsIsFreedByAReopening() {
        session.execute("CREATE TABLE u ORDER BY tuple() AS SELECT 1 AS n");
        try (Snapshot claimant = instance.store().read(new Cancellation())) {
            Plan.Scan scan = ((TableDefinition) claimant.schema().get(new QualifiedName("default", "u"))).scan();
            Faults.claim(claimant.transaction(), scan.table());

            assertThatThrownBy(() -> session.execute("DROP TABLE u SYNC")).hasMessageEndingWith("(ABORTED)");

            session.execute("DROP TABLE u SYNC");
        }
        assertThat(session.execute("EXISTS u")).hasToString("0\n");
    }

    @Test
    void rowsThatAFailedDeleteStillClaimsAreFreedByAReopening() {
        session.execute("CREATE TABLE u ORDER BY tuple() AS SELECT number AS n FROM numbers(100000)");
        try (Snapshot claimant = instance.store().read(new Cancellation())) {
            Plan.Scan scan = ((TableDefinition) claimant.schema().get(new QualifiedName("default", "u"))).scan();
            claimant.transaction().delete(scan, Expressions.TRUE);

            assertThatThrownBy(() -> session.execute("DELETE FROM u WHERE n > 0"))
                    .hasMessageEndingWith("(ABORTED)");

            session.execute("DELETE FROM u WHERE n > 0");
        }
        assertThat(session.execute("SELECT count() FROM u")).hasToString("1\n");
    }

    @Test
    void aCommitThatEndsInAnErrorSucceeds() {
        try (Write write = instance.store().write(schema -> List.of(), new Cancellation())) {
            write.change(state -> state.withSchema(state.schema().withDatabase("other")));
            write.transaction().atEnd(() -> {
                throw new NoClassDefFoundError();
            });
            write.afterCommit(() -> {
                throw new IllegalStateException();
            });

            write.commit();
        }

        assertThat(session.execute("EXISTS DATABASE other")).hasToString("1\n");
    }
}
