package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Breaks the server under {@link Traffic}, and checks everything after each fault. The seed fixes the faults, but not the threads' timing. */
@EnabledOnOs(OS.LINUX)
class FaultsTest {
    private static final int KILLS = Integer.getInteger("freshet.kills", 3);
    private static final long SEED = Long.getLong("freshet.seed", 1);
    private static final int KILLS_FOR_EACH_OTHER_FAULT = 10;

    private final Random random = new Random(SEED);
    private ServerProcess server;
    private Traffic traffic;
    private Duration longestExit = Duration.ZERO;

    private interface Fault {
        void strike() throws IOException, InterruptedException;
    }

    @Test
    void nothingIsLostOrHalfApplied(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws IOException, InterruptedException {
        try (ServerProcess process = new ServerProcess(folder)) {
            server = process;
            killWhileStarting();
            server.start();
            traffic = new Traffic(server, SEED, Duration.ofHours(1));
            List<Fault> faults = new ArrayList<>(Collections.nCopies(KILLS, this::kill));
            for (int i = 0; i <= (KILLS - 1) / KILLS_FOR_EACH_OTHER_FAULT; i++) {
                faults.addAll(List.of(
                        this::killDuringIncrementalBackup, this::terminate, this::fillDisk, this::exhaustMemory));
            }
            Collections.shuffle(faults, random);
            for (Fault fault : faults) {
                traffic.start();
                Thread.sleep(200 + random.nextInt(3000));
                fault.strike();
                traffic.check();
                assertThat(server.log()).doesNotContain("LOGICAL_ERROR", "CORRUPTED_DATA");
            }
            server.terminate();
            requireNoLitter();
            assertThat(traffic.writes()).isPositive();
            assertThat(traffic.restoredIncrementals()).isPositive();
            System.out.printf(
                    "%d faults, of which %d kills. %s. Longest exit after SIGTERM: %d ms%n",
                    faults.size(), KILLS, traffic, longestExit.toMillis());
        }
    }

    private void kill() throws IOException, InterruptedException {
        traffic.expect("Lost");
        server.kill();
        traffic.stop();
        assertThat(server.log()).doesNotContain("LOGICAL_ERROR", "CORRUPTED_DATA");
        if (random.nextInt(3) == 0) {
            killWhileStarting();
        }
        server.start();
    }

    private void killDuringIncrementalBackup() throws IOException, InterruptedException {
        Path files = server.database().resolve("user_files");
        for (int waited = 0;
                waited < 60_000
                        && names(files).stream()
                                .noneMatch(name -> name.startsWith(".")
                                        && Files.exists(files.resolve(name).resolve("data.duckdb.part")));
                waited += 5) {
            Thread.sleep(5);
        }
        Thread.sleep(random.nextInt(200));
        kill();
    }

    /** Soon after it has taken the folder, which is when it creates or recovers the database. */
    private void killWhileStarting() throws IOException, InterruptedException {
        Path lock = server.database().resolve("lock");
        Files.deleteIfExists(lock);
        server.launch();
        for (int waited = 0; !Files.exists(lock) && waited < 60_000; waited += 10) {
            Thread.sleep(10);
        }
        Thread.sleep(random.nextInt(2000));
        server.kill();
    }

    private void terminate() throws IOException, InterruptedException {
        traffic.expect("Lost", "QUERY_WAS_CANCELLED", "ABORTED");
        longestExit = Collections.max(List.of(longestExit, server.terminate()));
        traffic.stop();
        server.start();
    }

    private void fillDisk() throws IOException, InterruptedException {
        traffic.expect("NOT_ENOUGH_SPACE", "ABORTED", "QUERY_WAS_CANCELLED", "CANNOT_OPEN_FILE");
        Path file = server.database().resolve(random.nextBoolean() ? "data.duckdb" : "data.duckdb.wal");
        long size = file.toFile().length() + random.nextInt(100_000);
        server.limitFileSize(Long.toString(size));
        assertThatThrownBy(() ->
                        server.sql("CREATE TABLE ballast ORDER BY tuple() AS SELECT rand64() AS x FROM numbers(%d)"
                                .formatted(size / 4 + 1_000_000)))
                .isInstanceOf(ServerProcess.Refused.class)
                .hasMessageFindingMatch("NOT_ENOUGH_SPACE|ABORTED|QUERY_WAS_CANCELLED");
        Thread.sleep(1000 + random.nextInt(2000));
        traffic.stop();
        server.limitFileSize("unlimited");
        server.sql("DROP TABLE IF EXISTS ballast");
    }

    private void exhaustMemory() throws InterruptedException {
        traffic.expect("MEMORY_LIMIT_EXCEEDED", "ABORTED", "QUERY_WAS_CANCELLED");
        assertThatThrownBy(() -> server.sql("SELECT length(groupArray(number)) FROM numbers(10000000000)"))
                .isInstanceOf(ServerProcess.Refused.class)
                .hasMessageFindingMatch("MEMORY_LIMIT_EXCEEDED|ABORTED|QUERY_WAS_CANCELLED");
        traffic.stop();
    }

    /** Copies of DuckDB's library that a kill interrupted go at the first start a minute later. */
    private void requireNoLitter() throws IOException {
        assertThat(names(server.database().resolve("tmp"))).isSubsetOf("spill");
        assertThat(names(server.database().resolve("user_files"))).noneMatch(name -> name.startsWith("."));
        assertThat(names(server.systemTemp())).hasSizeLessThan(6).allMatch(name -> name.startsWith("libduckdb"));
    }

    private static List<String> names(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }
}
