package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.server.serving.ServerOptions;
import dev.freshet.server.tcp.NativeServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A temporary database served on a free loopback port. */
public final class TestServer implements AutoCloseable {
    public static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    /** Runs until it is cancelled, and writes nothing before. */
    public static final String ENDLESS = "SELECT max(number % 7) FROM system.numbers";

    /** Fails after some megabytes of output, compressed or not, and further on than the engine computes ahead. */
    public static final String FAILS_LATE =
            "SELECT number, rand64(), rand64(), throwIf(number = 1199999) FROM numbers(1200000)";

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Freshet database;
    private final HttpServer server;
    private NativeServer second;

    public TestServer() {
        this(Map.of(), new ServerOptions(ANY_PORT));
    }

    public TestServer(Map<String, String> settings, ServerOptions options) {
        database = Freshet.temporary(settings);
        server = new HttpServer(database, options);
    }

    /** The native protocol is served from the first call on. */
    public int nativePort() {
        if (second == null) {
            second = new NativeServer(server.service(), 0);
        }
        return second.port();
    }

    public URI uri() {
        return server.uri();
    }

    /** Runs a script as the owner, without HTTP, and gives its output less the last line break. */
    public String sql(String script) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (Session session = database.session()) {
            session.script(script).forEach(request -> request.writeTo(out));
        }
        return out.toString(UTF_8).stripTrailing();
    }

    public void await(String query, String expected) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!sql(query).equals(expected)) {
            assertThat(Instant.now())
                    .as("waiting for %s to give %s", query, expected)
                    .isBefore(deadline);
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    public void awaitEndless() {
        await("SELECT count() FROM system.processes WHERE query = '" + ENDLESS + "'", "1");
    }

    /** The headers are names and values in turn. */
    HttpResponse<String> post(String parameters, String body, String... headers) throws Exception {
        return send(parameters, body.getBytes(UTF_8), HttpResponse.BodyHandlers.ofString(), headers);
    }

    <T> HttpResponse<T> send(String parameters, byte[] body, HttpResponse.BodyHandler<T> handler, String... headers)
            throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(uri().resolve("/?" + parameters))
                .POST(HttpRequest.BodyPublishers.ofByteArray(body));
        return CLIENT.send((headers.length == 0 ? request : request.headers(headers)).build(), handler);
    }

    /** A connection on which this text has been sent. */
    Socket connect(String text) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), uri().getPort());
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    @Override
    public void close() {
        if (second != null) {
            second.close();
        }
        server.close();
        database.close();
    }
}
