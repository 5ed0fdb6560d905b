package dev.freshet.server.http;

import static dev.freshet.server.http.TestServer.ENDLESS;
import static dev.freshet.server.http.TestServer.FAILS_LATE;
import static dev.freshet.server.http.TestServer.encode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.serving.ServerOptions;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The headers and parameters that drivers rely on, and the ways in which a statement is stopped. */
class ProtocolTest {
    @AutoClose
    private static final TestServer SERVER = new TestServer();

    @Test
    void headersChooseAndDescribe() throws Exception {
        SERVER.sql("CREATE DATABASE chosen");

        HttpResponse<String> response = SERVER.post(
                "default_format=CSV&quota_key=k&buffer_size=1&send_progress_in_http_headers=1",
                "SELECT currentDatabase() AS d",
                "X-ClickHouse-Database",
                "chosen",
                "X-ClickHouse-Format",
                "JSONEachRow",
                "X-ClickHouse-Query-Id",
                "mine");

        assertThat(response.body()).isEqualTo("{\"d\":\"chosen\"}\n");
        assertThat(header(response, "Content-Type")).startsWith("application/x-ndjson");
        assertThat(header(response, "X-ClickHouse-Format")).isEqualTo("JSONEachRow");
        assertThat(header(response, "X-ClickHouse-Query-Id")).isEqualTo("mine");
        assertThat(header(response, "X-ClickHouse-Timezone")).isEqualTo("UTC");
        assertThat(header(response, "X-ClickHouse-Server-Display-Name")).isEqualTo(SERVER.sql("SELECT displayName()"));
        assertThat(header(response, "X-ClickHouse-Summary")).contains("\"result_rows\":\"1\"");
        assertThat(SERVER.sql("SELECT current_database FROM system.query_log WHERE query_id = 'mine'"))
                .isEqualTo("chosen");
    }

    @Test
    void aQueryIdCannotAddAHeader() throws Exception {
        HttpResponse<String> response = SERVER.post("query_id=" + encode("a\r\nExtra: 1"), "SELECT 1");

        assertThat(header(response, "X-ClickHouse-Query-Id")).isEqualTo("a  Extra: 1");
    }

    @Test
    void onlyAQueryParameterMayHaveAnyBytes() throws Exception {
        assertThat(SERVER.post("param_s=%FF+%C3%A9", "SELECT hex({s:String})").body())
                .isEqualTo("FF20C3A9\n");
        assertThat(SERVER.post("query_id=%FF", "SELECT 1").body()).contains("percent-encoded UTF-8");
    }

    @Test
    void aParameterIsAValueAndNeverSql() throws Exception {
        assertThat(SERVER.post(
                                "param_s=" + encode("'); SELECT 2") + "&param_n=" + encode("[1,2]"),
                                "SELECT {s:String}, {n:Array(UInt8)} FORMAT TSVRaw")
                        .body())
                .isEqualTo("'); SELECT 2\t[1,2]\n");
    }

    @Test
    void aSessionCanBeCheckedAndClosed() throws Exception {
        assertThat(SERVER.post("session_id=c&session_check=1", "SELECT 1").body())
                .contains("(SESSION_NOT_FOUND)");
        SERVER.post("session_id=c", "SELECT 1");

        assertThat(SERVER.post("session_id=c&session_check=1&close_session=1", "SELECT 1")
                        .body())
                .isEqualTo("1\n");
        assertThat(SERVER.post("session_id=c&session_check=1", "SELECT 1").body())
                .contains("(SESSION_NOT_FOUND)");
    }

    @Test
    void waitingForTheEndGivesALengthOrAStatus() throws Exception {
        HttpResponse<String> whole = SERVER.post("wait_end_of_query=1", "SELECT number FROM numbers(500000)");

        assertThat(whole.body()).hasLineCount(500_000).startsWith("0\n1\n").endsWith("\n499999\n");
        assertThat(header(whole, "Content-Length"))
                .isEqualTo(String.valueOf(whole.body().length()));
        assertThat(header(whole, "X-ClickHouse-Summary")).contains("\"result_rows\":\"500000\"");
        assertThat(SERVER.post("wait_end_of_query=1", FAILS_LATE).body()).startsWith("Code: 395.");
    }

    @Test
    void withoutChunksALateErrorGetsItsStatus() throws IOException {
        try (Socket socket = SERVER.connect("GET /?query=" + encode(FAILS_LATE) + " HTTP/1.0\r\n\r\n")) {
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 500");
        }
    }

    @Test
    void killQueryEndsARequestAndSparesTheOneBehindIt() throws Exception {
        try (Socket socket = SERVER.connect(get(ENDLESS, "&query_id=victim", ""))) {
            SERVER.awaitEndless();
            socket.getOutputStream()
                    .write(get("SELECT 42", "", "Connection: close\r\n").getBytes(UTF_8));
            // By then the server has looked whether the client is still there.
            SERVER.await("SELECT elapsed > 2 FROM system.processes WHERE query_id = 'victim'", "1");

            assertThat(SERVER.post("", "KILL QUERY WHERE query_id = 'victim' SYNC")
                            .body())
                    .startsWith("finished");
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("(QUERY_WAS_CANCELLED)")
                    .endsWith("\r\n42\n");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {ENDLESS, "SELECT number FROM system.numbers"})
    void hangingUpEndsTheStatement(String sql) throws IOException {
        String running = "SELECT count() FROM system.processes WHERE query_id = 'left'";
        Socket socket = SERVER.connect("POST /?query_id=left HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
                + sql.length() + "\r\n\r\n" + sql);
        try (socket) {
            SERVER.await(running, "1");
        }

        SERVER.await(running, "0");
    }

    @Test
    void aSemicolonAfterTheFormatIsNotData() throws Exception {
        SERVER.sql("CREATE TABLE bytes (n UInt8) ORDER BY n");

        SERVER.post("query=" + encode("INSERT INTO bytes FORMAT RowBinary;"), "A");
        SERVER.post("", "INSERT INTO bytes FORMAT RowBinary;");
        SERVER.post("query=" + encode("INSERT INTO bytes FORMAT RowBinary"), ";\n");

        assertThat(SERVER.sql("SELECT n FROM bytes ORDER BY n")).isEqualTo("10\n59\n65");
    }

    @Test
    void aDocumentThatEndsInAnExceptionIsNotInserted() throws Exception {
        SERVER.sql("CREATE TABLE copied (n UInt8) ORDER BY n");

        assertThat(SERVER.post(
                                "",
                                "INSERT INTO copied FORMAT JSON {\"data\": [{\"n\": 1}], \"exception\": \"Code: 241\"}")
                        .body())
                .contains("incomplete");
    }

    @Test
    void aUsersNamedSessionsAreLimited() throws Exception {
        try (TestServer small =
                new TestServer(Map.of(), new ServerOptions(TestServer.ANY_PORT, null, 0, 0, 1, Set.of()))) {
            small.sql("CREATE USER ann");
            small.post("session_id=a", "SELECT 1");

            assertThat(small.post("session_id=b", "SELECT 1").body()).contains("max_sessions_for_user");
            assertThat(small.post("session_id=b&user=ann", "SELECT 1").body()).isEqualTo("1\n");
            assertThat(small.post("session_id=a&close_session=1", "SELECT 1").body())
                    .isEqualTo("1\n");
            assertThat(small.post("session_id=b", "SELECT 1").body()).isEqualTo("1\n");
            assertThat(small.post("session_id=" + "x".repeat(1001), "SELECT 1").body())
                    .contains("session_id may have at most");
        }
    }

    @Test
    void eachLimitNamesItsSetting() throws Exception {
        Map<String, String> settings =
                Map.of("max_concurrent_queries", "1", "max_query_size", "1000", "max_parser_depth", "40");
        try (TestServer small = new TestServer(settings, new ServerOptions(TestServer.ANY_PORT, null, 0, 100))) {
            assertThat(small.post("max_query_size=9999", "SELECT 1" + " ".repeat(1000))
                            .body())
                    .contains("max_query_size");
            assertThat(small.post("", "SELECT " + "(".repeat(50) + "1" + ")".repeat(50))
                            .body())
                    .contains("max_parser_depth");
            try (Socket socket = small.connect(get("SELECT 1" + " ".repeat(1000), "", "Connection: close\r\n"))) {
                assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                        .contains("max_query_size");
            }
            assertThat(small.post("max_execution_time=0.1", ENDLESS).body()).contains("max_execution_time");
            assertThat(small.post("wait_end_of_query=1", "SELECT number FROM system.numbers")
                            .body())
                    .contains("max_buffered_result_size");

            // A result that nobody reads holds the one place.
            try (Socket unread = small.connect(get("SELECT number FROM system.numbers", "", ""))) {
                assertThat(unread.getInputStream().read()).isPositive();
                assertThat(small.post("", "SELECT 1").body()).contains("max_concurrent_queries");
            }
        }
    }

    private static String get(String sql, String parameters, String headers) {
        return "GET /?query=" + encode(sql) + parameters + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n";
    }

    private static String header(HttpResponse<?> response, String name) {
        return response.headers().firstValue(name).orElseThrow();
    }
}
