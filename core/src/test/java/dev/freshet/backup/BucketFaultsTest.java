package dev.freshet.backup;

import static dev.freshet.error.ErrorCode.BACKUP_NOT_FOUND;
import static dev.freshet.error.ErrorCode.S3_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bucket on loopback that fails when it is told to. {@code BucketBackupIT} has a real one. */
class BucketFaultsTest extends BackupTestBase {
    private final Map<String, byte[]> objects = new ConcurrentHashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private volatile Predicate<String> fails = request -> false;
    private volatile int failure = 503;
    private HttpServer server;
    private String place;

    @BeforeEach
    void serve() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        place = "S3('http://127.0.0.1:%d/bucket/b', 'key', 'secret')"
                .formatted(server.getAddress().getPort());
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    /** It begins uploads in parts, and never joins them. */
    private void answer(HttpExchange exchange) throws IOException {
        String key = exchange.getRequestURI().toString();
        String request = exchange.getRequestMethod() + " " + key;
        byte[] body = exchange.getRequestBody().readAllBytes();
        requests.add(request);
        byte[] answer = new byte[0];
        int status = 200;
        if (fails.test(request)) {
            status = failure;
        } else if (request.startsWith("POST")) {
            answer = (key.contains("?uploads") ? "<UploadId>1</UploadId>" : "<Error/>").getBytes(UTF_8);
        } else if (request.startsWith("GET")) {
            status = objects.containsKey(key) ? 200 : 404;
            answer = objects.getOrDefault(key, answer);
        } else if (!key.contains("?")) {
            objects.put(key, body);
        }
        exchange.sendResponseHeaders(status, answer.length == 0 ? -1 : answer.length);
        exchange.getResponseBody().write(answer);
        exchange.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"PUT .*", "PUT .*manifest"})
    void aFailureLeavesNoBackupAndTheNameFree(String failing) {
        fails = request -> request.matches(failing);
        assertFails("BACKUP TABLE d.t TO " + place, S3_ERROR, "503");
        assertFails("RESTORE TABLE d.t AS u FROM " + place, BACKUP_NOT_FOUND, "bucket/b");

        // Now only every other request fails, which a second try gets past.
        fails = request -> requests.size() % 2 == 0;
        db.execute("BACKUP TABLE d.t TO " + place, "RESTORE TABLE d.t AS u FROM " + place);
        assertRows("SELECT sum(v) FROM u", "60");
        assertThat(folder.resolve("original/tmp").toFile().list()).noneMatch(name -> name.startsWith("backup"));
    }

    @Test
    void aConditionalWriteThatMeetsAnotherRequestIsRepeated() {
        failure = 409;
        fails = request -> request.matches("PUT .*manifest") && requests.indexOf(request) == requests.size() - 1;
        db.execute("BACKUP TABLE d.t TO " + place, "RESTORE TABLE d.t AS u FROM " + place);
    }

    @Test
    void partsThatAreNotJoinedAreGivenUp() {
        db.execute("CREATE TABLE big ORDER BY () AS SELECT rand64() AS x FROM numbers(2500000)");
        assertFails("BACKUP TABLE big TO " + place, S3_ERROR, "not joined");
        assertThat(requests)
                .filteredOn(request -> request.matches("POST .*uploadId=1"))
                .hasSize(3);
        assertThat(requests).last().asString().matches("DELETE .*uploadId=1");
        assertThat(objects).isEmpty();
    }
}
