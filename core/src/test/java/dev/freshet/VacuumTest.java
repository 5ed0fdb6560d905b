package dev.freshet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.access.Login;
import dev.freshet.context.Cancellation;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.session.Instance;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class VacuumTest {
    private static final Plan.Scan SIZES = new Plan.Scan(
            Plan.Scan.UNVERSIONED, "duckdb_tables", Map.of(new Column("rows", Types.INT64), "estimated_size"));

    @Test
    @Timeout(200)
    void deletedRowsLeaveTheDataFileWhileReadsAndWritesGoOn(@TempDir Path folder) {
        try (Instance instance = Instance.open(folder, Map.of(), Clock.systemUTC())) {
            Session session = new Session(instance, Login.OWNER);
            session.execute("CREATE TABLE t ORDER BY n AS SELECT number AS n FROM numbers(600000)");
            long stored;
            try (Snapshot older = instance.store().read(new Cancellation())) {
                session.execute("DELETE FROM t WHERE n >= 10");
                assertThat(storedRows(older)).isGreaterThanOrEqualTo(600_000);
            }

            AtomicBoolean reading = new AtomicBoolean(true);
            CompletableFuture<Void> reads = CompletableFuture.runAsync(() -> {
                Session other = new Session(instance, Login.OWNER);
                while (reading.get()) {
                    other.execute("SELECT sum(number % 7) FROM numbers(5000000), (SELECT max(n) FROM t)");
                }
            });
            long inserted = 0;
            do {
                try (Snapshot reader = instance.store().read(new Cancellation())) {
                    stored = storedRows(reader);
                }
                session.execute("INSERT INTO t VALUES (1)");
                inserted++;
            } while (stored > 300_000);
            reading.set(false);
            reads.join();

            assertThat(session.execute("SELECT count() FROM t")).hasToString((10 + inserted) + "\n");
        }
    }

    /** Deleted ones count until they are reclaimed. */
    private static long storedRows(Snapshot snapshot) {
        return snapshot.transaction().rows(SIZES).stream()
                .mapToLong(row -> (Long) row.get(0))
                .sum();
    }
}
