package dev.freshet.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Session;
import dev.freshet.access.Login;
import dev.freshet.error.QueryException;
import dev.freshet.server.serving.AdmissionQueue;
import dev.freshet.server.serving.ExternalFiles;
import dev.freshet.server.serving.NamedSession;
import dev.freshet.server.serving.Service;
import dev.freshet.server.serving.Sessions;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves one client: its login, and then its queries, which share a session. */
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration TRANSFER_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration IDLE_TIMEOUT = Duration.ofHours(1);

    private final Service service;
    private final Socket socket;
    private final Link link;
    private final long startNanos = System.nanoTime();
    private final AtomicBoolean isLooking = new AtomicBoolean();
    private volatile boolean isLoggedIn;
    private volatile @Nullable Exchange running;
    private volatile @Nullable Session session;

    Connection(Service service, Socket socket) throws IOException {
        this.service = service;
        this.socket = socket;
        this.link = Link.over(socket, service.options().tls());
    }

    void serve() {
        try {
            try {
                greet();
            } catch (RuntimeException | Error failure) {
                link.out().exception(QueryException.of(failure));
                link.linger();
            }
        } catch (IOException | QueryException gone) {
            LOG.debug("A connection ended early", gone);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        } finally {
            close();
        }
    }

    private void greet() throws IOException, InterruptedException {
        int first = link.in().peek();
        if (first < 0) {
            return;
        }
        if (first == 'G' || first == 'P') {
            link.socket()
                    .getOutputStream()
                    .write(
                            "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks the native protocol. HTTP has a port of its own, 8123 by default.\r\n"
                                    .getBytes(UTF_8));
            link.linger();
            return;
        }
        PacketReader.Kind kind = link.in().kind();
        if (kind != PacketReader.Kind.HELLO) {
            throw PacketReader.unexpected(kind, PacketReader.Kind.HELLO);
        }
        Hello hello = new Hello(link.in());
        Login login = service.database().login(hello.user, hello.password, socket.getInetAddress());
        // Under a name that nobody else knows, the session counts towards max_sessions_for_user.
        NamedSession name = new NamedSession(UUID.randomUUID().toString(), Duration.ZERO, false);
        try (Sessions.Lease lease = service.sessions().lease(login, name)) {
            session = lease.session();
            if (!hello.database.isEmpty()) {
                lease.session().use(hello.database);
            }
            link.out().hello(hello.revision);
            isLoggedIn = true;
            link.waitAtMost(IDLE_TIMEOUT);
            if (hello.revision >= Revision.ADDENDUM) {
                link.in().text("quota's key", PacketReader.MAX_NAME_BYTES);
            }
            answerPackets(lease.session(), hello.revision);
        }
    }

    private void answerPackets(Session own, long revision) throws IOException, InterruptedException {
        while (link.in().peek() >= 0) {
            PacketReader.Kind kind = link.in().kind();
            switch (kind) {
                case PING -> link.out().pong();
                case QUERY -> answerQuery(own, revision);
                case CANCEL -> {} // Its query has ended.
                case HELLO, DATA -> throw PacketReader.unexpected(kind, PacketReader.Kind.QUERY);
            }
        }
    }

    private void answerQuery(Session own, long revision) throws IOException, InterruptedException {
        link.waitAtMost(TRANSFER_TIMEOUT);
        Exchange exchange = new Exchange(link, revision, QueryPacket.read(link.in(), revision), own, service.options());
        try (ExternalFiles tables = new ExternalFiles(service.options().maxDecompressedBodySize())) {
            exchange.receiveTables(tables);
            running = exchange;
            try (AdmissionQueue.Permit permit = service.admission().take()) {
                exchange.run(permit::close);
            }
        } finally {
            running = null;
        }
        link.waitAtMost(IDLE_TIMEOUT);
    }

    /** Is called several times a second. It never waits for the client, and leaves whatever might to the executor. */
    void check(Executor executor) {
        boolean isLate = !isLoggedIn && System.nanoTime() - startNanos > LOGIN_TIMEOUT.toNanos();
        Exchange exchange = running;
        if (isLate || link.out().stalledFor().compareTo(TRANSFER_TIMEOUT) > 0) {
            close();
        } else if (exchange != null && !isLooking.getAndSet(true)) {
            executor.execute(() -> {
                try {
                    exchange.look();
                } finally {
                    isLooking.set(false);
                }
            });
        }
    }

    /** Cancels the running statement. It closes the socket under TLS, whose own close would wait for a stalled write. */
    void close() {
        Optional.ofNullable(session).ifPresent(Session::close);
        IOUtils.closeQuietly(socket);
    }
}
