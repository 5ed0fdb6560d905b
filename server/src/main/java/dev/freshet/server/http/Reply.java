package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Summary;
import dev.freshet.error.QueryException;
import dev.freshet.format.Formats;
import dev.freshet.server.compression.ContentEncoding;
import dev.freshet.server.compression.FrameWriter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A response: the statement's output, compressed as asked, and then its success or its error. */
final class Reply extends OutputStream {
    private final HttpServletRequest request;
    private final HttpServletResponse response;
    private final Transfer transfer;

    private boolean framed;
    private boolean reportsProgress;
    private boolean rowsEnded;
    private boolean isLive;
    private @Nullable ContentEncoding encoding;
    private @Nullable Supplier<Summary> summary;
    private @Nullable ExceptionTrailer trailer;

    /** Bytes go through the frames and then the encoder. Without one, its place has the next stream. */
    private record Layers(OutputStream frames, OutputStream encoder) {}

    /** The encoders are made at the first write, so that an empty reply stays empty. */
    private @Nullable Layers layers;

    Reply(HttpServletRequest request, HttpServletResponse response) {
        this.request = request;
        this.response = response;
        this.transfer = new Transfer(response, this::beforeStreaming);
    }

    void configure(Parameters parameters, long maxBufferedBytes) {
        framed = parameters.compress();
        reportsProgress = parameters.reportsProgress();
        encoding = parameters.httpCompression() ? ContentEncoding.accepted(request.getHeader("Accept-Encoding")) : null;
        // HTTP/1.0 has no chunks, so only a length can tell a whole reply from one that was cut short.
        if (parameters.waitForEnd() || !request.getProtocol().equals("HTTP/1.1")) {
            transfer.holdAll(maxBufferedBytes);
        }
    }

    /** For a result without an end. It is not compressed, as an encoder would hold its last bytes back. */
    void sendAtEachFlush() {
        if (transfer.holdsAll()) {
            throw new QueryException(
                    BAD_ARGUMENTS, "A subscription has no end. Ask over HTTP/1.1, without wait_end_of_query");
        }
        isLive = true;
        encoding = null;
        response.setHeader("Cache-Control", "no-store");
        // This asks a proxy not to hold the rows back.
        response.setHeader("X-Accel-Buffering", "no");
    }

    @Override
    public void flush() throws IOException {
        if (isLive && layers != null) {
            layers.frames().flush();
            transfer.sendNow();
        }
    }

    void summarize(Supplier<Summary> source) {
        summary = source;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return;
        }
        if (layers == null) {
            OutputStream encoder = encoding == null ? transfer : encoding.encode(transfer);
            layers = new Layers(framed ? new FrameWriter(encoder) : encoder, encoder);
        }
        layers.frames().write(bytes, offset, length);
    }

    void succeed() throws IOException {
        endRows();
        transfer.finish();
    }

    /** For a statement that has yet to commit. The client then has its rows, but not the end that would make them count. */
    void sendAllButEnd() throws IOException {
        if (layers != null) {
            endRows();
            transfer.sendAllButEnd();
        }
    }

    private void endRows() throws IOException {
        if (rowsEnded) {
            return;
        }
        if (layers != null) {
            layers.frames().flush();
            layers.encoder().close();
        }
        if (!transfer.isStreaming()) {
            skipRestOfRequest();
            describeResult();
        }
        rowsEnded = true;
    }

    void fail(QueryException failure) throws IOException {
        if (rowsEnded) {
            abort();
            return;
        }
        if (trailer != null && Formats.EVENT_STREAM.equalsIgnoreCase(response.getHeader("X-ClickHouse-Format"))) {
            // The first line ends any event that was cut short.
            write(("\n\nevent: failure\ndata: "
                            + String.valueOf(failure.getMessage()).replaceAll("\\R", " ") + "\n\n")
                    .getBytes(UTF_8));
            transfer.sendNow();
            abort();
            return;
        }
        if (trailer != null && layers != null) {
            // Outside the frames, where a driver would read it as rows. The encoder's end is never sent.
            layers.encoder().write(trailer.write(failure));
            layers.encoder().flush();
            transfer.sendLatest();
            response.flushBuffer();
            abort();
            return;
        }
        byte[] text = (failure.getMessage() + "\n").getBytes(UTF_8);
        Statuses.set(request, response, failure.code());
        response.setContentLength(text.length);
        response.getOutputStream().write(text);
        // Afterwards, so that a client that listens can stop a long upload.
        skipRestOfRequest();
    }

    /** Drops the connection without ending the body. */
    void abort() {
        DisconnectMonitor.connection(request).getEndPoint().close();
    }

    /** Frees the encoder and the file, however the reply ended. */
    void release() throws IOException {
        transfer.release();
        if (layers != null) {
            layers.encoder().close();
        }
    }

    private void beforeStreaming() {
        trailer = ExceptionTrailer.random();
        response.setHeader(ExceptionTrailer.HEADER, trailer.tag());
        describeResult();
    }

    private void describeResult() {
        if (encoding != null && layers != null) {
            response.setHeader("Content-Encoding", encoding.token());
        }
        if (summary != null) {
            Summary done = summary.get();
            String counts = "{\"read_rows\":\"" + done.readRows() + "\",\"written_rows\":\"" + done.writtenRows()
                    + "\",\"result_rows\":\"" + done.resultRows() + "\",\"elapsed_ns\":\""
                    + done.elapsed().toNanos() + "\"}";
            response.setHeader("X-ClickHouse-Summary", counts);
            // Jetty sends all headers at once, so there is only this one report.
            if (reportsProgress) {
                response.setHeader("X-ClickHouse-Progress", counts);
            }
        }
    }

    /** Jetty closes a connection whose request was not read to its end, and a client still sending would miss the reply. */
    private void skipRestOfRequest() throws IOException {
        InputStream body = request.getInputStream();
        if (body.read() >= 0) {
            body.transferTo(OutputStream.nullOutputStream());
        }
    }
}
