package dev.freshet.format;

import static dev.freshet.error.ErrorCode.INVALID_USAGE_OF_INPUT;
import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.AllowedHosts;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.data.DataCalls;
import dev.freshet.analyze.data.DataRequest;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.Compression;
import dev.freshet.format.file.FileAccess;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.InferredColumns;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.format.remote.Downloads;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/** Plans the reading of one statement's data and files. The plans read working copies, which last until it is closed. */
public final class Inputs implements AutoCloseable {
    private record Input(List<Field> columns, ReceivedRows rows) {}

    private final FileAccess access;
    private final Path scratchFolder;
    private final Cancellation cancellation;
    private final ClientData sent;
    private final Downloads downloads;
    private final List<Path> scratchFiles = new ArrayList<>();
    private final InferredColumns inferred = new InferredColumns();
    private final Set<String> warnings = new LinkedHashSet<>();

    /** A statement may be planned more than once, and must then read the same data without fetching it again. */
    private final Map<DataRequest.Origin, List<Source>> fetched = new HashMap<>();

    /** The columns of an INSERT's table, until a table function takes them for its structure. */
    private @Nullable List<Field> offered;

    private @Nullable Input input;

    /** Inputs that reach no other host. */
    public Inputs(FileAccess access, Path scratchFolder, Cancellation cancellation) {
        this(
                access,
                scratchFolder,
                cancellation,
                ClientData.NONE,
                new Downloads(AllowedHosts.NONE, () -> 0, cancellation));
    }

    public Inputs(
            FileAccess access, Path scratchFolder, Cancellation cancellation, ClientData sent, Downloads downloads) {
        this.access = access;
        this.scratchFolder = scratchFolder;
        this.cancellation = cancellation;
        this.sent = sent;
        this.downloads = downloads;
    }

    /** The data of INSERT .. FORMAT. */
    public ReceivedRows data(String format, InputStream data, List<Field> wanted, Settings settings) {
        return Formats.reader(format)
                .receive(List.of(Source.of(data, sent.maxUnzippedBytes())), wanted, context(settings));
    }

    /** The data of INSERT .. FROM INFILE. */
    public ReceivedRows infile(String pattern, @Nullable String format, List<Field> wanted, Settings settings) {
        List<Source> sources = access.matching(pattern, DataRequest.AUTO);
        return Formats.reader(Objects.requireNonNullElse(format, DataRequest.AUTO), sources)
                .receive(sources, wanted, context(settings));
    }

    public boolean takesUploads() {
        return sent.upload() != null;
    }

    /** Asks the client for an INSERT's rows. */
    public ReceivedRows upload(List<Field> wanted, List<ColumnDeclaration> declared, Settings settings) {
        Path file = newFile();
        try {
            try (OutputStream out = new ProxyOutputStream(new BufferedOutputStream(Files.newOutputStream(file))) {
                @Override
                protected void beforeWrite(int count) {
                    cancellation.check();
                }
            }) {
                requireNonNull(sent.upload()).upload(wanted, declared, out);
            }
            return Formats.reader("Native").receive(List.of(Source.of("", file)), wanted, context(settings));
        } catch (IOException failure) {
            throw new QueryException(
                    NOT_ENOUGH_SPACE,
                    "Cannot keep a working copy of the data: " + FileErrors.describe(failure),
                    failure);
        } finally {
            FileUtils.deleteQuietly(file.toFile());
        }
    }

    /** Makes these the rows of {@code input()}. */
    public void offerInput(List<Field> columns, ReceivedRows rows) {
        input = new Input(columns, rows);
    }

    private ReadContext context(Settings settings) {
        return context(settings, Long.MAX_VALUE);
    }

    private ReadContext context(Settings settings, long neededRows) {
        return new ReadContext(settings, cancellation, this::scratchFile, inferred, warnings::add, neededRows);
    }

    /** What the user should know about the data that was read, each thing once. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** The rows of a table function such as {@code file()} or {@code url()}. */
    public Plan read(DataRequest request, Settings settings, Transaction transaction, Analyzer analyzer) {
        // Inferred columns may yet be read as other types, whose notation any row may settle.
        long neededRows = DataRequest.isAuto(request.structure()) ? Long.MAX_VALUE : request.neededRows();
        DataTable table = new DataTable(context(settings, neededRows), transaction, analyzer);
        if (request.origin() instanceof DataRequest.Sent named) {
            return named.name().equals(DataRequest.Sent.INPUT)
                    ? input(transaction, analyzer)
                    : external(named.name(), table);
        }
        // A misspelt format or structure is reported before anything is fetched.
        List<Field> columns = DataRequest.isAuto(request.structure()) ? null : columns(request, settings);
        if (!DataRequest.isAuto(request.format())) {
            Formats.reader(request.format());
        }
        List<Field> target = columns == null ? offered : null;
        offered = columns == null ? null : offered;
        List<Source> sources = sources(request, settings);
        if (target != null && !request.namesFiles()) {
            return table.forInsert(sources, request.format(), target);
        }
        return request.namesFiles()
                ? table.withFileNames(sources, request, columns)
                : table.read(sources, request.format(), columns);
    }

    /** The columns that {@link #read} gives for a request with a structure. Nothing is opened or fetched. */
    public Plan withoutRows(DataRequest request, Settings settings, Transaction transaction, Analyzer analyzer) {
        DataTable table = new DataTable(context(settings), transaction, analyzer);
        List<Field> columns = columns(request, settings);
        return request.namesFiles()
                ? table.withFileNames(List.of(), request, columns)
                : table.read(List.of(), request.format(), columns);
    }

    private static List<Field> columns(DataRequest request, Settings settings) {
        return Types.inZone(DataRequest.columns(request.structure()), QuerySettings.sessionZone(settings));
    }

    private List<Source> sources(DataRequest request, Settings settings) {
        if (request.origin() instanceof DataRequest.Local files) {
            return access.matching(files.pattern(), request.compression());
        }
        if (request.origin() instanceof DataRequest.Text text) {
            // Inference reads the data twice, so it cannot be a stream.
            Path file = scratchFile();
            Source source = Source.of("", file, Compression.NONE, sent.maxUnzippedBytes());
            try {
                Files.write(file, ByteStrings.bytes(text.data()));
            } catch (IOException failure) {
                throw source.unreadable(failure);
            }
            return List.of(source);
        }
        return fetched
                .computeIfAbsent(request.origin(), origin -> downloads.fetch(origin, settings, this::scratchFile))
                .stream()
                .map(source -> source.compression() != Compression.NONE
                        ? source
                        : source.with(Compression.of(request.compression(), source.name())))
                .toList();
    }

    private Plan input(Transaction transaction, Analyzer analyzer) {
        if (input == null) {
            throw new QueryException(
                    INVALID_USAGE_OF_INPUT, "input() can stand only in the FROM of an INSERT .. SELECT .. FORMAT");
        }
        return input.rows().rows(transaction, analyzer).withTypeDefaults(input.columns());
    }

    private Plan external(String name, DataTable table) {
        ClientData.Table given = sent.tables().get(name);
        if (given == null) {
            throw new QueryException(
                    UNKNOWN_TABLE, "No external table " + Quoting.backQuoted(name) + " came with the query");
        }
        return table.read(
                List.of(Source.of(name, given.file(), Compression.NONE, sent.maxUnzippedBytes())),
                given.format(),
                DataRequest.isAuto(given.structure()) ? null : DataRequest.columns(given.structure()));
    }

    /**
     * Plans the query of an INSERT .. SELECT. As in ClickHouse, {@code SELECT * FROM file(..)} without a structure takes the
     * table's columns for it, so that they are matched by name.
     */
    public InputRows select(Query query, List<Field> wanted, Analyzer analyzer) {
        boolean offers = isWholeFile(query);
        offered = offers ? wanted : null;
        Plan plan = analyzer.query(query);
        boolean wasTaken = offers && offered == null;
        offered = null;
        if (!wasTaken) {
            return InputRows.byPosition(inferred.retype(plan, wanted), wanted);
        }
        Set<String> given = plan.columns().stream().map(Column::name).collect(Collectors.toSet());
        return InputRows.byPosition(
                plan,
                wanted.stream().filter(column -> given.contains(column.name())).toList());
    }

    private static boolean isWholeFile(Query query) {
        return query instanceof Query.Select select
                && select.with().isEmpty()
                && select.items().size() == 1
                && select.items().get(0) instanceof Expr.Star star
                && star.isWhole()
                && select.from() instanceof From.TableFunction function
                && DataCalls.readsFiles(function.call());
    }

    /** Whether all that the statement has received is known to be at most so many rows. */
    public boolean hasAtMost(long rows) {
        return scratchFiles.stream()
                        .mapToDouble(file ->
                                (double) BlockSpool.size(file.toString()).orElse(Long.MAX_VALUE))
                        .sum()
                <= (double) rows;
    }

    private Path newFile() {
        return scratchFolder.resolve("data-" + UUID.randomUUID());
    }

    /** A new name for a file that is deleted when the statement ends. */
    public Path scratchFile() {
        Path file = newFile();
        scratchFiles.add(file);
        return file;
    }

    @Override
    public void close() {
        for (Path file : scratchFiles) {
            try {
                if (!BlockSpool.discard(file)) {
                    Files.deleteIfExists(file);
                }
            } catch (IOException failure) {
                // The statement may have committed, so it must not fail. The folder is emptied at the next start.
                System.getLogger(Inputs.class.getName())
                        .log(System.Logger.Level.WARNING, "Cannot delete " + file, failure);
            }
        }
    }
}
