package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ExternalEngines;
import dev.freshet.analyze.MergedTables;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableKind;
import dev.freshet.catalog.TableKinds;
import dev.freshet.connector.ExternalKind;
import dev.freshet.context.Cluster;
import dev.freshet.context.TableDefaults;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.format.read.InputRows;
import dev.freshet.mirror.MirroredTables;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Consumption;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.view.triggered.InsertCascade;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** CREATE TABLE, with columns, like another table, or from a query. */
public record CreateTableHandler(Caller caller, QueryPlanner planner, Creation creation) {

    public void run(Statement.CreateTable create) {
        Consumption consumption = new Consumption(planner);
        consumption.run(() -> creation.run(
                create.name(),
                create.onExists(),
                consumption::locks,
                write -> {
                    consumption.prepare(write);
                    return build(write, create, read -> consumption.consume(write, read));
                },
                (write, created) -> {}));
    }

    /** Makes the table and fills it. The action is told what its query reads, before that is run. */
    public TableDefinition build(Write write, Statement.CreateTable create, Consumer<Set<QualifiedName>> onRead) {
        Analyzer analyzer = planner.analyzer(write);
        Plan selected = create.query() == null ? null : analyzer.query(create.query());
        Plan rows = create.contents() == Statement.Contents.EMPTY ? null : selected;
        if (create.layout().engine() != null
                && TableKinds.ofEngine(create.layout().engine().name()).rows() != TableKind.Rows.LOCAL) {
            List<StreamDefinition> streams = write.schema().streamsAmong(analyzer.named());
            if (!streams.isEmpty()) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        "The stream " + streams.get(0).name() + " cannot be consumed into another system");
            }
        }
        onRead.accept(rows == null ? Set.of() : analyzer.named());
        ClusterEngines cluster = new ClusterEngines(write.store().part(Cluster.class));
        List<ColumnDeclaration> columns = create.columns();
        List<TableElement> elements = create.elements();
        TableLayout layout = create.layout();
        if (create.like() != null && caller.get(write.schema(), create.like()) instanceof TableDefinition model) {
            if (model.isExternal() && layout.engine() == null) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        create.like().position(),
                        "A table like the %s table %s needs an ENGINE of its own"
                                .formatted(model.engine(), model.name()));
            }
            columns =
                    model.columns().stream().map(ColumnDefinition::declaration).toList();
            elements = model.elements();
            layout = layout.equals(TableLayout.NONE) ? model.layout() : layout;
        } else if (create.like() != null) {
            columns = declarations(planner.describer(write).relation(new From.Table(create.like())));
        } else if (columns.isEmpty() && selected != null) {
            columns = declarations(selected);
        }
        Expr.Call engine = layout.engine();
        if (engine != null
                && (TableEngine.namesTables(engine.name())
                        || (create.like() != null && !engine.name().endsWith("MergeTree")))) {
            // TTLs, indexes and projections are for a MergeTree, such as the model or the tables behind this one.
            columns = columns.stream().map(column -> column.withTtl(null)).toList();
            elements = elements.stream()
                    .filter(TableElement.Constraint.class::isInstance)
                    .toList();
        }
        if (engine != null && TableEngine.namesTables(engine.name())) {
            layout = layout.withEngine(cluster.settle(engine, analyzer));

            List<String> words = TableEngine.of(requireNonNull(layout.engine())).arguments();
            if (columns.isEmpty() && engine.name().equals(TableEngine.MERGE)) {
                columns = declarations(Plans.constants(
                        MergedTables.matching(planner.describer(write), words.get(0), words.get(1))
                                .fields(),
                        List.of()));
            } else if (columns.isEmpty()) {
                columns = declarations(planner.describer(write)
                        .relation(new QualifiedName(words.get(words.size() - 2), words.get(words.size() - 1))));
            }
        }
        if (engine != null) {
            layout = layout.withSettings(
                    write.store().part(TableDefaults.class).complete(engine.name(), layout.settings()));
        }
        TableDefinition table = new TableDefinition(
                write.newId(),
                caller.qualifyNew(create.name()),
                TableChecks.typed(columns, analyzer.inDatabaseOf(caller.qualifyNew(create.name()))).stream()
                        .map(column -> new ColumnDefinition(write.newId(), column))
                        .toList(),
                elements,
                withEngine(layout, analyzer),
                create.comment());
        if (!table.isRemote()) {
            TableChecks.check(table, analyzer);
            TableChecks.defineTtl(caller, planner.describer(write), write, table);
        }
        if (table.isExternal()) {
            return ExternalKind.of(table)
                    .create(write, table, analyzer, rows, create.onExists() == Statement.OnExists.SKIP);
        }
        cluster.requireOnlyReplica(write.schema(), table);
        ClusterEngines.requireLocalRights(write.schema(), table, planner.describer(write));
        TableWriter.create(write, table);
        if (create.contents() == Statement.Contents.CLONED) {
            TableDefinition model = caller.table(write.schema(), requireNonNull(create.like()));
            model.requireOwnRows();
            MirroredTables.requireCurrent(write.state(), model, caller.authority());
            table.requireOwnRows();
            Plan.Scan scan = model.scan();
            Map<String, Expression> values = new LinkedHashMap<>();
            scan.columns().stream()
                    .limit(model.storedColumns().size())
                    .forEach(column -> values.put(column.name(), column));
            Plan oldestFirst =
                    Plans.sort(scan, List.of(HiddenColumn.BLOCK_NUMBER.in(scan), HiddenColumn.BLOCK_OFFSET.in(scan)));
            new InsertCascade(write, analyzer, caller.settings())
                    .fill(table, new InputRows(oldestFirst, values, Map.of()));
        }
        if (rows != null) {
            table.requireOwnRows();
            // The rows go to the new table alone: views on one that it replaces are not fired.
            new InsertCascade(write, analyzer, caller.settings())
                    .fill(table, InputRows.byPosition(rows, table.ordinaryFields()));
        }
        return table;
    }

    public static List<ColumnDeclaration> declarations(Plan plan) {
        return plan.columns().stream()
                .map(column -> new ColumnDeclaration(
                        column.name(), column.type(), ColumnDeclaration.Kind.PLAIN, null, null, null, Position.NONE))
                .toList();
    }

    private static TableLayout withEngine(TableLayout layout, Analyzer analyzer) {
        Expr.Call engine = ExternalEngines.settle(
                Objects.requireNonNullElse(layout.engine(), new Expr.Call("MergeTree", List.of(), Position.NONE)),
                analyzer);
        boolean unordered = layout.orderBy() == null
                && layout.primaryKey() == null
                && engine.name().endsWith("MergeTree");
        return layout.withEngine(engine).withKeys(unordered ? List.of() : layout.orderBy(), layout.primaryKey());
    }
}
