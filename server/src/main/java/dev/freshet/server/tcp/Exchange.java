package dev.freshet.server.tcp;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NETWORK_ERROR;
import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.BlockClient;
import dev.freshet.Session;
import dev.freshet.Summary;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.format.write.NativeWriter;
import dev.freshet.server.compression.FrameWriter;
import dev.freshet.server.serving.ExternalFiles;
import dev.freshet.server.serving.ServerOptions;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.type.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.io.output.ProxyOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One query on a connection, from its external tables to the packet that ends it. */
final class Exchange implements BlockClient {
    private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);

    private final Link link;
    private final long revision;
    private final QueryPacket query;
    private final Session session;
    private final Session.Request request;
    private final long maxBytes;

    /** Whoever reads the connection holds this. That is the statement's thread, or the one that looks for a Cancel packet. */
    private final Lock reading = new ReentrantLock();

    private Summary reported = Summary.NONE;
    private boolean takesProgress;
    private boolean isRead;
    private boolean isRunning;
    private boolean isCancelled;

    /** Whether the client has sent more than was read, after which its packets cannot be told apart. */
    private boolean isOutOfStep;

    Exchange(Link link, long revision, QueryPacket query, Session session, ServerOptions options) {
        this.link = link;
        this.revision = revision;
        this.query = query;
        this.session = session;
        this.maxBytes = options.maxDecompressedBodySize();
        this.request = session.request(query.text())
                .queryId(query.id())
                .settings(query.settings())
                .maxDecompressedSize(maxBytes);
    }

    /** Reads the blocks that follow every Query packet. Each of them names its table, and an empty one ends them. */
    void receiveTables(ExternalFiles tables) throws IOException {
        while (true) {
            String name = startBlock();
            try (OutputStream file = name.isEmpty() ? OutputStream.nullOutputStream() : tables.append(name)) {
                if (!link.in().block(revision, query.compressed(), file)) {
                    break;
                }
            }
            if (name.isEmpty()) {
                throw new QueryException(BAD_ARGUMENTS, "An external table has no name");
            }
        }
        tables.files().forEach((name, file) -> request.externalTable(name, file, "Native", "auto"));
    }

    /** Throws only if the connection cannot go on. Any other failure is sent to the client. */
    void run(Runnable onWait) {
        request.onWait(onWait).onWarning(this::warn).beforeConsuming(this::deliver);
        QueryException failure = null;
        try {
            request.exchange(this);
        } catch (RuntimeException | Error thrown) {
            failure = QueryException.of(thrown);
        } finally {
            whileReading(() -> isRunning = false);
        }
        if (failure == null) {
            if (takesProgress) {
                link.out().progress(reported, request.summary(), false);
            }
            link.out().end();
        } else if (isOutOfStep || failure.code() == ErrorCode.CANNOT_WRITE_TO_OSTREAM) {
            throw failure;
        } else if (isCancelled && isRead && failure.code() == ErrorCode.QUERY_WAS_CANCELLED) {
            // A client that cancels a read expects a plain end. For a write, that would claim that it took effect.
            link.out().end();
        } else {
            link.out().exception(failure);
        }
    }

    @Override
    public void begin(boolean writes, boolean uploads) {
        whileReading(() -> {
            isRead = !writes;
            // Clients refuse a Progress packet in the course of an upload.
            takesProgress = !uploads;
            isRunning = true;
        });
    }

    @Override
    public ResultSink results(Settings settings) {
        FrameWriter.Method method = "zstd".equalsIgnoreCase(settings.changed().get("network_compression_method"))
                ? FrameWriter.Method.ZSTD
                : FrameWriter.Method.LZ4;
        return new ResultPackets(link.out(), revision, query.compressed() ? method : null);
    }

    @Override
    public void upload(List<Field> columns, List<ColumnDeclaration> declared, OutputStream file) {
        NativeWriter header = new NativeWriter(
                revision,
                block -> link.out()
                        .block(PacketWriter.DATA, block, query.compressed() ? FrameWriter.Method.LZ4 : null, true));
        header.start(columns);
        OutputStream limited = query.compressed() ? limited(file) : file;
        whileReading(() -> {
            link.out().defaults(declared);
            header.header();
            isOutOfStep = true;
            for (boolean more = true; more; link.out().acknowledgeBlock()) {
                startBlock();
                more = link.in().block(revision, query.compressed(), limited);
            }
            isOutOfStep = false;
        });
    }

    private OutputStream limited(OutputStream file) {
        return new ProxyOutputStream(file) {
            private long bytes;

            @Override
            protected void beforeWrite(int count) {
                bytes += count;
                if (maxBytes > 0 && bytes > maxBytes) {
                    throw new QueryException(
                            LIMIT_EXCEEDED,
                            "The data is larger than max_decompressed_body_size, " + maxBytes + " bytes");
                }
            }
        };
    }

    /** Reads the start of a Data packet, and returns the name of its table. */
    private String startBlock() {
        PacketReader.Kind kind = link.in().kind();
        if (kind == PacketReader.Kind.CANCEL) {
            isOutOfStep = false;
            throw new QueryException(QUERY_WAS_CANCELLED, "The query was cancelled");
        }
        if (kind != PacketReader.Kind.DATA) {
            throw PacketReader.unexpected(kind, PacketReader.Kind.DATA);
        }
        return link.in().text("table's name", PacketReader.MAX_NAME_BYTES);
    }

    /** Stops the statement if the client has asked for that or has gone, and otherwise tells it how things stand. */
    void look() {
        if (!reading.tryLock()) {
            return;
        }
        try {
            if (isRunning
                    && !isCancelled
                    && isWanted()
                    && takesProgress
                    && link.out().stalledFor().isZero()) {
                Summary now = request.summary();
                link.out().progress(reported, now, true);
                reported = now;
            }
        } catch (QueryException broken) {
            session.cancel();
        } finally {
            reading.unlock();
        }
    }

    private boolean isWanted() {
        // A Cancel packet is left for the connection, which passes over one that comes between queries.
        if (link.isCancelledOrClosed()) {
            isCancelled = true;
            session.cancel();
        }
        return !isCancelled;
    }

    /** A SELECT .. WITH CONSUME commits only if its rows have gone out to a client that is still there. */
    private void deliver() {
        whileReading(() -> {
            Summary now = request.summary();
            link.out().progress(reported, now, true);
            reported = now;
            if (!isWanted()) {
                throw new QueryException(
                        NETWORK_ERROR, "The client has cancelled or closed its connection, so nothing was consumed");
            }
        });
    }

    private void warn(String warning) {
        LOG.warn("{}", warning);
        link.out().warning(query.id(), warning);
    }

    private void whileReading(Runnable work) {
        reading.lock();
        try {
            work.run();
        } finally {
            reading.unlock();
        }
    }
}
