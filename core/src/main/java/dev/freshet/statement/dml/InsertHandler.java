package dev.freshet.statement.dml;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.external.iceberg.IcebergKind;
import dev.freshet.external.kafka.KafkaKind;
import dev.freshet.format.file.Texts;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.format.read.values.ValuesInput;
import dev.freshet.query.LiveFallback;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Consumption;
import dev.freshet.statement.Execution;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.view.triggered.InsertCascade;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** INSERT. Its data is received in full before any lock is taken, so a slow client holds up nobody. */
public final class InsertHandler {
    private interface Input {
        InputRows rows(Write write, Analyzer analyzer, List<Field> wanted);
    }

    private InsertHandler() {}

    public static void run(Execution execution, Statement.Insert insert) {
        // Fails before a large body is read.
        List<Field> expected = wanted(execution, IcebergKind.beforeInsert(execution, insert.table()), insert);
        Statement.Source source = insert.source();
        if (source instanceof Statement.FromQuery select) {
            write(
                    execution,
                    insert,
                    (write, analyzer, wanted) -> execution.inputs().select(select.query(), wanted, analyzer));
        } else if (source instanceof Statement.Rows given) {
            List<List<Expr>> rows = given.rows().isEmpty()
                    ? Parser.rows(Texts.values(execution.data(), execution.settings()))
                    : given.rows();
            write(execution, insert, (write, analyzer, wanted) -> new ValuesInput(analyzer, wanted).plan(rows));
        } else if (source instanceof Statement.Data data) {
            InputStream stream = data.inline().isBlank()
                    ? execution.data()
                    : new ByteArrayInputStream(ByteStrings.bytes(data.inline()));
            store(execution, insert, execution.inputs().data(data.format(), stream, expected, execution.settings()));
        } else {
            Statement.Infile file = (Statement.Infile) source;
            store(
                    execution,
                    insert,
                    execution.inputs().infile(file.path(), file.format(), expected, execution.settings()));
        }
    }

    private static void store(Execution execution, Statement.Insert insert, ReceivedRows data) {
        write(
                execution,
                insert,
                (write, analyzer, wanted) -> data.rows(write.transaction(), analyzer)
                        .fittedTo(execution.table(write.schema(), insert.table())));
    }

    private static void write(Execution execution, Statement.Insert insert, Input input) {
        TableDefinition table =
                execution.table(execution.instance().store().state().schema(), insert.table());
        LiveFallback.run(execution, attempt -> {
            BiFunction<Write, Analyzer, InputRows> rows =
                    (write, analyzer) -> input.rows(write, analyzer, wanted(attempt, write.schema(), insert));
            if (table.isKafka()) {
                KafkaKind.run(attempt, insert.table(), rows);
            } else if (table.isIceberg()) {
                IcebergKind.insert(attempt, insert.table(), rows);
            } else {
                Consumption.run(attempt, consumption -> write(attempt, insert, rows, consumption));
            }
        });
    }

    /** The table, once it is locked. It must still have the kind of engine for which the INSERT's path was chosen. */
    public static TableDefinition target(Execution execution, Write write, Name name, Predicate<TableDefinition> isOfKind) {
        TableDefinition table = write.lakes().current(execution.table(write.schema(), name));
        if (!isOfKind.test(table)) {
            throw new QueryException(ABORTED, table.name() + " was replaced during the INSERT. Try again");
        }
        return table;
    }

    private static void write(
            Execution execution,
            Statement.Insert insert,
            BiFunction<Write, Analyzer, InputRows> input,
            Consumption consumption) {
        try (Write write = execution.write(schema -> Lists.<Definition>concat(
                schema.cascade(execution.table(schema, insert.table())), consumption.locks(schema)))) {
            consumption.prepare(write);
            TableDefinition table = target(execution, write, insert.table(), each -> !each.isExternal());
            Analyzer analyzer = execution.analyzer(write);
            InputRows rows = input.apply(write, analyzer);
            // A stream never gives a row twice, and rows dropped as a retry would be lost for good.
            InsertCascade.Identity identity = consumption.consume(write, analyzer.named())
                    ? new InsertCascade.Identity.None()
                    : identity(execution.settings(), insert, rows);
            long before = write.state().version(table.id()).added();
            new InsertCascade(write, execution.analyzer(write), execution.settings()).insert(table, rows, identity);
            execution.activity().wrote(write.state().version(table.id()).added() - before);
            write.commit();
        }
    }

    /** A query's rows can come in another order when it is retried, so they identify it only under ORDER BY ALL. */
    private static InsertCascade.Identity identity(Settings settings, Statement.Insert insert, InputRows rows) {
        String token = settings.get(QuerySettings.DEDUPLICATION_TOKEN);
        boolean enabled = settings.get(QuerySettings.INSERT_DEDUPLICATE)
                && settings.get(QuerySettings.DEDUPLICATE_INSERT) == QuerySettings.Deduplication.ENABLE;
        if (enabled && !token.isEmpty()) {
            return new InsertCascade.Identity.Token(token);
        }
        boolean repeatable = !(insert.source() instanceof Statement.FromQuery source)
                || (source.query() instanceof Query.Select select
                        && select.orderBy().stream().anyMatch(item -> item.expression() instanceof Expr.Star));
        return enabled && repeatable
                ? new InsertCascade.Identity.Content(rows.values().keySet())
                : new InsertCascade.Identity.None();
    }

    /** Without a list, an INSERT into a triggered view gives the view's columns, not all its target's. */
    private static List<Field> wanted(Execution execution, Schema schema, Statement.Insert insert) {
        TableDefinition table = execution.table(schema, insert.table());
        return wanted(
                table,
                insert.columns().isEmpty() && execution.get(schema, insert.table()) instanceof ViewDefinition view
                        ? view.columnNames().stream()
                                .map(name -> new Expr.Identifier(
                                        List.of(name), insert.table().position()))
                                .toList()
                        : insert.columns());
    }

    /** The columns that the INSERT names, or else the ordinary ones. */
    public static List<Field> wanted(TableDefinition table, List<Expr.Identifier> names) {
        List<ColumnDefinition> columns = names.isEmpty()
                ? table.columns().stream().filter(ColumnDefinition::isOrdinary).toList()
                : names.stream().map(name -> insertable(table, name)).toList();
        Creation.requireDistinct(columns.stream().map(ColumnDefinition::name).toList(), Position.NONE);
        return columns.stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
    }

    private static ColumnDefinition insertable(TableDefinition table, Expr.Identifier name) {
        try {
            ColumnDefinition column = table.column(String.join(".", name.parts()));
            if (column.isOrdinary()) {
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
