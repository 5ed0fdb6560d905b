package dev.freshet.format;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.FileAccess;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.InferredColumns;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Plans the reading of one statement's data and files. The plans read working copies, which last until it is closed. */
public final class Inputs implements AutoCloseable {

    private static final String AUTO = "auto";

    private final FileAccess access;
    private final Path scratchFolder;
    private final Cancellation cancellation;
    private final long maxUnzippedBytes;
    private final List<Path> scratchFiles = new ArrayList<>();
    private final InferredColumns inferred = new InferredColumns();
    private @Nullable List<Field> offered;

    public Inputs(FileAccess access, Path scratchFolder, Cancellation cancellation) {
        this(access, scratchFolder, cancellation, 0);
    }

    /** The limit is on the data sent with the statement, and 0 is none. */
    public Inputs(FileAccess access, Path scratchFolder, Cancellation cancellation, long maxUnzippedBytes) {
        this.maxUnzippedBytes = maxUnzippedBytes;
        this.access = access;
        this.scratchFolder = scratchFolder;
        this.cancellation = cancellation;
    }

    /** The data of INSERT .. FORMAT. */
    public ReceivedRows data(String format, InputStream data, List<Field> wanted, Settings settings) {
        return Formats.reader(format).receive(List.of(Source.of(data, maxUnzippedBytes)), wanted, context(settings));
    }

    /** The data of INSERT .. FROM INFILE. */
    public ReceivedRows infile(String pattern, @Nullable String format, List<Field> wanted, Settings settings) {
        List<Source> sources = access.matching(pattern);
        return format(Objects.requireNonNullElse(format, AUTO), sources).receive(sources, wanted, context(settings));
    }

    private ReadContext context(Settings settings) {
        return new ReadContext(settings, cancellation, this::scratchFile, inferred);
    }

    /** The table function {@code file(path[, format[, structure]])}. */
    public Plan file(List<String> arguments, Settings settings, Transaction transaction, Analyzer analyzer) {
        List<Source> sources = access.matching(arguments.get(0));
        InputFormat format = format(arguments.size() > 1 ? arguments.get(1) : AUTO, sources);
        List<Field> table = offered;
        offered = null;
        if (arguments.size() > 2 && !arguments.get(2).equalsIgnoreCase(AUTO)) {
            List<Field> columns = structure(arguments.get(2));
            return format.receive(sources, columns, context(settings))
                    .rows(transaction, analyzer)
                    .withTypeDefaults(columns);
        }
        if (table != null) {
            return format.receive(sources, table, context(settings))
                    .rows(transaction, analyzer)
                    .withNullForMissing(table);
        }
        return format.infer(sources, context(settings), transaction);
    }

    /**
     * Plans the query of an INSERT .. SELECT. As in ClickHouse, {@code SELECT * FROM file(..)} takes the table's
     * columns for its structure, so that they are matched by name.
     */
    public InputRows select(Query query, List<Field> wanted, Analyzer analyzer) {
        if (!isWholeFile(query)) {
            return InputRows.byPosition(inferred.retype(analyzer.query(query), wanted), wanted);
        }
        offered = wanted;
        Plan plan = analyzer.query(query);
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
                && function.call().name().equalsIgnoreCase("file")
                && function.call().arguments().size() < 3;
    }

    private static InputFormat format(String name, List<Source> sources) {
        if (!name.equalsIgnoreCase(AUTO)) {
            return Formats.reader(name);
        }
        Set<String> formats = sources.stream()
                .map(source -> Formats.ofFile(source.name())
                        .orElseThrow(() -> new QueryException(
                                BAD_ARGUMENTS,
                                source.title() + " has no extension that tells its format. Name the format")))
                .collect(Collectors.toCollection(TreeSet::new));
        if (formats.size() > 1) {
            throw new QueryException(
                    BAD_ARGUMENTS, "The pattern matches files of several formats: " + String.join(", ", formats));
        }
        return Formats.reader(formats.iterator().next());
    }

    private static List<Field> structure(String text) {
        try {
            if (Parser.type("Tuple(" + text + ")") instanceof Type.Tuple tuple
                    && !tuple.names().isEmpty()) {
                return tuple.namedFields();
            }
        } catch (QueryException failure) {
            throw failure.within("in the structure of file()");
        }
        throw new QueryException(
                BAD_ARGUMENTS, "The structure of file() lists names with types, such as 'id UInt32, name String'");
    }

    /** Whether all that the statement has received is known to be at most so many rows. */
    public boolean hasAtMost(long rows) {
        return scratchFiles.stream()
                        .mapToDouble(file ->
                                (double) BlockSpool.size(file.toString()).orElse(Long.MAX_VALUE))
                        .sum()
                <= (double) rows;
    }

    /** A new name for a file that is deleted when the statement ends. */
    public Path scratchFile() {
        Path file = scratchFolder.resolve("data-" + UUID.randomUUID());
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
