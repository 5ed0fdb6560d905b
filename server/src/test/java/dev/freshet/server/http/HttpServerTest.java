package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpServerTest {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static Freshet database;
    private static HttpServer server;

    @BeforeAll
    static void start() {
        database = Freshet.temporary();
        server = new HttpServer(database, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    @AfterAll
    static void stop() {
        server.close();
        database.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/ping"})
    void answersAPing(String path) throws Exception {
        assertThat(send(request(path)).body()).isEqualTo("Ok.\n");
    }

    @Test
    void theBodyIsSqlEvenWhenItClaimsToBeAForm() throws Exception {
        HttpResponse<String> response =
                post("query_id=q1&default_format=CSV&format_csv_delimiter=%7C", "SELECT 1+1, 'é%&'");

        assertThat(response.body()).isEqualTo("2|\"é%&\"\n");
        assertThat(response.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/csv");
        assertThat(response.headers().firstValue("Content-Length")).hasValue("9");
        assertThat(response.headers().firstValue("X-ClickHouse-Query-Id")).hasValue("q1");
    }

    @Test
    void theBodyContinuesTheQueryInTheUrl() throws Exception {
        post("", "CREATE TABLE loaded (n UInt32) ORDER BY n");

        assertThat(post(query("INSERT INTO loaded FORMAT TSV"), "7\n".repeat(1_000_000))
                        .body())
                .isEmpty();
        assertThat(post(query("SELECT sum(n) -- of all"), "FROM loaded").body()).isEqualTo("7000000\n");
    }

    @Test
    void getOnlyReads() throws Exception {
        assertThat(send(request("/?" + query("SELECT 'é'"))).body()).isEqualTo("é\n");
        assertThat(send(request("/?" + query("CREATE DATABASE refused"))).body())
                .contains("(READONLY)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                   | SELEC 1               | 400 | 62
            ''                   | ''                    | 400 | 62
            ''                   | SELECT * FROM missing | 404 | 60
            database=missing     | SELECT 1              | 404 | 81
            default_format=Excel | SELECT 1              | 404 | 73
            no_such_setting=1    | SELECT 1              | 404 | 115
            query=%FF            | SELECT 1              | 400 | 36
            session_timeout=soon | SELECT 1              | 500 | 374
            """)
    void anErrorHasClickHousesStatusCodeAndText(String parameters, String sql, int status, String code)
            throws Exception {
        HttpResponse<String> response = post(parameters, sql);

        assertThat(response.body()).startsWith("Code: " + code + ". DB::Exception: ");
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.headers().firstValue("X-ClickHouse-Exception-Code")).hasValue(code);
    }

    @Test
    void aNamedSessionKeepsItsStateUntilItExpires() throws Exception {
        post("", "CREATE DATABASE other");
        post("database=other", "CREATE VIEW here AS SELECT 1, 2");
        post("session_id=s", "USE other");
        post("session_id=s", "SET format_csv_delimiter = '|'");

        assertThat(post("", "SELECT * FROM here").statusCode()).isEqualTo(404);
        assertThat(post("session_id=s&session_timeout=0", "SELECT * FROM here FORMAT CSV")
                        .body())
                .isEqualTo("1|2\n");
        assertThat(post("session_id=s", "SELECT * FROM here").statusCode()).isEqualTo(404);
    }

    @Test
    void aSessionServesOneRequestAtATime() throws Exception {
        try (Socket slow = connect()) {
            // The server asks for the body only once it holds the session.
            write(slow, head("/?session_id=busy", 8, "Expect: 100-continue\r\nConnection: close\r\n"));
            assertThat(new String(slow.getInputStream().readNBytes(12), UTF_8)).isEqualTo("HTTP/1.1 100");

            assertThat(post("session_id=busy", "SELECT 1").body()).contains("(SESSION_IS_LOCKED)");

            write(slow, "SELECT 5");
            assertThat(readAll(slow)).endsWith("5\n");
        }
        assertThat(post("session_id=busy", "SELECT 1").body()).isEqualTo("1\n");
    }

    @Test
    void aConnectionOutlivesAnErrorWithAnUnreadBody() throws IOException {
        String data = "1\n".repeat(2_000_000);

        String replies = exchange(head("/?" + query("INSERT INTO missing FORMAT TSV"), data.length(), "")
                + data
                + lastRequest("SELECT 42"));

        assertThat(replies).startsWith("HTTP/1.1 404").contains("HTTP/1.1 200").endsWith("42\n");
    }

    @Test
    void anInterruptedUploadInsertsNothing() throws Exception {
        post("", "CREATE TABLE interrupted (n UInt32) ORDER BY n");
        try (Socket socket = connect()) {
            write(socket, head("/?" + query("INSERT INTO interrupted FORMAT TSV"), 1000, "") + "1\n2\n");
            socket.shutdownOutput();
            assertThat(readAll(socket)).doesNotContain("200 OK");
        }

        assertThat(post("", "SELECT count() FROM interrupted").body()).isEqualTo("0\n");
    }

    @Test
    void aLargeReplyIsStreamedWhole() throws Exception {
        HttpResponse<String> response = post("", "SELECT number FROM numbers(500000)");

        assertThat(response.headers().firstValue("Content-Length")).isEmpty();
        assertThat(response.body()).hasLineCount(500_000).endsWith("\n499999\n");
    }

    @Test
    void aLateErrorLeavesTheReplyUnfinished() throws IOException {
        String reply = exchange(lastRequest("SELECT number, throwIf(number = 2999999) FROM numbers(3000000)"));

        assertThat(reply.substring(0, reply.indexOf("\r\n\r\n")))
                .startsWith("HTTP/1.1 200")
                .contains("Transfer-Encoding: chunked");
        assertThat(reply.substring(reply.length() - 500))
                .contains("Code: 395.", "\r\n__exception__\r\n")
                .doesNotEndWith("\r\n0\r\n\r\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            localhost:1   | Origin: http://localhost:1   | 200
            [::1]:1       | Sec-Fetch-Site: none         | 200
            localhost:1   | Origin: http://localhost:2   | 403
            localhost:1   | Origin: null                 | 403
            localhost:1   | Sec-Fetch-Site: cross-site   | 403
            site.example  | Origin: http://site.example  | 403
            """)
    void otherSitesPagesAreRefused(String host, String header, int status) throws IOException {
        String reply = exchange(
                "GET /?query=SELECT+1 HTTP/1.1\r\nHost: " + host + "\r\n" + header + "\r\nConnection: close\r\n\r\n");

        assertThat(reply).startsWith("HTTP/1.1 " + status);
    }

    private static String query(String sql) {
        return "query=" + URLEncoder.encode(sql, UTF_8);
    }

    private static HttpRequest.Builder request(String target) {
        return HttpRequest.newBuilder(server.uri().resolve(target));
    }

    private static HttpResponse<String> post(String parameters, String body) throws Exception {
        return send(request("/?" + parameters)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static String head(String target, int length, String headers) {
        return "POST " + target + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + length + "\r\n" + headers
                + "\r\n";
    }

    private static String lastRequest(String sql) {
        return head("/", sql.length(), "Connection: close\r\n") + sql;
    }

    /** Everything that the server sends on one connection. */
    private static String exchange(String requests) throws IOException {
        try (Socket socket = connect()) {
            write(socket, requests);
            return readAll(socket);
        }
    }

    private static Socket connect() throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), server.uri().getPort());
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    private static String readAll(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
}
