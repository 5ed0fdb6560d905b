package dev.freshet;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;
import static dev.freshet.error.ErrorCode.READONLY;
import static dev.freshet.error.ErrorCode.TOO_DEEP_RECURSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.SessionState;
import dev.freshet.context.Settings;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.format.Outfile;
import dev.freshet.format.OutputFormats;
import dev.freshet.format.Texts;
import dev.freshet.function.Environment;
import dev.freshet.sql.Command;
import dev.freshet.sql.Parser;
import dev.freshet.statement.Execution;
import dev.freshet.statement.Instance;
import dev.freshet.statement.LiveFallback;
import dev.freshet.statement.Statements;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs statements, one at a time, and remembers USE and SET. Each statement is its own transaction. */
public final class Session implements AutoCloseable {
    /** An INSERT's data must begin within this many bytes of a request, for it to be streamed. */
    private static final int HEAD_BYTES = 256 << 10;

    private final Instance instance;
    private final SessionState state;
    private volatile Cancellation running = new Cancellation();
    private volatile boolean closed;

    Session(Instance instance) {
        this.instance = instance;
        this.state = new SessionState(instance.defaults());
    }

    /** Runs one statement and returns all its rows. */
    public Result execute(String sql) {
        return request(sql).fetch();
    }

    /** One statement, to be run with more options. */
    public Request request(String sql) {
        return new Request(request -> Parser.command(sql));
    }

    /** One statement in UTF-8, followed by its data if it is an {@code INSERT .. FORMAT}. */
    public Request request(InputStream sqlAndData) {
        return new Request(request -> {
            byte[] head;
            try {
                head = sqlAndData.readNBytes(HEAD_BYTES);
            } catch (IOException failure) {
                throw new QueryException(
                        CANNOT_READ_ALL_DATA,
                        "The statement could not be received: " + FileErrors.describe(failure),
                        failure);
            }
            String text = new String(head, UTF_8);
            OptionalInt dataOffset = Parser.dataOffset(text);
            if (dataOffset.isEmpty()) {
                return Parser.command(Texts.read(sqlAndData, head));
            }
            int bytes = Math.min(
                    head.length, text.substring(0, dataOffset.getAsInt()).getBytes(UTF_8).length);
            request.data =
                    new SequenceInputStream(new ByteArrayInputStream(head, bytes, head.length - bytes), sqlAndData);
            return Parser.command(Texts.read(InputStream.nullInputStream(), Arrays.copyOf(head, bytes)));
        });
    }

    /** The statements of a script. Each is parsed when it is reached, so a syntax error stops the script only there. */
    public Iterable<Request> script(String text) {
        return () -> new Iterator<>() {
            private final Iterator<Command> commands = Parser.script(text);

            @Override
            public boolean hasNext() {
                return commands.hasNext();
            }

            @Override
            public Request next() {
                Command command = commands.next();
                return new Request(request -> command);
            }
        };
    }

    /** Whether the text ends with a semicolon outside quotes and comments, as a shell needs to know. */
    public static boolean isComplete(String text) {
        return Parser.isComplete(text);
    }

    /** Stops the running statement, if there is one. Any thread may call it. */
    public void cancel() {
        running.cancel();
    }

    @Override
    public void close() {
        closed = true;
        cancel();
    }

    /** A statement and its options, which hold for it alone. It runs on {@link #fetch} or {@link #writeTo}. */
    public final class Request {
        private final Function<Request, Command> parser;
        private final Map<String, String> settings = new LinkedHashMap<>();
        private InputStream data = InputStream.nullInputStream();
        private @Nullable String database;
        private String defaultFormat = "TabSeparated";
        private boolean readOnly;
        private @Nullable DoubleConsumer onProgress;
        private Consumer<String> contentType = type -> {};

        private Consumer<String> onWarning =
                message -> System.getLogger(Freshet.class.getName()).log(System.Logger.Level.WARNING, message);

        private Request(Function<Request, Command> parser) {
            this.parser = parser;
        }

        /** What an INSERT without rows of its own reads. Other statements leave it alone. */
        public Request data(InputStream stream) {
            data = stream;
            return this;
        }

        public Request database(String name) {
            database = name;
            return this;
        }

        public Request settings(Map<String, String> more) {
            settings.putAll(more);
            return this;
        }

        /** The format for {@link #writeTo} if the statement names none. */
        public Request defaultFormat(String format) {
            defaultFormat = format;
            return this;
        }

        /** Refuses a statement that would change anything stored. */
        public Request readOnly() {
            readOnly = true;
            return this;
        }

        /** Is told the media type of the output, before any is written. */
        public Request onContentType(Consumer<String> listener) {
            contentType = listener;
            return this;
        }

        /** Is told each warning once the statement has succeeded. Without a listener, warnings are logged. */
        public Request onWarning(Consumer<String> listener) {
            onWarning = listener;
            return this;
        }

        /** Is told several times a second, on another thread, how far the statement's present step has come, from 0 to 1. */
        public Request onProgress(DoubleConsumer listener) {
            onProgress = listener;
            return this;
        }

        /** Runs the statement and holds its rows in memory. */
        public Result fetch() {
            Result.Collector collector = new Result.Collector();
            run((format, effective) -> collector);
            return collector.result();
        }

        /** Runs the statement and streams its rows. The stream is flushed and left open. */
        public void writeTo(OutputStream out) {
            run((format, effective) -> {
                contentType.accept(OutputFormats.contentType(format));
                return OutputFormats.writer(format, out, effective);
            });
        }

        private void run(BiFunction<String, Settings, ResultSink> output) {
            Cancellation cancellation = new Cancellation();
            cancellation.reportTo(onProgress);
            running = cancellation;
            if (closed) {
                throw new QueryException(ABORTED, "The session is closed");
            }
            try (Inputs inputs = new Inputs(instance.files(), instance.store().scratchFolder(), cancellation)) {
                Command command = parser.apply(this);
                Settings effective = state.settings().with(settings).with(command.allSettings());
                cancellation.limitTo(effective, QuerySettings.MAX_EXECUTION_TIME);
                Command.Outfile outfile = command.outfile();
                String format = Objects.requireNonNullElse(
                        command.format(), outfile == null ? defaultFormat : Outfile.format(outfile));
                OutputFormats.check(format);
                if (database != null) {
                    instance.store().state().schema().requireDatabase(database);
                }
                Environment environment = new Environment(
                        effective,
                        Objects.requireNonNullElse(database, state.database()),
                        instance.store().clock().instant());
                List<String> warnings = new ArrayList<>();
                Consumer<ResultSink> statement = sink -> Statements.run(
                        new Execution(
                                instance,
                                state,
                                environment,
                                cancellation,
                                sink,
                                data,
                                inputs,
                                warnings,
                                new LiveFallback()),
                        command.statement(),
                        readOnly);
                if (outfile == null) {
                    statement.accept(output.apply(format, effective));
                } else if (readOnly) {
                    throw new QueryException(READONLY, "This request may only read, and INTO OUTFILE writes a file");
                } else {
                    try (Outfile file = new Outfile(outfile, format, instance.files())) {
                        statement.accept(OutputFormats.writer(format, file.stream(), effective));
                        file.publish();
                    }
                }
                warnings.forEach(onWarning);
            } catch (QueryException failure) {
                throw failure;
            } catch (StackOverflowError overflow) {
                throw new QueryException(TOO_DEEP_RECURSION, "The statement is nested too deeply");
            } catch (RuntimeException bug) {
                throw new QueryException(
                        LOGICAL_ERROR, "Freshet has a bug, and the statement was rolled back: " + bug, bug);
            }
        }
    }
}
