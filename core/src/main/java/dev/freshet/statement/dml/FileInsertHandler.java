package dev.freshet.statement.dml;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_APPEND_TO_FILE;
import static dev.freshet.error.ErrorCode.CANNOT_EXTRACT_TABLE_STRUCTURE;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.data.DataCalls;
import dev.freshet.analyze.data.DataRequest;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.error.QueryException;
import dev.freshet.format.Formats;
import dev.freshet.format.Outfile;
import dev.freshet.format.file.FileAccess;
import dev.freshet.format.file.Globs;
import dev.freshet.format.read.values.ValuesInput;
import dev.freshet.plan.Plan;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** INSERT INTO FUNCTION file(). The rows reach the file only when all are there. */
public record FileInsertHandler(Caller caller, QueryPlanner planner, Reply reply) {
    /** In these formats, two files one after the other are one file, but for a header. */
    private static final Pattern APPENDABLE = Pattern.compile(
            "(?i)(CSV|TSV|TSVRaw|TabSeparated|TabSeparatedRaw|TSKV|JSON(Compact)?(Strings)?EachRow|JSONLines|NDJSON|RowBinary|Native|LineAsString)(?:WithNames(?:AndTypes)?)?");

    /** The files that are being written. Writers take turns, or two would both replace a new file, or mix their bytes in an old one. */
    private static final Set<Path> TAKEN = ConcurrentHashMap.newKeySet();

    private static final Duration PAUSE = Duration.ofMillis(5);

    public void run(Statement.InsertIntoFile insert) {
        DataRequest request;
        try (Snapshot snapshot = caller.read()) {
            request = new DataCalls("file", insert.arguments(), planner.analyzer(snapshot)::word)
                    .request(Formats::exists);
        }
        String path = ((DataRequest.Local) request.origin()).pattern();
        if (Globs.isPattern(path)) {
            throw new QueryException(BAD_ARGUMENTS, "An INSERT writes one file, so its path cannot be a pattern");
        }
        if (!DataRequest.isAuto(request.compression())) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "An INSERT into file() takes its compression from the file's extension");
        }
        String format = !DataRequest.isAuto(request.format())
                ? request.format()
                : Formats.ofFile(path)
                        .orElseThrow(() -> new QueryException(
                                BAD_ARGUMENTS,
                                "The file's extension names no format. Give one as the second argument of file()"));
        Function<Snapshot, Plan> rows = rows(insert.source(), request.structure());
        Path target = planner.queries().files().resolve(path);
        while (!TAKEN.add(target)) {
            caller.cancellation().check();
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        try {
            write(path, format, rows);
        } finally {
            TAKEN.remove(target);
        }
    }

    private void write(String path, String format, Function<Snapshot, Plan> rows) {
        FileAccess files = planner.queries().files();
        boolean replaces = caller.settings().get(FormatSettings.TRUNCATE_FILE)
                || files.resolve(path).toFile().length() == 0;
        String written = replaces ? format : withoutHeader(format);
        try (Snapshot snapshot = caller.read();
                Outfile file = new Outfile(
                        new Command.Outfile(path, !replaces, replaces),
                        written,
                        files,
                        planner.queries().store().scratchFolder())) {
            ResultSink sink = Formats.writer(written, file.stream(), caller.settings());
            new Reply(sink, reply.activity(), reply.scratchFile(), reply.warnings(), reply.deliver())
                    .emit(snapshot, rows.apply(snapshot));
            file.publish();
        }
    }

    private static String withoutHeader(String format) {
        Matcher parts = APPENDABLE.matcher(format);
        if (!parts.matches()) {
            throw new QueryException(
                    CANNOT_APPEND_TO_FILE,
                    "The file exists, and rows cannot be added to one in the format %s. Set engine_file_truncate_on_insert to replace it"
                            .formatted(format));
        }
        return parts.group(1);
    }

    private Function<Snapshot, Plan> rows(Statement.Source source, String structure) {
        // A read that starts again could not take back what it has written, so managed views take no shortcuts.
        QueryPlanner live = planner.reading(QuerySettings.ReadMode.LIVE);
        if (DataRequest.isAuto(structure)) {
            if (source instanceof Statement.FromQuery select) {
                return snapshot ->
                        live.analyzer(snapshot).result(select.query()).rows();
            }
            throw new QueryException(
                    CANNOT_EXTRACT_TABLE_STRUCTURE,
                    "Without a SELECT, file() needs the structure as its third argument");
        }
        List<Field> columns = Types.inZone(
                DataRequest.columns(structure), planner.environment().zone());
        if (source instanceof Statement.FromQuery select) {
            return snapshot -> planner.inputs()
                    .select(select.query(), columns, live.analyzer(snapshot))
                    .withTypeDefaults(columns);
        }
        return snapshot -> new ValuesInput(live.analyzer(snapshot), columns)
                .plan(((Statement.Rows) source).rows())
                .withTypeDefaults(columns);
    }
}
