package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.CANNOT_DECOMPRESS;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.error.QueryException;
import dev.freshet.server.compression.ContentEncoding;
import dev.freshet.server.compression.FrameReader;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** A request's body, decompressed. It ends only once the whole request has arrived intact. */
final class RequestBody extends InputStream {
    private final HttpServletRequest request;
    private final @Nullable ContentEncoding encoding;
    private final boolean framed;
    private final long maxBytes;

    private @Nullable InputStream decoded;
    private long count;
    private volatile boolean finished;

    /** The limit is on a compressed body, and 0 is none. */
    RequestBody(HttpServletRequest request, boolean framed, long maxBytes) {
        this.request = request;
        this.encoding = ContentEncoding.named(Headers.read(request, "Content-Encoding"));
        this.framed = framed;
        this.maxBytes = maxBytes;
        finished = request.getContentLengthLong() <= 0 && request.getHeader("Transfer-Encoding") == null;
    }

    /** Whether nothing more of this request will come. Any thread may ask. */
    boolean isFinished() {
        return finished;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) {
        if (length == 0) {
            return 0;
        }
        if (finished) {
            return -1;
        }
        int read;
        try {
            read = isCompressed()
                    ? decompress(bytes, offset, length)
                    : request.getInputStream().read(bytes, offset, length);
        } catch (IOException e) {
            // Never an EOFException, which a format's reader could take for the end of its data.
            throw new QueryException(
                    isCompressed() ? CANNOT_DECOMPRESS : CANNOT_READ_ALL_DATA,
                    "Cannot read the request's body: " + requireNonNullElse(e.getMessage(), "it is cut short"),
                    e);
        }
        if (read < 0) {
            finished = true;
        }
        return read;
    }

    /** Frees the decoder. Closing the stream, as a reader of data may do, leaves it alone. */
    void release() throws IOException {
        if (decoded != null) {
            decoded.close();
        }
    }

    private boolean isCompressed() {
        return encoding != null || framed;
    }

    private int decompress(byte[] bytes, int offset, int length) throws IOException {
        if (decoded == null) {
            decoded = open();
        }
        int read = decoded.read(bytes, offset, length);
        if (read < 0 && request.getInputStream().read() >= 0) {
            throw new IOException("more follows the end of the compressed data");
        }
        count += Math.max(read, 0);
        if (maxBytes > 0 && count > maxBytes) {
            throw new QueryException(
                    LIMIT_EXCEEDED, "The body is larger than max_decompressed_body_size, " + maxBytes + " bytes");
        }
        return read;
    }

    private InputStream open() throws IOException {
        PushbackInputStream raw = new PushbackInputStream(CloseShieldInputStream.wrap(request.getInputStream()));
        int first = raw.read();
        if (first < 0) {
            return raw;
        }
        raw.unread(first);
        InputStream in = encoding == null ? raw : encoding.decode(raw);
        return framed ? new FrameReader(in) : in;
    }
}
