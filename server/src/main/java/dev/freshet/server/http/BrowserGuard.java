package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.context.Server;
import dev.freshet.error.QueryException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.regex.Pattern;

/** Keeps a page on another site from using what a visitor's browser has: its address, and the passwords typed into it. */
final class BrowserGuard {
    /** Matched as text and never resolved: another site can point its own name at 127.0.0.1. */
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[[0:]+:1])(:\\d+)?");

    private static final Pattern PORT = Pattern.compile(":\\d+$");

    private BrowserGuard() {}

    static void checkOrigin(HttpServletRequest request) {
        if (mayBeFromAnotherSite(request)) {
            throw new QueryException(ACCESS_DENIED, "Requests from other sites' pages are refused");
        }
    }

    /**
     * For a login without a secret. A site that points its own name at this server passes for the same origin, but it
     * knows no password, and the browser keeps none under that name. So a login with a secret may use any name.
     */
    static void checkHost(HttpServletRequest request) {
        String host = request.getHeader("Host");
        if (host != null
                && !LOOPBACK_HOST.matcher(host).matches()
                && !PORT.matcher(host).replaceFirst("").equalsIgnoreCase(Server.hostName())) {
            throw new QueryException(
                    ACCESS_DENIED,
                    "Without a password, the Host must be localhost, a loopback address or this machine's name, not "
                            + host);
        }
    }

    static boolean mayBeFromAnotherSite(HttpServletRequest request) {
        // The browser's own verdict, which also holds behind a proxy that changes the Host.
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        String host = requireNonNullElse(request.getHeader("Host"), "");
        String origin = request.getHeader("Origin");
        if (origin != null) {
            return !origin.equalsIgnoreCase("http://" + host) && !origin.equalsIgnoreCase("https://" + host);
        }
        // Over plain HTTP beyond loopback, a link or an image has neither header, and its page can hide the Referer.
        return request.getQueryString() != null
                && isBrowser(request)
                && !LOOPBACK_HOST.matcher(host).matches()
                && !requireNonNullElse(request.getHeader("Referer"), "").startsWith("http://" + host + "/");
    }

    private static boolean isBrowser(HttpServletRequest request) {
        return request.getHeader("Accept-Language") != null
                && requireNonNullElse(request.getHeader("User-Agent"), "").startsWith("Mozilla/");
    }
}
