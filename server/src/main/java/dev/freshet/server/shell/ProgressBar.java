package dev.freshet.server.shell;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.Locale;

/** One line on the terminal that shows how far a long statement has come. It gives way to the statement's output. */
final class ProgressBar implements AutoCloseable {
    private static final double QUIET_SECONDS = 0.5;
    private static final int WIDTH = 30;
    private static final String CLEAR_LINE = "\r\033[K";

    private final PrintWriter terminal;
    private final long start = System.nanoTime();
    private boolean shown;
    private boolean closed;

    ProgressBar(PrintWriter terminal) {
        this.terminal = terminal;
    }

    double elapsedSeconds() {
        return (System.nanoTime() - start) / 1e9;
    }

    synchronized void show(double share) {
        if (!closed && elapsedSeconds() >= QUIET_SECONDS) {
            int done = (int) (share * WIDTH);
            terminal.format(
                    Locale.ROOT,
                    "%s[%s%s] %3.0f%% %.1f sec.",
                    CLEAR_LINE,
                    "#".repeat(done),
                    "-".repeat(WIDTH - done),
                    share * 100,
                    elapsedSeconds());
            terminal.flush();
            shown = true;
        }
    }

    /** A stream whose first write removes the bar for good. */
    OutputStream before(OutputStream out) {
        return new FilterOutputStream(out) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                ProgressBar.this.close();
                out.write(bytes, offset, length);
            }
        };
    }

    @Override
    public synchronized void close() {
        if (shown) {
            terminal.print(CLEAR_LINE);
            terminal.flush();
        }
        shown = false;
        closed = true;
    }
}
