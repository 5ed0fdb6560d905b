package dev.freshet.server.serving;

import java.net.InetSocketAddress;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How the server listens, and its limits, where 0 is none.
 *
 * @param tls with it, the port speaks HTTPS alone
 * @param allowedOrigins are the other sites whose pages may read with a token
 */
public record ServerOptions(
        InetSocketAddress address,
        @Nullable SSLContext tls,
        long maxDecompressedBodySize,
        long maxBufferedResultSize,
        long maxSessionsForUser,
        Set<String> allowedOrigins) {
    public static final long DEFAULT_MAX_DECOMPRESSED_BODY_SIZE = 100L << 30;
    public static final long DEFAULT_MAX_BUFFERED_RESULT_SIZE = 10L << 30;
    public static final long DEFAULT_MAX_SESSIONS_FOR_USER = 10_000;

    public ServerOptions(InetSocketAddress address) {
        this(address, null, DEFAULT_MAX_DECOMPRESSED_BODY_SIZE, DEFAULT_MAX_BUFFERED_RESULT_SIZE);
    }

    public ServerOptions(
            InetSocketAddress address,
            @Nullable SSLContext tls,
            long maxDecompressedBodySize,
            long maxBufferedResultSize) {
        this(address, tls, maxDecompressedBodySize, maxBufferedResultSize, DEFAULT_MAX_SESSIONS_FOR_USER, Set.of());
    }
}
