package dev.freshet.catalog;

import dev.freshet.access.Definer;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A view of any kind. Each kind is a record with a {@link Header} and the fields that only it has. */
public sealed interface ViewDefinition extends Definition
        permits DictionaryView, PlainView, RefreshingView, TargetView {
    /** Starts the name of the table that a view with ENGINE owns. */
    String INNER_PREFIX = ".inner_id.";

    /** What every view has. The columns are the declared ones, which may be none. */
    record Header(
            long id,
            QualifiedName name,
            StoredQuery query,
            List<ColumnDeclaration> columns,
            @Nullable String comment) {}

    /** The view that a CREATE VIEW, MATERIALIZED VIEW or DICTIONARY describes. The function completes its query. */
    static ViewDefinition of(long id, Statement create, String database, Function<Query, StoredQuery> stored) {
        if (create instanceof Statement.CreateView plain) {
            return new PlainView(new Header(
                    id,
                    QualifiedName.of(plain.name(), database),
                    stored.apply(plain.query()),
                    plain.columns(),
                    plain.comment()));
        }
        if (create instanceof Statement.CreateDictionary dictionary) {
            return new DictionaryView(
                    new Header(
                            id,
                            QualifiedName.of(dictionary.name(), database),
                            stored.apply(DictionaryView.queryOf(dictionary.dictionary())),
                            List.of(),
                            dictionary.comment()),
                    dictionary.dictionary());
        }
        Statement.CreateMaterializedView view = (Statement.CreateMaterializedView) create;
        Header header = new Header(
                id,
                QualifiedName.of(view.name(), database),
                stored.apply(view.query()),
                view.columns(),
                view.comment());
        QualifiedName to = view.target() == null ? null : QualifiedName.of(view.target(), database);
        if (view.refresh() != null) {
            return new RefreshableView(header, to, view.layout(), view.refresh().in(database), view.expectations());
        }
        return to != null || view.layout().engine() != null
                ? new TriggeredView(header, to, view.layout())
                : new ManagedView(header, view.clusterBy(), view.layout().settings());
    }

    /** The DuckDB table of one stage, counted from 0. */
    static String stageName(long id, int stage) {
        return "v" + id + "_" + stage;
    }

    Header header();

    ViewDefinition with(Header other);

    @Override
    default long id() {
        return header().id();
    }

    @Override
    default QualifiedName name() {
        return header().name();
    }

    @Override
    default @Nullable String comment() {
        return header().comment();
    }

    @Override
    default String engine() {
        return "MaterializedView";
    }

    @Override
    default ViewDefinition renamed(QualifiedName other) {
        return with(new Header(id(), other, query(), columns(), comment()));
    }

    default ViewDefinition withQuery(StoredQuery other) {
        return with(new Header(id(), name(), other, columns(), comment()));
    }

    default StoredQuery query() {
        return header().query();
    }

    default List<ColumnDeclaration> columns() {
        return header().columns();
    }

    /** The view's columns as declared, or else as the query names them. */
    default List<String> columnNames() {
        return columns().isEmpty()
                ? query().columns()
                : columns().stream().map(ColumnDeclaration::name).toList();
    }

    /** The tables and views that the query names. */
    default SortedSet<QualifiedName> sources() {
        return query().sources();
    }

    /** The tables and views from which a read of this view gets its rows. */
    default Set<QualifiedName> reads() {
        return sources();
    }

    /** The table of a TO clause. */
    default @Nullable QualifiedName to() {
        return null;
    }

    /** The table that comes and goes with the view, if it has one. */
    default Optional<QualifiedName> innerTable() {
        return Optional.empty();
    }

    /** The views after whose runs this one's are due. */
    default List<QualifiedName> dependencies() {
        return List.of();
    }

    /** The SQL SECURITY clause of its CREATE, which leaves the default unsaid. */
    default SqlSecurity security() {
        return query().definer().equals(Definer.DEFAULT)
                ? SqlSecurity.UNSTATED
                : query().definer().syntax();
    }

    /**
     * Whether the query can see the column. One that was added later must not enter a {@code *} or shadow a name.
     * A column keeps its name when it is retyped, and its id, which is older than the view's, when it is renamed.
     */
    default boolean sees(TableDefinition table, ColumnDefinition column) {
        List<String> known = query().knownColumns().get(table.id());
        return known == null || known.contains(column.name()) || column.id() < id();
    }
}
