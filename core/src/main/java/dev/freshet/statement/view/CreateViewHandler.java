package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;

import dev.freshet.access.Accounts;
import dev.freshet.access.Definer;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Execution;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** CREATE VIEW and CREATE MATERIALIZED VIEW. A managed view stores nothing at first: it reads Live until it is built. */
public final class CreateViewHandler {
    private CreateViewHandler() {}

    public static void plain(Execution execution, Statement.CreateView create) {
        create(
                execution,
                create,
                create.name(),
                create.onExists(),
                create.security(),
                create.query(),
                create.columns());
    }

    public static void materialized(Execution execution, Statement.CreateMaterializedView create) {
        if (create.refresh() != null) {
            RefreshableViewHandler.create(execution, create);
            return;
        }
        TableLayout layout = create.layout();
        if (create.target() != null || layout.engine() != null) {
            TriggeredViewHandler.create(execution, create);
            return;
        }
        if (layout.orderBy() != null
                || layout.primaryKey() != null
                || layout.partitionBy() != null
                || !layout.ttl().isEmpty()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    create.name().position(),
                    "ORDER BY, PARTITION BY and TTL need an ENGINE. A managed view is ordered with CLUSTER BY");
        }
        ObjectSettings.VIEW.of(layout.settings());
        create(
                execution,
                create,
                create.name(),
                create.onExists(),
                create.security(),
                create.query(),
                create.columns());
    }

    private static void create(
            Execution execution,
            Statement create,
            Name name,
            Statement.OnExists onExists,
            SqlSecurity security,
            Query query,
            List<ColumnDeclaration> declared) {
        QualifiedName qualified = execution.qualify(name);
        Creation.run(
                execution,
                name,
                onExists,
                schema -> List.of(),
                write -> {
                    Analyzer analyzer = create instanceof Statement.CreateView
                            ? execution.describer(write).withSampleParameters()
                            : execution.describer(write);
                    List<String> columns = columnNames(analyzer.query(query), query);
                    checkNames(declared, columns.size(), name.position());
                    ViewDefinition view = ViewDefinition.of(
                                    write.newId(),
                                    create,
                                    execution.environment().database(),
                                    semanticSettings(execution),
                                    definer(execution, write, security),
                                    columns,
                                    analyzer.named())
                            .boundTo(write.schema());
                    if (view.kind() == ViewDefinition.Kind.MANAGED) {
                        write.change(state -> requireSources(state, view));
                    }
                    return AlterViewHandler.withSparkRemote(execution, view);
                },
                write -> {
                    ViewDefinition view = (ViewDefinition) write.schema().get(qualified);
                    if (view.kind() == ViewDefinition.Kind.MANAGED) {
                        new ViewRights(write.schema()).requireRun(execution.authority(), view);
                        AlterViewHandler.checkSettings(execution, write, view);
                    } else {
                        execution.describer(write).withSampleParameters().check(view);
                    }
                });
    }

    /** The user may have been dropped by the time of the commit. */
    public static Definer definer(Execution execution, Write write, SqlSecurity stated) {
        Definer definer = execution.authority().definer(stated);
        write.change(state -> {
            state.accounts().get(Accounts.Kind.USER, definer.user());
            return state;
        });
        return definer;
    }

    static List<String> columnNames(Plan plan, Query query) {
        List<String> columns = plan.columns().stream().map(Column::name).toList();
        Creation.requireDistinct(columns, query.position());
        return columns;
    }

    static Map<String, String> semanticSettings(Execution execution) {
        Map<String, String> settings = new TreeMap<>(execution.settings().changed());
        settings.keySet().retainAll(QuerySettings.SEMANTIC);
        return settings;
    }

    /** Sources are not locked, so one may have been dropped by the time of the commit. */
    private static State requireSources(State state, ViewDefinition view) {
        view.sources().stream()
                .filter(source -> !source.database().equals(Schema.SYSTEM))
                .forEach(state.schema()::get);
        return state;
    }

    private static void checkNames(List<ColumnDeclaration> declared, int count, Position position) {
        if (!declared.isEmpty() && declared.size() != count) {
            throw new QueryException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    position,
                    "The view names %d columns, but its query has %d".formatted(declared.size(), count));
        }
        Creation.requireDistinct(declared.stream().map(ColumnDeclaration::name).toList(), position);
        if (declared.stream().anyMatch(column -> column.expression() != null || column.ttl() != null)) {
            throw new QueryException(BAD_ARGUMENTS, position, "A view's columns take no default and no TTL");
        }
    }
}
