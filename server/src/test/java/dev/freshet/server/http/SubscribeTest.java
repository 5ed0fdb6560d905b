package dev.freshet.server.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.serving.ServerOptions;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SubscribeTest {
    private static final String PAGE = "https://pages.example";
    private static final String QUERY = "SUBSCRIBE SELECT sum(n) AS total FROM t";

    @AutoClose
    private final TestServer server =
            new TestServer(Map.of(), new ServerOptions(TestServer.ANY_PORT, null, 0, 0, 0, Set.of(PAGE)));

    @BeforeEach
    void create() {
        server.sql("CREATE TABLE t ORDER BY n AS SELECT 1 AS n");
    }

    private Stream<String> open(String parameters, String sql, String... headers) throws Exception {
        return server.send(
                        parameters, sql.getBytes(StandardCharsets.UTF_8), HttpResponse.BodyHandlers.ofLines(), headers)
                .body();
    }

    private static List<String> take(Iterator<String> lines, int count) {
        return Stream.generate(lines::next).limit(count).toList();
    }

    @Test
    void jsonRowsComeAtOnceAndADisconnectEndsIt() throws Exception {
        try (Stream<String> reply =
                open("enable_http_compression=1", QUERY + " FORMAT JSONEachRow", "Accept-Encoding", "gzip")) {
            Iterator<String> lines = reply.iterator();
            assertThat(take(lines, 3).get(1))
                    .matches("\\{\"total\":1,\"change\\$action\":\"INSERT\",\"change\\$version\":\\d+}");
            server.sql("INSERT INTO t VALUES (2)");
            assertThat(take(lines, 3).get(1)).startsWith("{\"total\":3,");
        }
        server.await("SELECT count() FROM system.processes WHERE query_kind = 'Subscribe'", "0");
    }

    @Test
    void eventsResumeByTheirIdAndTellOfAFailure() throws Exception {
        String id;
        try (Stream<String> reply = open("", QUERY, "Accept", "text/event-stream")) {
            List<String> events = take(reply.iterator(), 9);
            assertThat(events.get(3)).isEqualTo("id: 0");
            assertThat(events.get(7)).startsWith("data: {").contains("COMMIT");
            id = events.get(6).substring("id: ".length());
        }
        try (Stream<String> reply = open("", QUERY, "Accept", "text/event-stream", "Last-Event-ID", id)) {
            Iterator<String> lines = reply.iterator();
            assertThat(take(lines, 3).get(1)).contains("RESUME");
            server.sql("DROP TABLE t");
            List<String> failure = take(lines, 4);
            assertThat(failure.get(2)).isEqualTo("event: failure");
            assertThat(failure.get(3)).endsWith("(UNKNOWN_TABLE)");
        }
    }

    @Test
    void theLastEventCountsBeforeAVersionInTheQuery() throws Exception {
        String first;
        String second;
        try (Stream<String> reply = open("", QUERY, "Accept", "text/event-stream")) {
            Iterator<String> lines = reply.iterator();
            first = take(lines, 9).get(6).substring("id: ".length());
            server.sql("INSERT INTO t VALUES (2)");
            second = take(lines, 9).get(6).substring("id: ".length());
        }
        String resuming = QUERY + " SETTINGS subscribe_after_version = " + first;
        try (Stream<String> reply = open("", resuming, "Last-Event-ID", second)) {
            assertThat(reply.iterator().next()).isEqualTo("0\tRESUME\t" + second);
        }
        try (Stream<String> reply = open("", resuming, "Last-Event-ID", "0")) {
            assertThat(reply.iterator().next()).isEqualTo("0\tRESET\t" + second);
        }
    }

    @Test
    void aPrettyFormatLeavesOutNoRows() throws Exception {
        try (Stream<String> reply = open("", "SUBSCRIBE SELECT number FROM numbers(1500) FORMAT PrettyCompact")) {
            assertThat(reply.takeWhile(line -> !line.contains("COMMIT"))
                            .filter(line -> line.contains("INSERT"))
                            .count())
                    .isEqualTo(1500);
        }
    }

    @Test
    void whatWouldHoldRowsBackIsRefused() throws Exception {
        assertThat(server.post("", QUERY + " FORMAT JSON").body()).contains("JSONEachRow");
        assertThat(server.post("wait_end_of_query=1", QUERY).body()).contains("wait_end_of_query");
    }

    @Test
    void aPageOfAnAllowedOriginOnlyReadsAndNeedsASecretOfItsOwn() throws Exception {
        server.sql("CREATE USER page IDENTIFIED BY 'a long password'; GRANT ALL ON *.* TO page");
        String login = "user=page&password=a+long+password";

        HttpResponse<String> read = server.post(login, "SELECT n FROM t", "Origin", PAGE);
        assertThat(read.body()).isEqualTo("1\n");
        assertThat(read.headers().allValues("Access-Control-Allow-Origin")).containsExactly(PAGE);
        assertThat(server.post(login, "DROP TABLE t", "Origin", PAGE).body()).contains("READONLY");
        assertThat(server.post(login, "KILL QUERY WHERE 1", "Origin", PAGE).body())
                .contains("may not use KILL QUERY");
        assertThat(server.post("", "SELECT 1", "Origin", PAGE).statusCode()).isEqualTo(403);
        assertThat(server.post("", "SELECT 1", "Origin", PAGE, "Authorization", "Basic cGFnZTphIGxvbmcgcGFzc3dvcmQ=")
                        .statusCode())
                .isEqualTo(403);

        HttpResponse<String> other = server.post(login, "SELECT 1", "Origin", "https://other.example");
        assertThat(other.statusCode()).isEqualTo(403);
        assertThat(other.headers().allValues("Access-Control-Allow-Origin")).isEmpty();
    }
}
