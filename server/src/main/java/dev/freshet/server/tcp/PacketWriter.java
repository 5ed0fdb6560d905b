package dev.freshet.server.tcp;

import dev.freshet.Summary;
import dev.freshet.block.Block;
import dev.freshet.context.Server;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.write.NativeWriter;
import dev.freshet.server.compression.FrameWriter;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the server's packets. Each goes out whole, so a second thread may report progress while the first sends rows. */
final class PacketWriter {
    static final int DATA = 1;
    static final int TOTALS = 7;

    private static final int HELLO = 0;
    private static final int EXCEPTION = 2;
    private static final int PROGRESS = 3;
    private static final int PONG = 4;
    private static final int END_OF_STREAM = 5;
    private static final int PROFILE_INFO = 6;
    private static final int LOG = 10;
    private static final int TABLE_COLUMNS = 11;
    private static final int PROFILE_EVENTS = 14;

    private static final long WARNING = 4;
    private static final List<Field> LOG_COLUMNS = columns("""
            event_time DateTime, event_time_microseconds UInt32, host_name String, query_id String, thread_id UInt64,
            priority Int8, source String, text String""");
    private static final List<Field> EVENT_COLUMNS = columns("""
            host_name String, current_time DateTime, thread_id UInt64, type Enum8('increment' = 1, 'gauge' = 2), name String, value Int64""");

    private final OutputStream out;
    private final Lock lock = new ReentrantLock();
    private volatile long writingSince;
    private volatile boolean isWriting;
    private long revision = Revision.OLDEST;

    PacketWriter(OutputStream out) {
        this.out = new BufferedOutputStream(out, 16 << 10);
    }

    private static List<Field> columns(String structure) {
        return ((Type.Tuple) Parser.type("Tuple(" + structure + ")")).namedFields();
    }

    /** For how long the client has left the present packet unread. Any thread may ask. */
    Duration stalledFor() {
        return isWriting ? Duration.ofNanos(System.nanoTime() - writingSince) : Duration.ZERO;
    }

    /** Fixes the revision of all later packets. */
    void hello(long agreed) {
        revision = agreed;
        long[] version = Stream.of(Server.VERSION.split("\\.", -1))
                .mapToLong(Long::parseLong)
                .toArray();
        send(HELLO, true, packet -> {
            packet.string("ClickHouse");
            packet.varying(version[0]);
            packet.varying(version[1]);
            packet.varying(Revision.OWN);
            packet.string(Server.TIME_ZONE);
            packet.string(Server.hostName());
            packet.varying(version[2]);
        });
    }

    void pong() {
        send(PONG, true, packet -> {});
    }

    void end() {
        send(END_OF_STREAM, true, packet -> {});
    }

    void exception(QueryException failure) {
        String message = String.valueOf(failure.getMessage());
        send(EXCEPTION, true, packet -> {
            packet.fixed(failure.code().number(), Integer.BYTES);
            packet.string("DB::Exception");
            // Clients put the code in front themselves.
            packet.string(message.substring(message.indexOf("DB::Exception")));
            packet.string(""); // The stack trace.
            packet.fixed(0, 1); // No other exception is nested in it.
        });
    }

    /** Clients add up what they are told, so this sends what has happened between the two summaries. */
    void progress(Summary before, Summary now, boolean flushes) {
        send(PROGRESS, flushes, packet -> {
            packet.varying(Math.max(0, now.readRows() - before.readRows()));
            packet.varying(0); // Their bytes.
            packet.varying(0); // The rows that are to be read.
            if (revision >= Revision.WRITTEN_ROWS) {
                packet.varying(Math.max(0, now.writtenRows() - before.writtenRows()));
                packet.varying(0); // Their bytes.
            }
            if (revision >= Revision.ELAPSED_TIME) {
                packet.varying(now.elapsed().minus(before.elapsed()).toNanos());
            }
        });
    }

    void profile(long rows, long blocks, long bytes) {
        send(PROFILE_INFO, false, packet -> {
            packet.varying(rows);
            packet.varying(blocks);
            packet.varying(bytes);
            // The rows before a LIMIT are not counted, so none is said to have applied.
            packet.fixed(0, 1);
            packet.varying(0);
            // This says that the two fields above are final. An old clickhouse-client crashes without it.
            packet.fixed(1, 1);
        });
    }

    /** Tells a client that parses an INSERT's data itself what to put in the place of an omitted field. */
    void defaults(List<ColumnDeclaration> columns) {
        if (revision < Revision.TABLE_COLUMNS
                || columns.stream().noneMatch(column -> column.kind() == ColumnDeclaration.Kind.DEFAULT)) {
            return;
        }
        StringBuilder text = new StringBuilder("columns format version: 1\n" + columns.size() + " columns:\n");
        for (ColumnDeclaration column : columns) {
            Quoting.escape(column.name(), '`', text.append('`'));
            Quoting.escape(String.valueOf(column.type()), '\'', text.append("` "));
            if (column.expression() != null) {
                Quoting.escape(SqlText.of(column.expression()), '\'', text.append("\t" + column.kind() + "\t"));
            }
            text.append('\n');
        }
        send(TABLE_COLUMNS, false, packet -> {
            packet.string("");
            packet.string(text.toString());
        });
    }

    /** Some clients wait for this packet after each block that they insert. There are no events to put in it. */
    void acknowledgeBlock() {
        if (revision >= Revision.EVENTS_IN_INSERT) {
            NativeWriter writer = new NativeWriter(revision, block -> block(PROFILE_EVENTS, block, null, true));
            writer.start(EVENT_COLUMNS);
            writer.header();
        }
    }

    void warning(String queryId, String text) {
        // Older clients expect other columns.
        if (revision >= Revision.INTERSERVER_SECRET) {
            NativeWriter writer = new NativeWriter(revision, block -> block(LOG, block, null, false));
            writer.start(LOG_COLUMNS);
            writer.write(Block.of(
                    LOG_COLUMNS.stream().map(Field::type).toList(),
                    List.of(List.of(
                            Instant.now().truncatedTo(ChronoUnit.SECONDS),
                            0L,
                            Server.hostName(),
                            queryId,
                            BigInteger.ZERO,
                            WARNING,
                            "Freshet",
                            text))));
            writer.finish();
        }
    }

    /** Sends a packet that holds a block, which is in frames if they have a method. */
    void block(int kind, BinaryOutput block, FrameWriter.@Nullable Method method, boolean flushes) {
        locked(() -> {
            send(kind, false, packet -> packet.string("")); // Only an external table has a name here.
            block.send(method == null ? out : new FrameWriter(out, method), method != null);
            BinaryOutput.send(out, new byte[0], 0, flushes);
        });
    }

    void flush() {
        locked(() -> BinaryOutput.send(out, new byte[0], 0, true));
    }

    private void send(int kind, boolean flushes, Consumer<BinaryOutput> fields) {
        BinaryOutput packet = new BinaryOutput();
        packet.varying(kind);
        fields.accept(packet);
        locked(() -> packet.send(out, flushes));
    }

    private void locked(Runnable write) {
        lock.lock();
        boolean wasWriting = isWriting;
        try {
            writingSince = System.nanoTime();
            isWriting = true;
            write.run();
        } finally {
            isWriting = wasWriting;
            lock.unlock();
        }
    }
}
