package dev.freshet.storage;

import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage is reported. It never gives a wrong answer or an empty database. */
class DamagedFilesTest {
    private static final String QUERY = "SELECT count(), sum(n), sum(length(s)), (SELECT total FROM v) FROM t";

    @TempDir
    static Path root;

    private static List<String> answer;

    @TempDir
    Path folder;

    /** The folder "killed" is as a crash would leave it, with a log. */
    @BeforeAll
    static void fill() throws IOException {
        try (TestDatabase db = new TestDatabase(root.resolve("closed"))) {
            db.execute(
                    "CREATE TABLE t ORDER BY n AS SELECT number * 7919 % 1000003 AS n, toString(n * n) AS s FROM numbers(300000)");
            db.stoppedView("v", "AS SELECT sum(n) AS total FROM t");
            db.restart();
            for (int i = 0; i < 20; i++) {
                db.execute("INSERT INTO t SELECT number, 'late' FROM numbers(100)");
            }
            answer = db.rows(QUERY);
            copy(root.resolve("closed"), Files.createDirectory(root.resolve("killed")));
            Files.copy(root.resolve("closed/last_commit"), root.resolve("last_commit"));
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(from, "{data.*,format_version}")) {
            for (Path file : files) {
                Files.copy(file, to.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.00001, 0.001, 0.01, 0.3, 0.6, 0.9})
    void aFileThatWasCutShortIsReportedAndLeftAsItIs(double share) throws IOException {
        copy(root.resolve("closed"), folder);
        Path data = folder.resolve("data.duckdb");
        long size = (long) (share * (double) Files.size(data));
        try (FileChannel file = FileChannel.open(data, StandardOpenOption.WRITE)) {
            file.truncate(size);
        }

        assertThatThrownBy(() -> Freshet.open(folder).close()).hasMessageEndingWith("(CORRUPTED_DATA)");
        assertThat(data).hasSize(size);
    }

    @ParameterizedTest
    @CsvSource({"closed, data.duckdb", "killed, data.duckdb.wal"})
    void changedBytesAreReportedWhereTheyMatter(String state, String name) throws IOException {
        Random random = new Random(1);
        int reported = 0;
        for (int trial = 0; trial < Integer.getInteger("freshet.damages", 16); trial++) {
            Path damaged = Files.createDirectory(folder.resolve("trial" + trial));
            copy(root.resolve(state), damaged);
            byte[] bytes = Files.readAllBytes(damaged.resolve(name));
            // The headers come first, and the length of the log's first entry.
            int place = trial < 6 ? new int[] {1, 9, 42, 43, 4105, 8201}[trial] : random.nextInt(bytes.length * 9 / 10);
            bytes[place] ^= 0x55;
            Files.write(damaged.resolve(name), bytes);
            try (TestDatabase db = new TestDatabase(damaged)) {
                assertThat(db.rows(QUERY)).as("with byte %d changed", place).isEqualTo(answer);
            } catch (QueryException failure) {
                assertThat(failure.code()).as("%s", failure).isEqualTo(CORRUPTED_DATA);
                reported++;
            }
        }
        assertThat(reported).isPositive();
    }

    @Test
    void aLogThatACrashCutShortLosesOnlyItsLastCommit() throws IOException {
        copy(root.resolve("killed"), folder);
        try (FileChannel log = FileChannel.open(folder.resolve("data.duckdb.wal"), StandardOpenOption.WRITE)) {
            log.truncate(log.size() - 30);
        }

        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.rows("SELECT count() FROM t")).containsExactly("301900");
        }
    }

    @Test
    void aNewDatabaseLeavesAStrangersFilesAlone() throws IOException {
        Path file =
                Files.createFile(Files.createDirectory(folder.resolve("tmp")).resolve("notes"));

        assertThatThrownBy(() -> Freshet.open(folder).close()).hasMessageContaining("Choose another folder");
        assertThat(file).exists();
    }

    @Test
    void aCrashDuringTheFirstStartLeavesNothingInTheWay() throws IOException {
        Files.createFile(Files.createDirectory(folder.resolve("tmp")).resolve("creating"));
        Files.write(folder.resolve("data.duckdb"), new byte[4096]);

        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.rows("SHOW TABLES")).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {-1, 0, 0.5, 0.999})
    void aLogThatLacksAcknowledgedCommitsIsRefusedUntilTheLossIsAccepted(double share) throws IOException {
        copy(root.resolve("killed"), folder);
        Files.copy(root.resolve("last_commit"), folder.resolve("last_commit"));
        Path log = folder.resolve("data.duckdb.wal");
        byte[] whole = Files.readAllBytes(log);
        Files.delete(log);
        if (share >= 0) {
            Files.write(log, Arrays.copyOf(whole, (int) (share * whole.length)));
        }
        String number = Long.valueOf(
                        Files.readString(folder.resolve("last_commit")).strip())
                .toString();

        for (String setting : List.of("0", "1")) {
            assertThatThrownBy(() -> Freshet.open(folder, Map.of("accept_lost_commits", setting))
                            .close())
                    .hasMessageEndingWith("accept_lost_commits = " + number + ". (CORRUPTED_DATA)");
        }
        if (share < 0) {
            Files.write(log, whole);
        } else {
            Freshet.open(folder, Map.of("accept_lost_commits", number)).close();
        }

        try (TestDatabase db = new TestDatabase(folder)) {
            assertThat(db.rows(QUERY).equals(answer)).isEqualTo(share < 0);
        }
    }
}
