package dev.freshet.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.QueryException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;

/**
 * A response's body. Its start is held back, so that an early error still gets its status and a small reply goes out
 * in one write with its length.
 */
final class Reply extends OutputStream {
    private static final int HELD_BYTES = 1 << 20;

    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();
    private boolean streaming;

    Reply(HttpServletRequest request, HttpServletResponse response) {
        this.request = request;
        this.response = response;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (!streaming && length > HELD_BYTES - held.size()) {
            streaming = true;
            if (request.getProtocol().equals("HTTP/1.1")) {
                // Even under "Connection: close", where a reply that was cut short would otherwise look whole.
                response.setHeader("Transfer-Encoding", "chunked");
            }
            held.writeTo(response.getOutputStream());
        }
        (streaming ? response.getOutputStream() : held).write(bytes, offset, length);
    }

    void succeed() throws IOException {
        if (!streaming) {
            sendHeld();
        }
    }

    void fail(QueryException failure) throws IOException {
        byte[] text = (failure.getMessage() + "\n").getBytes(UTF_8);
        if (streaming) {
            response.getOutputStream().write(text);
            response.flushBuffer();
            abort();
            return;
        }
        Statuses.set(request, response, failure.code());
        held.reset();
        held.writeBytes(text);
        sendHeld();
    }

    /** Drops the connection without ending the body. */
    void abort() {
        ServletContextRequest.getServletContextRequest(request)
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint()
                .close();
    }

    private void sendHeld() throws IOException {
        // Jetty closes a connection whose request was not read to its end.
        InputStream body = request.getInputStream();
        if (body.read() >= 0) {
            body.transferTo(OutputStream.nullOutputStream());
        }
        response.setContentLength(held.size());
        held.writeTo(response.getOutputStream());
    }
}
