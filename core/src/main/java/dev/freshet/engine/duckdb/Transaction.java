package dev.freshet.engine.duckdb;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.Block;
import dev.freshet.collect.Maps;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.block.BatchScan;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.engine.duckdb.print.ByteFlow;
import dev.freshet.engine.duckdb.print.SqlLiterals;
import dev.freshet.engine.duckdb.print.SqlPrinter;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.duckdb.ProfilerPrintFormat;
import org.jspecify.annotations.Nullable;

/**
 * One DuckDB transaction, for one thread at a time. It offers no UPDATE: with readers overlapping, one would stop
 * checkpoints and let the write-ahead log grow without end.
 */
public final class Transaction implements AutoCloseable {

    private static final int MAX_PARAMETER_ROWS = 512;
    private static final int DEFAULT_ARRAY_BITS = 12;
    private static final int MAX_ARRAY_BITS = 24;
    private static final String MOVED = "moved";

    private final Engine engine;
    private final Runner runner;
    private final long layout;
    private final Engine.Link link;
    private final List<String> temporaries = new ArrayList<>();
    private final VirtualTables virtual = new VirtualTables();
    private final List<Runnable> cleanUps = new ArrayList<>();

    /** The statements that give the connection its usual settings back. */
    private final Set<String> resets = new LinkedHashSet<>();

    private final ByteTracking bytes;
    private final Map<String, Buffer> buffers = new LinkedHashMap<>();
    private @Nullable ScanCounter counter;

    private boolean ended;

    private boolean changesLayout;

    /** Rows that are yet to be inserted into a table. */
    private record Buffer(Plan.Scan table, List<Batch> parts) {}

    Transaction(Engine engine, Engine.Link link, Runner runner, long layout) {
        this.engine = engine;
        this.link = link;
        this.runner = runner;
        this.layout = layout;
        bytes = new ByteTracking(this, engine.binaryColumns());
    }

    /** Hands an open transaction over to another statement. */
    public void serve(Cancellation other) {
        runner.serve(other);
    }

    public boolean isReusable() {
        return !runner.hasFailed()
                && !ended
                && layout == engine.layout()
                && temporaries.isEmpty()
                && virtual.isEmpty()
                && cleanUps.isEmpty()
                && resets.isEmpty()
                && engine.isUsable();
    }

    public VirtualTables virtualTables() {
        return virtual;
    }

    public Cancellation cancellation() {
        return runner.cancellation();
    }

    /** Runs a task when the transaction ends, such as deleting a working file that its plans read. The task must not fail. */
    public void atEnd(Runnable cleanUp) {
        cleanUps.add(cleanUp);
    }

    /**
     * Prepares for a bound query that may be large, and gives a plan with the same rows. This may count some of them.
     *
     * @param sizes gives a table's number of rows, or 0 if that is not known
     */
    public Plan tuned(Plan query, ToLongFunction<Plan.Scan> sizes) {
        return new AggregateTuning(this, engine, sizes).of(query);
    }

    /** From now on, lets DuckDB keep groups in an array of up to so many slots. */
    void groupInArrays(long slots) {
        int bits = Math.min(MAX_ARRAY_BITS, Long.SIZE - 1 - Long.numberOfLeadingZeros(slots));
        if (bits > DEFAULT_ARRAY_BITS) {
            resets.add("RESET SESSION perfect_ht_threshold");
            run("SET SESSION perfect_ht_threshold = " + bits, false, statement -> true);
        }
    }

    /** Streams the rows in small blocks, none of them empty. The consumer must not use this transaction. */
    public void query(Plan plan, Consumer<Block> consumer) {
        String sql = SqlPrinter.query(virtual.bind(plan), bytes.newFlow());
        // Only a statement that reads a table is planned anew for each run.
        read(sql, select(sql, !Plans.scans(plan).isEmpty()), Plans.types(plan), consumer);
    }

    /** Streams the rows one at a time, with their values boxed. */
    public void forEachRow(Plan plan, Consumer<List<@Nullable Object>> consumer) {
        query(plan, block -> block.rows().forEach(consumer));
    }

    /** All the rows in one block. */
    public Block block(Plan plan) {
        List<Block> blocks = new ArrayList<>();
        query(plan, blocks::add);
        return Block.concat(Plans.types(plan), blocks);
    }

    public List<List<@Nullable Object>> rows(Plan plan) {
        return block(plan).rows();
    }

    private Runner.Step<PreparedStatement> select(String sql, boolean mayRecur) {
        return () -> {
            Optional<PreparedStatement> kept = mayRecur ? link.parsed().find(sql) : Optional.empty();
            return kept.isPresent() ? kept.get() : link.parsed().selectOnce(sql);
        };
    }

    /** Runs a change that gives few rows of these types. */
    private Block returned(String sql, List<Type> types) {
        List<Block> blocks = new ArrayList<>(1);
        Runner.Step<PreparedStatement> preparation = () -> {
            Optional<PreparedStatement> kept = link.parsed().find(sql);
            return kept.isPresent() ? kept.get() : link.parsed().changeOnce(sql);
        };
        read(sql, preparation, types, blocks::add);
        return Block.concat(types, blocks);
    }

    private void read(
            String sql, Runner.Step<PreparedStatement> preparation, List<Type> types, Consumer<Block> consumer) {
        flush();
        runner.stream(
                sql,
                preparation,
                new BlockReader(types)::read,
                blocks -> blocks.forEach(consumer),
                () -> countScans(sql));
    }

    /** Streams the rows of a plan to the memory engine. The transaction stays usable if the rows are declined. */
    public void scan(Plan plan, Consumer<Batch> consumer) {
        ChunkReader reader = new ChunkReader(plan);
        String sql = SqlPrinter.query(ChunkReader.readable(plan), bytes.newFlow());
        runner.stream(sql, select(sql, true), reader::read, consumer, () -> {});
    }

    /** A plan of rows from the memory engine, under the given columns. It lasts until the transaction ends. */
    public Plan planOf(Batch rows, List<Column> columns) {
        if (rows.size() <= MAX_PARAMETER_ROWS) {
            List<List<Expression>> values =
                    BlockConversion.toBlock(
                                    rows, columns.stream().map(Column::type).toList(), 0, rows.size())
                            .rows()
                            .stream()
                            .map(row -> IntStream.range(0, columns.size())
                                    .<Expression>mapToObj(i -> new Expression.Literal(
                                            columns.get(i).type(), row.get(i)))
                                    .toList())
                            .toList();
            return new Plan.Values(columns, values);
        }
        return BatchScan.of(rows, columns, spoolFile());
    }

    /** A name for a spool's file, which is deleted when the transaction ends. */
    public Path spoolFile() {
        Path file = engine.workingFile();
        atEnd(() -> BlockSpool.delete(file));
        return file;
    }

    public @Nullable Object evaluate(Expression expression) {
        return value(Plans.SINGLE_ROW, expression);
    }

    /** The expression's value on a plan's first row. */
    public @Nullable Object value(Plan row, Expression expression) {
        return rows(new Plan.Project(row, Map.of(new Column("value", expression.type()), expression)))
                .get(0)
                .get(0);
    }

    public @Nullable Object aggregate(Plan rows, AggregateCall call) {
        return rows(new Plan.Aggregate(rows, Map.of(), Map.of(new Column("value", call.type()), call)))
                .get(0)
                .get(0);
    }

    /** Writes the rows to a new file, under their columns' names, and returns their number. */
    public long writeParquet(Plan rows, Path file) {
        return writeParquet(rows, file, List.of());
    }

    /** Writes the rows with further options of DuckDB's COPY, which may make a folder of files. */
    public long writeParquet(Plan rows, Path path, List<String> options) {
        return run(
                SqlPrinter.copyToParquet(virtual.bind(rows), path.toString(), options, bytes.newFlow()),
                false,
                Statement::getLargeUpdateCount);
    }

    /** Writes the file as if every string were UTF-8 text. Gives nothing if one may not be, and then the file is of no use. */
    public OptionalLong writeParquetOfText(Plan rows, Path file) {
        ByteFlow flow = bytes.newFlow();
        Plan bound = virtual.bind(rows);
        String sql = SqlPrinter.copyToParquet(bound, file.toString(), List.of(), flow);
        if (bound.columns().stream().anyMatch(column -> flow.of(column) == ByteFlow.Content.BYTES)) {
            return OptionalLong.empty();
        }
        long before = JavaCallbacks.binaryResults();
        long count = run(sql, false, Statement::getLargeUpdateCount);
        return JavaCallbacks.binaryResults() == before ? OptionalLong.of(count) : OptionalLong.empty();
    }

    /** The operators that DuckDB would run for the plan, as indented lines. */
    public List<String> operators(Plan plan) {
        return run(
                "EXPLAIN (FORMAT JSON) " + SqlPrinter.query(virtual.bind(plan), bytes.newFlow()), false, statement -> {
                    try (ResultSet results = statement.getResultSet()) {
                        results.next();
                        return PhysicalPlans.lines(results.getString(2));
                    }
                });
    }

    public boolean hasTable(String table) {
        String sql = "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND table_name = "
                + SqlLiterals.string(table);
        return !texts(sql).isEmpty();
    }

    /** Whether the table has just the scan's columns, with their types and in their order. */
    public boolean hasColumns(Plan.Scan table) {
        return columns(null, table.table())
                .equals(table.stored().entrySet().stream()
                        .map(column -> column.getValue() + " "
                                + SqlTypes.of(column.getKey().type()))
                        .toList());
    }

    /** The columns of a table of an attached file, or with null of the database: each as its name, a space and its type. */
    List<String> columns(@Nullable Attachment file, String table) {
        return texts(
                "SELECT column_name || ' ' || data_type FROM duckdb_columns() WHERE database_name = %s AND table_name = %s ORDER BY column_index"
                        .formatted(
                                file == null ? "current_database()" : SqlLiterals.string(file.name()),
                                SqlLiterals.string(table)));
    }

    /** The stored tables of an attached file, or with null of the database. */
    public List<String> tables(@Nullable Attachment file) {
        String sql =
                "SELECT table_name FROM duckdb_tables() WHERE regexp_full_match(table_name, '\\w+') AND database_name = "
                        + (file == null ? "current_database()" : SqlLiterals.string(file.name()));
        return texts(sql);
    }

    /** The first column of a query's rows, which must be text and never NULL. */
    List<String> texts(String sql) {
        List<String> values = new ArrayList<>();
        read(
                sql,
                select(sql, false),
                List.of(Types.STRING),
                block -> block.rows().forEach(row -> values.add((String) requireNonNull(row.get(0)))));
        return values;
    }

    /** Copies a table with its types and its order of rows. The copy replaces any table of its name. */
    public void copyTable(String from, String to) {
        execute("CREATE OR REPLACE TABLE " + to + " AS FROM " + from);
    }

    /**
     * Learns which columns of these tables may hold strings that are not text. It must precede any other use of a
     * database that was just opened, and follow the copying of a backup's tables. Tables of format 1 are upgraded, and the result says whether they were.
     */
    public boolean adoptStrings(List<String> tables) {
        return bytes.adopt(tables);
    }

    /** Learns the same of one table that was copied in from a backup, by looking at its rows. One of format 1 is upgraded. */
    public void adoptStrings(String table, boolean isOfFormat1) {
        (isOfFormat1
                        ? StringUpgrade.run(this, table)
                        : StringUpgrade.marked(this, table).keySet())
                .forEach(column -> bytes.note(new BinaryColumns.Name(table, column), true));
    }

    /** Creates the empty table that the scan reads, in place of any of that name. */
    public void createTable(Plan.Scan table) {
        Map<String, Type> columns = new LinkedHashMap<>();
        table.stored().forEach((column, name) -> columns.put(name, column.type()));
        execute(SqlPrinter.createTable(table.table(), columns));
    }

    /** Replaces a table by rows that may come from the table itself, and returns their number. */
    public long rewriteTable(Plan.Scan table, Plan rows) {
        Plan.Scan next = table.from(table.table() + "_next");
        createTable(next);
        long count = insert(next, rows);
        dropTable(table.table());
        execute("ALTER TABLE " + next.table() + " RENAME TO " + table.table());
        table.stored()
                .values()
                .forEach(column -> bytes.note(
                        new BinaryColumns.Name(table.table(), column), bytes.isBinary(next.table(), column)));
        return count;
    }

    public void addColumn(String table, String column, Expression.Literal value) {
        execute("ALTER TABLE %s ADD COLUMN %s %s DEFAULT %s"
                .formatted(table, column, SqlTypes.of(value.type()), SqlLiterals.of(value.type(), value.value())));
        bytes.note(new BinaryColumns.Name(table, column), Bytes.areIn(value.value()));
    }

    public void dropColumn(String table, String column) {
        execute("ALTER TABLE " + table + " DROP COLUMN " + column);
    }

    public void dropTable(String table) {
        execute("DROP TABLE IF EXISTS " + table);
    }

    /** Inserts rows, matched by position to the scan's columns, and returns their number. */
    public long insert(Plan.Scan table, Plan rows) {
        if (Plans.isEmpty(rows)) {
            return 0;
        }
        Plan bound = virtual.bind(rows);
        ByteFlow flow = bytes.newFlow();
        String sql = SqlPrinter.insert(table.table(), table.stored().values(), bound, flow);
        return bytes.write(flow, List.of(new Insertion(table, bound)), false, () -> write(sql));
    }

    /**
     * Inserts rows that were just numbered. If they are many, a sort may hold only within each of several {@linkplain InsertRuns runs}.
     *
     * @param sizes gives a table's number of rows, or 0 if that is not known
     */
    public long insertInRuns(Plan.Scan table, Plan rows, ToLongFunction<Plan.Scan> sizes) {
        Plan bound = virtual.bind(InsertRuns.sortedInSpool(rows));
        CacheTrim trim = new CacheTrim(engine);
        long[] count = {0};
        boolean wasDivided = InsertRuns.tryInsert(this, table, bound, sizes, engine.runBytes(), run -> {
            trim.beforeRun();
            count[0] += insert(table, run);
        });
        trim.afterRuns();
        return wasDivided ? count[0] : insert(table, bound);
    }

    /** Inserts a few rows, and gives them back as they were stored, with the columns of another scan of the table. */
    public Block insertReturning(Plan.Scan table, Plan rows, Plan.Scan returned) {
        Plan bound = virtual.bind(InsertRuns.sortedInSpool(rows));
        ByteFlow flow = bytes.newFlow();
        String sql = SqlPrinter.insert(table.table(), table.stored().values(), bound, flow)
                + SqlPrinter.returning(returned, returned, flow);
        return bytes.write(
                flow, List.of(new Insertion(table, bound)), false, () -> returned(sql, Plans.types(returned)));
    }

    /** Inserts the rows before the next statement runs, together with all the others that are given for the table until then. */
    public void insertLater(Plan.Scan table, Batch rows) {
        buffers.computeIfAbsent(table.table(), name -> new Buffer(table, new ArrayList<>()))
                .parts
                .add(rows);
    }

    /** Does what {@link #insertLater} has put off. It must precede a commit. */
    public void flush() {
        if (!buffers.isEmpty()) {
            List<Buffer> due = List.copyOf(buffers.values());
            buffers.clear();
            for (Buffer each : due) {
                Batch rows = Batch.concat(each.parts, each.table.stored().size());
                if (rows.size() > MAX_PARAMETER_ROWS) {
                    insert(each.table, planOf(rows, each.table.columns()));
                } else {
                    insertValues(
                            each.table,
                            BlockConversion.toBlock(rows, Plans.types(each.table), 0, rows.size())
                                    .rows());
                }
            }
        }
    }

    /** Inserts rows of values. For a few, DuckDB keeps its plan, as it does for no statement that reads a table. */
    public void insertValues(Plan.Scan table, List<List<@Nullable Object>> rows) {
        if (rows.size() > MAX_PARAMETER_ROWS || changesLayout || Bytes.areIn(rows)) {
            insert(table, Plans.constants(Plans.fields(table), rows));
            return;
        }
        Type document = new Type.Array(new Type.Tuple(Plans.types(table)));
        String sql = SqlPrinter.insertDocument(table, document);
        String json = EngineText.json(document, rows);
        runner.run(
                sql, () -> link.parsed().planned(sql, List.of(json), engine.layout()), Statement::getLargeUpdateCount);
    }

    /** Deletes a few rows, and gives them back. */
    public Block deleteReturning(DoomedRows doomed) {
        String sql = SqlPrinter.delete(
                doomed.numberedTable(), doomed.using(), doomed.condition(), doomed.table(), bytes.newFlow());
        Block rows = returned(sql, Plans.types(doomed.table()));
        noteDeleted(rows.size());
        return rows;
    }

    /** One insertion of a {@link #move}. */
    public record Insertion(Plan.Scan table, Plan rows) {}

    /**
     * Deletes rows and inserts what the function makes of them, in one statement and with one scan. Nothing in it may have a subquery,
     * which would see the table half changed. Returns the number of rows in the last insertion.
     */
    public long move(DoomedRows doomed, Function<Plan, List<Insertion>> insertions) {
        return move(doomed, insertions, null, this::remove);
    }

    /** The same, but it gives the rows of a report, which a function makes of the deleted rows. There need be no insertion. The report must read all the deleted rows: under a LIMIT, DuckDB 2.0 waits for ever. */
    public Block move(DoomedRows doomed, Function<Plan, List<Insertion>> insertions, UnaryOperator<Plan> report) {
        Plan result = report.apply(doomed.table().from(MOVED));
        return move(doomed, insertions, result, sql -> returned(sql, Plans.types(result)));
    }

    private <T> T move(
            DoomedRows doomed,
            Function<Plan, List<Insertion>> insertions,
            @Nullable Plan report,
            Function<String, T> statement) {
        flush();
        Plan.Scan moved = doomed.table().from(MOVED);
        List<Insertion> all = insertions.apply(moved);
        ByteFlow flow = new ByteFlow((name, column) ->
                bytes.isBinary(name.equals(MOVED) ? doomed.table().table() : name, column));
        List<String> steps = new ArrayList<>();
        all.forEach(each -> steps.add(
                SqlPrinter.insert(each.table().table(), each.table().stored().values(), each.rows(), flow)));
        if (report != null) {
            steps.add(SqlPrinter.query(report, flow));
        }
        String sql = SqlPrinter.move(doomed.numberedTable(), doomed.using(), doomed.condition(), moved, steps, flow);
        return bytes.write(flow, all, false, () -> statement.apply(sql));
    }

    /** Counts rows that a statement has deleted without telling how many. */
    public void noteDeleted(long rows) {
        engine.deletedRows().add(rows);
    }

    public long delete(Plan.Scan table, Expression condition) {
        return delete(new DoomedRows(table, null, condition));
    }

    public long delete(DoomedRows doomed) {
        return remove(SqlPrinter.delete(doomed.numberedTable(), doomed.using(), doomed.condition(), bytes.newFlow()));
    }

    /** Deletes the rows whose keys occur among another relation's. NULL matches NULL. */
    public long deleteMatching(Plan.Scan table, List<Column> keys, Plan other, List<Column> otherKeys) {
        return deleteMatching(table, keys, other, otherKeys, true);
    }

    public long deleteMatching(
            Plan.Scan table, List<Column> keys, Plan other, List<Column> otherKeys, boolean manyRows) {
        Plan using = Plans.copies(virtual.bind(other), otherKeys);
        return Plans.isEmpty(other)
                ? 0
                : remove(SqlPrinter.delete(
                        table, using, Expressions.sameGroup(keys, using.columns(), manyRows), bytes.newFlow()));
    }

    /** Evaluates the plan once, into a table with the same columns that lasts until the transaction ends. */
    public Plan.Scan materialize(Plan rows) {
        // Binding may make temporary tables of its own, so it comes before this one is named.
        Plan bound = virtual.bind(rows);
        Plan.Scan table = scratchTable(rows);
        fill(table, bound);
        return table;
    }

    private Plan.Scan scratchTable(Plan rows) {
        return new Plan.Scan(
                Plan.Scan.UNVERSIONED,
                "scratch" + temporaries.size(),
                Maps.zip(
                        rows.columns(),
                        IntStream.range(0, rows.columns().size())
                                .mapToObj(i -> "c" + i)
                                .toList()));
    }

    /** Like {@link #materialize}, but if there are no rows it returns a plan that is known to be empty. */
    public Plan materializeUnlessEmpty(Plan rows) {
        Plan bound = virtual.bind(rows);
        Plan.Scan table = scratchTable(rows);
        return fill(table, bound) == 0 ? Plans.empty(rows.columns()) : table;
    }

    private long fill(Plan.Scan table, Plan rows) {
        // If the statement reads no table, DuckDB would run it again with its old plan, which has lost the columns'
        // names.
        boolean mayRecur = !Plans.scans(rows).isEmpty();
        ByteFlow flow = bytes.newFlow();
        String sql = SqlPrinter.createTemporary(table, rows, flow);
        long count = bytes.write(
                flow,
                List.of(new Insertion(table, rows)),
                true,
                () -> run(sql, mayRecur, Statement::getLargeUpdateCount));

        temporaries.add(table.table());
        return count;
    }

    /** Does the work, and returns how many rows its scans of the tables with such names passed on. */
    public long countScannedRows(Pattern tables, Runnable work) {
        if (resets.add("PRAGMA disable_profiling")) {
            run("PRAGMA enable_profiling = 'no_output'", false, statement -> true);
        }
        ScanCounter counting = new ScanCounter(tables);
        counter = counting;
        work.run();
        counter = null;
        return counting.rows();
    }

    /** Runs a query for its profile. The check is given the number of rows so far, and may refuse them. */
    public Profile profile(Plan plan, LongConsumer check) {
        Map<String, Column> columns = new HashMap<>();
        Plan bound = virtual.bind(plan);
        String sql = SqlPrinter.labeledQuery(bound, bytes.newFlow(), Profile.PREFIX, columns);
        resets.add(ScanCounter.USUAL_METRICS);
        resets.add("PRAGMA disable_profiling");
        run(
                "SET tracked_metrics = " + Profile.METRICS + "; PRAGMA enable_profiling = 'no_output'",
                false,
                statement -> true);
        long[] rows = {0};
        StringBuilder json = new StringBuilder();
        runner.stream(
                sql,
                select(sql, false),
                new BlockReader(Plans.types(plan))::read,
                blocks -> {
                    blocks.forEach(block -> rows[0] += block.size());
                    check.accept(rows[0]);
                },
                () -> json.append(link.connection()
                        .unwrap(DuckDBConnection.class)
                        .getProfilingInformation(ProfilerPrintFormat.JSON)));
        return new Profile(bound, rows[0], Profile.parse(json.toString()), columns);
    }

    public void commit() {
        if (runner.hasFailed() || !buffers.isEmpty()) {
            throw new IllegalStateException("The transaction cannot commit");
        }
        try {
            runner.beginCommit();
            link.commit().execute();
            bytes.committed();
            if (changesLayout) {
                engine.nextLayout();
            }
            end(true, temporaries);
        } catch (SQLException failure) {
            end(false, List.of());
            throw engine.failed(failure);
        }
    }

    /** Rolls back, unless committed. */
    @Override
    public void close() {
        if (ended) {
            return;
        }
        try {
            link.rollback().execute();
            // A statement that ran out of memory may keep its claim on a temporary table's name.
            end(!runner.hasFailed(), List.of());
        } catch (SQLException failure) {
            // Closing the connection rolls back too.
            end(false, List.of());
        }
    }

    private void end(boolean reusable, List<String> leftTables) {
        ended = true;
        cleanUps.forEach(Runnable::run);
        Stream<String> drops = leftTables.stream().map(table -> "DROP TABLE temp." + table);
        engine.release(
                runner, link, reusable, Stream.concat(drops, resets.stream()).toList());
    }

    void execute(String sql) {
        changesLayout = true;
        run(sql, false, statement -> true);
    }

    private long remove(String sql) {
        long count = write(sql);
        engine.deletedRows().add(count);
        return count;
    }

    private long write(String sql) {
        return run(sql, true, Statement::getLargeUpdateCount);
    }

    private <T> T run(String sql, boolean mayRecur, Runner.Work<T> work) {
        flush();
        return runner.run(sql, () -> mayRecur ? link.parsed().find(sql) : Optional.empty(), statement -> {
            T result = work.finish(statement);
            countScans(sql);
            return result;
        });
    }

    private void countScans(String sql) throws SQLException {
        if (counter != null && counter.mayCount(sql)) {
            counter.add(link.connection());
        }
    }
}
