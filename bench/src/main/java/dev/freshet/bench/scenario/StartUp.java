package dev.freshet.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.bench.harness.Answers;
import dev.freshet.bench.harness.BenchmarkException;
import dev.freshet.bench.harness.Report;
import dev.freshet.bench.harness.Timing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code freshet local} against {@link BareStart}, each from its command to its exit. */
public final class StartUp {
    private static final int ROUNDS = 5;

    private StartUp() {}

    public static void run(Path checkout, Report report) {
        List<String> bare = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                BareStart.class.getName());
        List<String> local =
                List.of(checkout.toAbsolutePath().resolve("freshet").toString(), "local", "--query", "SELECT 1");
        Timing.Pair times = Timing.turnAbout(
                1, ROUNDS, round -> Timing.millis(() -> run(bare)), round -> Timing.millis(() -> run(local)));
        report.heading("Starting and printing SELECT 1");
        report.atMost("freshet local, a bare program on DuckDB", times.other(), times.base(), times.ratio(), 2);
    }

    private static void run(List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            Answers.requireSame(
                    command.get(0), new String(process.getInputStream().readAllBytes(), UTF_8), "1\n");
            process.onExit().join();
        } catch (IOException e) {
            throw new BenchmarkException("Cannot run " + command, e);
        }
    }
}
