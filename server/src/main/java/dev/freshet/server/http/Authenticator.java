package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.freshet.error.ErrorCode.REQUIRED_PASSWORD;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.Freshet;
import dev.freshet.access.Login;
import dev.freshet.error.QueryException;
import jakarta.servlet.http.HttpServletRequest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Map;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.jspecify.annotations.Nullable;

/** Decides who a request is from. Every route that shows or changes anything asks it first. */
final class Authenticator {
    private static final String BASIC = "Basic ";
    private static final String DEFAULT_USER = "default";

    /** This is not a record, because a record's {@code toString} would show the secret. */
    private static final class Credentials {
        private final String user;
        private final String secret;

        Credentials(@Nullable String user, @Nullable String secret) {
            this.user = user == null || user.isEmpty() ? DEFAULT_USER : user;
            this.secret = requireNonNullElse(secret, "");
        }
    }

    private final Freshet database;

    Authenticator(Freshet database) {
        this.database = database;
    }

    /** Throws a {@link QueryException} for a wrong login, and for a request that another site's page may have made. */
    Login authenticate(HttpServletRequest request) {
        return authenticate(request, Parameters.decode(request));
    }

    Login authenticate(HttpServletRequest request, Map<String, String> parameters) {
        BrowserGuard.checkOrigin(request);
        Credentials given = credentials(request, parameters);
        if (given == null && database.hasPassword()) {
            throw new QueryException(REQUIRED_PASSWORD, "default: Authentication failed: a password is required");
        }
        Credentials used = requireNonNullElse(given, new Credentials(null, null));
        if (used.secret.isEmpty()) {
            BrowserGuard.checkHost(request);
        }
        return database.login(used.user, used.secret, address(request));
    }

    /** For a page of another site that is allowed. It must bring a secret of its own, as the browser adds a typed-in one unasked. */
    Login authenticatePage(HttpServletRequest request, Map<String, String> parameters) {
        Credentials given = explicit(request, parameters);
        if (given == null || given.secret.isEmpty()) {
            throw new QueryException(
                    ACCESS_DENIED,
                    "A page of another site must send a token, as X-ClickHouse-Key or as the parameter password");
        }
        return database.login(given.user, given.secret, address(request));
    }

    /** Basic comes last, since a browser adds it unasked once it has been typed in. */
    private static @Nullable Credentials credentials(HttpServletRequest request, Map<String, String> parameters) {
        Credentials given = explicit(request, parameters);
        String authorization = request.getHeader("Authorization");
        return given != null || authorization == null ? given : basic(authorization);
    }

    private static @Nullable Credentials explicit(HttpServletRequest request, Map<String, String> parameters) {
        String user = Headers.read(request, "X-ClickHouse-User");
        String key = Headers.read(request, "X-ClickHouse-Key");
        if (user != null || key != null) {
            return new Credentials(user, key);
        }
        if (parameters.containsKey("user") || parameters.containsKey("password")) {
            return new Credentials(parameters.get("user"), parameters.get("password"));
        }
        return null;
    }

    private static Credentials basic(String authorization) {
        if (!authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            throw new QueryException(
                    AUTHENTICATION_FAILED, "Authentication failed: the Authorization header's scheme must be Basic");
        }
        String pair;
        try {
            pair = new String(
                    Base64.getDecoder()
                            .decode(authorization.substring(BASIC.length()).strip()),
                    UTF_8);
        } catch (IllegalArgumentException quotesTheSecret) {
            throw new QueryException(
                    AUTHENTICATION_FAILED, "Authentication failed: the Authorization header is not Base64");
        }
        int colon = pair.indexOf(':');
        return colon < 0
                ? new Credentials(pair, null)
                : new Credentials(pair.substring(0, colon), pair.substring(colon + 1));
    }

    private static InetAddress address(HttpServletRequest request) {
        return ((InetSocketAddress) ServletContextRequest.getServletContextRequest(request)
                        .getConnectionMetaData()
                        .getRemoteSocketAddress())
                .getAddress();
    }
}
