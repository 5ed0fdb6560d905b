package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.StoredFolders;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database with a paused mirror, made by formats/format-2-mirror.sql. No release may change this test. */
class StoredMirrorTest {
    @Test
    void aMirrorKeepsItsRowsItsPlaceAndTheStateOfEachTable(@TempDir Path folder) throws IOException {
        StoredFolders.unpack("format-2-mirror", folder);
        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.rows("SELECT table, state, position FROM system.mirrors ORDER BY table"))
                    .containsExactly(
                            "keyless\tLeftOut\t22272848", "orders\tPaused\t22272848", "terms\tStopped\t22272848");
            assertThat(db.rows("SELECT *, `tags$is_null` FROM shop.orders ORDER BY id"))
                    .containsExactly("1\t10.5\t['a']\tfalse", "2\t20\t[]\ttrue");
            assertThat(db.rows("SELECT * FROM revenue")).containsExactly("30.5");
            assertThat(db.failure("SELECT * FROM shop.terms")).hasMessageContaining("'infinity'");
            assertThat((String) db.value("SHOW CREATE DATABASE shop"))
                    .contains("'127.0.0.1:15432', 'postgres', 'admin'", "retained_log_alert_bytes = '1000'");
        }
    }
}
