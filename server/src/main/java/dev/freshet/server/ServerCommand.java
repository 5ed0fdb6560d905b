package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.Freshet;
import dev.freshet.context.Server;
import dev.freshet.server.http.HttpServer;
import dev.freshet.server.serving.ServerOptions;
import dev.freshet.server.serving.Tls;
import dev.freshet.server.shell.Streams;
import dev.freshet.server.tcp.NativeServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Serves a database until a signal stops the JVM. */
@Command(
        name = "server",
        description = {
            "Serve ClickHouse's HTTP protocol, and on request its native one.",
            "file() reads only from DIR/user_files."
        },
        footer = SettingOptions.HELP,
        sortOptions = false)
final class ServerCommand implements Callable<Integer> {
    private static final int LAST_PORT = 65_535;
    private static final Duration DEFAULT_STATEMENT_TIME = Duration.ofDays(1);

    private final Streams streams;

    @Spec
    private @Nullable CommandSpec spec;

    @Option(names = "--path", required = true, paramLabel = "DIR", description = "The database's folder.")
    private @Nullable Path path;

    @Option(names = "--http-port", paramLabel = "PORT", description = "Default: 8123. 0 picks a free port.")
    private int port = 8123;

    @Option(
            names = "--tcp-port",
            paramLabel = "PORT",
            description = "Also serve the native protocol, usually on 9000. Default: off.")
    private @Nullable Integer tcpPort;

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "Default: 127.0.0.1. Beyond loopback, the user default must have a password.")
    private InetAddress listen = InetAddress.getLoopbackAddress();

    @Option(
            names = "--tls-cert",
            paramLabel = "FILE",
            description = "Serve TLS on all ports with this certificate chain, in PEM.")
    private @Nullable Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its private key, in PEM.")
    private @Nullable Path key;

    @Option(
            names = "--max_decompressed_body_size",
            paramLabel = "BYTES",
            description = "The most that a compressed request may hold. Default: 100 GiB.")
    private long maxDecompressedBodySize = ServerOptions.DEFAULT_MAX_DECOMPRESSED_BODY_SIZE;

    @Option(
            names = "--max_buffered_result_size",
            paramLabel = "BYTES",
            description = "The largest result under wait_end_of_query. Default: 10 GiB.")
    private long maxBufferedResultSize = ServerOptions.DEFAULT_MAX_BUFFERED_RESULT_SIZE;

    @Option(
            names = "--max_sessions_for_user",
            paramLabel = "N",
            description = "The named sessions and native connections that a user may have. Default: 10000.")
    private long maxSessionsForUser = ServerOptions.DEFAULT_MAX_SESSIONS_FOR_USER;

    @Option(
            names = "--allowed_origins",
            split = ",",
            paramLabel = "ORIGIN",
            description = "Other sites whose pages may read and subscribe with a token, such as https://example.com.")
    private Set<String> allowedOrigins = new HashSet<>();

    ServerCommand(Streams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        CommandSpec command = requireNonNull(spec);
        ServerOptions options = options(command);
        Path folder = requireNonNull(path);
        Map<String, String> settings = SettingOptions.parse(command);
        settings.putIfAbsent("max_concurrent_queries", String.valueOf(HttpServer.DEFAULT_CONCURRENT_QUERIES));
        settings.putIfAbsent("max_statement_time", String.valueOf(DEFAULT_STATEMENT_TIME.toSeconds()));
        String userFiles = settings.computeIfAbsent(
                "user_files_path",
                name -> folder.toAbsolutePath().resolve("user_files").toString());

        try (Cleanup cleanup = new Cleanup()) {
            Freshet database = cleanup.open(() -> Freshet.open(folder, settings), Freshet::close);
            Files.createDirectories(Path.of(userFiles));
            HttpServer server = cleanup.open(() -> new HttpServer(database, options), HttpServer::close);
            if (tcpPort != null) {
                int asked = tcpPort;
                NativeServer second =
                        cleanup.open(() -> new NativeServer(server.service(), asked), NativeServer::close);
                Server.announceTcpPort(second.port());
                streams.err().println("The native protocol is on port " + second.port());
            }
            streams.err().println("Freshet is listening on " + server.uri());
            server.awaitClose();
        }
        return 0;
    }

    private ServerOptions options(CommandSpec command) {
        if (port < 0 || port > LAST_PORT) {
            throw new ParameterException(command.commandLine(), "--http-port must be from 0 to " + LAST_PORT);
        }
        if (tcpPort != null && (tcpPort < 0 || tcpPort > LAST_PORT)) {
            throw new ParameterException(command.commandLine(), "--tcp-port must be from 0 to " + LAST_PORT);
        }
        if ((certificate == null) != (key == null)) {
            throw new ParameterException(command.commandLine(), "Give both --tls-cert and --tls-key");
        }
        if (maxDecompressedBodySize < 0 || maxBufferedResultSize < 0 || maxSessionsForUser < 0) {
            throw new ParameterException(command.commandLine(), "A limit must be a positive number, or 0 for none");
        }
        if (!allowedOrigins.stream().allMatch(origin -> origin.matches("https?://[^/*A-Z\\s]+"))) {
            throw new ParameterException(
                    command.commandLine(),
                    "An origin is a scheme and a host in lower case, with any port and no path, such as https://example.com");
        }
        return new ServerOptions(
                new InetSocketAddress(listen, port),
                certificate == null || key == null ? null : Tls.serving(certificate, key),
                maxDecompressedBodySize,
                maxBufferedResultSize,
                maxSessionsForUser,
                allowedOrigins);
    }
}
