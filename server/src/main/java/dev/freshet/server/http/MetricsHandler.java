package dev.freshet.server.http;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import dev.freshet.server.console.Metrics;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.io.IOException;

/** Answers a scraper, who logs in as any client does. */
record MetricsHandler(Freshet database, Authenticator authenticator) implements Handler {
    @Override
    public void handle(Context context) throws IOException {
        try (Session session = database.session(authenticator.authenticate(context.req()))) {
            context.contentType(Metrics.CONTENT_TYPE);
            Metrics.write(session, context.res().getOutputStream());
        } catch (QueryException failure) {
            Statuses.set(context.req(), context.res(), failure.code());
            context.result(failure.getMessage() + "\n");
        }
    }
}
