package dev.freshet.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URLEncoder;
import java.time.Duration;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.io.IOCallback;

/**
 * SQL over one blocking keep-alive connection. The JDK's clients would blur a read of a millisecond: one hands each
 * request between threads, and the other waits a millisecond to test a connection before it reuses it.
 */
public final class HttpDatabase implements Database, Closeable {
    /** A server may close a connection that idles while its rival loads or merges. */
    private static final Duration MAX_IDLE_TIME = Duration.ofSeconds(5);

    private final String name;
    private final InetSocketAddress address;
    private final String database;
    private final HttpRequestExecutor executor = new HttpRequestExecutor();
    private DefaultBHttpClientConnection connection;
    private long lastUsed = System.nanoTime();

    HttpDatabase(String name, InetSocketAddress address, String database) throws IOException {
        this.database = database;
        this.name = name;
        this.address = address;
        this.connection = connect(address);
    }

    /** Another connection to this server. */
    public HttpDatabase connectTo(String other) throws IOException {
        return new HttpDatabase(name, address, other);
    }

    @Override
    public String execute(String sql) {
        return send(sql, "", entity(sql.getBytes(UTF_8)), true);
    }

    @Override
    public void insert(String sql, byte[] data) {
        send(sql, "&query=" + URLEncoder.encode(sql, UTF_8), entity(data), true);
    }

    /** Sends the data as it is written, in chunks. */
    public void insert(String sql, IOCallback<OutputStream> data) {
        send(
                sql,
                "&query=" + URLEncoder.encode(sql, UTF_8),
                new EntityTemplate(-1, ContentType.TEXT_PLAIN, null, data),
                true);
    }

    private static HttpEntity entity(byte[] body) {
        return new ByteArrayEntity(body, ContentType.TEXT_PLAIN);
    }

    /** Receives a large answer without the cost of keeping it. */
    public void discard(String sql) {
        send(sql, "", entity(sql.getBytes(UTF_8)), false);
    }

    private String send(String sql, String parameters, HttpEntity body, boolean keeps) {
        try {
            if (!connection.isOpen() || System.nanoTime() - lastUsed > MAX_IDLE_TIME.toNanos()) {
                connection.close();
                connection = connect(address);
            }
            String answer = post(sql, "/?database=" + database + parameters, body, keeps);
            lastUsed = System.nanoTime();
            return answer;
        } catch (IOException | HttpException e) {
            throw new BenchmarkException(name + " did not answer " + sql, e);
        }
    }

    @Override
    public void close() throws IOException {
        connection.close();
    }

    private String post(String sql, String target, HttpEntity body, boolean keeps) throws IOException, HttpException {
        ClassicHttpRequest request = new BasicClassicHttpRequest("POST", target);
        request.setHeader(HttpHeaders.HOST, address.getHostString() + ":" + address.getPort());
        if (body.getContentLength() < 0) {
            request.setHeader(HttpHeaders.TRANSFER_ENCODING, "chunked");
        } else {
            request.setHeader(HttpHeaders.CONTENT_LENGTH, body.getContentLength());
        }
        request.setEntity(body);
        try (ClassicHttpResponse response = executor.execute(request, connection, HttpCoreContext.create())) {
            if (!keeps && response.getCode() == HttpStatus.SC_OK) {
                response.getEntity().writeTo(OutputStream.nullOutputStream());
                return "";
            }
            String answer = new String(EntityUtils.toByteArray(response.getEntity()), UTF_8);
            if (response.getCode() != HttpStatus.SC_OK) {
                throw new BenchmarkException(name + " failed on " + sql + "\n" + answer);
            }
            return answer;
        }
    }

    private static DefaultBHttpClientConnection connect(InetSocketAddress address) throws IOException {
        Socket socket = new Socket(address.getAddress(), address.getPort());
        socket.setTcpNoDelay(true);
        DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(Http1Config.DEFAULT);
        connection.bind(socket);
        return connection;
    }
}
