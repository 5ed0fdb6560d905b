package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;
import static dev.freshet.error.ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH;

import dev.freshet.access.Definer;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.statement.Caller;
import dev.freshet.statement.ddl.CreateTableHandler;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** What the handlers of all kinds of view share when they define a view or change its query. */
record ViewDefinitions(Caller caller, QueryPlanner planner, Creation creation) {
    /** Gives the draft of a plain or a managed view its id and its query's meaning. */
    ViewDefinition.Header define(
            Write write, Analyzer analyzer, ViewDefinition draft, Name name, SqlSecurity security) {
        ViewDefinition.Header header =
                header(write, draft, stored(write, analyzer, draft.query().syntax(), security).query);
        List<ColumnDeclaration> declared = draft.columns();
        int count = header.query().columns().size();
        if (!declared.isEmpty() && declared.size() != count) {
            throw new QueryException(
                    NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    name.position(),
                    "The view names %d columns, but its query has %d".formatted(declared.size(), count));
        }
        ColumnDefinition.requireDistinct(
                declared.stream().map(ColumnDeclaration::name).toList(), name.position());
        if (declared.stream().anyMatch(column -> column.expression() != null || column.ttl() != null)) {
            throw new QueryException(BAD_ARGUMENTS, name.position(), "A view's columns take no default and no TTL");
        }
        return header;
    }

    /** Gives the draft of a view with a target its id and its query's meaning. Its inner table, if it has one, is created too. */
    ViewDefinition.Header define(
            Write write, Analyzer analyzer, TargetView draft, Statement.CreateMaterializedView create) {
        Analyzed analyzed = stored(write, analyzer, create.query(), create.security());
        ViewDefinition.Header header = header(write, draft, analyzed.query);
        draft.with(header).innerTable().ifPresent(name -> {
            TableLayout layout = create.layout().equals(TableLayout.NONE)
                    ? TableLayout.NONE.withKeys(List.of(), null)
                    : create.layout();
            List<ColumnDeclaration> columns =
                    create.columns().isEmpty() ? CreateTableHandler.declarations(analyzed.plan) : create.columns();
            createInner(write, name, columns, layout);
        });
        return header;
    }

    /** Gives the draft of a dictionary on another host its id, and creates its inner table, which is empty. */
    ViewDefinition.Header defineLoaded(Write write, DictionaryView draft, SqlSecurity security) {
        ViewDefinition.Header header = defineAhead(write, draft, List.of(), security);
        List<Field> fields = draft.dictionary().fields();
        // Made-up names cannot clash with those of the hidden columns.
        List<Column> columns = IntStream.range(0, fields.size())
                .mapToObj(i -> new Column("column " + i, fields.get(i).type()))
                .toList();
        createInner(
                write,
                draft.with(header).innerTable().orElseThrow(),
                CreateTableHandler.declarations(Plans.empty(columns)),
                TableLayout.NONE.withKeys(List.of(), null));
        return header;
    }

    private void createInner(Write write, QualifiedName name, List<ColumnDeclaration> columns, TableLayout layout) {
        TableDefinition inner = new CreateTableHandler(caller, planner, creation)
                .build(
                        write,
                        new Statement.CreateTable(
                                name.syntax(),
                                Statement.OnExists.FAIL,
                                columns,
                                List.of(),
                                layout,
                                null,
                                null,
                                Statement.Contents.USUAL,
                                null),
                        read -> {});
        write.change(state -> state.with(inner));
    }

    /** The header of a view whose query cannot be analyzed yet. It is analyzed at each use, as every view's is. */
    ViewDefinition.Header defineAhead(
            Write write, ViewDefinition draft, List<QualifiedName> tables, SqlSecurity security) {
        List<String> columns = draft instanceof DictionaryView dictionary ? dictionary.queryColumns() : List.of();
        return header(
                write,
                draft,
                new StoredQuery(
                        draft.query().syntax(),
                        caller.database(),
                        semanticSettings(),
                        caller.definer(write, security),
                        columns,
                        new TreeSet<>(tables),
                        Map.of()));
    }

    private Map<String, String> semanticSettings() {
        Map<String, String> settings = new TreeMap<>(caller.settings().changed());
        settings.keySet().retainAll(QuerySettings.SEMANTIC);
        return settings;
    }

    private static ViewDefinition.Header header(Write write, ViewDefinition draft, StoredQuery query) {
        return new ViewDefinition.Header(write.newId(), draft.name(), query, draft.columns(), draft.comment());
    }

    /** The view's header with another query. Whoever changes the query becomes its definer, or it would run with another's rights. */
    ViewDefinition.Header withQuery(Write write, Analyzer analyzer, TargetView old, Query query) {
        StoredQuery stored = stored(write, analyzer, query, SqlSecurity.UNSTATED).query;
        if (old.to() == null) {
            requireColumns(stored, old, target(write.schema(), old), NO_SUCH_COLUMN_IN_TABLE);
        }
        return new ViewDefinition.Header(
                old.id(), old.name(), stored, old.to() == null ? old.columns() : List.of(), old.comment());
    }

    /** The same for a managed view, whose columns get the new query's names. It keeps its definer if the caller could have named that one. */
    ViewDefinition.Header withQuery(Write write, Analyzer analyzer, ManagedView old, Query query) {
        Definer definer = old.query().definer();
        boolean mayName = (definer.user().equals(caller.authority().user().name())
                        || caller.authority().has(Privilege.SET_DEFINER, Place.EVERYWHERE))
                && (definer.security() != SqlSecurity.Kind.NONE
                        || caller.authority().has(Privilege.ALLOW_SQL_SECURITY_NONE, Place.EVERYWHERE));
        StoredQuery stored = stored(write, analyzer, query, mayName ? definer.syntax() : SqlSecurity.UNSTATED).query;
        return new ViewDefinition.Header(old.id(), old.name(), stored, List.of(), old.comment());
    }

    private record Analyzed(StoredQuery query, Plan plan) {}

    private Analyzed stored(Write write, Analyzer analyzer, Query query, SqlSecurity security) {
        Plan plan = analyzer.query(query);
        if (analyzer.named().stream().anyMatch(name -> Place.isTemporary(name.database()))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    query.position(),
                    "A view cannot read a temporary table, which goes with its session");
        }
        List<String> columns = plan.columns().stream().map(Column::name).toList();
        ColumnDefinition.requireDistinct(columns, query.position());
        return new Analyzed(
                new StoredQuery(
                        query,
                        caller.database(),
                        semanticSettings(),
                        caller.definer(write, security),
                        columns,
                        analyzer.named(),
                        StoredQuery.columnsOf(analyzer.named(), write.schema())),
                plan);
    }

    static TableDefinition target(Schema schema, TargetView view) {
        if (schema.get(view.target()) instanceof TableDefinition table) {
            table.refuseIfQueue("cannot be a view's target: its messages could not commit with the view's progress");
            if (view instanceof RefreshableView && table.forwardsTo().isPresent()) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        "A refreshable view cannot write to a Distributed table. Name its local table");
            }
            return table;
        }
        throw new QueryException(BAD_ARGUMENTS, "The target " + view.target() + " must be a table, not a view");
    }

    static void requireColumns(StoredQuery query, TargetView view, TableDefinition target, ErrorCode code) {
        for (String column : query.columns()) {
            if (target.find(column).filter(ColumnDefinition::isInsertable).isEmpty()) {
                throw new QueryException(
                        code,
                        "The query gives the column %s, which %s cannot take. Columns go to the target by name: give it one with AS"
                                .formatted(
                                        Quoting.backQuoted(column),
                                        view.to() == null ? "the view's table" : target.name()));
            }
        }
    }

    /** Fails unless the workload and the watermark column that the view's settings name exist. */
    static void checkSettings(Write write, RefreshingView view) {
        String workload = view.settings().get(ScheduleSettings.WORKLOAD_NAME);
        if (!workload.isEmpty()) {
            write.require(state -> state.workload(workload));
        }
        String column = view.settings().get(ScheduleSettings.WATERMARK_COLUMN);
        if (!column.isEmpty() && !view.columnNames().contains(column)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The watermark_column %s is not a column of %s".formatted(Quoting.backQuoted(column), view.name()));
        }
    }
}
