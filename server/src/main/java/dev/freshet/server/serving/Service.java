package dev.freshet.server.serving;

import static dev.freshet.error.ErrorCode.REQUIRED_PASSWORD;

import dev.freshet.Freshet;
import dev.freshet.error.QueryException;

/** A database as all its ports serve it, so that one set of limits holds for them together. */
public record Service(Freshet database, ServerOptions options, Sessions sessions, AdmissionQueue admission) {
    public static final int MAX_ID_LENGTH = 1000;

    public static Service of(Freshet database, ServerOptions options) {
        if (!options.address().getAddress().isLoopbackAddress() && !database.hasPassword()) {
            throw new QueryException(REQUIRED_PASSWORD, """
                    Beyond a loopback address, the user default needs a password. Set one with: \
                    freshet local --path DIR --query "ALTER USER default IDENTIFIED BY '..'\"""");
        }
        return new Service(
                database, options, new Sessions(database, options.maxSessionsForUser()), new AdmissionQueue());
    }
}
