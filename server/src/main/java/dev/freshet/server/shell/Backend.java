package dev.freshet.server.shell;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/** Where a command's statements run: in this process, or on a server. Failures are {@link QueryException}s. */
public interface Backend {
    /** What a statement reads and where its results go. A backend that cannot tell progress reports none. */
    record Wiring(
            InputStream data,
            String format,
            OutputStream out,
            Consumer<String> onWarning,
            @Nullable DoubleConsumer onProgress) {}

    interface Statement {
        void run(Wiring wiring);
    }

    /** The statements of a script. Each must be run before the next is taken. */
    Iterator<Statement> script(String text);

    /** Stops the running statement, if there is one. Any thread may call it. */
    void cancel();

    /** What a query prints as TSVRaw, for the command's own use. */
    String text(String query);
}
