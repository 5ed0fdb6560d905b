package dev.freshet.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database that has Iceberg and Kafka tables, opened by this module, which has neither connector. */
class MissingConnectorTest {
    @Test
    void suchATableSaysWhatItLacksAndHindersNoOther(@TempDir Path folder) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(Path.of("src/test/resources/formats/format-1-objects.zip"))) {
            for (String file : List.of("data.duckdb", "format_version")) {
                Files.copy(zip.getPath(file), folder.resolve(file));
            }
        }
        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.failure("SELECT * FROM queue")).hasMessageContaining("not installed");
            assertThat(db.failure("INSERT INTO lake VALUES (1)")).hasMessageContaining("not installed");
            assertThat(db.failure("CREATE TABLE k (n UInt8) ENGINE = Kafka"))
                    .hasMessageContaining("No connector is installed");
            assertThat(db.rows("SELECT DISTINCT table FROM system.parts")).contains("orders");
            assertThat(db.rows("SELECT table FROM system.columns WHERE name = 'n'"))
                    .contains("queue", "lake");

            db.execute("DROP TABLE queue", "DROP TABLE lake");
            assertThat(db.rows("SHOW TABLES")).doesNotContain("queue", "lake");
        }
    }
}
