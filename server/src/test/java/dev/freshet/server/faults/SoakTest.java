package dev.freshet.server.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Under steady {@link Traffic}, with a stopped view and a forgotten stream, nothing grows beyond the first third of the run. */
@EnabledOnOs(OS.LINUX)
@EnabledIfSystemProperty(named = "freshet.soak", matches = "\\d+")
class SoakTest {
    private static final Duration LENGTH = Duration.ofMinutes(Long.getLong("freshet.soak", 0));
    private static final int SAMPLES = 180;
    private static final int SAMPLES_RETAINED = 18;
    private static final double MAX_GROWTH = 1.3;

    @Test
    void everythingLevelsOff(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws IOException, InterruptedException, SQLException {
        try (ServerProcess server = new ServerProcess(folder)) {
            server.start();
            Duration period = LENGTH.dividedBy(SAMPLES);
            Traffic traffic =
                    new Traffic(server, Long.getLong("freshet.seed", 1), period.multipliedBy(SAMPLES_RETAINED));
            List<Long> writes = new ArrayList<>();
            Map<String, List<Long>> samples = new TreeMap<>();
            traffic.start();
            for (int i = 0; i < SAMPLES; i++) {
                Thread.sleep(period.toMillis());
                traffic.requireNoFailure();
                writes.add(traffic.writes());
                long retained = i < SAMPLES_RETAINED ? 0 : writes.get(i) - writes.get(i - SAMPLES_RETAINED);
                measure(server, traffic, retained, folder.resolve("sample.duckdb"))
                        .forEach((name, value) -> samples.computeIfAbsent(name, key -> new ArrayList<>())
                                .add(value));
            }
            traffic.stop();
            traffic.check();

            System.out.println(traffic);
            SoftAssertions.assertSoftly(softly -> samples.forEach((name, values) -> {
                List<Long> peaks = IntStream.range(0, 3)
                        .mapToObj(third ->
                                Collections.max(values.subList(third * SAMPLES / 3, (third + 1) * SAMPLES / 3)))
                        .toList();
                System.out.println(name + ", the most in each third: " + peaks);
                softly.assertThat((double) peaks.get(2))
                        .as(name)
                        .isLessThanOrEqualTo(MAX_GROWTH * (double) Math.max(peaks.get(0), peaks.get(1)));
            }));
        }
    }

    /** Side tables hold what the writes within the retention removed, and clients write as fast as the machine lets them. */
    private static Map<String, Long> measure(ServerProcess server, Traffic traffic, long retainedWrites, Path sample)
            throws IOException, SQLException {
        Path process = Path.of("/proc", Long.toString(server.pid()));
        String status = Files.readString(process.resolve("status"));
        return Map.of(
                "resident kB", Long.valueOf(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")),
                "threads", Long.valueOf(status.replaceAll("(?s).*Threads:\\s*(\\d+).*", "$1")),
                "open files", (long) process.resolve("fd").toFile().list().length,
                "log bytes",
                        server.database().resolve("data.duckdb.wal").toFile().length(),
                "data bytes", Files.size(server.database().resolve("data.duckdb")),
                "rows in side tables for each retained write",
                        retainedWrites == 0 ? 0 : sideRows(traffic, sample) / retainedWrites);
    }

    /** No statement shows them, so they are counted in the last backup. */
    private static long sideRows(Traffic traffic, Path sample) throws IOException, SQLException {
        Optional<Path> backup = traffic.lastFullBackup();
        if (backup.isEmpty()) {
            return 0;
        }
        Files.copy(backup.get().resolve("data.duckdb"), sample, StandardCopyOption.REPLACE_EXISTING);
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:" + sample);
                PreparedStatement count = connection.prepareStatement(
                        "SELECT sum(estimated_size) FROM duckdb_tables() WHERE table_name LIKE '%removed'");
                ResultSet rows = count.executeQuery()) {
            return rows.next() ? rows.getLong(1) : 0;
        }
    }
}
