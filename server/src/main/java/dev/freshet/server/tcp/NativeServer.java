package dev.freshet.server.tcp;

import static dev.freshet.error.ErrorCode.NETWORK_ERROR;

import dev.freshet.error.QueryException;
import dev.freshet.server.serving.Service;
import dev.freshet.task.DeepThread;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listens for the native protocol from its construction until it is closed. Each connection has a thread. */
public final class NativeServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NativeServer.class);
    private static final int MAX_CONNECTIONS = 4096;
    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(100);
    private static final Duration PATIENCE_AT_CLOSE = Duration.ofSeconds(10);

    private final Service service;
    private final ServerSocket listener;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool(NativeServer::thread);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(NativeServer::thread);

    /** It listens on the service's address. Port 0 picks a free port. */
    @SuppressWarnings("FutureReturnValueIgnored") // The checks run until the timer is shut down.
    public NativeServer(Service service, int port) {
        this.service = service;
        InetAddress address = service.options().address().getAddress();
        try {
            listener = new ServerSocket(port, MAX_CONNECTIONS, address);
        } catch (IOException failure) {
            throw new QueryException(
                    NETWORK_ERROR,
                    "Cannot listen on %s:%d: %s".formatted(address.getHostAddress(), port, failure.getMessage()),
                    failure);
        }
        threads.execute(this::acceptAll);
        timer.scheduleWithFixedDelay(this::checkAll, 0, BETWEEN_CHECKS.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static Thread thread(Runnable work) {
        Thread thread = new DeepThread("freshet-native", work);
        thread.setDaemon(true);
        return thread;
    }

    public int port() {
        return listener.getLocalPort();
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                start(listener.accept());
            } catch (IOException | RuntimeException | OutOfMemoryError failure) {
                if (!listener.isClosed()) {
                    // A lack of files or threads passes, so the port stays open.
                    LOG.warn("A connection could not be taken: {}", failure.toString());
                    LockSupport.parkNanos(BETWEEN_CHECKS.toNanos());
                }
            }
        }
    }

    private synchronized void start(Socket socket) throws IOException {
        Connection connection = null;
        try {
            if (listener.isClosed() || connections.size() >= MAX_CONNECTIONS) {
                throw new IOException("the limit is " + MAX_CONNECTIONS + " connections");
            }
            Connection accepted = new Connection(service, socket);
            connection = accepted;
            connections.add(accepted);
            threads.execute(() -> {
                try {
                    accepted.serve();
                } finally {
                    connections.remove(accepted);
                }
            });
        } catch (IOException | RuntimeException | OutOfMemoryError failure) {
            Optional.ofNullable(connection).ifPresent(connections::remove);
            socket.close();
            throw failure;
        }
    }

    private void checkAll() {
        try {
            connections.forEach(connection -> connection.check(threads));
        } catch (RuntimeException | OutOfMemoryError failure) {
            // The timer would otherwise never run again.
            LOG.debug("The connections could not be checked", failure);
        }
    }

    /** Cancels the statements that are running. */
    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        timer.shutdown();
        synchronized (this) {
            connections.forEach(Connection::close);
        }
        threads.shutdown();
        try {
            threads.awaitTermination(PATIENCE_AT_CLOSE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }
}
