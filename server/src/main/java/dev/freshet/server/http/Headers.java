package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServletRequest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Users' text in headers. ClickHouse takes their bytes as UTF-8, where Jetty takes each as a character. */
final class Headers {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");

    private Headers() {}

    /** An empty header counts as absent. */
    static @Nullable String read(HttpServletRequest request, String name) {
        String value = request.getHeader(name);
        return value == null || value.isEmpty() ? null : new String(value.getBytes(ISO_8859_1), UTF_8);
    }

    /** Makes text fit for a header's value, where a line break would start another header. */
    static String value(String text) {
        return new String(CONTROL.matcher(text).replaceAll(" ").getBytes(UTF_8), ISO_8859_1);
    }
}
