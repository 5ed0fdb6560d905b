package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.storage.folder.Folders;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A copy of a database leaves the original's Iceberg tables alone, and a slow one holds up only its own views. */
class IsolationTest extends LakeFixture {
    private static final String COPY =
            "CREATE OR REPLACE MATERIALIZED VIEW copy REFRESH EVERY 10 YEAR APPEND INCREMENTAL TO target AS SELECT id FROM source; SYSTEM WAIT VIEW copy";

    @BeforeEach
    void createTables() {
        new OtherEngine(lake("target")).create(2);
        execute("""
                SET allow_insert_into_iceberg = 1;
                CREATE TABLE source (id Int64) ORDER BY id; INSERT INTO source VALUES (1);
                CREATE TABLE target ENGINE = IcebergLocal('target', 'Parquet');""" + COPY);
    }

    @Test
    void aViewThatReplacesAnotherGoesOnFromItsCursor() {
        execute("INSERT INTO source VALUES (2);" + COPY);

        assertThat(rows("SELECT id FROM target ORDER BY id")).containsExactly("1", "2");
    }

    @Test
    void aRestoredCopyReadsTheTableAndDoesNotWriteToIt() {
        execute(
                "CREATE MATERIALIZED VIEW total AS SELECT sum(id) FROM target; REFRESH MATERIALIZED VIEW total; BACKUP DATABASE default TO File('backup')");
        execute("INSERT INTO target (id) VALUES (5); RESTORE DATABASE default AS other FROM File('backup')");

        assertThat(rows("SHOW TABLES FROM other")).containsExactly("source", "target", "total");
        assertThat(rows("SELECT * FROM other.total")).containsExactly("6");
        execute("REFRESH MATERIALIZED VIEW other.total; INSERT INTO target (id) VALUES (10)");
        assertThat(rows("SELECT * FROM other.total")).containsExactly("16");
    }

    @Test
    void aBackupThatIsOpenedInPlaceWritesNothingUntilItIsTold() throws IOException {
        execute("INSERT INTO source VALUES (2); BACKUP ALL TO File('backup')");
        close();
        Folders.delete(folder.resolve("db"));
        Files.move(lake("backup"), folder.resolve("db"));
        open();
        restart();

        execute("SET allow_insert_into_iceberg = 1; SYSTEM REFRESH VIEW copy; SYSTEM WAIT VIEW copy");
        assertThat(rows("SELECT status FROM system.view_refreshes")).containsExactly("Disabled");
        for (String statement : List.of(
                "REFRESH MATERIALIZED VIEW copy",
                "INSERT INTO target (id) VALUES (9)",
                "CREATE TABLE other (id Int64) ENGINE = IcebergLocal('other')")) {
            assertThat(failure(statement)).contains("SYSTEM START EXTERNAL WRITES");
        }
        assertThat(rows("SELECT id FROM target")).containsExactly("1");

        execute("SYSTEM START EXTERNAL WRITES; SYSTEM WAIT VIEW copy");
        assertThat(rows("SELECT id FROM target ORDER BY id")).containsExactly("1", "2");
    }

    /** Reading a named pipe waits as a catalog that does not answer would. */
    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aTableThatDoesNotAnswerHoldsUpNoOtherRefresh() throws Exception {
        for (int i = 0; i < 20; i++) {
            execute("CREATE MATERIALIZED VIEW far%d AS SELECT count() FROM target".formatted(i));
        }
        execute(
                "CREATE MATERIALIZED VIEW near AS SELECT count() FROM source; SYSTEM STOP VIEW near; INSERT INTO source VALUES (2)");
        close();
        Path pipe = lake("target/metadata/v99.metadata.json");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        RandomAccessFile silence = new RandomAccessFile(pipe.toFile(), "rw");
        try (silence) {
            open();
            try {
                await(() -> Thread.getAllStackTraces().values().stream()
                                .filter(frames -> Arrays.toString(frames).contains("IcebergVersions.look"))
                                .count()
                        >= 16);
                execute("SYSTEM START VIEW near");

                await(() -> rows("SELECT * FROM near SETTINGS view_read_mode = 'stored'")
                                .equals(List.of("2"))
                        && readPath("near").equals("Fresh"));
            } finally {
                Files.delete(pipe);
            }
        }
    }
}
