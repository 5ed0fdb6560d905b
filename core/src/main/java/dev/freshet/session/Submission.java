package dev.freshet.session;

import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.READONLY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.access.Authority;
import dev.freshet.access.Login;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Cluster;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.SessionState;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.format.ClientData;
import dev.freshet.format.Formats;
import dev.freshet.format.Inputs;
import dev.freshet.format.Outfile;
import dev.freshet.format.file.FileAccess;
import dev.freshet.format.file.Texts;
import dev.freshet.format.remote.Downloads;
import dev.freshet.function.Environment;
import dev.freshet.query.QueryPlanner;
import dev.freshet.query.ReadNotes;
import dev.freshet.sql.parser.ParseOptions;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.CountingSink;
import dev.freshet.statement.Reply;
import dev.freshet.statement.dml.InsertHandler;
import dev.freshet.storage.commit.Write;
import dev.freshet.system.Activity;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one statement from its text to its end: the login, the limits, the settings, the output and the log. */
public final class Submission {
    private static final System.Logger LOG = System.getLogger(Submission.class.getName());

    /** An INSERT's data must begin within this many bytes of a request, for it to be streamed. */
    private static final int HEAD_BYTES = 256 << 10;

    /** What holds for this statement alone. {@code data} is what an INSERT without rows of its own reads. */
    public record Options(
            String queryId,
            @Nullable String database,
            Map<String, String> settings,
            String defaultFormat,
            boolean readOnly,
            InputStream data,
            ClientData sent,
            Runnable deliver) {}

    private final Instance instance;
    private final SessionState session;
    private final Login login;
    private final boolean isOwner;
    private final Options options;
    private final Activity activity;

    private final ReadNotes notes;
    private @Nullable Caller caller;

    private InputStream data;
    private ClientData sent;
    private boolean logged = true;

    /** Whether it has a result to give after its commit. */
    private boolean owesRows;

    /** Fails if the login has lapsed. */
    public Submission(
            Instance instance, SessionState session, Login login, Options options, Cancellation cancellation) {
        this.instance = instance;
        this.session = session;
        this.login = login;
        this.isOwner = login.equals(Login.OWNER);
        this.options = options;
        this.data = options.data();
        this.sent = options.sent();
        Instant now = instance.store().clock().instant();
        this.activity = new Activity(
                options.queryId(),
                Authority.of(instance.store().state().accounts(), login, now).in(session),
                database(),
                now,
                cancellation);
        this.notes = new ReadNotes(activity.reads());
    }

    public Activity activity() {
        return activity;
    }

    private String database() {
        return Objects.requireNonNullElse(options.database(), session.database());
    }

    private Settings given() {
        return session.settings().with(options.settings());
    }

    /** The settings are asked for anew at each parameter, as a script may SET one. */
    public static ParseOptions parseOptions(Instance instance, Supplier<Settings> settings) {
        return new ParseOptions(
                name -> settings.get().changed().get(QuerySettings.PARAMETER + name),
                limit(instance, settings.get(), QuerySettings.MAX_PARSER_DEPTH),
                instance.store().part(Cluster.class)::require,
                name -> instance.store().state().function(name));
    }

    /** The database's default is the most that a request can ask for. */
    private static long limit(Instance instance, Settings settings, Setting<Long> setting) {
        return LongStream.of(instance.defaults().get(setting), settings.get(setting))
                .filter(limit -> limit > 0)
                .min()
                .orElse(setting.defaultValue());
    }

    public Command parse(String sql) {
        if (sql.length() > HEAD_BYTES) {
            instance.activities().announce(activity);
        }
        Settings settings = given();
        try {
            return Parser.command(sql, parseOptions(instance, () -> settings));
        } finally {
            // Until now it is not known which of the text's literals others may see.
            activity.received(sql);
        }
    }

    /** Reads a statement in UTF-8, and leaves any data of an {@code INSERT .. FORMAT} in the stream. */
    public Command receive(InputStream sqlAndData) {
        byte[] head;
        try {
            head = sqlAndData.readNBytes(HEAD_BYTES);
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_READ_ALL_DATA,
                    "The statement could not be received: " + FileErrors.describe(failure),
                    failure);
        }
        Settings settings = given();
        long mostBytes = limit(instance, settings, QuerySettings.MAX_QUERY_SIZE);
        String text = new String(head, UTF_8);
        OptionalInt dataOffset = Parser.dataOffset(text, parseOptions(instance, () -> settings));
        if (dataOffset.isEmpty()) {
            return parse(Texts.read(sqlAndData, head, mostBytes));
        }
        int bytes =
                Math.min(head.length, text.substring(0, dataOffset.getAsInt()).getBytes(UTF_8).length);
        if (!text.substring(dataOffset.getAsInt()).isBlank()) {
            sent = sent.withoutUpload();
        }
        data = new SequenceInputStream(new ByteArrayInputStream(head, bytes, head.length - bytes), sqlAndData);
        return parse(Texts.read(InputStream.nullInputStream(), Arrays.copyOf(head, bytes), mostBytes));
    }

    public static boolean writes(Command command) {
        return Statements.writes(command.statement());
    }

    /** Whether the statement will ask the client for its rows. */
    public boolean uploads(Command command) {
        return sent.upload() != null
                && command.statement() instanceof Statement.Insert insert
                && InsertHandler.lacksRows(insert);
    }

    /** Returns the warnings. The output is given the format's name and the statement's settings. */
    public List<String> run(Function<Submission, Command> reader, BiFunction<String, Settings, ResultSink> output) {
        QueryException failure = null;
        try {
            return execute(reader.apply(this), output);
        } catch (RuntimeException | Error thrown) {
            QueryException coded = notes.shown(QueryException.of(thrown));
            Write write = caller == null ? null : caller.lastWrite().orElse(null);
            if (write != null && write.hasCommitted() && !owesRows) {
                // A client that is told of a failure would send the statement again.
                LOG.log(System.Logger.Level.WARNING, "A statement failed after it had committed", coded);
                return List.of();
            }
            failure = write != null && write.hasCommitted()
                    ? coded.within("after the statement had taken effect")
                    : coded;
            throw failure;
        } finally {
            instance.activities().end(activity, failure, logged);
        }
    }

    private List<String> execute(Command command, BiFunction<String, Settings, ResultSink> output) {
        activity.received(command.text());
        owesRows = command.statement() instanceof Statement.CreateToken;
        instance.activities().admit(activity, command.statement());
        Settings settings = given().with(command.allSettings());
        // The folder's owner has no profile, and so can always undo one.
        if (!isOwner) {
            Stream.of(options.settings(), command.allSettings()).forEach(activity.authority()::requireSettings);
        }
        logged = settings.get(QuerySettings.LOG_QUERIES) || Statements.writes(command.statement());
        if (command.statement() instanceof Statement.Select && sent.tables().isEmpty()) {
            activity.selects(command.text(), settings);
        }
        Cancellation cancellation = activity.cancellation();
        activity.commented(settings.get(QuerySettings.LOG_COMMENT));
        cancellation.limitMemoryTo(settings.get(QuerySettings.MAX_MEMORY_USAGE));
        Command.Outfile outfile = command.outfile();
        if (!(command.statement() instanceof Statement.Subscribe)) {
            cancellation.limitTo(settings, QuerySettings.MAX_EXECUTION_TIME);
            cancellation.limitTo(instance.limits(), ObjectSettings.MAX_STATEMENT_TIME);
        } else if (outfile != null) {
            throw new QueryException(NOT_IMPLEMENTED, "A subscription has no end, so it cannot go INTO OUTFILE");
        }
        String format = Objects.requireNonNullElse(
                command.format(), outfile == null ? options.defaultFormat() : Outfile.format(outfile));
        Formats.output(format);
        if (options.database() != null) {
            instance.store().state().schema().requireDatabase(options.database());
        }
        if (outfile != null || Statements.writes(command.statement())) {
            requireWriting(settings, outfile != null);
        }

        Environment environment = new Environment(
                settings,
                database(),
                instance.store().clock().instant(),
                null,
                activity.authority().user().name());

        List<String> warnings = new ArrayList<>();
        Caller own = new Caller(
                instance.store(), instance.queries().systemTables(), environment, activity.authority(), cancellation);
        caller = own;
        FileAccess files = instance.queries().files();
        try (Inputs inputs = new Inputs(
                files,
                instance.store().scratchFolder(),
                cancellation,
                sent,
                Downloads.of(instance.store(), cancellation))) {
            QueryPlanner planner =
                    new QueryPlanner(instance.queries(), environment, activity.authority(), inputs, notes);
            Consumer<ResultSink> statement = sink -> {
                Reply reply = new Reply(
                        CountingSink.around(sink, activity),
                        activity,
                        inputs::scratchFile,
                        warnings,
                        options.deliver());
                instance.automaticViews()
                        .makeWayFor(
                                cancellation,
                                () -> Statements.run(
                                        new Execution(instance, session, login, own, planner, reply, data),
                                        ExternalTables.declare(
                                                command.statement(),
                                                sent.tables().keySet())));
            };
            if (outfile == null) {
                statement.accept(output.apply(format, settings));
            } else {
                activity.authority().require(Privilege.FILE, Place.EVERYWHERE);
                try (Outfile file =
                        new Outfile(outfile, format, files, instance.store().scratchFolder())) {
                    statement.accept(Formats.writer(format, file.stream(), settings));
                    file.publish();
                }
            }
            warnings.addAll(inputs.warnings());
        }
        return warnings;
    }

    private void requireWriting(Settings settings, boolean toFile) {
        if (options.readOnly()) {
            throw new QueryException(
                    READONLY,
                    toFile
                            ? "This request may only read, and INTO OUTFILE writes a file"
                            : "This request may only read. Over HTTP, send changes with POST");
        }
        // The folder's owner must be able to undo a readonly on the user default.
        Settings own = isOwner
                ? QuerySettings.DEFAULTS
                : QuerySettings.GROUP.of(activity.authority().settings().values());
        if (Stream.of(own, session.settings(), given(), settings)
                .anyMatch(each -> each.get(QuerySettings.READONLY) > 0)) {
            throw new QueryException(READONLY, "Cannot change anything while the setting readonly is on");
        }
    }
}
