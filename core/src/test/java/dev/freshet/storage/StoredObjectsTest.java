package dev.freshet.storage;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A format 1 database with every kind of object and of aggregate state, made by formats/format-1-objects.sql. No release may change this test. */
class StoredObjectsTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        try (ZipInputStream zip =
                new ZipInputStream(requireNonNull(getClass().getResourceAsStream("/formats/format-1-objects.zip")))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Files.copy(zip, folder.resolve(entry.getName()));
            }
        }
        db = new TestDatabase(folder);
    }

    @AfterEach
    void close() {
        db.close();
    }

    private void assertAggregatesAgree() {
        List<String> direct = db.rows("SELECT * FROM direct SETTINGS enable_materialized_view_rewrite = 0");
        assertThat(db.rows("SELECT * FROM merged")).isEqualTo(direct);
        assertThat(db.rows("SELECT * FROM managed SETTINGS view_read_mode = 'hybrid'"))
                .isEqualTo(direct);
    }

    @Test
    void storedStatesFinishAndMergeWithNewOnes() {
        assertAggregatesAgree();

        db.execute(
                "INSERT INTO facts VALUES (1, 3, 7, 'c'), (1, 9, 2, 'a'), (1, 9, 2, 'new')",
                "OPTIMIZE TABLE states FINAL");
        assertAggregatesAgree();
        db.refresh("managed");
        db.restart();

        assertAggregatesAgree();
        assertThat(db.rows("SELECT of_count, of_sum, of_uniq, of_quantileExact FROM merged"))
                .containsExactly("9\t35\t4\t3");
    }

    @Test
    void valuesOfEveryTypeAreAsTheyWere() {
        assertThat(db.rows("SELECT * FROM other.kinds"))
                .containsExactly(String.join(
                        "\t",
                        "-170141183460469231731687303715884105728",
                        "18446744073709551615",
                        "0.1",
                        "-1e-300",
                        "12.34",
                        "0.123456789012345678901",
                        "true",
                        "é",
                        "ab",
                        "2026-03-01",
                        "1900-01-01",
                        "2026-03-01 12:00:00",
                        "2026-03-01 12:00:00.123456",
                        "00000000-0000-0000-0000-000000000001",
                        "10.0.0.1",
                        "on",
                        "[1,NULL]",
                        "(1,'x')",
                        "{'k':[2]}",
                        "\\N",
                        "low"));
    }

    @Test
    void streamsAndSchedulesGoOnFromWhereTheyStood() {
        assertThat(db.rows("SELECT id FROM arrivals")).containsExactly("4");
        assertThat(db.rows("SELECT change$action, id FROM changes")).containsExactly("DELETE\t1", "INSERT\t4");
        assertThat(db.rows("SELECT change$action, total FROM of_view")).containsExactly("DELETE\t6", "INSERT\t9");

        db.execute("INSERT INTO orders VALUES (5, '2026-03-01')");
        Stream.of("replaced", "appended", "copied", "recent", "dependent", "total")
                .forEach(view -> db.execute("REFRESH MATERIALIZED VIEW " + view));

        assertThat(db.rows("SELECT * FROM replaced")).containsExactly("14");
        assertThat(db.rows("SELECT * FROM dependent")).containsExactly("14");
        assertThat(db.rows("SELECT * FROM appended ORDER BY n")).containsExactly("3", "4");
        assertThat(db.rows("SELECT * FROM copied ORDER BY id")).containsExactly("1", "2", "3", "4", "5");
        assertThat(db.rows("SELECT id FROM arrivals WITH CONSUME")).containsExactly("4", "5");
        assertThat(db.rows("SELECT name FROM system.workloads")).contains("nightly");
    }

    @Test
    void whatWasPutAsideComesBack() {
        db.execute("ATTACH TABLE aside", "ALTER TABLE aside ATTACH PARTITION 1");

        assertThat(db.rows("SELECT * FROM aside ORDER BY k")).containsExactly("1", "2");
        assertThat((String) db.value("SHOW CREATE TABLE queue")).contains("Kafka('127.0.0.1:1'");
        assertThat(db.rows("SHOW TABLES")).contains("lake");
    }

    @Test
    void usersKeepTheirSecretsAndTheirRights() {
        Session ann = db.login("ann", "a test's password");

        assertThat(ann.execute("SELECT * FROM total")).hasToString("9\n");
        assertThatThrownBy(() -> ann.execute("SELECT * FROM facts")).hasMessageEndingWith("(ACCESS_DENIED)");
        assertThat(db.login("default", "fZaZZPy9YypKGy5W9GN7qvMn7LFTpaN5").execute("SELECT count() FROM orders"))
                .hasToString("3\n");
    }
}
