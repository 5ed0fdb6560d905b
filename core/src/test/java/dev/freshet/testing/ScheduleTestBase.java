package dev.freshet.testing;

import static dev.freshet.error.ErrorCode.REFRESH_FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A database on a frozen clock, with a table of orders. SYSTEM WAIT VIEW looks at the clock, so no test need sleep. */
public abstract class ScheduleTestBase {
    public static final String TOTALS = "AS SELECT shop, sum(cents) AS total FROM orders GROUP BY shop";

    /** Runs until it is cancelled, while the table {@code brake} has a row. */
    public static final String SLOW =
            "AS SELECT count() AS n FROM brake, numbers(100000000000) WHERE number % 7 + x != 100";

    public final FrozenClock clock = new FrozenClock("2026-03-10T10:20:00Z");
    public TestDatabase db;

    @BeforeEach
    protected void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of(), clock);
        db.execute(
                "CREATE TABLE orders (id UInt32, day Date, shop String, cents Int32) ORDER BY id",
                "INSERT INTO orders SELECT number, toDate('2026-03-10') - number % 20, if(number < 60, 'a', 'b'), 10 FROM numbers(100)",
                "CREATE TABLE brake (x UInt8) ORDER BY x");
    }

    @AfterEach
    protected void close() {
        db.close();
    }

    protected void create(String view, String definition) {
        db.execute("CREATE MATERIALIZED VIEW " + view + " REFRESH " + definition, "SYSTEM WAIT VIEW " + view);
    }

    /** Moves the clock on, and waits for the runs that this makes due. */
    protected void passHours(int hours, String... views) {
        clock.advance(Duration.ofHours(hours));
        Stream.of(views).forEach(view -> db.execute("SYSTEM WAIT VIEW " + view));
    }

    protected String failedRun(String view) {
        QueryException failure = db.failure("SYSTEM WAIT VIEW " + view);
        assertThat(failure.code()).isEqualTo(REFRESH_FAILED);
        return failure.reason();
    }

    protected String status(String view, String columns) {
        return db.rows("SELECT %s FROM system.view_refreshes WHERE view = '%s'".formatted(columns, view))
                .get(0);
    }

    protected List<String> alerts() {
        return db.rows("SELECT view, alert FROM system.view_alerts ORDER BY ALL");
    }

    protected List<String> all(String view) {
        return db.rows("SELECT * FROM " + view + " ORDER BY ALL");
    }

    protected String lastRun(String view, String columns) {
        return db.rows("SELECT %s FROM system.view_refresh_log WHERE view = '%s' ORDER BY start_time DESC LIMIT 1"
                        .formatted(columns, view))
                .get(0);
    }

    protected void awaitRetriesSpent(String view) {
        TestDatabase.await(view + " to give up", () -> status(view, "retry").equals("3"));
    }

    protected void awaitRunning(String view) {
        TestDatabase.await(view + " to run", () -> status(view, "status").equals("Running"));
    }
}
