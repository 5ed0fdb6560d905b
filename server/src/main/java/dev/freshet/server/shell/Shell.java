package dev.freshet.server.shell;

import dev.freshet.Session;
import dev.freshet.error.QueryException;
import dev.freshet.sql.printer.LoggedText;
import dev.freshet.system.Vocabulary;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;

/** The interactive prompt. An error or Ctrl-C ends only the statement. */
public final class Shell {
    private static final Pattern EXIT = Pattern.compile("(?i)\\s*(exit|quit|\\\\q)\\s*;?\\s*");

    /** Splits words only. SQL's quotes and backslashes are not a Unix shell's. */
    private static final Parser WORDS = new DefaultParser() {
        @Override
        public boolean isDelimiterChar(CharSequence text, int at) {
            return !Character.isLetterOrDigit(text.charAt(at)) && text.charAt(at) != '_';
        }
    }.quoteChars(new char[0]).escapeChars(new char[0]);

    private static final class HistoryWithoutSecrets extends DefaultHistory {
        @Override
        public boolean isPersistable(Entry entry) {
            return entry.line().length() < LoggedText.MAX_LENGTH
                    && !new LoggedText(entry.line(), true, Vocabulary::has).mayHoldSecret();
        }
    }

    private final Backend backend;
    private final String format;
    private final Streams streams;

    public Shell(Backend backend, String format, Streams streams) {
        this.backend = backend;
        this.format = format;
        this.streams = streams;
    }

    public void run(Terminal terminal, Path history) {
        LineReader reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .parser(Shell::parse)
                .history(new HistoryWithoutSecrets())
                .completer(new SqlCompleter(backend))
                .variable(LineReader.HISTORY_FILE, history)
                .variable(LineReader.SECONDARY_PROMPT_PATTERN, "      -> ")
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, true)
                .build();
        // The reader puts its own handler in place while it edits a line.
        terminal.handle(Terminal.Signal.INT, signal -> backend.cancel());
        streams.err().println("End a statement with a semicolon. Ctrl-C cancels it; Ctrl-D or exit leaves.");
        for (String text = read(reader); !EXIT.matcher(text).matches(); text = read(reader)) {
            execute(text);
        }
    }

    private static String read(LineReader reader) {
        try {
            return reader.readLine("freshet> ");
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return "exit";
        }
    }

    private void execute(String text) {
        try {
            for (Iterator<Backend.Statement> statements = backend.script(text); statements.hasNext(); ) {
                ProgressBar bar = new ProgressBar(streams.err());
                try (bar) {
                    Consumer<String> onWarning = warning -> {
                        bar.close();
                        streams.warn(warning);
                    };
                    statements
                            .next()
                            .run(new Backend.Wiring(
                                    InputStream.nullInputStream(),
                                    format,
                                    bar.before(streams.out()),
                                    onWarning,
                                    bar::show));
                }
                streams.err().format(Locale.ROOT, "%nOk. Elapsed: %.3f sec.%n%n", bar.elapsedSeconds());
            }
        } catch (QueryException e) {
            streams.err().format("%n%s%n%n", e.getMessage());
        }
    }

    /** Makes Enter start another line until the statement is complete. */
    private static ParsedLine parse(String text, int cursor, Parser.ParseContext context) {
        boolean finished = text.isBlank() || EXIT.matcher(text).matches() || Session.isComplete(text);
        if (context == Parser.ParseContext.ACCEPT_LINE && !finished) {
            throw new EOFError(-1, -1, "The statement has no semicolon yet");
        }
        return WORDS.parse(text, cursor, context);
    }
}
