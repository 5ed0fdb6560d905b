package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A database whose files are confined to a folder. Rows come back as TabSeparated lines. */
abstract class LakeFixture {
    @TempDir
    Path folder;

    Freshet freshet;
    Session session;

    @BeforeEach
    void open() {
        freshet = Freshet.open(
                folder.resolve("db"),
                Map.of("user_files_path", folder.resolve("files").toString()));
        session = freshet.session();
    }

    @AfterEach
    void close() {
        session.close();
        freshet.close();
    }

    void restart() {
        close();
        open();
    }

    Path lake(String name) {
        return folder.resolve("files").resolve(name);
    }

    void execute(String script) {
        session.script(script).forEach(Session.Request::fetch);
    }

    List<String> rows(String query) {
        return session.execute(query).toString().lines().toList();
    }

    String failure(String statement) {
        return assertThatExceptionOfType(QueryException.class)
                .as(statement)
                .isThrownBy(() -> session.execute(statement))
                .actual()
                .getMessage();
    }

    /** Returns the strategy. */
    String refresh(String view) {
        execute("REFRESH MATERIALIZED VIEW " + view);
        return logged(view, "strategy");
    }

    String logged(String view, String column) {
        return rows("SELECT %s FROM system.view_refresh_log WHERE view = '%s' ORDER BY start_time DESC LIMIT 1"
                        .formatted(column, view))
                .get(0);
    }

    /** Fresh, Hybrid or Live. */
    String readPath(String view) {
        return rows("EXPLAIN SELECT * FROM " + view).get(0).replaceAll(".*?: (\\w+) .*", "$1");
    }

    /** Waits for background work. Only a failing test waits long. */
    static void await(BooleanSupplier condition) {
        Instant deadline = Instant.now().plusSeconds(120);
        while (!condition.getAsBoolean()) {
            assertThat(Instant.now()).isBefore(deadline);
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }
}
