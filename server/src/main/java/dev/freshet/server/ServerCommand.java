package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.Freshet;
import dev.freshet.server.http.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Serves a database over HTTP until a signal stops the JVM. */
@Command(
        name = "server",
        description = {"Serve ClickHouse's HTTP protocol.", "file() reads only from DIR/user_files."},
        footer = SettingOptions.HELP,
        sortOptions = false)
final class ServerCommand implements Callable<Integer> {
    private static final int LAST_PORT = 65_535;

    private final Streams streams;

    @Spec
    private @Nullable CommandSpec spec;

    @Option(names = "--path", required = true, paramLabel = "DIR", description = "The database's folder.")
    private @Nullable Path path;

    @Option(names = "--http-port", paramLabel = "PORT", description = "Default: 8123. 0 picks a free port.")
    private int port = 8123;

    @Option(names = "--listen", paramLabel = "ADDRESS", description = "A loopback address. Default: 127.0.0.1.")
    private InetAddress listen = InetAddress.getLoopbackAddress();

    ServerCommand(Streams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        CommandSpec command = requireNonNull(spec);
        if (!listen.isLoopbackAddress()) {
            throw new ParameterException(
                    command.commandLine(), "--listen must be a loopback address, since the server has no passwords");
        }
        if (port < 0 || port > LAST_PORT) {
            throw new ParameterException(command.commandLine(), "--http-port must be from 0 to " + LAST_PORT);
        }
        Path folder = requireNonNull(path);
        Map<String, String> settings = SettingOptions.parse(command);
        String userFiles = settings.computeIfAbsent(
                "user_files_path",
                name -> folder.toAbsolutePath().resolve("user_files").toString());

        try (Cleanup cleanup = new Cleanup()) {
            Freshet database = cleanup.open(() -> Freshet.open(folder, settings), Freshet::close);
            Files.createDirectories(Path.of(userFiles));
            HttpServer server = cleanup.open(
                    () -> new HttpServer(database, new InetSocketAddress(listen, port)), HttpServer::close);
            streams.err().println("Freshet is listening on " + server.uri());
            server.awaitClose();
        }
        return 0;
    }
}
