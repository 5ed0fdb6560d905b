package dev.freshet.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.QueryException;
import dev.freshet.server.shell.Streams;
import dev.freshet.task.DeepThread;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The {@code freshet} command. */
@Command(
        name = "freshet",
        description = "An analytical database whose materialized views are always right.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT)
public final class Main {
    /** What a shell reports for a program that SIGPIPE ended. */
    private static final int BROKEN_PIPE_STATUS = 141;

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        // The core's log, in the form of the server's own.
        System.getProperties()
                .putIfAbsent("java.util.logging.SimpleFormatter.format", "%1$tF %1$tT.%1$tL %4$s %3$s - %5$s%6$s%n");
        AtomicInteger status = new AtomicInteger(CommandLine.ExitCode.SOFTWARE);
        Thread runner = new DeepThread("freshet", () -> status.set(run(Streams.standard(), arguments)));
        runner.start();
        runner.join();
        System.exit(status.get());
    }

    /** Returns the exit status. */
    static int run(Streams streams, String... arguments) {
        try {
            return commands(streams).execute(ConfigFile.expand(arguments));
        } catch (QueryException failure) {
            return report(failure, streams);
        }
    }

    private static CommandLine subcommand(Object command) {
        return new CommandLine(command).addMixin("config", new ConfigFile()).setUnmatchedArgumentsAllowed(true);
    }

    private static CommandLine commands(Streams streams) {
        return new CommandLine(new Main())
                .addSubcommand(subcommand(new LocalCommand(streams)))
                .addSubcommand(subcommand(new ServerCommand(streams)))
                .addSubcommand(subcommand(new ClientCommand(streams)))
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(streams.out(), true, UTF_8))
                .setErr(streams.err())
                .setParameterExceptionHandler((failure, given) -> misuse(failure, streams))
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, streams));
    }

    private static int misuse(ParameterException failure, Streams streams) {
        streams.err().println(failure.getMessage());
        streams.err()
                .println("See '" + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
        return CommandLine.ExitCode.USAGE;
    }

    private static int report(Exception failure, Streams streams) {
        // The reader has all it wants, as with `| head`. Java tells EPIPE from a full disk only by its text.
        if (failure.getCause() instanceof IOException cause && "Broken pipe".equals(cause.getMessage())) {
            return BROKEN_PIPE_STATUS;
        }
        streams.err().println(failure instanceof QueryException ? failure.getMessage() : failure.toString());
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"Freshet " + Objects.requireNonNullElse(version, "(unpackaged)")};
        }
    }
}
