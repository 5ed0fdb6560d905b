package dev.freshet.server.http;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Set;

/** The other sites whose pages may read, as allowed_origins lists them. A browser lets a page see a reply only if that names its origin. */
record OtherOrigins(Set<String> allowed) {
    private static final String MAX_AGE_SECONDS = "600";

    /** Whether the request comes from a page of one of them. */
    boolean sent(HttpServletRequest request) {
        String origin = request.getHeader("Origin");
        return origin != null && allowed.contains(origin) && BrowserGuard.mayBeFromAnotherSite(request);
    }

    /** Credentials are not allowed, so the browser shows no reply to a request that carried a login which it had kept. */
    void describe(HttpServletRequest request, HttpServletResponse response) {
        if (!allowed.isEmpty()) {
            response.addHeader("Vary", "Origin");
        }
        if (sent(request)) {
            response.setHeader("Access-Control-Allow-Origin", request.getHeader("Origin"));
            response.setHeader("Access-Control-Allow-Methods", "GET, POST");
            response.setHeader("Access-Control-Allow-Headers", "*");
            response.setHeader("Access-Control-Expose-Headers", "*");
            response.setHeader("Access-Control-Max-Age", MAX_AGE_SECONDS);
        }
    }
}
