package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INVALID_SESSION_TIMEOUT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.format.Formats;
import dev.freshet.server.serving.NamedSession;
import dev.freshet.server.serving.Service;
import dev.freshet.type.ByteStrings;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/**
 * What a request asks for in its URL and its headers. Only a body of multipart/form-data adds to them.
 *
 * @param compress asks for a reply in ClickHouse's own frames
 */
record Parameters(
        String query,
        @Nullable String database,
        @Nullable String defaultFormat,
        String queryId,
        @Nullable NamedSession session,
        boolean compress,
        boolean httpCompression,
        boolean waitForEnd,
        boolean reportsProgress,
        Map<String, String> settings) {
    private static final String NOT_UTF8 = "The URL's parameters are not percent-encoded UTF-8";

    private static final Duration DEFAULT_SESSION_TIMEOUT = Duration.ofSeconds(60);
    private static final int MAX_SESSION_SECONDS = 3600;

    /** The login, which has been used by now, and what cannot change a result. */
    private static final List<String> SKIPPED = List.of("user", "password", "quota_key", "stacktrace", "buffer_size");

    /** Takes its own parameters out of the values. The rest are settings. */
    static Parameters parse(HttpServletRequest request, Map<String, String> values) {
        SKIPPED.forEach(values::remove);
        boolean waitForEnd = flag(values, "wait_end_of_query");
        // A browser's EventSource asks in this way.
        if (Objects.equals(request.getHeader("Accept"), "text/event-stream")) {
            values.putIfAbsent("default_format", Formats.EVENT_STREAM);
        }
        return new Parameters(
                Objects.requireNonNullElse(take(values, "query"), ""),
                first(Headers.read(request, "X-ClickHouse-Database"), take(values, "database")),
                first(Headers.read(request, "X-ClickHouse-Format"), take(values, "default_format")),
                queryId(first(take(values, "query_id"), Headers.read(request, "X-ClickHouse-Query-Id"))),
                session(values),
                flag(values, "compress"),
                flag(values, "enable_http_compression"),
                flag(values, "http_wait_end_of_query") || waitForEnd,
                flag(values, "send_progress_in_http_headers"),
                values);
    }

    static Map<String, String> decode(HttpServletRequest request) {
        String queryString = Objects.requireNonNullElse(request.getQueryString(), "");
        Map<String, String> values = new LinkedHashMap<>();
        try {
            // Each character is then one byte, since the value of a query's parameter may be any bytes.
            UrlEncoded.decodeTo(
                    new String(queryString.getBytes(UTF_8), ISO_8859_1),
                    (name, value) -> values.putIfAbsent(
                            ByteStrings.of(name.getBytes(ISO_8859_1)), ByteStrings.of(value.getBytes(ISO_8859_1))),
                    ISO_8859_1);
        } catch (IllegalArgumentException e) {
            throw new QueryException(BAD_ARGUMENTS, NOT_UTF8, e);
        }
        values.forEach((name, value) -> {
            if (!ByteStrings.isText(name) || !(name.startsWith(QuerySettings.PARAMETER) || ByteStrings.isText(value))) {
                throw new QueryException(BAD_ARGUMENTS, NOT_UTF8);
            }
        });
        return values;
    }

    /** An empty parameter counts as absent. */
    private static @Nullable String take(Map<String, String> values, String name) {
        String value = values.remove(name);
        return value == null || value.isEmpty() ? null : value;
    }

    private static @Nullable String first(@Nullable String preferred, @Nullable String other) {
        return preferred != null ? preferred : other;
    }

    static boolean flag(Map<String, String> values, String name) {
        String value = Objects.requireNonNullElse(take(values, name), "0");
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "1", "true" -> true;
            case "0", "false" -> false;
            default -> throw new QueryException(BAD_ARGUMENTS, "%s must be 0 or 1, not '%s'".formatted(name, value));
        };
    }

    private static String queryId(@Nullable String given) {
        return given != null ? bounded("query_id", given) : UUID.randomUUID().toString();
    }

    private static String bounded(String name, String id) {
        if (id.length() > Service.MAX_ID_LENGTH) {
            throw new QueryException(
                    BAD_ARGUMENTS, name + " may have at most " + Service.MAX_ID_LENGTH + " characters");
        }
        return id;
    }

    private static @Nullable NamedSession session(Map<String, String> values) {
        String id = take(values, "session_id");
        Duration timeout = timeout(take(values, "session_timeout"));
        boolean mustExist = flag(values, "session_check");
        boolean closes = flag(values, "close_session");
        return id == null
                ? null
                : new NamedSession(bounded("session_id", id), closes ? Duration.ZERO : timeout, mustExist);
    }

    private static Duration timeout(@Nullable String seconds) {
        if (seconds == null) {
            return DEFAULT_SESSION_TIMEOUT;
        }
        if (!seconds.matches("\\d{1,9}") || Integer.parseInt(seconds) > MAX_SESSION_SECONDS) {
            throw new QueryException(
                    INVALID_SESSION_TIMEOUT,
                    "session_timeout must be from 0 to %d seconds, not '%s'".formatted(MAX_SESSION_SECONDS, seconds));
        }
        return Duration.ofSeconds(Integer.parseInt(seconds));
    }
}
