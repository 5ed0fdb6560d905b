package dev.freshet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.access.Login;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.Faults;
import dev.freshet.error.QueryException;
import dev.freshet.statement.Instance;
import dev.freshet.storage.Snapshot;
import dev.freshet.storage.Write;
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

    @Test
    void aCommitThatWasRolledBackDisturbsNoReader() {
        try (Snapshot reader = instance.store().read(new Cancellation())) {
            Faults.refuseCommits(reader.transaction(), true);

            assertThatThrownBy(() -> session.execute("INSERT INTO t VALUES (10)"))
                    .isInstanceOf(QueryException.class);

            Faults.refuseCommits(reader.transaction(), false);
        }
        session.execute("INSERT INTO t VALUES (100)");
        assertThat(session.execute("SELECT * FROM v")).hasToString("101\n");
    }
}
