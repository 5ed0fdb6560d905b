package dev.freshet.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.freshet.Freshet;
import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A database on disk with one session, driven through the public API. Rows come back as TabSeparated lines. */
public final class TestDatabase implements AutoCloseable {
    /** Only a failing test waits this long. */
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Path folder;
    private final Map<String, String> settings;
    private final Clock clock;
    private Freshet freshet;
    private Session session;

    public TestDatabase(Path folder) {
        this(folder, Map.of());
    }

    public TestDatabase(Path folder, Map<String, String> settings) {
        this(folder, settings, Clock.systemUTC());
    }

    public TestDatabase(Path folder, Map<String, String> settings, Clock clock) {
        this.clock = clock;
        this.folder = folder;
        this.settings = settings;
        freshet = Freshet.open(folder, settings, clock);
        session = freshet.session();
    }

    public Session newSession() {
        return freshet.session();
    }

    public Session login(String user, String secret) {
        return login(user, secret, InetAddress.getLoopbackAddress());
    }

    public Session login(String user, String secret, InetAddress from) {
        return freshet.session(freshet.login(user, secret, from));
    }

    public void execute(String... statements) {
        for (String statement : statements) {
            session.execute(statement);
        }
    }

    public List<String> rows(String query) {
        return session.execute(query).toString().lines().toList();
    }

    /** The only value of the only row. */
    public Object value(String query) {
        Result result = session.execute(query);
        assertThat(result.rows()).as(query).hasSize(1);
        assertThat(result.columnNames()).as(query).hasSize(1);
        return result.get(0, 0);
    }

    public QueryException failure(String statement) {
        return assertThatExceptionOfType(QueryException.class)
                .as(statement)
                .isThrownBy(() -> session.execute(statement))
                .actual();
    }

    /** Creates a managed view that is built, and from then on changes only when the test refreshes it. */
    public void stoppedView(String name, String definition) {
        execute(
                "CREATE MATERIALIZED VIEW " + name + " " + definition,
                "SYSTEM STOP VIEW " + name,
                "REFRESH MATERIALIZED VIEW " + name);
    }

    /** How the view would be read, such as {@code Live (the view is not built yet)}. */
    public String readPath(String view) {
        String line = (String) session.execute("EXPLAIN SELECT * FROM " + view).get(0, 0);
        return line.substring(line.indexOf(": ") + 2);
    }

    /** Which engine runs a query on views, such as {@code memory}. It is empty if the query reads no view. */
    public String engine(String query) {
        return rows("EXPLAIN " + query).stream()
                .filter(line -> line.startsWith("Engine: "))
                .map(line -> line.substring("Engine: ".length()))
                .findFirst()
                .orElse("");
    }

    /** A counter of system.events. */
    public long events(String name) {
        return ((Number) value("SELECT value FROM system.events WHERE event = '" + name + "'")).longValue();
    }

    /** Refreshes the view, and returns what the log says of it, such as {@code Full (FULL was asked for)}. */
    public String refresh(String view) {
        execute("REFRESH MATERIALIZED VIEW " + view);
        Result last = session.execute(
                "SELECT strategy, reason FROM system.view_refresh_log WHERE view = '%s' ORDER BY start_time DESC LIMIT 1"
                        .formatted(view));
        return "%s (%s)".formatted(last.get(0, 0), last.get(0, 1));
    }

    /** A column of the view's last entry in the refresh log. */
    public long logged(String view, String column) {
        return ((Number) value(
                        "SELECT %s FROM system.view_refresh_log WHERE view = '%s' ORDER BY start_time DESC LIMIT 1"
                                .formatted(column, view)))
                .longValue();
    }

    /** Checks that the view has the rows of the query, which is run on the tables alone. */
    public void assertEqualsQuery(String view, String query) {
        assertThat(rows("SELECT * FROM " + view))
                .as(query)
                .containsExactlyInAnyOrderElementsOf(rows(query + " SETTINGS view_read_mode = 'live'"));
    }

    public void restart() {
        close();
        freshet = Freshet.open(folder, settings, clock);
        session = freshet.session();
    }

    /** Waits for background work. */
    public static void await(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .as("the wait for " + what)
                    .isLessThan(PATIENCE);
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    @Override
    public void close() {
        session.close();
        freshet.close();
    }
}
