package dev.freshet.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.server.compression.FrameWriter;
import dev.freshet.server.http.TestServer;
import dev.freshet.server.serving.ServerOptions;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;

class NativeServerTest {
    private static final String GREETING = "ClickHouse 54460 UTC";
    private static final int MAX_SESSIONS = 50;

    private static TestServer server;
    private static Freshet helper;

    @BeforeAll
    static void start() {
        server = new TestServer(
                Map.of(), new ServerOptions(TestServer.ANY_PORT, null, 1 << 20, 0, MAX_SESSIONS, Set.of()));
        helper = Freshet.temporary();
    }

    @AfterAll
    static void stop() {
        server.close();
        helper.close();
    }

    @BeforeEach
    void createTable() {
        server.sql("CREATE OR REPLACE TABLE t (a UInt32, b LowCardinality(String) DEFAULT 'x') ORDER BY a");
    }

    private static TestClient connect(TestServer to, FrameWriter.Method compression) throws IOException {
        return new TestClient(
                new Socket(InetAddress.getLoopbackAddress(), to.nativePort()), compression, helper.session());
    }

    private static TestClient loggedIn(FrameWriter.Method compression) throws IOException {
        TestClient client = connect(server, compression);
        assertThat(client.login("", "", "")).isEqualTo(GREETING);
        return client;
    }

    @ParameterizedTest
    @NullSource
    @EnumSource(FrameWriter.Method.class)
    void insertsBlocksAndReadsThemBackWithTotals(FrameWriter.Method compression) throws IOException {
        try (TestClient client = loggedIn(compression)) {
            client.send(packets -> packets.query("INSERT INTO t VALUES").end());
            assertThat(client.next()).endsWith("`b` LowCardinality(String)\tDEFAULT\t\\'x\\'\n");
            assertThat(client.next()).isEqualTo("header");
            client.send(packets -> packets.data(
                    "", "a UInt32, b LowCardinality(String)", List.of(List.of(1L, "p"), List.of(2L, "p"))));
            assertThat(client.next()).isEqualTo("events");
            client.send(packets -> packets.data("", "a UInt32, b LowCardinality(String)", List.of(List.of(3L, "q")))
                    .end());
            assertThat(client.untilEnd()).containsExactly("end");
            assertThat(client.query(
                            "SELECT b, sum(a) FROM t GROUP BY b WITH TOTALS ORDER BY b FORMAT Pretty",
                            "network_compression_method",
                            String.valueOf(compression)))
                    .containsExactly("p\t3\nq\t3", "totals 6", "end");
        }
    }

    @Test
    void rowsInTheTextNeedNoUploadAndAreCounted() throws IOException {
        try (TestClient client = loggedIn(null)) {
            assertThat(client.query("INSERT INTO t FORMAT CSV\n1,a\n")).containsExactly("end");
            client.send(packets ->
                    packets.query("INSERT INTO t VALUES (2, 'b'), (3, 'c')").end());
            assertThat(Stream.generate(client::next)
                            .takeWhile(packet -> !packet.equals("end"))
                            .mapToLong(packet -> Long.parseLong(packet.substring("progress ".length())))
                            .sum())
                    .isEqualTo(2);
            assertThat(server.sql("SELECT sum(a) FROM t")).isEqualTo("6");
        }
    }

    @Test
    void aConnectionIsASessionThatOutlivesErrors() throws IOException {
        try (TestClient client = loggedIn(null)) {
            client.query("SET max_result_rows = 1");
            assertThat(client.query("SELECT * FROM numbers(2)"))
                    .singleElement()
                    .asString()
                    .contains("max_result_rows");
            assertThat(client.query("SELECT 1", "max_treads", "1"))
                    .singleElement()
                    .asString()
                    .contains("UNKNOWN_SETTING");
            assertThat(client.query("INSERT INTO missing VALUES"))
                    .singleElement()
                    .asString()
                    .contains("UNKNOWN_TABLE");
            assertThat(client.query("SELECT 1", "output_format_pretty_max_rows", "5"))
                    .containsExactly("1", "end");
            client.send(packets -> packets.numbers(3, 4));
            assertThat(client.next()).isEqualTo("pong");
            assertThat(client.query("SELECT hex({s:String}), {a:Array(String)}", "param_s", "'\\t", "param_a", "['x']"))
                    .containsExactly("2709\t['x']", "end");
        }
    }

    @Test
    void externalTablesAndInputAreRead() throws IOException {
        try (TestClient client = loggedIn(null)) {
            client.send(packets -> packets.query("SELECT sum(number) FROM numbers(9) WHERE number IN ids")
                    .data("ids", "id UInt8", List.of(List.of(2L)))
                    .data("ids", "id UInt8", List.of(List.of(5L)))
                    .end());
            assertThat(client.untilEnd()).containsExactly("7", "end");
            client.send(packets -> packets.query("INSERT INTO t (a) SELECT n * 2 FROM input('n UInt8') FORMAT CSV")
                    .end()
                    .data("", "n UInt8", List.of(List.of(4L)))
                    .end());
            assertThat(client.untilEnd()).containsExactly("end");
            assertThat(server.sql("SELECT * FROM t")).isEqualTo("8\tx");
        }
    }

    @Test
    void intoOutfileIsLeftToTheClient(@TempDir Path folder) throws IOException {
        try (TestClient client = loggedIn(null)) {
            assertThat(client.query("SELECT 1 INTO OUTFILE "
                            + Quoting.string(folder.resolve("out.csv").toString())))
                    .containsExactly("1", "end");
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void aLongQueryReportsProgressAndStopsOnCancelOrClose() throws IOException {
        try (TestClient client = loggedIn(null)) {
            client.send(packets -> packets.query(TestServer.ENDLESS).end());
            assertThat(client.next()).startsWith("progress");
            client.send(packets -> packets.numbers(3));
            assertThat(client.untilEnd()).containsExactly("end");
            client.send(packets -> packets.query("INSERT INTO t (a) " + TestServer.ENDLESS)
                    .end()
                    .numbers(3));
            assertThat(client.untilEnd()).singleElement().asString().contains("QUERY_WAS_CANCELLED");
            client.send(packets -> packets.query(TestServer.ENDLESS).end());
            server.awaitEndless();
        }
        server.await("SELECT count() FROM system.processes WHERE query = '" + TestServer.ENDLESS + "'", "0");
    }

    @Test
    void anUploadThatDoesNotEndWellInsertsNothing() throws IOException {
        UnaryOperator<ClientPackets> start =
                packets -> packets.query("INSERT INTO t (a) VALUES").end().data("", "a UInt32", List.of(List.of(1L)));
        try (TestClient client = loggedIn(FrameWriter.Method.LZ4)) {
            client.send(packets -> start.apply(packets).numbers(3));
            assertThat(client.untilEnd()).last().asString().contains("QUERY_WAS_CANCELLED");
            client.send(packets -> start.apply(packets)
                    .data("", "a UInt32", Collections.nCopies(300_000, List.of(1L)))
                    .end());
            assertThat(client.untilEnd()).last().asString().contains("max_decompressed_body_size");
            assertThat(client.next()).isEqualTo("closed");
        }
        try (TestClient client = loggedIn(null)) {
            client.send(start);
            assertThat(Stream.generate(client::next).limit(3)).last().isEqualTo("events");
        }
        server.await("SELECT count() FROM system.processes WHERE query LIKE 'INSERT%'", "0");
        assertThat(server.sql("SELECT count() FROM t")).isEqualTo("0");
    }

    @Test
    void loginsRightsAndLimitsAreThoseOfHttp() throws IOException {
        try (TestServer strict = new TestServer(
                Map.of("max_failed_logins", "2"), new ServerOptions(TestServer.ANY_PORT, null, 0, 0, 1, Set.of()))) {
            strict.sql("CREATE USER ann IDENTIFIED BY 'a long password'; CREATE TABLE t (a UInt8) ORDER BY a");
            assertThat(greeting(strict, "missing", "", "")).contains("UNKNOWN_DATABASE");
            try (TestClient ann = connect(strict, null)) {
                assertThat(ann.login("default", "ann", "a long password")).isEqualTo(GREETING);
                assertThat(ann.query("INSERT INTO t VALUES"))
                        .singleElement()
                        .asString()
                        .contains("ACCESS_DENIED");
                assertThat(greeting(strict, "", "ann", "a long password")).contains("max_sessions_for_user");
                strict.sql("DROP USER ann");
                assertThat(ann.query("SELECT 1")).singleElement().asString().startsWith("error");
            }
            assertThat(greeting(strict, "", "default", "first")).contains("AUTHENTICATION_FAILED");
            assertThat(greeting(strict, "", "default", "second")).contains("AUTHENTICATION_FAILED");
            assertThat(greeting(strict, "", "default", "")).contains("max_failed_logins");
        }
    }

    private static String greeting(TestServer to, String database, String user, String password) throws IOException {
        try (TestClient client = connect(to, null)) {
            return client.login(database, user, password);
        }
    }

    @Test
    void whatIsNoHelloIsRefusedAtOnce() throws IOException {
        try (TestClient client = connect(server, null)) {
            client.send(packets -> packets.query("SELECT 1").end());
            assertThat(client.untilEnd()).singleElement().asString().contains("Expected a HELLO packet");
        }
        try (TestClient client = connect(server, null)) {
            client.send(packets -> packets.numbers(0, Integer.MAX_VALUE));
            assertThat(client.untilEnd()).singleElement().asString().contains("the limit is 8192");
        }
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.nativePort())) {
            socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            assertThat(socket.getInputStream().readAllBytes())
                    .asString()
                    .startsWith("HTTP/1.0 400")
                    .contains("native protocol");
        }
    }
}
