package dev.freshet.external.iceberg;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.external.iceberg.client.IcebergAddress;
import dev.freshet.external.iceberg.client.IcebergClient;
import dev.freshet.external.iceberg.client.IcebergSettings;
import dev.freshet.external.iceberg.client.IcebergTable;
import dev.freshet.format.read.InputRows;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Consumption;
import dev.freshet.statement.Execution;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.statement.dml.InsertHandler;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Field;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** CREATE TABLE and INSERT for Iceberg tables. */
public final class IcebergKind {
    private IcebergKind() {}

    /** Without columns, it attaches to a table that is there. The result has the columns as Iceberg has them. */
    public static TableDefinition create(
            Execution execution,
            Write write,
            TableDefinition declared,
            Statement.OnExists onExists,
            @Nullable Plan rows) {
        TableLayout layout = declared.layout();
        if (!declared.constraints().isEmpty()
                || !layout.ttl().isEmpty()
                || declared.columns().stream()
                        .map(ColumnDefinition::declaration)
                        .anyMatch(column -> column.expression() != null || column.ttl() != null)) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "An Iceberg table takes no DEFAULT, MATERIALIZED, ALIAS, CONSTRAINT or TTL, as its other writers would not know of them");
        }
        if (declared.settings().get(IcebergSettings.LOCAL_FILES)) {
            execution.authority().require(Privilege.FILE, Place.EVERYWHERE);
        }
        if (rows != null) {
            IcebergWriter.requireAllowed(execution.settings(), declared);
        }
        Analyzer analyzer = execution.analyzer(write);
        IcebergClient client = execution.instance().store().lakes().client();
        List<Field> columns = declared.columns().stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
        Creation.requireDistinct(columns.stream().map(Field::name).toList(), Position.NONE);
        if (!columns.isEmpty()) {
            write.requireExternalWrites();
        }
        IcebergTable lake = columns.isEmpty()
                ? client.open(IcebergAddress.of(declared))
                : client.create(
                        IcebergAddress.of(checkKeys(declared, analyzer)),
                        columns,
                        layout.partitionBy(),
                        onExists == Statement.OnExists.SKIP && rows == null);
        TableDefinition table = checkKeys(declared.withColumns(lake.columns()), analyzer);
        if (rows != null) {
            if (!lake.ancestors().isEmpty()) {
                throw new QueryException(
                        TABLE_ALREADY_EXISTS,
                        "AS SELECT needs a new table, but %s has been written to".formatted(IcebergAddress.of(table)));
            }
            new IcebergWriter(
                            write,
                            table,
                            lake,
                            analyzer,
                            InputRows.byPosition(rows, InsertHandler.wanted(table, List.of()))
                                    .withoutWrapping()
                                    .complete(table, analyzer))
                    .commit();
        }
        return table;
    }

    private static TableDefinition checkKeys(TableDefinition table, Analyzer analyzer) {
        Scope scope = analyzer.scope(table, table.scan());
        table.sortingKey().forEach(key -> analyzer.scalar(key, scope));
        return table;
    }

    /** The schema in which an INSERT finds its columns before it reads its data. */
    public static Schema beforeInsert(Execution execution, Name name) {
        Schema schema = execution.instance().store().state().schema();
        TableDefinition table = execution.table(schema, name);
        if (!table.isIceberg()) {
            return schema;
        }
        IcebergWriter.requireAllowed(execution.settings(), table);
        try (Snapshot snapshot = execution.read()) {
            snapshot.lakes().look(List.of(table));
            return snapshot.schema();
        }
    }

    public static void insert(Execution execution, Name name, BiFunction<Write, Analyzer, InputRows> input) {
        try (Write write = execution.write(schema -> List.of(execution.table(schema, name)))) {
            TableDefinition table = InsertHandler.target(execution, write, name, TableDefinition::isIceberg);
            IcebergWriter.requireAllowed(execution.settings(), table);
            Analyzer analyzer = execution.analyzer(write);
            InputRows rows = input.apply(write, analyzer).withoutWrapping();
            if (!Consumption.streams(write.schema(), analyzer.named()).isEmpty()
                    || !execution
                            .settings()
                            .get(QuerySettings.DEDUPLICATION_TOKEN)
                            .isEmpty()) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        "An INSERT into an Iceberg table can neither consume a stream nor take a deduplication token. For exactly once, use REFRESH .. APPEND INCREMENTAL");
            }
            IcebergWriter writer =
                    new IcebergWriter(write, table, write.lakes().of(table), analyzer, rows.complete(table, analyzer));
            writer.commit();
            execution.activity().wrote(writer.rows());
        }
    }
}
