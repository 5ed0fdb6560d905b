package dev.freshet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.access.Login;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.context.Cancellation;
import dev.freshet.session.Instance;
import dev.freshet.storage.commit.Write;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Background work outlives an Error, a long write holds up no other table's, and writers take their turns in order. */
class BackgroundFaultsTest {
    /** Raises an Error wherever a method of the given class asks for the time. */
    private static final class BrokenClock extends Clock {
        volatile String brokenIn = "";
        final AtomicLong failures = new AtomicLong();

        @Override
        public Instant instant() {
            if (StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getClassName().endsWith("." + brokenIn)))) {
                failures.incrementAndGet();
                throw new NoClassDefFoundError("a missing class");
            }
            return Instant.now();
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    }

    private final BrokenClock clock = new BrokenClock();
    private Instance instance;
    private Session session;

    @BeforeEach
    void open(@TempDir Path folder) {
        instance = Instance.open(folder, Map.of(), clock);
        session = new Session(instance, Login.OWNER);
        execute("CREATE TABLE t ORDER BY n AS SELECT 1 AS n");
    }

    @AfterEach
    void close() {
        instance.close();
    }

    private void execute(String... statements) {
        Stream.of(statements).forEach(session::execute);
    }

    private void await(String query, String expected) {
        TestDatabase.await(query, () -> session.execute(query).toString().contains(expected));
    }

    private Write lock(String table, Cancellation cancellation) {
        return instance.store().write(schema -> List.of(schema.get(new QualifiedName("default", table))), cancellation);
    }

    @Test
    void anErrorFailsARunAndLeavesItsViewFree() {
        clock.brokenIn = "RunInputs";
        execute("CREATE MATERIALIZED VIEW v REFRESH EVERY 1 YEAR ENGINE = Memory AS SELECT n FROM t");
        await("SELECT exception FROM system.view_refreshes", "a missing class");

        clock.brokenIn = "";
        execute("REFRESH MATERIALIZED VIEW v");

        assertThat(session.execute("SELECT * FROM v")).hasToString("1\n");
    }

    @Test
    void anErrorFailsAManagedViewsRefresh() {
        clock.brokenIn = "StageWriter";
        execute("CREATE MATERIALIZED VIEW v AS SELECT n FROM t");
        await("SELECT last_error FROM system.materialized_views", "a missing class");
        await("SELECT exception FROM system.view_refresh_log", "a missing class");

        clock.brokenIn = "";

        await("SELECT state FROM system.materialized_views", "Current");
    }

    @Test
    void anErrorEndsNoTask() {
        clock.brokenIn = "ManagedViewScheduler";
        execute("CREATE MATERIALIZED VIEW v AS SELECT n FROM t");
        TestDatabase.await("the error", () -> clock.failures.get() > 0);
        clock.brokenIn = "";

        await("SELECT state FROM system.materialized_views", "Current");
    }

    @Test
    void aStatementThatFailsAfterItsCommitSucceeds() {
        execute("CREATE MATERIALIZED VIEW v REFRESH EVERY 1 YEAR APPEND ENGINE = Memory EMPTY AS SELECT n FROM t");
        clock.brokenIn = "RefreshableViewHandler";

        // The handler goes on to wake the scheduler, which asks for the time.
        execute("ALTER TABLE v MODIFY REFRESH EVERY 2 YEAR APPEND");

        assertThat(clock.failures).hasPositiveValue();
        assertThat(session.execute("SHOW CREATE v").toString()).contains("2 YEAR");
    }

    @Test
    void aLongWriteHoldsUpNeitherCleaningNorMergingOfOtherTables() {
        for (String table : List.of("a", "b")) {
            execute(
                    "CREATE TABLE " + table
                            + " (k UInt8, n UInt8) ENGINE = SummingMergeTree ORDER BY k SETTINGS change_retention = 2",
                    "CREATE STREAM of_%1$s ON TABLE %1$s APPEND_ONLY = false".formatted(table),
                    "INSERT INTO " + table + " VALUES (1, 1), (2, 2)",
                    "INSERT INTO " + table + " VALUES (1, 1)",
                    "DELETE FROM " + table + " WHERE k = 2");
        }
        Write longWrite = lock("a", new Cancellation());
        try (longWrite) {
            await("SELECT name FROM system.streams WHERE invalid_reason != ''", "of_b");
            await("SELECT n FROM b", "2");
        }
    }

    @Test
    void writersGetALockInTheOrderOfTheirAsking() throws InterruptedException {
        List<Integer> order = new CopyOnWriteArrayList<>();
        List<Thread> writers = new ArrayList<>();
        Write first = lock("t", new Cancellation());
        try (first) {
            for (int i = 0; i < 8; i++) {
                int number = i;
                Thread writer = new Thread(() -> {
                    Write own = lock("t", new Cancellation());
                    try (own) {
                        order.add(number);
                    }
                });
                writers.add(writer);
                writer.start();
                TestDatabase.await("a writer to wait", () -> writer.getState() == Thread.State.TIMED_WAITING);
            }
        }
        for (Thread writer : writers) {
            writer.join();
        }

        assertThat(order).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    }
}
