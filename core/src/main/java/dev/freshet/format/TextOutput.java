package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_WRITE_TO_OSTREAM;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.OutputStream;

/** Gathers a writer's text and sends it on as UTF-8, in large pieces. The buffer grows only as far as it is used. */
final class TextOutput {
    private static final int PIECE = 1 << 15;

    private final OutputStream stream;
    private final StringBuilder buffer = new StringBuilder(1024);

    TextOutput(OutputStream stream) {
        this.stream = stream;
    }

    StringBuilder buffer() {
        return buffer;
    }

    /** Marks a place where the text may be cut. */
    void endRow() {
        if (buffer.length() >= PIECE) {
            try {
                send();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    void finish() {
        try {
            send();
            stream.flush();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void send() throws IOException {
        if (!buffer.isEmpty()) {
            stream.write(buffer.toString().getBytes(UTF_8));
            buffer.setLength(0);
        }
    }

    private static QueryException failure(IOException cause) {
        return new QueryException(CANNOT_WRITE_TO_OSTREAM, "Cannot write the result: " + cause.getMessage(), cause);
    }
}
