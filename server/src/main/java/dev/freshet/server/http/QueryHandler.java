package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_EXCEPTION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Session;
import dev.freshet.access.Login;
import dev.freshet.error.QueryException;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the one statement of a request. */
final class QueryHandler implements Handler {
    static final String OK = "Ok.\n";

    private static final Logger LOG = LoggerFactory.getLogger(QueryHandler.class);

    private final Sessions sessions;

    private final Authenticator authenticator;

    QueryHandler(Authenticator authenticator, Sessions sessions) {
        this.authenticator = authenticator;
        this.sessions = sessions;
    }

    @Override
    public void handle(Context context) {
        Reply reply = new Reply(context.req(), context.res());
        try {
            try {
                answer(context, reply);
                reply.succeed();
            } catch (QueryException e) {
                reply.fail(e);
            } catch (RuntimeException e) {
                LOG.error("A request failed unexpectedly", e);
                reply.fail(new QueryException(UNKNOWN_EXCEPTION, e.toString(), e));
            }
        } catch (IOException clientGone) {
            reply.abort();
        }
    }

    private void answer(Context context, Reply reply) throws IOException {
        boolean readOnly = context.method().equals(HandlerType.GET);
        String queryString = Objects.requireNonNullElse(context.queryString(), "");
        if (readOnly && queryString.isEmpty()) {
            reply.write(OK.getBytes(UTF_8));
            return;
        }
        Map<String, String> given = Parameters.decode(context.req());
        Login login = authenticator.authenticate(context.req(), given);
        Parameters parameters = Parameters.parse(given);
        if (parameters.queryId() != null) {
            context.header("X-ClickHouse-Query-Id", parameters.queryId());
        }
        // The lease ends before the reply does, or the client's next request could find its session locked.
        try (Sessions.Lease lease = sessions.lease(login, parameters.sessionId(), parameters.sessionTimeout())) {
            Session.Request request = readOnly
                    ? lease.session().request(parameters.query()).readOnly()
                    : lease.session().request(sqlAndData(parameters.query(), context));
            if (parameters.database() != null) {
                request.database(parameters.database());
            }
            String format = Headers.read(context.req(), "X-ClickHouse-Format");
            if (format != null) {
                request.defaultFormat(format);
            } else if (parameters.defaultFormat() != null) {
                request.defaultFormat(parameters.defaultFormat());
            }
            request.settings(parameters.settings())
                    .onWarning(warning -> LOG.warn("{}", warning))
                    .onFormat(name -> context.header("X-ClickHouse-Format", Headers.value(name)))
                    .onContentType(context.res()::setContentType)
                    .writeTo(reply);
        }
    }

    /** As in ClickHouse, the body continues the URL's query on a new line, be it data or more SQL. */
    private static InputStream sqlAndData(String query, Context context) throws IOException {
        String encoding = context.header("Content-Encoding");
        if (encoding != null && !encoding.equalsIgnoreCase("identity")) {
            throw new QueryException(NOT_IMPLEMENTED, "Content-Encoding " + encoding + " is not supported");
        }
        InputStream body = context.req().getInputStream();
        if (query.isEmpty()) {
            return body;
        }
        String line = query.endsWith("\n") ? query : query + "\n";
        return new SequenceInputStream(new ByteArrayInputStream(line.getBytes(UTF_8)), body);
    }
}
