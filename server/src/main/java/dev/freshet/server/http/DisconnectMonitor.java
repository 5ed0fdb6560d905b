package dev.freshet.server.http;

import jakarta.servlet.http.HttpServletRequest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.util.BufferUtil;

/**
 * Cancels the statements of clients that have gone. Jetty does not read a connection while its request is being handled,
 * so otherwise only a write would tell, and a long aggregation writes nothing until it ends.
 */
final class DisconnectMonitor implements AutoCloseable {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(250);

    /** A client such as netcat closes its half as soon as it has sent the request, and still gets a quick answer. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private static final Duration MIN_STAY = Duration.ofMillis(20);

    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "freshet-disconnects");
        thread.setDaemon(true);
        return thread;
    });

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down, and a look throws nothing.
    void start() {
        timer.scheduleWithFixedDelay(
                () -> watches.forEach(Watch::look), 0, BETWEEN_LOOKS.toMillis(), TimeUnit.MILLISECONDS);
    }

    Watch watch(HttpServletRequest request, RequestBody body, Runnable cancel) {
        Watch watch = new Watch(connection(request), body, cancel);
        watches.add(watch);
        return watch;
    }

    static Connection connection(HttpServletRequest request) {
        return ServletContextRequest.getServletContextRequest(request)
                .getConnectionMetaData()
                .getConnection();
    }

    @Override
    public void close() {
        timer.shutdown();
    }

    final class Watch implements AutoCloseable {
        private final Connection connection;
        private final RequestBody body;
        private final Runnable cancel;
        private final long startNanos = System.nanoTime();

        /** The first byte of a pipelined request, which shows that the client is there. */
        private final ByteBuffer early = BufferUtil.allocate(1);

        private boolean closed;

        private Watch(Connection connection, RequestBody body, Runnable cancel) {
            this.connection = connection;
            this.body = body;
            this.cancel = cancel;
        }

        private synchronized void look() {
            if (!closed && System.nanoTime() - startNanos >= GRACE.toNanos() && body.isFinished() && isGone()) {
                cancel.run();
            }
        }

        /** Fails if the client has closed even its own half. It first gives a close that followed the request time to arrive. */
        void requireClient() throws IOException {
            for (long left = 1; left > 0; left = MIN_STAY.toNanos() - (System.nanoTime() - startNanos)) {
                LockSupport.parkNanos(left);
            }
            synchronized (this) {
                if (isGone()) {
                    throw new EOFException();
                }
            }
        }

        private boolean isGone() {
            try {
                return !early.hasRemaining() && connection.getEndPoint().fill(early) < 0;
            } catch (IOException | RuntimeException broken) {
                return true;
            }
        }

        @Override
        public synchronized void close() {
            closed = true;
            watches.remove(this);
            if (early.hasRemaining()) {
                // Jetty's way to hand a connection bytes that were read on its behalf.
                ((Connection.UpgradeTo) connection).onUpgradeTo(early);
            }
        }
    }
}
