package dev.freshet.server.http;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the tests in src/test/python. Each has a variable that names the Python which has its client, and otherwise takes python3. */
class PythonClientsIT {
    @ParameterizedTest
    @CsvSource({"connect_test.py, FRESHET_CONNECT_PYTHON", "driver_test.py, FRESHET_DRIVER_PYTHON"})
    void theClientsTestsPass(String script, String variable, @TempDir Path folder) throws Exception {
        try (TestServer server = new TestServer()) {
            ProcessBuilder tests = new ProcessBuilder(
                    System.getenv().getOrDefault(variable, "python3"),
                    Path.of("src", "test", "python", script).toAbsolutePath().toString());
            tests.environment()
                    .putAll(Map.of(
                            "FRESHET_HTTP_PORT",
                            String.valueOf(server.uri().getPort()),
                            "FRESHET_TCP_PORT",
                            String.valueOf(server.nativePort()),
                            "TZ",
                            "UTC"));
            Programs.run(tests, folder);
        }
    }
}
