package dev.freshet.server.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Session;
import dev.freshet.sql.tree.Statement;
import java.io.ByteArrayOutputStream;
import java.util.Iterator;

/** Runs statements in a session of this process. */
public record LocalBackend(Session session) implements Backend {
    @Override
    public Iterator<Statement> script(String text) {
        Iterator<Session.Request> requests = session.script(text).iterator();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return requests.hasNext();
            }

            @Override
            public Statement next() {
                Session.Request request = requests.next();
                return wiring -> run(request, wiring);
            }
        };
    }

    @Override
    public String text(String query) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        session.request(query).defaultFormat("TSVRaw").writeTo(out);
        return out.toString(UTF_8);
    }

    @Override
    public void cancel() {
        session.cancel();
    }

    private static void run(Session.Request request, Wiring wiring) {
        if (wiring.onProgress() != null) {
            request.onProgress(wiring.onProgress());
        }
        request.data(wiring.data())
                .defaultFormat(wiring.format())
                .onWarning(wiring.onWarning())
                .writeTo(wiring.out());
    }
}
