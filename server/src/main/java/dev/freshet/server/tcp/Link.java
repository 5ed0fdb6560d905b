package dev.freshet.server.tcp;

import dev.freshet.error.QueryException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** A client's socket, as packets in both directions. */
record Link(Socket socket, PacketReader in, PacketWriter out) {
    private static final Duration LINGER = Duration.ofSeconds(5);

    static Link over(Socket plain, @Nullable SSLContext tls) throws IOException {
        plain.setTcpNoDelay(true);
        plain.setKeepAlive(true);
        Socket socket = plain;
        if (tls != null) {
            SSLSocket secure = (SSLSocket) tls.getSocketFactory().createSocket(plain, null, plain.getPort(), true);
            secure.setUseClientMode(false);
            socket = secure;
        }
        return new Link(socket, new PacketReader(socket.getInputStream()), new PacketWriter(socket.getOutputStream()));
    }

    /** Sets how long a read may wait. */
    void waitAtMost(Duration time) throws IOException {
        socket.setSoTimeout((int) time.toMillis());
    }

    /** Looks at the next packet without taking it, and waits for none. */
    boolean isCancelledOrClosed() {
        try {
            int before = socket.getSoTimeout();
            socket.setSoTimeout(1);
            try {
                int next = in.peek();
                return next < 0 || PacketReader.Kind.of(next) == PacketReader.Kind.CANCEL;
            } finally {
                socket.setSoTimeout(before);
            }
        } catch (IOException | QueryException failure) {
            return !(failure.getCause() instanceof SocketTimeoutException);
        }
    }

    /** Closing a socket with unread bytes resets it, and a client that is still sending would never see the last packet. */
    void linger() throws IOException {
        socket.shutdownOutput();
        waitAtMost(LINGER);
        long start = System.nanoTime();
        byte[] dropped = new byte[16 << 10];
        for (int count = 0; count >= 0 && System.nanoTime() - start < LINGER.toNanos(); ) {
            count = socket.getInputStream().read(dropped);
        }
    }
}
