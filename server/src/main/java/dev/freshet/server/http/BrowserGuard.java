package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;

import dev.freshet.error.QueryException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.regex.Pattern;

/** Listening on loopback keeps other machines out, but not the pages open in this machine's browser. */
final class BrowserGuard {
    /** Matched as text and never resolved: another site can point its own name at 127.0.0.1. */
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[[0:]+:1])(:\\d+)?");

    private BrowserGuard() {}

    static void check(HttpServletRequest request) {
        String host = request.getHeader("Host");
        if (host != null && !LOOPBACK_HOST.matcher(host).matches()) {
            throw new QueryException(ACCESS_DENIED, "The Host must be localhost or a loopback address, not " + host);
        }
        String origin = request.getHeader("Origin");
        // A link or an image sends no Origin, but still says where it came from.
        String site = request.getHeader("Sec-Fetch-Site");
        if ((origin != null && !origin.equalsIgnoreCase("http://" + host))
                || (site != null && !site.equals("same-origin") && !site.equals("none"))) {
            throw new QueryException(ACCESS_DENIED, "Requests from other sites' pages are refused");
        }
    }
}
