package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.StoredFolders;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database with expired rows and a changed view, made by formats/format-2-history.sql. No release may change this test. */
class StoredHistoryTest {
    @Test
    void expiredRowsStillCountAndAStreamHasWhatItCarried(@TempDir Path folder) throws IOException {
        StoredFolders.unpack("format-2-history", folder);
        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.rows("SELECT count() FROM events")).containsExactly("16");
            for (String view : List.of("daily", "lists", "countries", "folds")) {
                String query = ((String) db.value("SHOW CREATE " + view))
                        .replaceFirst("(?s).*?\\sAS\\s+SELECT", "SELECT")
                        .replace("events", "every_event");
                db.assertEqualsQuery(view, query);
                db.execute("REFRESH MATERIALIZED VIEW %s FULL".formatted(view));
                db.assertEqualsQuery(view, query);
            }
            assertThat(db.rows("SELECT change$action, * FROM changes ORDER BY ALL"))
                    .containsExactly("DELETE\tDE\t2", "INSERT\tIT\t7");
        }
    }
}
