package dev.freshet.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Runs the programs that test the server from outside. */
final class Programs {
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private Programs() {}

    /** Runs it in the folder, and fails with what it printed unless it succeeds. */
    static void run(ProcessBuilder command, Path folder) throws IOException, InterruptedException {
        Path log = folder.resolve("output.log");
        Process process = command.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean passed = process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
            assertThat(passed)
                    .as("%s printed:%n%s", command.command(), Files.readString(log))
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
    }
}
