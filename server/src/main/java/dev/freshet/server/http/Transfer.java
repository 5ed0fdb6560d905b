package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.freshet.error.QueryException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * A reply's bytes on their way out. Their start is held back, so that an early error still gets its status and a small
 * reply goes out in one write with its length. The rest is streamed, or on request held in a file.
 */
final class Transfer extends OutputStream {
    private static final int HELD_BYTES = 1 << 20;

    private final HttpServletResponse response;
    private final Runnable beforeStreaming;
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();
    private @Nullable FileChannel file;
    private OutputStream target = held;
    private long length;
    private long sent;
    private long maxInFile;
    private boolean streaming;

    /**
     * A stream's latest byte, or -1. A format such as Arrow marks its own end, and a client that saw that before the statement
     * had ended would send its next request into a locked session.
     */
    private int latest = -1;

    Transfer(HttpServletResponse response, Runnable beforeStreaming) {
        this.response = response;
        this.beforeStreaming = beforeStreaming;
    }

    /** Nothing goes out before {@link #finish}. A limit of 0 is none. */
    void holdAll(long maxBytes) {
        maxInFile = maxBytes == 0 ? Long.MAX_VALUE : maxBytes;
    }

    boolean holdsAll() {
        return maxInFile > 0;
    }

    /** Sends all that has been written, and streams from here on. */
    void sendNow() throws IOException {
        if (target == held) {
            target = startStreaming();
            held.writeTo(target);
        }
        sendLatest();
        response.flushBuffer();
    }

    boolean isStreaming() {
        return streaming;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        length += count;
        if (maxInFile > 0 && length > maxInFile) {
            throw new QueryException(
                    LIMIT_EXCEEDED,
                    "The result is larger than max_buffered_result_size, %d bytes. Ask over HTTP/1.1, without wait_end_of_query"
                            .formatted(maxInFile));
        }
        if (length > HELD_BYTES && target == held) {
            target = maxInFile > 0 ? openFile() : startStreaming();
            held.writeTo(target);
        }
        if (streaming && count > 0) {
            sendLatest();
            target.write(bytes, offset, count - 1);
            latest = bytes[offset + count - 1] & 0xFF;
        } else {
            target.write(bytes, offset, count);
        }
    }

    void sendLatest() throws IOException {
        if (latest >= 0) {
            target.write(latest);
            latest = -1;
        }
    }

    /** Keeps back the last byte, or the chunk that ends a stream. */
    void sendAllButEnd() throws IOException {
        sendHeld(length - 1);
        response.flushBuffer();
    }

    void finish() throws IOException {
        sendHeld(length);
    }

    private void sendHeld(long end) throws IOException {
        if (streaming) {
            sendLatest();
            return;
        }
        if (sent == 0) {
            response.setContentLengthLong(length);
        }
        if (file == null) {
            response.getOutputStream().write(held.toByteArray(), (int) sent, (int) (end - sent));
            sent = end;
        } else {
            while (sent < end) {
                sent += file.transferTo(sent, end - sent, Channels.newChannel(response.getOutputStream()));
            }
        }
    }

    /** Drops what is held and whatever is still written, such as the end of a compressed stream. */
    void release() throws IOException {
        target = OutputStream.nullOutputStream();
        maxInFile = 0;
        if (file != null) {
            file.close();
        }
    }

    private OutputStream openFile() throws IOException {
        file = FileChannel.open(Files.createTempFile("freshet-result-", null), READ, WRITE, DELETE_ON_CLOSE);
        return Channels.newOutputStream(file);
    }

    private OutputStream startStreaming() throws IOException {
        streaming = true;
        beforeStreaming.run();
        // Even under "Connection: close", where a reply that was cut short would otherwise look whole.
        response.setHeader("Transfer-Encoding", "chunked");
        return response.getOutputStream();
    }
}
