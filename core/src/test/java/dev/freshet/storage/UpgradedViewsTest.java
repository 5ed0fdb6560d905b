package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.commit.Store;
import dev.freshet.testing.StoredFolders;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Format 1 had other fingerprints, so each managed view rebuilds once at the upgrade. Nothing may be lost or doubled by that.
 * The database was made by formats/format-1-streams.sql.
 */
class UpgradedViewsTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        db = new TestDatabase(unpack(folder), Map.of("view_refresh_mode", "incremental"));
    }

    private Path unpack(Path folder) throws IOException {
        StoredFolders.unpack("format-1-streams", folder);
        return folder;
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> changes(String column, String stream) {
        return db.rows("SELECT change$action, %s FROM %s ORDER BY 1, 2".formatted(column, stream));
    }

    private void assertPendingAsInFormat1() {
        assertThat(changes("id", "of_joined")).containsExactly("DELETE\t2", "INSERT\t3", "INSERT\t4");
        assertThat(changes("id", "of_large")).containsExactly("DELETE\t2", "INSERT\t3", "INSERT\t4");
        assertThat(changes("id", "new_in_large")).containsExactly("INSERT\t3", "INSERT\t4");
        assertThat(changes("revenue", "of_best")).containsExactly("DELETE\t20", "INSERT\t80");
    }

    @Test
    void streamsKeepTheirPendingChangesThroughTheRebuild() {
        assertPendingAsInFormat1();
        db.restart();
        assertThat(db.refresh("large")).startsWith("Full");
        assertThat(db.refresh("best")).startsWith("Full");
        assertPendingAsInFormat1();
    }

    @Test
    void anUpgradeThatWasCutShortIsFinishedAtTheNextStart(@TempDir Path other) throws IOException {
        db.close();
        new Store(unpack(other), 1L << 30, 0, Clock.systemUTC(), transaction -> {}).close();

        db = new TestDatabase(other, Map.of());

        assertPendingAsInFormat1();
        assertThat(other.resolve("upgrade_unfinished")).doesNotExist();
    }

    @Test
    void afterOneRebuildStreamsAndRefreshesGoOnIncrementally() {
        Stream.of("of_joined", "of_large", "new_in_large", "of_best")
                .forEach(stream -> db.execute("SELECT * FROM " + stream + " WITH CONSUME"));
        Stream.of("large", "best").forEach(db::refresh);
        db.restart();

        db.execute("INSERT INTO orders VALUES (5, 1, 50, '2020-01-05')");

        assertThat(db.refresh("large")).startsWith("Incremental");
        assertThat(db.refresh("best")).startsWith("Incremental");
        Stream.of("of_joined", "of_large", "new_in_large")
                .forEach(stream -> assertThat(changes("id", stream)).containsExactly("INSERT\t5"));
        assertThat(changes("revenue", "of_best")).containsExactly("DELETE\t80", "INSERT\t130");
    }

    @Test
    void aLookbackKeepsOldRowsWhoseSourceIsGone() {
        db.execute("REFRESH MATERIALIZED VIEW daily");

        assertThat(db.rows("SELECT * FROM daily ORDER BY day")).containsExactly("2020-01-01\t1", "2020-01-02\t1");
    }
}
