package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INVALID_SESSION_TIMEOUT;

import dev.freshet.error.QueryException;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.util.Fields;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/** A request's URL parameters. The body is never a form, whatever its Content-Type says. */
record Parameters(
        String query,
        @Nullable String database,
        @Nullable String defaultFormat,
        @Nullable String queryId,
        @Nullable String sessionId,
        Duration sessionTimeout,
        Map<String, String> settings) {
    private static final Duration DEFAULT_SESSION_TIMEOUT = Duration.ofSeconds(60);
    private static final int MAX_SESSION_SECONDS = 3600;

    static Parameters parse(Map<String, String> values) {
        values.remove("user");
        values.remove("password");
        return new Parameters(
                Objects.requireNonNullElse(take(values, "query"), ""),
                take(values, "database"),
                take(values, "default_format"),
                take(values, "query_id"),
                take(values, "session_id"),
                timeout(take(values, "session_timeout")),
                values);
    }

    static Map<String, String> decode(HttpServletRequest request) {
        String queryString = Objects.requireNonNullElse(request.getQueryString(), "");
        Fields fields = new Fields(true);
        try {
            UrlEncoded.decodeUtf8To(queryString, 0, queryString.length(), fields);
        } catch (IllegalArgumentException e) {
            throw new QueryException(BAD_ARGUMENTS, "The URL's parameters are not percent-encoded UTF-8", e);
        }
        Map<String, String> values = new LinkedHashMap<>();
        fields.forEach(field -> values.put(field.getName(), field.getValue()));
        return values;
    }

    /** An empty parameter counts as absent. */
    private static @Nullable String take(Map<String, String> values, String name) {
        String value = values.remove(name);
        return value == null || value.isEmpty() ? null : value;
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
