package dev.freshet.format.remote;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static dev.freshet.error.ErrorCode.TOO_MANY_REDIRECTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Compression;
import dev.freshet.format.file.Source;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** Sends one statement's requests, to the hosts that are allowed. */
final class WebClient implements AutoCloseable {
    static final int NOT_FOUND = 404;

    private static final int PARTIAL_CONTENT = 206;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final Pattern COMPRESSED = Pattern.compile("(?i)\\b(gzip|zstd|lz4|br|deflate|compress)\\b");
    private static final int MAX_REDIRECTS = 20;
    private static final Timeout CONNECT_TIMEOUT = Timeout.ofSeconds(10);
    private static final long CHECK_MILLIS = 50;
    private static final int EXCERPT_BYTES = 2000;
    private static final long BYTES_BETWEEN_DISK_CHECKS = 8 << 20;
    private static final Pattern HEADER_NAME =
            Pattern.compile("(?i)(?!(host|content-length|transfer-encoding|connection|upgrade)$)[\\w-]+");

    /** The file has the body of a success. Of any other body, the excerpt has the start. The headers' names are in lower case. */
    record Response(WebAddress address, int status, Map<String, String> headers, Path file, String excerpt) {
        boolean isSuccess() {
            return status / 100 == 2;
        }

        Source source(String name) {
            // Buckets give back whatever an upload put there, such as aws-chunked or UTF-8.
            Matcher method = COMPRESSED.matcher(headers.getOrDefault("content-encoding", ""));
            return Source.of(name, file, method.find() ? Compression.named(method.group()) : Compression.NONE, 0);
        }
    }

    private final Downloads limits;
    private final long maxRedirects;
    private final Supplier<Path> files;
    private final CloseableHttpClient client;

    WebClient(Downloads limits, Settings settings, Supplier<Path> files) {
        this.limits = limits;
        this.maxRedirects = Math.min(settings.get(FormatSettings.MAX_REDIRECTS), MAX_REDIRECTS);
        this.files = files;
        client = HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDnsResolver(new CheckedResolver(limits.hosts()))
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(CONNECT_TIMEOUT)
                                .setSocketTimeout(Timeout.of(settings.get(FormatSettings.HTTP_RECEIVE_TIMEOUT)))
                                .build())
                        .build())
                .setRoutePlanner(new DefaultRoutePlanner(null))
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setAuthenticationEnabled(false)
                        .setProtocolUpgradeEnabled(false)
                        .build())
                .setUserAgent("Freshet")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableContentCompression()
                .disableCookieManagement()
                .build();
    }

    /** Follows redirects, and answers under the first address. The login and the headers go to that address's origin alone. */
    Response follow(WebAddress first, Map<String, String> headers) {
        Map<String, String> own = new LinkedHashMap<>(headers);
        if (!first.login().isEmpty()) {
            String login = first.login().contains(":") ? first.login() : first.login() + ":";
            own.put("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        }
        return follow(first, get(first, own), own);
    }

    Response follow(WebAddress first, Response answer, Map<String, String> headers) {
        Response response = answer;
        for (int count = 0;
                REDIRECTS.contains(response.status()) && response.headers().containsKey("location");
                count++) {
            if (count == maxRedirects) {
                throw new QueryException(
                        TOO_MANY_REDIRECTS,
                        "%s redirects more than %d times, which is what max_http_get_redirects allows"
                                .formatted(first, count));
            }
            WebAddress next =
                    response.address().resolve(requireNonNull(response.headers().get("location")));
            response = get(next, next.origin().equals(first.origin()) ? headers : Map.of());
        }
        return new Response(first, response.status(), response.headers(), response.file(), response.excerpt());
    }

    private Response get(WebAddress address, Map<String, String> headers) {
        return send("GET", address, headers, null);
    }

    /** The request runs on a thread of its own, so that the statement can be cancelled however long the server keeps silent. */
    Response send(String method, WebAddress address, Map<String, String> headers, byte @Nullable [] body) {
        HttpUriRequestBase request = new HttpUriRequestBase(method, URI.create("/"));
        if (body != null) {
            request.setEntity(new ByteArrayEntity(body, null));
        }
        request.setPath(address.target());
        headers.forEach((name, value) -> {
            if (!HEADER_NAME.matcher(name).matches() || value.chars().anyMatch(Character::isISOControl)) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "The header " + Quoting.excerpt(name) + " cannot be set, or has a control character");
            }
            request.addHeader(name, value);
        });
        Path file = files.get();
        FutureTask<Response> task = new FutureTask<>(() -> execute(address, request, file));
        Thread thread = new Thread(task, "freshet-download");
        thread.setDaemon(true);
        thread.start();
        try {
            return await(task, address);
        } catch (QueryException failure) {
            request.cancel();
            throw failure;
        }
    }

    private Response await(FutureTask<Response> task, WebAddress address) {
        while (true) {
            try {
                return task.get(CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException running) {
                limits.cancellation().check();
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new QueryException(QUERY_WAS_CANCELLED, "The download was interrupted", interrupted);
            } catch (ExecutionException wrapper) {
                Throwable failure = requireNonNull(wrapper.getCause());
                throw failure instanceof IOException broken
                        ? new QueryException(NETWORK_ERROR, "Cannot fetch %s: %s".formatted(address, describe(broken)))
                        : QueryException.of(failure);
            }
        }
    }

    private static String describe(IOException failure) {
        return failure instanceof UnknownHostException
                ? "the host is unknown"
                : Objects.requireNonNullElse(
                        failure.getMessage(), failure.getClass().getSimpleName());
    }

    private Response execute(WebAddress address, HttpUriRequestBase request, Path file) throws IOException {
        limits.cancellation().check();

        HttpHost host = new HttpHost(
                address.scheme(),
                address.host().replaceAll("[\\[\\]]", ""),
                address.authority().equals(address.host()) ? -1 : address.port());
        return client.execute(host, request, response -> receive(address, request, response, file));
    }

    private Response receive(WebAddress address, HttpUriRequestBase request, ClassicHttpResponse response, Path file)
            throws IOException {
        Map<String, String> headers = new HashMap<>();
        Stream.of(response.getHeaders())
                .forEach(header -> headers.put(header.getName().toLowerCase(Locale.ROOT), header.getValue()));
        InputStream body = response.getEntity() == null
                ? InputStream.nullInputStream()
                : response.getEntity().getContent();
        // The library would read the rest of a body that is left, which may have no end. So such a request is
        // cancelled.
        if (response.getCode() / 100 != 2) {
            String excerpt = new String(body.readNBytes(EXCERPT_BYTES), UTF_8)
                    .replaceAll("\\s+", " ")
                    .strip();
            response.setEntity(null);
            request.cancel();
            return new Response(address, response.getCode(), headers, file, excerpt);
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            if (response.getCode() == PARTIAL_CONTENT && !request.containsHeader("Range")) {
                throw new IOException("the server sent only a part of the file");
            }
            do {
                requireRoom(address);
            } while (IOUtils.copyLarge(body, out, 0, BYTES_BETWEEN_DISK_CHECKS) == BYTES_BETWEEN_DISK_CHECKS);
        } catch (IOException | QueryException failure) {
            request.cancel();
            // The statement may have ended by now, and would then never delete the file.
            Files.deleteIfExists(file);
            throw failure;
        }
        return new Response(address, response.getCode(), headers, file, "");
    }

    private void requireRoom(WebAddress address) {
        limits.cancellation().check();
        if (limits.spareBytes().getAsLong() < BYTES_BETWEEN_DISK_CHECKS) {
            throw new QueryException(
                    NOT_ENOUGH_SPACE, "The database's folder has no room for a working copy of " + address);
        }
    }

    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
    }
}
