package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.external.kafka.KafkaTable;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Execution;
import dev.freshet.statement.ddl.CreateTableHandler;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;

/** What triggered and refreshable views share: a target table, their own or another. */
final class TargetViews {
    private TargetViews() {}

    /** The new view. Its inner table, if it has one, is created too. */
    static ViewDefinition define(
            Execution execution,
            Write write,
            Statement.CreateMaterializedView create,
            Plan plan,
            SortedSet<QualifiedName> named) {
        ViewDefinition view = ViewDefinition.of(
                        write.newId(),
                        create,
                        execution.environment().database(),
                        CreateViewHandler.semanticSettings(execution),
                        CreateViewHandler.definer(execution, write, create.security()),
                        CreateViewHandler.columnNames(plan, create.query()),
                        named)
                .boundTo(write.schema());
        if (view.hasInnerTable()) {
            TableDefinition inner = CreateTableHandler.build(
                    execution,
                    write,
                    new Statement.CreateTable(
                            view.target().syntax(),
                            Statement.OnExists.FAIL,
                            create.columns().isEmpty() ? CreateTableHandler.declarations(plan) : create.columns(),
                            List.of(),
                            create.layout().equals(TableLayout.NONE)
                                    ? new TableLayout(null, List.of(), null, null, List.of(), Map.of())
                                    : create.layout(),
                            null,
                            null,
                            null));
            write.change(state -> state.with(inner));
        }
        return view;
    }

    /** Whoever changes the query becomes its definer, or it would run with another's rights. */
    static ViewDefinition withQuery(
            Execution execution, Analyzer analyzer, Write write, ViewDefinition old, Query query) {
        List<String> columns = CreateViewHandler.columnNames(analyzer.query(query), query);
        ViewDefinition view = old.withQuery(
                        new ViewDefinition.StoredQuery(
                                query,
                                execution.environment().database(),
                                CreateViewHandler.semanticSettings(execution),
                                CreateViewHandler.definer(execution, write, SqlSecurity.UNSTATED)),
                        columns,
                        analyzer.named())
                .boundTo(write.schema());
        if (view.hasInnerTable()) {
            requireColumns(view, target(write.schema(), view), NO_SUCH_COLUMN_IN_TABLE);
        }
        return view;
    }

    static TableDefinition target(Schema schema, ViewDefinition view) {
        if (schema.get(view.target()) instanceof TableDefinition table) {
            KafkaTable.refuse(
                    table, "cannot be a view's target: its messages could not commit with the view's progress");
            return table;
        }
        throw new QueryException(BAD_ARGUMENTS, "The target " + view.target() + " must be a table, not a view");
    }

    static void requireColumns(ViewDefinition view, TableDefinition target, ErrorCode code) {
        for (String column : view.queryColumns()) {
            if (target.find(column).filter(ColumnDefinition::isOrdinary).isEmpty()) {
                throw new QueryException(
                        code,
                        "The query gives the column %s, which %s cannot take. Columns go to the target by name: give it one with AS"
                                .formatted(
                                        Quoting.backQuoted(column),
                                        view.hasInnerTable() ? "the view's table" : target.name()));
            }
        }
    }
}
