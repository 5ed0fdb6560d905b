package dev.freshet.server.shell;

import static dev.freshet.error.ErrorCode.SESSION_NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.sql.lexer.ScriptSplitter;
import dev.freshet.sql.tree.Statement;
import dev.freshet.type.Quoting;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Runs statements on a server, in a named session. */
public final class RemoteBackend implements Backend {
    private static final int SESSION_SECONDS = 3600;

    private final Remote server;
    private final Map<String, String> settings;
    private final String sessionId = UUID.randomUUID().toString();
    private volatile @Nullable String runningId;
    private boolean begun;

    public RemoteBackend(Remote server, Map<String, String> settings) {
        this.server = server;
        this.settings = settings;
    }

    @Override
    public Iterator<Statement> script(String text) {
        return ScriptSplitter.split(text).stream()
                .<Statement>map(piece -> wiring -> run(piece, wiring))
                .iterator();
    }

    /** Never starts a session anew, which is for a statement of the user's to report. */
    @Override
    public String text(String query) {
        Map<String, String> parameters = sessionParameters();
        parameters.put("session_check", "1");
        parameters.put("default_format", "TSVRaw");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        server.post(parameters, bytes(query), out, warning -> {});
        return out.toString(UTF_8);
    }

    @Override
    public void cancel() {
        String id = runningId;
        if (id != null) {
            try {
                send(Map.of(), "KILL QUERY WHERE query_id = " + Quoting.string(id));
            } catch (QueryException unreachable) {
                // The statement's own connection reports the same trouble.
            }
        }
    }

    /** Logs in and gives the session its settings, with SET so that a later SET can change them. */
    public void begin() {
        String assignments = settings.entrySet().stream()
                .map(setting -> Quoting.backQuoted(setting.getKey()) + " = " + Quoting.string(setting.getValue()))
                .collect(joining(", "));
        send(sessionParameters(), settings.isEmpty() ? "SELECT 1" : "SET " + assignments);
        begun = true;
    }

    /** Frees the session's place among the user's max_sessions_for_user. */
    public void end() {
        Map<String, String> parameters = sessionParameters();
        parameters.put("close_session", "1");
        parameters.put("log_queries", "0");
        try {
            send(parameters, "SELECT 1");
        } catch (QueryException unreachable) {
            // The session expires by itself.
        }
    }

    private void run(ScriptSplitter.Piece piece, Wiring wiring) {
        if (!begun) {
            begin();
        }
        String id = UUID.randomUUID().toString();
        Map<String, String> parameters = sessionParameters();
        // Going on without the session's USE and SET would run other statements than were meant.
        parameters.put("session_check", "1");
        parameters.put("query_id", id);
        parameters.put("default_format", wiring.format());
        InputStream body = piece.awaitsData()
                ? new SequenceInputStream(bytes(piece.text() + "\n"), wiring.data())
                : bytes(piece.text());
        runningId = id;
        try {
            server.post(parameters, body, wiring.out(), wiring.onWarning());
        } catch (QueryException failure) {
            if (failure.code() != SESSION_NOT_FOUND) {
                throw failure;
            }
            begun = false;
            throw new QueryException(
                    SESSION_NOT_FOUND,
                    "The session has ended, so this did not run. The next statement begins another, without the earlier USE and SET");
        } finally {
            runningId = null;
        }
    }

    private Map<String, String> sessionParameters() {
        return new HashMap<>(Map.of("session_id", sessionId, "session_timeout", String.valueOf(SESSION_SECONDS)));
    }

    private void send(Map<String, String> parameters, String sql) {
        server.post(parameters, bytes(sql), OutputStream.nullOutputStream(), warning -> {});
    }

    private static InputStream bytes(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
