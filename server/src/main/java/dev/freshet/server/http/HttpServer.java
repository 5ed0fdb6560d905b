package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.NETWORK_ERROR;

import dev.freshet.Freshet;
import dev.freshet.error.QueryException;
import dev.freshet.server.console.ConsoleFiles;
import dev.freshet.server.serving.ServerOptions;
import dev.freshet.server.serving.Service;
import dev.freshet.subscription.Feeds;
import dev.freshet.task.DeepThread;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Listens from its construction until it is closed. The database stays its owner's to close. */
public final class HttpServer implements AutoCloseable {
    public static final String WARNING_HEADER = "X-Freshet-Warning";

    /** The default of max_concurrent_queries. */
    public static final int DEFAULT_CONCURRENT_QUERIES = 1000;

    /** More than there are statements and subscriptions, so that one too many is refused at once, and KILL QUERY gets in. */
    private static final int MAX_THREADS = 2 * DEFAULT_CONCURRENT_QUERIES + Feeds.MAX_SUBSCRIPTIONS;

    private static final int MIN_THREADS = 4;
    /** SQL may come in the URL, which ClickHouse allows to be this long. */
    private static final int MAX_HEADER_BYTES = 1 << 20;

    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);

    private final ServerOptions options;
    private final DisconnectMonitor disconnects = new DisconnectMonitor();
    private final Service service;
    private final Javalin javalin;
    private final CountDownLatch closed = new CountDownLatch(1);

    public HttpServer(Freshet database, InetSocketAddress address) {
        this(database, new ServerOptions(address));
    }

    public HttpServer(Freshet database, ServerOptions options) {
        this.options = options;
        service = Service.of(database, options);
        Authenticator authenticator = new Authenticator(database);
        QueryHandler queries = new QueryHandler(authenticator, service, disconnects);
        javalin = Javalin.start(config -> {
            tune(config);
            config.jetty.addConnector((server, http) -> bind(server, http, options));
            config.routes.get("/console", new ConsoleFiles());
            config.routes.get("/console/{file}", new ConsoleFiles());
            config.routes.get("/metrics", new MetricsHandler(database, authenticator));
            config.routes.get("/ping", context -> context.result(QueryHandler.OK));
            config.routes.get("/", queries);
            config.routes.post("/", queries);
            config.routes.options(
                    "/", context -> new OtherOrigins(options.allowedOrigins()).describe(context.req(), context.res()));
        });
        disconnects.start();
    }

    /** What another port needs to serve the same database under the same limits. */
    public Service service() {
        return service;
    }

    public URI uri() {
        return URI.create(
                (options.tls() == null ? "http://" : "https://") + describe(options.address(), javalin.port()) + "/");
    }

    public void awaitClose() throws InterruptedException {
        closed.await();
    }

    /** Cancels the statements that are running. */
    @Override
    public void close() {
        try {
            disconnects.close();
            service.sessions().close();
            javalin.stop();
        } finally {
            closed.countDown();
        }
    }

    private static void tune(JavalinConfig config) {
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.http.compressionStrategy = CompressionStrategy.NONE;
        config.http.prefer405over404 = true;
        config.jetty.threadPool = new QueuedThreadPool(MAX_THREADS, MIN_THREADS) {
            @Override
            public Thread newThread(Runnable work) {
                return new DeepThread("freshet-http", work);
            }
        };
    }

    private static ServerConnector bind(Server server, HttpConfiguration http, ServerOptions options) {
        InetSocketAddress address = options.address();
        http.setRequestHeaderSize(MAX_HEADER_BYTES);
        SslContextFactory.Server tls = null;
        if (options.tls() != null) {
            tls = new SslContextFactory.Server();
            tls.setSslContext(options.tls());
            // There is one certificate, and whether it fits the name is the client's to judge.
            http.addCustomizer(new SecureRequestCustomizer(false));
        }
        ServerConnector connector = new ServerConnector(server, tls, new HttpConnectionFactory(http));
        connector.setAcceptQueueSize(MAX_THREADS);
        connector.setHost(address.getAddress().getHostAddress());
        connector.setPort(address.getPort());
        connector.setAcceptedTcpNoDelay(true);
        connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());
        try {
            connector.open();
        } catch (IOException e) {
            String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage();
            throw new QueryException(
                    NETWORK_ERROR, "Cannot listen on " + describe(address, address.getPort()) + ": " + cause, e);
        }
        return connector;
    }

    private static String describe(InetSocketAddress address, int port) {
        return HostPort.normalizeHost(address.getAddress().getHostAddress()) + ":" + port;
    }
}
