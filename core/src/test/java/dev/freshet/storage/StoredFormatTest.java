package dev.freshet.storage;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database that the first release wrote, by the statements in formats/format-1.sql, must keep working. */
class StoredFormatTest {
    private static final List<String> MANAGED = List.of("by_shop", "by_city", "best", "tagged", "cities");

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        try (ZipInputStream zip =
                new ZipInputStream(requireNonNull(getClass().getResourceAsStream("/formats/format-1.zip")))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Files.copy(zip, folder.resolve(entry.getName()));
            }
        }
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"));
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> states() {
        return db.rows(
                "SELECT avgMerge(mean), uniqMerge(days), quantileMerge(0.5)(middle), max(top) FROM states GROUP BY shop ORDER BY shop");
    }

    @Test
    void everyTableAndViewReadsAsItDid() {
        assertThat(db.rows("SELECT * FROM orders ORDER BY id"))
                .containsExactly(
                        "1\t1\t2026-01-01\t10.5\t\\N\t['a']",
                        "2\t2\t2026-01-02\t21\tgift\t[]",
                        "4\t2\t2026-02-02\t5\t\\N\t['c']");
        assertThat(db.rows("SELECT * FROM latest FINAL")).containsExactly("1\tnew", "2\tonly");
        assertThat(db.rows("SELECT * FROM signed FINAL")).containsExactly("2\t1");
        assertThat(db.rows("SELECT * FROM versioned FINAL")).containsExactly("1\t1\t2");
        assertThat(db.rows("SELECT * FROM summed FINAL")).containsExactly("1\t40.5", "2\t25");
        assertThat(states()).containsExactly("2\t2\t2\t3", "3\t2\t3\t4");
        assertThat(db.rows("SELECT * FROM large")).containsExactly("2");
        assertThat(db.rows("SELECT * FROM by_shop ORDER BY shop")).containsExactly("1\t10.5\t1\t1", "2\t26\t4\t2");
        assertThat(db.rows("SELECT * FROM by_city ORDER BY city")).containsExactly("Lima\t26", "Oslo\t10.5");
        assertThat(db.rows("SELECT * FROM best")).containsExactly("26");
        assertThat(db.rows("SELECT id FROM tagged ORDER BY id")).containsExactly("1", "4");
        assertThat(db.rows("SELECT * FROM cities")).containsExactly("2");
    }

    @Test
    void itTakesWritesAndRefreshes() {
        db.execute(
                "CREATE STREAM s ON TABLE orders APPEND_ONLY = false",
                "INSERT INTO orders (id, day) SETTINGS insert_deduplication_token = 'first' VALUES (1, '2026-01-01')",
                "INSERT INTO orders VALUES (5, 1, '2026-01-01', 100, NULL, ['d'])",
                "DELETE FROM orders WHERE id = 1",
                "INSERT INTO intake VALUES (2, 'second')",
                "OPTIMIZE TABLE states");
        MANAGED.forEach(db::refresh);
        db.restart();

        for (String view : MANAGED) {
            assertThat(db.readPath(view)).as(view).startsWith("Fresh");
            assertThat(db.rows("CHECK VIEW " + view).get(0)).as(view).startsWith("1\t");
        }
        assertThat(db.rows("SELECT * FROM best")).containsExactly("100");
        assertThat(db.rows("SELECT change$action, id FROM s")).containsExactly("DELETE\t1", "INSERT\t5");
        assertThat(db.rows("SELECT v FROM latest FINAL")).containsExactly("new", "second");
        assertThat(states()).containsExactly("3\t2\t3\t5", "3\t2\t3\t4");

        db.execute("REFRESH MATERIALIZED VIEW summed FULL");
        assertThat(db.rows("SELECT * FROM summed FINAL")).containsExactly("1\t100", "2\t26");
    }
}
