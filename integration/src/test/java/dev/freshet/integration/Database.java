package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A database whose results may arrive in their own time. */
final class Database implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Path folder;
    private final Map<String, String> settings;
    private Freshet freshet;

    Database(Path folder) {
        this(folder, Map.of());
    }

    Database(Path folder, Map<String, String> settings) {
        this.folder = folder;
        this.settings = settings;
        freshet = Freshet.open(folder, settings);
    }

    Freshet freshet() {
        return freshet;
    }

    void execute(String script) {
        try (Session session = freshet.session()) {
            session.script(script).forEach(Session.Request::fetch);
        }
    }

    List<String> rows(String query) {
        try (Session session = freshet.session()) {
            return session.execute(query).toString().lines().toList();
        }
    }

    QueryException failure(String statement) {
        return assertThatExceptionOfType(QueryException.class)
                .as(statement)
                .isThrownBy(() -> execute(statement))
                .actual();
    }

    void awaitRows(String query, String... expected) {
        waitFor(() -> rows(query).equals(List.of(expected)));
        assertThat(rows(query))
                .as(() -> query + ", with the consumers " + rows("SELECT * FROM system.kafka_consumers"))
                .containsExactly(expected);
    }

    /** Returns the text of a consumer's exception that has these words. */
    String awaitProblem(String words) {
        String query = "SELECT arrayJoin(`exceptions.text`) FROM system.kafka_consumers";
        waitFor(() -> rows(query).stream().anyMatch(text -> text.contains(words)));
        List<String> problems = rows(query);
        assertThat(problems).anyMatch(text -> text.contains(words));
        return problems.stream()
                .filter(text -> text.contains(words))
                .findFirst()
                .orElseThrow();
    }

    static void await(String what, BooleanSupplier condition) {
        assertThat(waitFor(condition)).as("the wait for " + what).isTrue();
    }

    private static boolean waitFor(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(PATIENCE) > 0) {
                return false;
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        return true;
    }

    void restart() {
        freshet.close();
        freshet = Freshet.open(folder, settings);
    }

    @Override
    public void close() {
        freshet.close();
    }
}
