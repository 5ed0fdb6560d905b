package dev.freshet.server.http;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tests in src/test/node, which use ClickHouse's own client for Node. */
class NodeClientIT {
    private static final Path SOURCES = Path.of("src", "test", "node");

    @TempDir
    private Path folder;

    @Test
    void theClientsTestsPass() throws Exception {
        for (String name : List.of("package.json", "client.test.js")) {
            Files.copy(SOURCES.resolve(name), folder.resolve(name));
        }
        Programs.run(
                new ProcessBuilder("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"),
                folder);

        try (TestServer server = new TestServer()) {
            ProcessBuilder tests = new ProcessBuilder("node", "client.test.js");
            tests.environment().put("FRESHET_URL", server.uri().toString());
            Programs.run(tests, folder);
        }
    }
}
