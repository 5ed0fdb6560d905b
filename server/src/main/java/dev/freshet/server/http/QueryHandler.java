package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.UNKNOWN_EXCEPTION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Session;
import dev.freshet.access.Login;
import dev.freshet.context.Server;
import dev.freshet.error.QueryException;
import dev.freshet.server.serving.AdmissionQueue;
import dev.freshet.server.serving.ExternalFiles;
import dev.freshet.server.serving.ServerOptions;
import dev.freshet.server.serving.Service;
import dev.freshet.server.serving.Sessions;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the one statement of a request. */
final class QueryHandler implements Handler {
    static final String OK = "Ok.\n";

    private static final Logger LOG = LoggerFactory.getLogger(QueryHandler.class);
    private static final int MAX_WARNING_CHARACTERS = 4000;

    private final Authenticator authenticator;
    private final Sessions sessions;
    private final DisconnectMonitor disconnects;
    private final ServerOptions options;
    private final OtherOrigins origins;
    private final AdmissionQueue admission;

    QueryHandler(Authenticator authenticator, Service service, DisconnectMonitor disconnects) {
        this.authenticator = authenticator;
        this.sessions = service.sessions();
        this.disconnects = disconnects;
        this.options = service.options();
        this.origins = new OtherOrigins(options.allowedOrigins());
        this.admission = service.admission();
    }

    @Override
    public void handle(Context context) throws IOException, InterruptedException {
        AdmissionQueue.Permit permit = admission.take();
        try (permit) {
            respond(context, permit);
        }
    }

    private void respond(Context context, AdmissionQueue.Permit permit) throws IOException {
        origins.describe(context.req(), context.res());
        Reply reply = new Reply(context.req(), context.res());
        try {
            try {
                answer(context.req(), context.res(), reply, permit);
                reply.succeed();
            } catch (QueryException e) {
                reply.fail(e);
            } catch (OutOfMemoryError e) {
                reply.fail(new QueryException(MEMORY_LIMIT_EXCEEDED, "The server's Java heap is full", e));
            } catch (RuntimeException | Error e) {
                // Left to Javalin, a reply under way would be ended as if it were whole.
                LOG.error("A request failed unexpectedly", e);
                reply.fail(new QueryException(UNKNOWN_EXCEPTION, e.toString(), e));
            }
        } catch (IOException | RuntimeException | Error cannotReply) {
            reply.abort();
        } finally {
            reply.release();
        }
    }

    private void answer(
            HttpServletRequest http, HttpServletResponse response, Reply reply, AdmissionQueue.Permit permit)
            throws IOException {
        boolean readOnly = !http.getMethod().equals("POST");
        if (readOnly && Objects.requireNonNullElse(http.getQueryString(), "").isEmpty()) {
            reply.write(OK.getBytes(UTF_8));
            return;
        }
        Map<String, String> given = Parameters.decode(http);
        boolean isFromPage = origins.sent(http);
        Login login =
                isFromPage ? authenticator.authenticatePage(http, given) : authenticator.authenticate(http, given);
        RequestBody body =
                new RequestBody(http, Parameters.flag(given, "decompress"), options.maxDecompressedBodySize());
        try (ExternalFiles tables = new ExternalFiles(options.maxDecompressedBodySize())) {
            if (Form.isSent(http)) {
                Form.read(http, body, given, tables);
            }
            Consumer<Session.Request> addTables = Form.describe(tables, given);
            Parameters parameters = Parameters.parse(http, given);
            response.setHeader("X-ClickHouse-Query-Id", Headers.value(parameters.queryId()));
            response.setHeader("X-ClickHouse-Server-Display-Name", Server.hostName());
            response.setHeader("X-ClickHouse-Timezone", Server.TIME_ZONE);
            reply.configure(parameters, options.maxBufferedResultSize());

            // The lease ends before the reply does, or the client's next request could find its session locked.
            try (Sessions.Lease lease = sessions.lease(login, parameters.session())) {
                Session session = lease.session();
                Session.Request request = readOnly && body.isFinished()
                        ? session.request(
                                new ByteArrayInputStream(parameters.query().getBytes(UTF_8)))
                        : session.request(sqlAndData(parameters.query(), body));
                addTables.accept(request.onWait(permit::close).onSubscribe(() -> {
                    permit.close();
                    reply.sendAtEachFlush();
                }));
                // A browser that reconnects repeats its query, with any version in it, and adds how far it has come
                // since.
                String lastEvent = http.getHeader("Last-Event-ID");
                request.resumeAfter(lastEvent == null || lastEvent.isEmpty() ? null : lastEvent);
                if (isFromPage) {
                    request.readOnly().withoutKill();
                } else if (readOnly) {
                    request.readOnly();
                }
                request.maxDecompressedSize(options.maxDecompressedBodySize());
                reply.summarize(request::summary);
                DisconnectMonitor.Watch watch = disconnects.watch(http, body, session::cancel);
                request.beforeConsuming(() -> deliver(reply, watch));
                try (watch) {
                    prepare(request, parameters, response).writeTo(reply);
                }
            }
        } finally {
            body.release();
        }
    }

    private static void deliver(Reply reply, DisconnectMonitor.Watch watch) {
        try {
            watch.requireClient();
            reply.sendAllButEnd();
            watch.requireClient();
        } catch (IOException gone) {
            throw new QueryException(
                    NETWORK_ERROR, "The client has closed its connection, so nothing was consumed", gone);
        }
    }

    private static Session.Request prepare(
            Session.Request request, Parameters parameters, HttpServletResponse response) {
        if (parameters.database() != null) {
            request.database(parameters.database());
        }
        if (parameters.defaultFormat() != null) {
            request.defaultFormat(parameters.defaultFormat());
        }
        return request.queryId(parameters.queryId())
                .settings(parameters.settings())
                .onWarning(warning -> warn(warning, response))
                .onFormat(name -> response.setHeader("X-ClickHouse-Format", Headers.value(name)))
                .onContentType(response::setContentType);
    }

    /** Clients limit the size of headers, so only the log is sure to have every warning. */
    private static void warn(String warning, HttpServletResponse response) {
        LOG.warn("{}", warning);
        String value = Headers.value(warning);
        int sent = response.getHeaders(HttpServer.WARNING_HEADER).stream()
                .mapToInt(String::length)
                .sum();
        if (sent + value.length() <= MAX_WARNING_CHARACTERS) {
            response.addHeader(HttpServer.WARNING_HEADER, value);
        }
    }

    /** As in ClickHouse, the body continues the URL's query on a new line, be it data or more SQL. */
    private static InputStream sqlAndData(String query, InputStream body) {
        if (query.isEmpty()) {
            return body;
        }
        String line = query.endsWith("\n") ? query : query + "\n";
        return new SequenceInputStream(new ByteArrayInputStream(line.getBytes(UTF_8)), body);
    }
}
