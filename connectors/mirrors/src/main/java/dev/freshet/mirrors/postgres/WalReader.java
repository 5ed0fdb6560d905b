package dev.freshet.mirrors.postgres;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.connector.source.LogEvent;
import dev.freshet.connector.source.LogPosition;
import dev.freshet.connector.source.LogReader;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.error.QueryException;
import dev.freshet.mirrors.Link;
import dev.freshet.type.ByteScans;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** Reads version 1 of pgoutput's messages, in which a transaction comes whole, and only once it has committed. */
final class WalReader implements LogReader {
    private static final Instant EPOCH = Instant.parse("2000-01-01T00:00:00Z");

    /** The driver cannot wait for a message and still send, so it is asked again and again. After a quiet second that is done less often. */
    private static final long BUSY_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long PAUSE_NANOS = Duration.ofMillis(10).toNanos();

    /** A table, and the place from which its changes count. */
    private static final class Followed {
        final Relation relation;
        final long start;

        /** Whether the log's latest description of it has the columns that were copied. */
        boolean fits;

        Followed(Relation relation, long start) {
            this.relation = relation;
            this.start = start;
        }
    }

    private final Link link;
    private final PostgresCatalog catalog;
    private final PGReplicationStream stream;
    private final Map<Long, Followed> tables = new HashMap<>();
    private final Deque<LogEvent> ready = new ArrayDeque<>();
    private boolean isInTransaction;
    private long transactionStart;
    private long reached;
    private long heardAt = System.nanoTime();

    WalReader(Link link, PostgresCatalog catalog, long offset, Map<Relation, Long> starts) {
        this.link = link;
        this.catalog = catalog;
        reached = offset;
        starts.forEach((relation, start) -> tables.put(relation.oid(), new Followed(relation, start)));
        stream = link.use(connection -> connection
                .unwrap(PGConnection.class)
                .getReplicationAPI()
                .replicationStream()
                .logical()
                .withSlotName(catalog.publication())
                .withStartPosition(LogSequenceNumber.valueOf(offset))
                .withSlotOption("proto_version", 1)
                .withSlotOption("publication_names", catalog.publication())
                // Only a write shows that the connection is gone.
                .withStatusInterval(1, TimeUnit.SECONDS)
                // The driver would otherwise confirm places that are not stored yet.
                .withAutomaticFlush(false)
                .start());
    }

    @Override
    public @Nullable LogEvent next() {
        while (ready.isEmpty()) {
            ByteBuffer message = link.use(connection -> stream.readPending());
            if (message == null) {
                return whileQuiet();
            }
            read(message);
        }
        return ready.remove();
    }

    /** A keepalive tells how far the server has decoded, which is how the slot of an idle database moves on. */
    private @Nullable LogEvent whileQuiet() {
        long decoded = stream.getLastReceiveLSN().asLong();
        if (!isInTransaction && decoded > reached) {
            reached = decoded;
            return new LogEvent.Progress(new LogPosition(decoded, ""));
        } else if (System.nanoTime() - heardAt > BUSY_NANOS) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        return null;
    }

    private void read(ByteBuffer message) {
        byte kind = message.get();
        switch (kind) {
            case 'B' -> {
                isInTransaction = true;
                transactionStart = message.getLong();
                ready.add(new LogEvent.Begin(transactionStart));
            }
            case 'C' -> {
                isInTransaction = false;
                heardAt = System.nanoTime();
                // Flags and the start come before the end.
                reached = message.position(message.position() + 1 + Long.BYTES).getLong();
                ready.add(new LogEvent.Commit(
                        new LogPosition(reached, ""), EPOCH.plus(message.getLong(), ChronoUnit.MICROS)));
            }
            case 'R' -> describe(message);
            case 'I', 'U', 'D' -> followed(message).ifPresent(table -> ready.add(change(table, kind, message)));
            case 'T' -> {
                int count = message.getInt();
                message.get();
                for (int i = 0; i < count; i++) {
                    followed(message)
                            .ifPresent(table -> ready.add(
                                    new LogEvent.Truncate(table.relation.table().name())));
                }
            }
            // These name a type, and the origin of a transaction.
            case 'Y', 'O' -> {}
            default ->
                throw new QueryException(
                        INCORRECT_DATA, "The source's log has a message of the unknown kind " + (char) kind);
        }
    }

    /** Reads a table's id. A change that the table's copy has already is passed over. */
    private Optional<Followed> followed(ByteBuffer message) {
        return Optional.ofNullable(tables.get(Integer.toUnsignedLong(message.getInt())))
                .filter(table -> transactionStart >= table.start);
    }

    private void describe(ByteBuffer message) {
        Followed table = tables.get(Integer.toUnsignedLong(message.getInt()));
        if (table != null) {
            // The schema, the name and the kind of replica identity come first, and flags before each column.
            string(message);
            string(message);
            message.get();
            List<String> layout = new ArrayList<>();
            for (int left = message.getShort(); left > 0; left--) {
                message.get();
                layout.add(
                        Relation.layoutOf(string(message), Integer.toUnsignedLong(message.getInt()), message.getInt()));
            }
            table.fits = layout.equals(table.relation.layout());
        }
    }

    private static String string(ByteBuffer message) {
        int start = message.arrayOffset() + message.position();
        int length = ByteScans.indexOf(message.array(), start, message.array().length, (byte) 0) - start;
        message.position(message.position() + length + 1);
        return new String(message.array(), start, length, UTF_8);
    }

    private static LogEvent change(Followed followed, byte kind, ByteBuffer message) {
        SourceTable table = followed.relation.table();
        if (followed.fits) {
            boolean hasOld = message.get() != 'N';
            @Nullable Object[] before = hasOld ? row(followed.relation, message, true) : null;
            @Nullable
            Object[] after = kind == 'D'
                    ? null
                    : row(followed.relation, hasOld ? message.position(message.position() + 1) : message, false);
            @Nullable Object[] keyed = requireNonNull(before == null ? after : before);
            if (table.key().stream()
                    .allMatch(column -> keyed[column] != null && !LogEvent.UNCHANGED.equals(keyed[column]))) {
                return new LogEvent.Change(table.name(), kind == 'I', before, after);
            }
        }
        return new LogEvent.Unlogged(Set.of(table.name()));
    }

    private static @Nullable Object[] row(Relation relation, ByteBuffer message, boolean onlyKey) {
        @Nullable Object[] row = new Object[message.getShort()];
        for (int column = 0; column < row.length; column++) {
            byte form = message.get();
            if (form == 'u') {
                row[column] = LogEvent.UNCHANGED;
            } else if (form == 't') {
                int length = message.getInt();
                int start = message.arrayOffset() + message.position();
                message.position(message.position() + length);
                if (!onlyKey || relation.table().key().contains(column)) {
                    row[column] = relation.cells()
                            .get(column)
                            .read(relation.table(), column, message.array(), start, start + length);
                }
            }
        }
        return row;
    }

    @Override
    public Set<String> outdatedTables() {
        Map<String, String> copied = tables.values().stream()
                .collect(
                        Collectors.toMap(table -> table.relation.table().name(), table -> table.relation.definition()));
        copied.entrySet().removeAll(catalog.definitions(copied.keySet()).entrySet());
        return copied.keySet();
    }

    @Override
    public void confirm(long offset) {
        link.use(connection -> {
            stream.setAppliedLSN(LogSequenceNumber.valueOf(offset));
            stream.setFlushedLSN(LogSequenceNumber.valueOf(offset));
            stream.forceUpdateStatus();
            return true;
        });
    }

    @Override
    public void close() {
        link.close();
    }
}
