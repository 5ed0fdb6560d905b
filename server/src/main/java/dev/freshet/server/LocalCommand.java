package dev.freshet.server;

import static java.util.Objects.requireNonNull;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.server.shell.LocalBackend;
import dev.freshet.server.shell.Script;
import dev.freshet.server.shell.Streams;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs SQL in this process. */
@Command(
        name = "local",
        description = {"Run SQL without a server.", ScriptOptions.WITHOUT_QUERY, ScriptOptions.WITH_QUERY},
        footer = SettingOptions.HELP,
        sortOptions = false)
final class LocalCommand implements Callable<Integer> {
    private final Streams streams;

    @Spec
    private @Nullable CommandSpec spec;

    @Option(names = "--path", paramLabel = "DIR", description = "The database's folder. Default: a temporary one.")
    private @Nullable Path path;

    @Mixin
    private final ScriptOptions scriptOptions = new ScriptOptions();

    LocalCommand(Streams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException {
        CommandSpec command = requireNonNull(spec);
        Script script = scriptOptions.script(command, streams);
        Map<String, String> settings = SettingOptions.parse(command);
        try (Cleanup cleanup = new Cleanup()) {
            Freshet database = cleanup.open(
                    () -> path == null ? Freshet.temporary(settings) : Freshet.open(path, settings), Freshet::close);
            try (Session session = cleanup.open(database::session, Session::cancel)) {
                script.run(new LocalBackend(session));
            }
        }
        return 0;
    }
}
