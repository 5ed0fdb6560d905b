package dev.freshet.integration;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A database that may write to Iceberg. */
abstract class LakeTest {
    @TempDir
    Path folder;

    Database db;

    @BeforeEach
    void open() {
        db = new Database(
                folder,
                Map.of(
                        "allow_insert_into_iceberg",
                        "1",
                        "view_read_mode",
                        "hybrid",
                        "view_refresh_mode",
                        "incremental"));
    }

    @AfterEach
    void close() {
        db.close();
    }

    /** Returns the strategy and the reason. */
    String refresh(String view) {
        db.execute("REFRESH MATERIALIZED VIEW " + view);
        return db.rows(
                        "SELECT strategy, reason FROM system.view_refresh_log WHERE view = '%s' ORDER BY start_time DESC LIMIT 1"
                                .formatted(view))
                .get(0);
    }

    /** Creates a managed view that changes only when the test refreshes it. */
    void view(String name, String settings, String query) {
        db.execute("CREATE MATERIALIZED VIEW %s %s AS %s; SYSTEM STOP VIEW %1$s".formatted(name, settings, query));
    }
}
