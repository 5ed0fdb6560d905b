package dev.freshet.mirrors.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventHeaderV4Deserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.context.Settings;
import dev.freshet.mirrors.Link;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.ssl.SingleCertValidatingFactory;

/** Receives the binary log on a thread of its own, as the library asks, and hands its events over through a short queue. */
final class BinlogConnection {
    private static final int MAX_WAITING_EVENTS = 256;
    private static final int HEARTBEAT_MILLIS = 1000;
    private static final int WAIT_MILLIS = 2;
    private static final int HEADER_BYTES = 19;

    /** These are the types of MariaDB's compressed events, which the library takes for unknown ones that can be passed over. */
    private static final int FIRST_COMPRESSED = 165;

    private static final int LAST_COMPRESSED = 171;

    /** The library logs each connection. A logger that nobody holds would forget its level. */
    private static final Logger LIBRARY_LOG = Logger.getLogger(BinaryLogClient.class.getPackageName());

    static {
        LIBRARY_LOG.setLevel(Level.SEVERE);
    }

    private final SourceAddress address;
    private final BinaryLogClient client;
    private final Socket socket = new Socket();
    private final Map<Long, TableMapEventData> tables = new HashMap<>();
    private final BlockingQueue<Event> events = new ArrayBlockingQueue<>(MAX_WAITING_EVENTS);
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

    BinlogConnection(
            SourceAddress address, Settings settings, boolean isEncrypted, Predicate<TableMapEventData> isWanted) {
        this.address = address;
        client = new BinaryLogClient(address.host(), address.port(MySqlKind.PORT), address.user(), address.password());
        // A server ends the connection of any other replica with the same id.
        client.setServerId(ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31));
        client.setKeepAlive(false);
        client.setHeartbeatInterval(HEARTBEAT_MILLIS);
        client.setConnectTimeout(Link.TIMEOUT_MILLIS);
        client.setSocketFactory(() -> {
            socket.setSoTimeout(Link.TIMEOUT_MILLIS);
            return socket;
        });
        MirrorSettings.Tls tls = settings.get(MirrorSettings.TLS);
        if (tls == MirrorSettings.Tls.VERIFY_FULL) {
            client.setSSLMode(SSLMode.VERIFY_CA);
            client.setSslSocketFactory(plain -> verified(plain, settings.get(MirrorSettings.TRUSTED)));
        } else if (isEncrypted || tls == MirrorSettings.Tls.REQUIRE) {
            client.setSSLMode(SSLMode.REQUIRED);
        }
        client.setEventDeserializer(deserializer(isWanted));
        client.registerEventListener(this::receive);
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient failed, Exception cause) {
                fail(cause);
            }

            /** The library would go on with the next event. */
            @Override
            public void onEventDeserializationFailure(BinaryLogClient failed, Exception cause) {
                fail(cause);
            }
        });
    }

    private SSLSocket verified(Socket plain, String trusted) throws SocketException {
        try {
            SSLSocketFactory factory = trusted.isEmpty()
                    ? SSLContext.getDefault().getSocketFactory()
                    : new SingleCertValidatingFactory(trusted);
            SSLSocket secure = (SSLSocket) factory.createSocket(plain, address.host(), plain.getPort(), true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            return secure;
        } catch (GeneralSecurityException | IOException cause) {
            throw (SocketException) new SocketException(cause.getMessage()).initCause(cause);
        }
    }

    private EventDeserializer deserializer(Predicate<TableMapEventData> isWanted) {
        EventDeserializer deserializer = new EventDeserializer(BinlogConnection::header);
        Map.of(
                        EventType.WRITE_ROWS, EventType.EXT_WRITE_ROWS,
                        EventType.UPDATE_ROWS, EventType.EXT_UPDATE_ROWS,
                        EventType.DELETE_ROWS, EventType.EXT_DELETE_ROWS)
                .forEach((plain, extended) -> {
                    boolean isUpdate = plain == EventType.UPDATE_ROWS;
                    deserializer.setEventDataDeserializer(plain, new RowsDecoder(tables, isWanted, isUpdate, false));
                    deserializer.setEventDataDeserializer(extended, new RowsDecoder(tables, isWanted, isUpdate, true));
                });
        deserializer.setCompatibilityMode(EventDeserializer.CompatibilityMode.CHAR_AND_BINARY_AS_BYTE_ARRAY);
        return deserializer;
    }

    /** An event that cannot be read here counts as an incident, which is the server's own word for changes that the log lacks. */
    private static EventHeaderV4 header(ByteArrayInputStream in) throws IOException {
        byte[] bytes = in.read(HEADER_BYTES);
        EventHeaderV4 header = new EventHeaderV4Deserializer().deserialize(new ByteArrayInputStream(bytes));
        int type = bytes[Integer.BYTES] & 0xFF;
        if ((type >= FIRST_COMPRESSED && type <= LAST_COMPRESSED)
                || header.getEventType() == EventType.TRANSACTION_PAYLOAD
                || header.getEventType() == EventType.PARTIAL_UPDATE_ROWS_EVENT) {
            header.setEventType(EventType.INCIDENT);
        }
        return header;
    }

    void start(String file, long place) {
        client.setBinlogFilename(file);
        client.setBinlogPosition(place);
        Thread thread = new Thread(
                () -> {
                    try {
                        client.connect();
                    } catch (IOException | RuntimeException cause) {
                        fail(cause);
                    } finally {
                        close();
                    }
                },
                "freshet-binlog");
        thread.setDaemon(true);
        thread.start();
    }

    private void receive(Event event) {
        if (event.getData() instanceof TableMapEventData table) {
            tables.put(table.getTableId(), table);
        } else if (event.getHeader().getEventType() == EventType.XID) {
            tables.clear();
        }
        try {
            boolean isTaken = false;
            while (!isTaken && failure.get() == null) {
                isTaken = events.offer(event, HEARTBEAT_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException interrupted) {
            fail(interrupted);
        }
    }

    @Nullable
    Event poll() {
        try {
            Event event = events.poll(WAIT_MILLIS, TimeUnit.MILLISECONDS);
            Exception cause = failure.get();
            if (cause != null) {
                throw Link.failed(address, cause);
            }
            return event;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw Link.failed(address, interrupted);
        }
    }

    private void fail(Exception cause) {
        failure.compareAndSet(null, cause);
        IOUtils.closeQuietly(socket);
    }

    void close() {
        fail(new EOFException("The connection to its log has ended"));
    }
}
