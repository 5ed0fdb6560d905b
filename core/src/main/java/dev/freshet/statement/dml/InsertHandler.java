package dev.freshet.statement.dml;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.INVALID_USAGE_OF_INPUT;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.data.InputCall;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.connector.ExternalKind;
import dev.freshet.connector.RemoteKind;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.format.file.Texts;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.format.read.values.ValuesInput;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Consumption;
import dev.freshet.statement.LiveFallback;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.view.triggered.InsertCascade;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;

/** INSERT. Its data is received in full before any lock is taken, so a slow client holds up nobody. */
public record InsertHandler(Caller caller, QueryPlanner planner, Reply reply, InputStream body, SharedCommits commits) {
    /** An INSERT of no more rows than this may share its commit. A larger one would hold the others up. */
    private static final int MAX_SHARED_ROWS = 256;

    private interface Input {
        InputRows rows(Write write, Analyzer analyzer, List<Field> wanted);
    }

    public void run(Statement.Insert insert) {
        // Fails before a large body is read.
        Schema schema = schemaFor(insert.table());
        List<Field> expected = inSessionZone(wanted(schema, insert));
        if (isAsExpired()) {
            keepers(schema, caller.table(schema, insert.table()));
        }
        Statement.Source source = insert.source();
        if (source instanceof Statement.FromQuery select) {
            receiveInput(select, expected);
            write(
                    insert,
                    false,
                    (write, analyzer, wanted) -> requireClearZones(
                            planner.inputs().select(select.query(), wanted, analyzer), wanted(write.schema(), insert)));
        } else if (planner.inputs().takesUploads() && lacksRows(insert)) {
            List<ColumnDeclaration> declared = caller.table(schema, insert.table()).columns().stream()
                    .map(ColumnDefinition::declaration)
                    .toList();
            ReceivedRows rows = planner.inputs().upload(wanted(schema, insert), declared, caller.settings());
            store(insert, planner.inputs().hasAtMost(MAX_SHARED_ROWS), rows);
        } else if (source instanceof Statement.Rows given) {
            List<List<Expr>> rows =
                    given.rows().isEmpty() ? Parser.rows(Texts.values(body, caller.settings())) : given.rows();
            write(
                    insert,
                    rows.size() <= MAX_SHARED_ROWS,
                    (write, analyzer, wanted) -> new ValuesInput(analyzer, wanted).plan(rows));
        } else if (source instanceof Statement.Data data) {
            ReceivedRows rows = planner.inputs().data(data.format(), stream(data), expected, caller.settings());
            store(insert, planner.inputs().hasAtMost(MAX_SHARED_ROWS), rows);
        } else {
            Statement.Infile file = (Statement.Infile) source;
            store(insert, false, planner.inputs().infile(file.path(), file.format(), expected, caller.settings()));
        }
    }

    /** Whether the statement's text leaves out the rows, or those that its {@code input()} reads. */
    public static boolean lacksRows(Statement.Insert insert) {
        Statement.Source source = insert.source();
        if (source instanceof Statement.FromQuery select) {
            return InputCall.in(select.query()).isPresent()
                    && (select.data() == null || select.data().inline().isBlank());
        }
        return source instanceof Statement.Rows given
                ? given.rows().isEmpty()
                : !(source instanceof Statement.Data data) || data.inline().isBlank();
    }

    private InputStream stream(Statement.Data data) {
        return data.inline().isBlank() ? body : new ByteArrayInputStream(ByteStrings.bytes(data.inline()));
    }

    /** Takes in the data that the query reads as {@code input()}. */
    private void receiveInput(Statement.FromQuery select, List<Field> expected) {
        Statement.Data data = select.data();
        Optional<InputCall> call = InputCall.in(select.query());
        boolean isInline = data != null && !data.inline().isBlank();
        if (call.isEmpty()) {
            if (isInline) {
                throw new QueryException(
                        INVALID_USAGE_OF_INPUT, "Text follows the FORMAT, but the query has no input() to read it");
            }
            return;
        }
        Inputs inputs = planner.inputs();
        List<Field> columns = call.get().columns().map(this::inSessionZone).orElse(expected);
        if (inputs.takesUploads() && !isInline) {
            inputs.offerInput(columns, inputs.upload(columns, List.of(), caller.settings()));
        } else if (data != null) {
            inputs.offerInput(columns, inputs.data(data.format(), stream(data), columns, caller.settings()));
        } else {
            throw new QueryException(INVALID_USAGE_OF_INPUT, "input() needs a FORMAT after the query");
        }
    }

    private void store(Statement.Insert insert, boolean isSmall, ReceivedRows data) {
        write(
                insert,
                isSmall,
                (write, analyzer, wanted) -> data.rows(write.transaction(), analyzer)
                        .fittedTo(caller.table(write.schema(), insert.table())));
    }

    /** The schema in which the INSERT finds its columns before it reads its data. */
    private Schema schemaFor(Name name) {
        Schema schema = caller.schema();
        TableDefinition table = caller.table(schema, name);
        if (!table.isRemote()) {
            return schema;
        }
        RemoteKind.of(table).requireWritable(table, caller.settings());
        try (Snapshot snapshot = caller.read()) {
            RemoteKind.current(snapshot, table);
            return snapshot.schema();
        }
    }

    private void write(Statement.Insert insert, boolean isSmall, Input input) {
        Consumption consumption = new Consumption(planner);
        Function<Schema, Collection<? extends Definition>> locks =
                schema -> Lists.concat(locks(schema, caller.table(schema, insert.table())), consumption.locks(schema));
        TableDefinition table = caller.table(caller.schema(), insert.table());
        AtomicBoolean mayShare = new AtomicBoolean(isSmall && !table.isExternal() && !isAsExpired());
        new LiveFallback(caller, planner, reply)
                .run(() -> consumption.run(() -> {
                    if (mayShare.getAndSet(false)
                            && commits.run(
                                    table.id(),
                                    caller,
                                    locks,
                                    write -> insertHere(write, insert, input, consumption))) {
                        return;
                    }
                    reply.activity().wrote(0);
                    try (Write write = caller.write(locks)) {
                        consumption.prepare(write);
                        TableDefinition current =
                                RemoteKind.current(write, caller.table(write.schema(), insert.table()));
                        if (current.isExternal()) {
                            Analyzer analyzer = planner.analyzer(write);
                            InputRows rows = rows(input, write, analyzer, current, wanted(write.schema(), insert));
                            ExternalKind.of(current).requireWritable(current, caller.settings());
                            reply.activity().wrote(ExternalKind.of(current).insert(write, current, analyzer, rows));
                        } else {
                            insertHere(write, insert, input, consumption);
                            write.commit();
                        }
                    }
                }));
    }

    /** Times are read in the session's zone. They then take their columns' own types, which defaults and views go by. */
    private InputRows rows(Input input, Write write, Analyzer analyzer, TableDefinition table, List<Field> wanted) {
        InputRows rows = input.rows(write, analyzer, inSessionZone(wanted));
        return planner.environment().zone() == null ? rows : rows.fittedTo(table);
    }

    private List<Field> inSessionZone(List<Field> columns) {
        return Types.inZone(columns, planner.environment().zone());
    }

    /** ClickHouse converts a query's text or date to a time in whichever zone was in force when the table was loaded. */
    private InputRows requireClearZones(InputRows rows, List<Field> wanted) {
        for (Field column : planner.environment().zone() == null ? List.<Field>of() : wanted) {
            Type given = rows.plan().columns().size() == wanted.size()
                    ? rows.plan().columns().get(wanted.indexOf(column)).type()
                    : column.type();
            if (Types.lacksZone(column.type())
                    && !Types.holds(given, Type.Moment.class::isInstance)
                    && Types.holds(given, part -> Types.isString(part) || Types.isDate(part))) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        "Under session_timezone, it is unclear in which zone the query's %s becomes a time for the column %s. Convert it with toDateTime"
                                .formatted(given, Quoting.backQuoted(column.name())));
            }
        }
        return rows;
    }

    private void insertHere(Write write, Statement.Insert insert, Input input, Consumption consumption) {
        TableDefinition table = caller.table(write.schema(), insert.table());
        Analyzer analyzer = planner.analyzer(write);
        List<Field> wanted = wanted(write.schema(), insert);
        InputRows rows = rows(input, write, analyzer, table, wanted);
        // A stream never gives a row twice, and rows dropped as a retry would be lost for good.
        InsertCascade.Identity identity = consumption.consume(write, analyzer.named())
                ? new InsertCascade.Identity.None()
                : identity(caller.settings(), insert, identifying(write.schema(), table, wanted, rows));
        if (isAsExpired()) {
            reply.activity()
                    .wrote(new InsertCascade(write, analyzer, caller.settings())
                            .insertAsExpired(table, rows, identity, keepers(write.schema(), table)));
            return;
        }
        long stored = write.schema().storing(table).id();
        long before = write.state().version(stored).added();
        new InsertCascade(write, planner.analyzer(write), caller.settings()).insert(table, rows, identity);
        reply.activity().wrote(write.state().version(stored).added() - before);
    }

    /** An INSERT into a queue changes nothing here, as the views get its rows only when they are consumed. */
    private List<? extends Definition> locks(Schema schema, TableDefinition table) {
        if (isAsExpired()) {
            return Lists.concat(List.of(table), ExpiredRows.locks(schema, table));
        }
        return table.isQueue() ? List.of() : schema.cascade(table);
    }

    private boolean isAsExpired() {
        return caller.settings().get(QuerySettings.INSERT_AS_EXPIRED)
                || !caller.settings().get(QuerySettings.INSERT_AS_EXPIRED_VIEW).isEmpty();
    }

    /** The views that get rows which are inserted as expired. Without one, the rows would be lost. */
    private List<ManagedView> keepers(Schema schema, TableDefinition table) {
        String only = caller.settings().get(QuerySettings.INSERT_AS_EXPIRED_VIEW);
        List<ManagedView> keepers = ExpiredRows.keepers(schema, table).stream()
                .filter(view -> only.isEmpty()
                        || only.equals(
                                view.name().database() + "." + view.name().table())
                        || view.name().equals(new QualifiedName(caller.database(), only)))
                .toList();
        if (keepers.isEmpty()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Rows cannot be inserted as expired, as no view %skeeps those of %s. Give the table its TTL, and a view keep_expired_rows = 1"
                            .formatted(only.isEmpty() ? "" : "named " + Quoting.string(only) + " ", table.name()));
        }
        return keepers;
    }

    /**
     * A default such as now() differs on a retry, so only the given columns count. But a Replicated table drops blocks without being
     * asked to, and must drop no more than ClickHouse does, which also counts the defaults of columns that the data leaves out.
     */
    private static Set<String> identifying(Schema schema, TableDefinition table, List<Field> wanted, InputRows rows) {
        return schema.cascade(table).stream()
                        .anyMatch(each -> each.tableEngine().isReplicated())
                ? wanted.stream().map(Field::name).collect(Collectors.toSet())
                : rows.values().keySet();
    }

    /** A query's rows can come in another order when it is retried, so they identify it only under ORDER BY ALL. */
    private static InsertCascade.Identity identity(Settings settings, Statement.Insert insert, Set<String> columns) {
        String token = settings.get(QuerySettings.DEDUPLICATION_TOKEN);
        boolean enabled = settings.get(QuerySettings.INSERT_DEDUPLICATE)
                && settings.get(QuerySettings.DEDUPLICATE_INSERT) == QuerySettings.Deduplication.ENABLE;
        if (enabled && !token.isEmpty()) {
            return new InsertCascade.Identity.Token(token);
        }
        boolean repeatable = !(insert.source() instanceof Statement.FromQuery source)
                || (source.query() instanceof Query.Select select
                        && select.orderBy().stream().anyMatch(item -> item.expression() instanceof Expr.Star));
        return enabled && repeatable ? new InsertCascade.Identity.Content(columns) : new InsertCascade.Identity.None();
    }

    /** Without a list, an INSERT into a triggered view gives the view's columns, not all its target's. */
    private List<Field> wanted(Schema schema, Statement.Insert insert) {
        TableDefinition table = caller.table(schema, insert.table());
        return wanted(
                table,
                insert.columns().isEmpty() && caller.get(schema, insert.table()) instanceof ViewDefinition view
                        ? view.columnNames().stream()
                                .map(name -> new Expr.Identifier(
                                        List.of(name), insert.table().position()))
                                .toList()
                        : insert.columns());
    }

    /** The columns that the INSERT names, or else the ordinary ones. */
    private static List<Field> wanted(TableDefinition table, List<Expr.Identifier> names) {
        List<ColumnDefinition> columns = names.isEmpty()
                ? table.columns().stream().filter(ColumnDefinition::isOrdinary).toList()
                : names.stream().map(name -> insertable(table, name)).toList();
        ColumnDefinition.requireDistinct(
                columns.stream().map(ColumnDefinition::name).toList(), Position.NONE);
        return columns.stream().map(ColumnDefinition::field).toList();
    }

    private static ColumnDefinition insertable(TableDefinition table, Expr.Identifier name) {
        try {
            ColumnDefinition column = table.column(String.join(".", name.parts()));
            if (column.isInsertable()) {
                return column;
            }
            throw new QueryException(
                    column.isStored() ? ILLEGAL_COLUMN : NO_SUCH_COLUMN_IN_TABLE,
                    "Column %s is %s, and cannot be inserted"
                            .formatted(Quoting.backQuoted(column.name()), column.kind()));
        } catch (QueryException failure) {
            throw failure.at(name.position());
        }
    }
}
