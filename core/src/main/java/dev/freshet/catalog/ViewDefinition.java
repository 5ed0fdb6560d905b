package dev.freshet.catalog;

import static java.util.Objects.requireNonNull;

import dev.freshet.access.Definer;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.Settings;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A plain or a materialized view.
 *
 * @param queryColumns are the names that the query gave the columns at CREATE, which pins what {@code *} stands for
 * @param sources are the tables and views that the query names
 * @param knownColumns gives, by table id, the columns that those tables had when the query was written
 * @param to is the table of a TO clause
 * @param layout is that of a triggered view's inner table. Of a managed view it holds just the settings.
 */
public record ViewDefinition(
        long id,
        QualifiedName name,
        Kind kind,
        StoredQuery query,
        List<ColumnDeclaration> columns,
        List<String> queryColumns,
        SortedSet<QualifiedName> sources,
        Map<Long, List<String>> knownColumns,
        List<Expr> clusterBy,
        @Nullable QualifiedName to,
        TableLayout layout,
        @Nullable String comment,
        @Nullable RefreshClause refresh,
        List<Expr> expectations)
        implements Definition {
    public static final String INNER_PREFIX = ".inner_id.";

    public enum Kind {
        PLAIN,
        MANAGED,
        TRIGGERED,
        REFRESHABLE
    }

    /** A query with what gives it its meaning: the database of its bare names, the settings that matter, and its rights. */
    public record StoredQuery(Query syntax, String database, Map<String, String> settings, Definer definer) {}

    /** The view that a CREATE VIEW or CREATE MATERIALIZED VIEW describes. */
    public static ViewDefinition of(
            long id,
            Statement create,
            String database,
            Map<String, String> settings,
            Definer definer,
            List<String> queryColumns,
            SortedSet<QualifiedName> sources) {
        if (create instanceof Statement.CreateView plain) {
            return new ViewDefinition(
                    id,
                    QualifiedName.of(plain.name(), database),
                    Kind.PLAIN,
                    new StoredQuery(plain.query(), database, settings, definer),
                    plain.columns(),
                    queryColumns,
                    sources,
                    Map.of(),
                    List.of(),
                    null,
                    TableLayout.NONE,
                    plain.comment(),
                    null,
                    List.of());
        }
        Statement.CreateMaterializedView view = (Statement.CreateMaterializedView) create;
        Kind kind = view.refresh() != null
                ? Kind.REFRESHABLE
                : view.target() == null && view.layout().engine() == null ? Kind.MANAGED : Kind.TRIGGERED;
        return new ViewDefinition(
                id,
                QualifiedName.of(view.name(), database),
                kind,
                new StoredQuery(view.query(), database, settings, definer),
                view.columns(),
                queryColumns,
                sources,
                Map.of(),
                view.clusterBy(),
                view.target() == null ? null : QualifiedName.of(view.target(), database),
                view.layout(),
                view.comment(),
                view.refresh() == null ? null : view.refresh().in(database),
                view.expectations());
    }

    /** The view's columns as declared, or else as the query names them. */
    public List<String> columnNames() {
        return columns.isEmpty()
                ? queryColumns
                : columns.stream().map(ColumnDeclaration::name).toList();
    }

    /** Those of a managed view, or of a REFRESH clause. */
    public Settings settings() {
        return refresh == null
                ? ObjectSettings.VIEW.of(layout.settings())
                : ScheduleSettings.REFRESH.of(refresh.settings());
    }

    public boolean runsOnSpark() {
        return kind == Kind.MANAGED
                && layout.settings().containsKey(ObjectSettings.EXECUTOR.name())
                && settings().get(ObjectSettings.EXECUTOR) == ObjectSettings.Executor.SPARK;
    }

    public boolean hasTarget() {
        return kind == Kind.TRIGGERED || kind == Kind.REFRESHABLE;
    }

    public boolean refreshesItself() {
        return kind == Kind.MANAGED || kind == Kind.REFRESHABLE;
    }

    public boolean appendsIncrementally() {
        return refresh != null && refresh.mode() == RefreshClause.Mode.APPEND_INCREMENTAL;
    }

    public RefreshClause refreshClause() {
        return requireNonNull(refresh);
    }

    public List<QualifiedName> dependencies() {
        return refreshClause().dependsOn().stream()
                .map(each -> QualifiedName.of(each, name.database()))
                .toList();
    }

    public ViewDefinition withRefresh(RefreshClause other) {
        return new ViewDefinition(
                id,
                name,
                kind,
                query,
                columns,
                queryColumns,
                sources,
                knownColumns,
                clusterBy,
                to,
                layout,
                comment,
                other,
                expectations);
    }

    /** The table that a triggered or a refreshable view writes to. */
    public QualifiedName target() {
        return to != null ? to : new QualifiedName(name.database(), INNER_PREFIX + id);
    }

    public boolean hasInnerTable() {
        return hasTarget() && to == null;
    }

    public List<Trigger> triggers() {
        return kind == Kind.TRIGGERED ? Trigger.of(query) : List.of();
    }

    /** The tables and views from which a read of this view gets its rows. */
    public Set<QualifiedName> reads() {
        return hasTarget() ? Set.of(target()) : sources;
    }

    /** The DuckDB table of one stage, counted from 0. */
    public static String stageName(long id, int stage) {
        return "v" + id + "_" + stage;
    }

    public ViewDefinition withQuery(
            StoredQuery other, List<String> otherColumns, SortedSet<QualifiedName> otherSources) {
        return new ViewDefinition(
                id,
                name,
                kind,
                other,
                hasInnerTable() ? columns : List.of(),
                otherColumns,
                otherSources,
                Map.of(),
                clusterBy,
                to,
                layout,
                comment,
                refresh,
                expectations);
    }

    /** This view, with the columns that its tables have now as all that it will see of them. */
    public ViewDefinition boundTo(Schema schema) {
        Map<Long, List<String>> known = new TreeMap<>();
        for (QualifiedName source : sources) {
            if (schema.find(source).orElse(null) instanceof TableDefinition table) {
                known.put(
                        table.id(),
                        table.columns().stream().map(ColumnDefinition::name).toList());
            }
        }
        return knowing(known);
    }

    public ViewDefinition knowing(Map<Long, List<String>> known) {
        return new ViewDefinition(
                id,
                name,
                kind,
                query,
                columns,
                queryColumns,
                sources,
                known,
                clusterBy,
                to,
                layout,
                comment,
                refresh,
                expectations);
    }

    /**
     * Whether the query can see the column. One that was added later must not enter a {@code *} or shadow a name. A column
     * keeps its name when it is retyped, and its id, which is older than the view's, when it is renamed.
     */
    public boolean sees(TableDefinition table, ColumnDefinition column) {
        List<String> known = knownColumns.get(table.id());
        return known == null || known.contains(column.name()) || column.id() < id;
    }

    /** For a managed view. */
    public ViewDefinition withStorage(List<Expr> key, Map<String, String> settings, @Nullable String otherComment) {
        return new ViewDefinition(
                id,
                name,
                kind,
                query,
                columns,
                queryColumns,
                sources,
                knownColumns,
                key,
                to,
                new TableLayout(null, null, null, null, List.of(), settings),
                otherComment,
                refresh,
                expectations);
    }

    @Override
    public String engine() {
        return kind == Kind.PLAIN ? "View" : "MaterializedView";
    }

    @Override
    public Statement syntax() {
        SqlSecurity security = refresh == null && query.definer().equals(Definer.DEFAULT)
                ? SqlSecurity.UNSTATED
                : query.definer().syntax();
        return kind == Kind.PLAIN
                ? new Statement.CreateView(
                        name.syntax(), Statement.OnExists.FAIL, columns, security, query.syntax(), comment)
                : new Statement.CreateMaterializedView(
                        name.syntax(),
                        Statement.OnExists.FAIL,
                        to == null ? null : to.syntax(),
                        columns,
                        clusterBy,
                        layout,
                        false,
                        refresh,
                        false,
                        expectations,
                        security,
                        query.syntax(),
                        comment);
    }

    @Override
    public ViewDefinition renamed(QualifiedName other) {
        return new ViewDefinition(
                id,
                other,
                kind,
                query,
                columns,
                queryColumns,
                sources,
                knownColumns,
                clusterBy,
                to,
                layout,
                comment,
                refresh,
                expectations);
    }
}
