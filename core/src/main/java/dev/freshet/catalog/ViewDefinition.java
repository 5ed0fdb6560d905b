package dev.freshet.catalog;

import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.sql.ColumnDeclaration;
import dev.freshet.sql.Expr;
import dev.freshet.sql.Query;
import dev.freshet.sql.Statement;
import dev.freshet.sql.TableLayout;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * A plain or a materialized view.
 *
 * @param queryColumns are the names that the query gave the columns at CREATE, which pins what {@code *} stands for
 * @param sources are the tables and views that the query names
 * @param options are the view's own SETTINGS
 */
public record ViewDefinition(
        long id,
        QualifiedName name,
        Kind kind,
        StoredQuery query,
        List<ColumnDeclaration> columns,
        List<String> queryColumns,
        SortedSet<QualifiedName> sources,
        List<Expr> clusterBy,
        Map<String, String> options,
        @Nullable String comment)
        implements Definition {
    public enum Kind {
        PLAIN,
        MANAGED
    }

    /** A query with what gives it its meaning: the database of its bare names, and the settings that matter. */
    public record StoredQuery(Query syntax, String database, Map<String, String> settings) {}

    /** The view that a CREATE VIEW or CREATE MATERIALIZED VIEW describes. */
    public static ViewDefinition of(
            long id,
            Statement create,
            String database,
            Map<String, String> settings,
            List<String> queryColumns,
            SortedSet<QualifiedName> sources) {
        if (create instanceof Statement.CreateView plain) {
            return new ViewDefinition(
                    id,
                    QualifiedName.of(plain.name(), database),
                    Kind.PLAIN,
                    new StoredQuery(plain.query(), database, settings),
                    plain.columns(),
                    queryColumns,
                    sources,
                    List.of(),
                    Map.of(),
                    plain.comment());
        }
        Statement.CreateMaterializedView view = (Statement.CreateMaterializedView) create;
        return new ViewDefinition(
                id,
                QualifiedName.of(view.name(), database),
                Kind.MANAGED,
                new StoredQuery(view.query(), database, settings),
                view.columns(),
                queryColumns,
                sources,
                view.clusterBy(),
                view.layout().settings(),
                view.comment());
    }

    /** The view's columns as declared, or else as the query names them. */
    public List<String> columnNames() {
        return columns.isEmpty()
                ? queryColumns
                : columns.stream().map(ColumnDeclaration::name).toList();
    }

    public Settings settings() {
        return ObjectSettings.VIEW.of(options);
    }

    /** The DuckDB table of one stage, counted from 0. */
    public static String stageName(long id, int stage) {
        return "v" + id + "_" + stage;
    }

    @Override
    public String engine() {
        return kind == Kind.PLAIN ? "View" : "MaterializedView";
    }

    @Override
    public Statement syntax() {
        return kind == Kind.PLAIN
                ? new Statement.CreateView(name.syntax(), Statement.OnExists.FAIL, columns, query.syntax(), comment)
                : new Statement.CreateMaterializedView(
                        name.syntax(),
                        Statement.OnExists.FAIL,
                        null,
                        columns,
                        clusterBy,
                        new TableLayout(null, null, null, null, List.of(), options),
                        false,
                        query.syntax(),
                        comment);
    }

    @Override
    public ViewDefinition renamed(QualifiedName other) {
        return new ViewDefinition(id, other, kind, query, columns, queryColumns, sources, clusterBy, options, comment);
    }
}
