package dev.freshet.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.server.serving.Tls;
import dev.freshet.server.shell.Remote;
import dev.freshet.server.shell.RemoteBackend;
import dev.freshet.server.shell.Script;
import dev.freshet.server.shell.Streams;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs SQL on a server. */
@Command(
        name = "client",
        description = {"Run SQL on a server.", ScriptOptions.WITHOUT_QUERY, ScriptOptions.WITH_QUERY},
        footer = "%nAny other --NAME VALUE or --NAME=VALUE is a setting, such as --view_read_mode=live.",
        sortOptions = false)
final class ClientCommand implements Callable<Integer> {
    private final Streams streams;

    @Spec
    private @Nullable CommandSpec spec;

    @Option(names = "--url", paramLabel = "URL", description = "Default: http://127.0.0.1:8123.")
    private String url = "http://127.0.0.1:8123";

    @Option(names = "--user", paramLabel = "USER", description = "Default: default.")
    private String user = "default";

    @Option(
            names = "--password",
            paramLabel = "PASSWORD",
            description = "Or a token. Default: the variable FRESHET_PASSWORD.")
    private String password = requireNonNullElse(System.getenv("FRESHET_PASSWORD"), "");

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "The certificates to trust, in PEM. Default: the JVM's.")
    private @Nullable Path trusted;

    @Mixin
    private final ScriptOptions scriptOptions = new ScriptOptions();

    ClientCommand(Streams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException {
        CommandSpec command = requireNonNull(spec);
        Script script = scriptOptions.script(command, streams);
        Remote server = new Remote(address(command), user, password, trusted == null ? null : Tls.trusting(trusted));
        RemoteBackend backend = new RemoteBackend(server, SettingOptions.parse(command));
        backend.begin();
        try {
            script.run(backend);
        } finally {
            backend.end();
        }
        return 0;
    }

    /** The message leaves the URL out, as it may hold a password. */
    private URI address(CommandSpec command) {
        try {
            URI address = new URI(url);
            boolean secure = "https".equals(address.getScheme());
            if (trusted != null && !secure) {
                throw new ParameterException(command.commandLine(), "--tls-ca needs an https:// URL");
            }
            if ((secure || "http".equals(address.getScheme()))
                    && address.getRawAuthority() != null
                    && !address.getRawAuthority().contains("@")
                    && address.getRawQuery() == null
                    && address.getRawFragment() == null) {
                return address.getRawPath().isEmpty() ? address.resolve("/") : address;
            }
        } catch (URISyntaxException malformed) {
            // Refused below, as any other.
        }
        throw new ParameterException(
                command.commandLine(),
                "--url must be like http://host:8123 or https://host:8443, without a login or parameters");
    }
}
