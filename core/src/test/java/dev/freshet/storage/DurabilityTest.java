package dev.freshet.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a database's folder holds, and who may open it. */
class DurabilityTest {
    @TempDir
    Path folder;

    @Test
    void aFailedStatementLeavesNothingBehind() {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (n UInt32) ORDER BY ()", "INSERT INTO t VALUES (1), (2)");
            db.stoppedView("v", "AS SELECT count(), sum(n) FROM t");

            db.failure("INSERT INTO t VALUES (3), ('four')");
            db.failure("INSERT INTO t SELECT intDiv(1, 300000 - number) FROM numbers(300001)");
            db.failure("ALTER TABLE t DELETE WHERE n = 1, UPDATE n = intDiv(1, n - 2) WHERE 1");
            db.failure("CREATE TABLE u ORDER BY () AS SELECT intDiv(1, n - 2) AS n FROM t");
            db.restart();

            assertThat(db.rows("SELECT n FROM t ORDER BY n")).containsExactly("1", "2");
            assertThat(db.rows("SHOW TABLES")).containsExactly("t", "v");
            assertThat(db.readPath("v")).startsWith("Fresh");
        }
    }

    /** The files of an open database are what a crash would leave: the latest commits are only in the write-ahead log. */
    @Test
    void whatWasAcknowledgedSurvivesACrash(@TempDir Path copy) throws IOException {
        try (TestDatabase db = new TestDatabase(folder)) {
            db.execute("CREATE TABLE t (k UInt8, n UInt32) ORDER BY k", "INSERT INTO t VALUES (9, 9)");
            db.stoppedView("v", "AS SELECT k, sum(n) FROM t GROUP BY k");
            db.execute(
                    "TRUNCATE TABLE t",
                    "INSERT INTO t SELECT number % 2, number FROM numbers(10)",
                    "REFRESH MATERIALIZED VIEW v",
                    "DELETE FROM t WHERE n = 8",
                    "OPTIMIZE TABLE t",
                    "OPTIMIZE TABLE v",
                    "UPDATE t SET n = 100 WHERE n = 1");
            for (String file : List.of("format_version", "data.duckdb", "data.duckdb.wal")) {
                Files.copy(folder.resolve(file), copy.resolve(file));
            }
        }
        try (TestDatabase db = new TestDatabase(copy, Map.of("view_read_mode", "hybrid"))) {
            assertThat(db.readPath("v")).startsWith("Hybrid");
            assertThat(db.rows("SELECT * FROM v ORDER BY k")).containsExactly("0\t12", "1\t124");
        }
    }

    @Test
    void aNewerFormatIsRefusedAndLeftAlone() throws IOException {
        Freshet.open(folder).close();
        Path format = folder.resolve("format_version");
        String current = Files.readString(format);
        Files.writeString(format, "999\n");

        assertThatThrownBy(() -> Freshet.open(folder))
                .hasMessageContainingAll("format version 999", "(UNKNOWN_FORMAT_VERSION)");

        assertThat(format).hasContent("999");
        Files.writeString(format, current);
        Freshet.open(folder).close();
    }

    @Test
    void aLostDataFileIsNotTakenForANewDatabase() throws IOException {
        Freshet.open(folder).close();
        Files.delete(folder.resolve("data.duckdb"));

        assertThatThrownBy(() -> Freshet.open(folder)).hasMessageEndingWith("(CORRUPTED_DATA)");
    }

    @Test
    void aFolderThatIsHeldIsRefusedHereAndInAnotherProcess() throws IOException, InterruptedException {
        try (TestDatabase db = new TestDatabase(folder)) {
            assertThatThrownBy(() -> Freshet.open(folder)).hasMessageContaining("already open in this process");

            Process other = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-cp",
                            System.getProperty("java.class.path"),
                            Opener.class.getName(),
                            folder.toString())
                    .redirectErrorStream(true)
                    .start();

            assertThat(new String(other.getInputStream().readAllBytes(), UTF_8)).contains("in use by another process");
            assertThat(other.waitFor()).isNotZero();
            assertThat(db.rows("SELECT 1")).containsExactly("1");
        }
    }

    @Test
    void aClosedDatabaseRefusesStatementsAndMayBeClosedAgain() {
        Freshet freshet = Freshet.temporary();
        Session session = freshet.session();
        session.execute("SELECT 1");
        freshet.close();
        freshet.close();

        assertThatThrownBy(() -> session.execute("SELECT 1")).hasMessageEndingWith("(ABORTED)");
    }

    static final class Opener {
        private Opener() {}

        public static void main(String[] arguments) {
            Freshet.open(Path.of(arguments[0])).close();
        }
    }
}
