package dev.freshet.server;

import dev.freshet.format.Formats;
import dev.freshet.server.shell.Script;
import dev.freshet.server.shell.Streams;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of {@code local} and {@code client} that say what to run and how to print it. */
final class ScriptOptions {
    static final String WITHOUT_QUERY =
            "Without a query, it is a shell on a terminal, and otherwise runs standard input as a script.";
    static final String WITH_QUERY = "With one, standard input is the data of an INSERT .. FORMAT.";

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

    /** Checks the options, before anything is opened. */
    Script script(CommandSpec command, Streams streams) {
        if (query != null && queriesFile != null) {
            throw new ParameterException(command.commandLine(), "Give --query or --queries-file, not both");
        }
        String output = format != null ? format : streams.outIsTerminal() ? "PrettyCompact" : "TabSeparated";
        Formats.output(output);
        return new Script(queriesFile != null ? TextFiles.read("queries file", queriesFile) : query, output, streams);
    }
}
