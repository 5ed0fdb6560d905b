package dev.freshet;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.READONLY;

import dev.freshet.access.Authority;
import dev.freshet.access.Login;
import dev.freshet.collect.Maps;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.SessionState;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.ClientData;
import dev.freshet.format.Formats;
import dev.freshet.format.Upload;
import dev.freshet.session.Instance;
import dev.freshet.session.Submission;
import dev.freshet.session.TemporaryTables;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.Statement;
import dev.freshet.system.Activity;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs statements, one at a time, and remembers USE and SET. Each statement is its own transaction. */
public final class Session implements AutoCloseable {
    private final Instance instance;
    private final Login login;
    private final SessionState state;
    private volatile Cancellation running = new Cancellation();
    private volatile boolean closed;

    Session(Instance instance, Login login) {
        this.instance = instance;
        this.login = login;
        Authority user = login.equals(Login.OWNER)
                ? Authority.UNCHECKED
                : Authority.of(
                        instance.store().state().accounts(),
                        login,
                        instance.store().clock().instant());
        this.state = new SessionState(instance.defaults().with(user.settings().values()));
        if (!user.user().user().database().isEmpty()) {
            state.use(user.user().user().database());
        }
    }

    /** Runs one statement and returns all its rows. */
    public Result execute(String sql) {
        return request(sql).fetch();
    }

    /** One statement, to be run with more options. */
    public Request request(String sql) {
        return new Request(submission -> submission.parse(sql));
    }

    /** One statement in UTF-8, followed by its data if it is an {@code INSERT .. FORMAT}. */
    public Request request(InputStream sqlAndData) {
        return new Request(submission -> submission.receive(sqlAndData));
    }

    /** The statements of a script. Each is parsed when it is reached, so a syntax error stops the script only there. */
    public Iterable<Request> script(String text) {
        return () -> new Iterator<>() {
            private final Iterator<Command> commands =
                    Parser.script(text, Submission.parseOptions(instance, state::settings));

            @Override
            public boolean hasNext() {
                return commands.hasNext();
            }

            @Override
            public Request next() {
                Command command = commands.next();
                return new Request(submission -> command);
            }
        };
    }

    /** Whether the text ends with a semicolon outside quotes and comments, as a shell needs to know. */
    public static boolean isComplete(String text) {
        return Parser.isComplete(text);
    }

    /** Makes this the database of bare names, as {@link Request#database} does for one statement. */
    public void use(String database) {
        instance.store().state().schema().requireDatabase(database);
        state.use(database);
    }

    /** Stops the running statement, if there is one. Any thread may call it. */
    public void cancel() {
        running.cancel();
    }

    @Override
    public void close() {
        closed = true;
        cancel();
        TemporaryTables.drop(instance, Authority.temporaryDatabase(state));
    }

    /** A statement and its options, which hold for it alone. It runs on {@link #fetch} or {@link #writeTo}. */
    public final class Request {
        private final Function<Submission, Command> reader;
        private final Map<String, String> settings = new LinkedHashMap<>();
        private final Map<String, ClientData.Table> tables = new LinkedHashMap<>();
        private InputStream data = InputStream.nullInputStream();
        private @Nullable String database;
        private String defaultFormat = "TabSeparated";
        private boolean readOnly;
        private boolean mayKill = true;
        private long mostUnzippedBytes;
        private @Nullable String queryId;
        private volatile @Nullable Activity activity;
        private Consumer<String> onFormat = format -> {};
        private Runnable deliver = () -> {};
        private Runnable onWait = () -> {};
        private Runnable onSubscribe = () -> {};
        private @Nullable String resumeAfter;
        private @Nullable DoubleConsumer onProgress;
        private Consumer<String> contentType = type -> {};

        private Consumer<String> onWarning =
                message -> System.getLogger(Freshet.class.getName()).log(System.Logger.Level.WARNING, message);

        private Request(Function<Submission, Command> reader) {
            this.reader = reader;
        }

        /** What an INSERT without rows of its own reads. Other statements leave it alone. */
        public Request data(InputStream stream) {
            data = stream;
            return this;
        }

        /** Lets the query read a file's rows as a table. The structure lists its columns, or is {@code auto}. */
        public Request externalTable(String name, Path file, String format, String structure) {
            tables.put(name, new ClientData.Table(file, format, structure));
            return this;
        }

        /** The most bytes to which compressed data may grow. 0 is no limit. */
        public Request maxDecompressedSize(long bytes) {
            mostUnzippedBytes = bytes;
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

        /** Gives <code>{name:Type}</code> a value, as the text of a TabSeparated field. It is never read as SQL. */
        public Request parameter(String name, String value) {
            settings.put(QuerySettings.PARAMETER + name, value);
            return this;
        }

        /** Its name in system.processes, system.query_log and KILL QUERY. */
        public Request queryId(String id) {
            queryId = id;
            return this;
        }

        /** Is told the name of the output's format, before any is written. */
        public Request onFormat(Consumer<String> listener) {
            onFormat = listener;
            return this;
        }

        /** Any thread may ask, while the statement runs or afterwards. */
        public Summary summary() {
            Activity started = activity;
            return started == null
                    ? Summary.NONE
                    : new Summary(
                            started.reads().rows(), started.writtenRows(), started.resultRows(), started.elapsed());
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

        /** Refuses KILL QUERY, for a login that strangers share. */
        public Request withoutKill() {
            mayKill = false;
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

        /** Is run once a SELECT .. WITH CONSUME has written all its rows, and before it commits. If it throws, nothing is consumed. */
        public Request beforeConsuming(Runnable delivery) {
            deliver = delivery;
            return this;
        }

        /** Is run when an INSERT begins to wait for a commit that it may share, so that a server can let the next request in. */
        public Request onWait(Runnable listener) {
            onWait = listener;
            return this;
        }

        /** Is run if the statement turns out to be a SUBSCRIBE, whose output must not be held back. */
        public Request onSubscribe(Runnable listener) {
            onSubscribe = listener;
            return this;
        }

        /** Has a SUBSCRIBE go on after this version, even if its own SETTINGS name another. Null leaves it to the settings. */
        public Request resumeAfter(@Nullable String version) {
            resumeAfter = version;
            return this;
        }

        /**
         * Runs a SUBSCRIBE on this thread, and hands over its rows as they come. Each batch ends with a mark. It ends by
         * {@link Session#cancel}, and then throws.
         */
        public void follow(Consumer<Result> subscriber) {
            run(reader, null, (format, effective) -> new Result.Batches(subscriber));
        }

        /** Runs the statement and holds its rows in memory. */
        public Result fetch() {
            Result.Collector collector = new Result.Collector();
            run(reader, null, (format, effective) -> collector);
            return collector.result();
        }

        /** Runs the statement and streams its rows. The stream is flushed and left open. */
        public void writeTo(OutputStream out) {
            run(reader, null, (format, effective) -> {
                onFormat.accept(format);
                contentType.accept(Formats.output(format).contentType());
                return Formats.writer(format, out, effective);
            });
        }

        /** Runs the statement for a client that takes blocks. FORMAT, INTO OUTFILE and FROM INFILE are that client's business. */
        public void exchange(BlockClient client) {
            Function<Submission, Command> withoutOutput = submission -> {
                Command command = reader.apply(submission);
                client.begin(Submission.writes(command), submission.uploads(command));
                return new Command(command.statement(), null, null, command.settings(), command.text());
            };
            run(withoutOutput, client, (format, effective) -> client.results(effective));
        }

        private void run(
                Function<Submission, Command> command,
                @Nullable Upload upload,
                BiFunction<String, Settings, ResultSink> output) {
            Cancellation cancellation = new Cancellation();
            cancellation.reportTo(onProgress);
            cancellation.tellWaitsTo(onWait);
            running = cancellation;
            if (closed) {
                throw new QueryException(ABORTED, "The session is closed");
            }
            Submission started = new Submission(
                    instance,
                    state,
                    login,
                    new Submission.Options(
                            queryId == null ? UUID.randomUUID().toString() : queryId,
                            database,
                            settings,
                            defaultFormat,
                            readOnly,
                            data,
                            new ClientData(mostUnzippedBytes, upload, tables),
                            deliver),
                    cancellation);
            activity = started.activity();
            started.run(command.andThen(this::announced), output).forEach(onWarning);
        }

        private Command announced(Command command) {
            if (!mayKill && command.statement() instanceof Statement.Kill) {
                throw new QueryException(READONLY, "This request may not use KILL QUERY");
            }
            if (!(command.statement() instanceof Statement.Subscribe)) {
                return command;
            }
            onSubscribe.run();
            return resumeAfter == null
                    ? command
                    : new Command(
                            command.statement(),
                            command.outfile(),
                            command.format(),
                            Maps.with(command.settings(), QuerySettings.SUBSCRIBE_AFTER.name(), resumeAfter),
                            command.text());
        }
    }
}
