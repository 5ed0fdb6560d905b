package dev.freshet.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tests in src/test/node, which use ClickHouse's own client for Node. */
class NodeClientIT {
    private static final Path SOURCES = Path.of("src", "test", "node");
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    @TempDir
    private Path folder;

    @Test
    void theClientsTestsPass() throws Exception {
        for (String name : List.of("package.json", "client.test.js")) {
            Files.copy(SOURCES.resolve(name), folder.resolve(name));
        }
        run(new ProcessBuilder("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"));

        try (TestServer server = new TestServer()) {
            ProcessBuilder tests = new ProcessBuilder("node", "client.test.js");
            tests.environment().put("FRESHET_URL", server.uri().toString());
            run(tests);
        }
    }

    private void run(ProcessBuilder command) throws Exception {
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
