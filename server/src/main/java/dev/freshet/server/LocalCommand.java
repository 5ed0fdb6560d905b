package dev.freshet.server;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import dev.freshet.format.OutputFormats;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs SQL in this process. */
@Command(
        name = "local",
        description = {
            "Run SQL without a server.",
            "Without a query, it is a shell on a terminal, and otherwise runs standard input as a script.",
            "With one, standard input is the data of an INSERT .. FORMAT."
        },
        footer = SettingOptions.HELP,
        sortOptions = false)
final class LocalCommand implements Callable<Integer> {
    private final Streams streams;

    @Spec
    private @Nullable CommandSpec spec;

    @Option(names = "--path", paramLabel = "DIR", description = "The database's folder. Default: a temporary one.")
    private @Nullable Path path;

    @Option(
            names = {"-q", "--query"},
            paramLabel = "SQL",
            description = "Statements, separated by semicolons.")
    private @Nullable String query;

    @Option(names = "--queries-file", paramLabel = "FILE", description = "A UTF-8 file of statements.")
    private @Nullable Path queriesFile;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "The output format. Default: PrettyCompact on a terminal, otherwise TabSeparated.")
    private @Nullable String format;

    LocalCommand(Streams streams) {
        this.streams = streams;
    }

    @Override
    public Integer call() throws IOException {
        CommandSpec command = requireNonNull(spec);
        if (query != null && queriesFile != null) {
            throw new ParameterException(command.commandLine(), "Give --query or --queries-file, not both");
        }
        Map<String, String> settings = SettingOptions.parse(command);
        String output = format != null ? format : streams.outIsTerminal() ? "PrettyCompact" : "TabSeparated";
        OutputFormats.check(output);
        String script = queriesFile != null ? read(queriesFile) : query;

        try (Cleanup cleanup = new Cleanup()) {
            Freshet database = cleanup.open(
                    () -> path == null ? Freshet.temporary(settings) : Freshet.open(path, settings), Freshet::close);
            try (Session session = cleanup.open(database::session, Session::cancel)) {
                if (script != null) {
                    for (Session.Request request : session.script(script)) {
                        request.data(streams.in())
                                .onWarning(streams::warn)
                                .defaultFormat(output)
                                .writeTo(streams.out());
                    }
                } else if (streams.inIsTerminal()) {
                    shell(session, output);
                } else {
                    for (Session.Request request : session.script(readStandardInput())) {
                        request.onWarning(streams::warn).defaultFormat(output).writeTo(streams.out());
                    }
                }
            }
        }
        return 0;
    }

    private void shell(Session session, String output) throws IOException {
        try (Terminal terminal =
                TerminalBuilder.builder().encoding(UTF_8).dumb(true).build()) {
            Path history = Path.of(System.getProperty("user.home"), ".freshet_history");
            new Shell(session, output, streams).run(terminal, history);
        }
    }

    private String readStandardInput() throws IOException {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(streams.in().readAllBytes()))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new QueryException(BAD_ARGUMENTS, "Standard input is not UTF-8 text", e);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (NoSuchFileException e) {
            throw new QueryException(FILE_DOESNT_EXIST, "The queries file " + file + " does not exist", e);
        } catch (CharacterCodingException e) {
            throw new QueryException(BAD_ARGUMENTS, "The queries file " + file + " is not UTF-8 text", e);
        } catch (IOException e) {
            String cause = e instanceof AccessDeniedException ? "Permission denied" : e.getMessage();
            throw new QueryException(CANNOT_OPEN_FILE, "Cannot read the queries file " + file + ": " + cause, e);
        }
    }
}
