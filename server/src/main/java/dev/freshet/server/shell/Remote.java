package dev.freshet.server.shell;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.UNKNOWN_EXCEPTION;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.server.http.ExceptionTrailer;
import dev.freshet.server.http.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A server and a login. It uses HttpURLConnection, since the JDK's newer client drops the last bytes of a reply that is
 * broken off, and those hold the error.
 */
public final class Remote {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int MAX_ERROR_LENGTH = 1 << 20;
    private static final Pattern ERROR = Pattern.compile("(?s)Code: \\d+\\. DB::Exception: (.*)\\. \\((\\w+)\\)");

    private final URI address;
    private final String authorization;
    private final @Nullable SSLContext tls;

    /** Without a context, HTTPS trusts what the JVM does. */
    public Remote(URI address, String user, String password, @Nullable SSLContext tls) {
        this.address = address;
        this.authorization = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
        this.tls = tls;
    }

    void post(Map<String, String> parameters, InputStream body, OutputStream out, Consumer<String> onWarning) {
        try {
            HttpURLConnection connection = open(parameters);
            try {
                exchange(connection, body, out);
            } catch (IOException | QueryException failure) {
                // This cancels the statement, and an upload that has not been ended inserts nothing.
                connection.disconnect();
                throw failure;
            }
            for (int i = 0; connection.getHeaderField(i) != null; i++) {
                if (HttpServer.WARNING_HEADER.equalsIgnoreCase(connection.getHeaderFieldKey(i))) {
                    onWarning.accept(new String(connection.getHeaderField(i).getBytes(ISO_8859_1), UTF_8));
                }
            }
        } catch (IOException failure) {
            // Without its cause, where a broken pipe would pass for that of standard output.
            throw new QueryException(NETWORK_ERROR, "The request to " + address + " failed: " + failure);
        }
    }

    private HttpURLConnection open(Map<String, String> parameters) throws IOException {
        String query = parameters.entrySet().stream()
                .map(each -> each.getKey() + "=" + URLEncoder.encode(each.getValue(), UTF_8))
                .collect(joining("&"));
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(address + "?" + query).toURL().openConnection();
        if (tls != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls.getSocketFactory());
        }
        connection.setRequestMethod("POST");
        connection.setRequestProperty("Authorization", authorization);
        connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
        connection.setInstanceFollowRedirects(false);
        connection.setDoOutput(true);
        // This also keeps the JDK from sending a statement twice.
        connection.setChunkedStreamingMode(BUFFER_BYTES);
        return connection;
    }

    private static void exchange(HttpURLConnection connection, InputStream body, OutputStream out) throws IOException {
        OutputStream upload = connection.getOutputStream();
        body.transferTo(upload);
        upload.close();
        int status = connection.getResponseCode();
        if (status != HttpURLConnection.HTTP_OK) {
            try (InputStream error = requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream())) {
                throw failure(new String(error.readNBytes(MAX_ERROR_LENGTH), UTF_8).strip(), status);
            }
        }
        try (InputStream reply = connection.getInputStream()) {
            copy(reply, out, connection.getHeaderField(ExceptionTrailer.HEADER));
        }
    }

    /** Bytes that may turn out to be an error, and not rows, are held back. */
    private static void copy(InputStream reply, OutputStream out, @Nullable String tag) throws IOException {
        byte[] buffer = new byte[ExceptionTrailer.MAX_BYTES + BUFFER_BYTES];
        int held = 0;
        try {
            for (int read = 0;
                    read >= 0;
                    read = reply.read(buffer, held, Math.min(BUFFER_BYTES, buffer.length - held))) {
                held += read;
                int rows = tag == null ? held : new ExceptionTrailer(tag).rowsIn(buffer, held);
                print(out, buffer, rows);
                held -= rows;
                System.arraycopy(buffer, rows, buffer, 0, held);
            }
        } catch (IOException brokenOff) {
            if (tag == null) {
                throw brokenOff;
            }
            String message = new ExceptionTrailer(tag)
                    .message(Arrays.copyOf(buffer, held))
                    .orElseThrow(() -> brokenOff);
            throw failure(message, HttpURLConnection.HTTP_OK);
        }
        print(out, buffer, held);
    }

    private static void print(OutputStream out, byte[] bytes, int length) {
        try {
            out.write(bytes, 0, length);
            out.flush();
        } catch (IOException e) {
            throw new QueryException(CANNOT_WRITE_TO_OSTREAM, "Cannot write the result: " + e.getMessage(), e);
        }
    }

    private static QueryException failure(String text, int status) {
        Matcher coded = ERROR.matcher(text);
        return Stream.of(ErrorCode.values())
                .filter(code -> coded.matches() && code.name().equals(coded.group(2)))
                .findFirst()
                .map(code -> new QueryException(code, coded.group(1)))
                .orElseGet(() -> new QueryException(
                        UNKNOWN_EXCEPTION, "The server answered with status " + status + ": " + text));
    }
}
