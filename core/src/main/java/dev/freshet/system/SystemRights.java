package dev.freshet.system;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.catalog.ViewRights;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Narrows the rows of one system table to those that one reader may see. */
public record SystemRights(Snapshot snapshot, Authority authority, String table, Set<String> systemTables) {
    private static final Set<String> MAY_QUOTE_ERRORS = Set.of("exception", "last_error", "reason", "message");

    private static final Set<String> COUNT_SOURCE_ROWS = Set.of("read_rows", "total_rows", "pending_rows");

    public static boolean showsDatabase(Authority authority, String database) {
        return database.equals(Schema.SYSTEM) || authority.has(Privilege.SHOW_DATABASES, new Place(database, null));
    }

    Place place() {
        return new Place(Schema.SYSTEM, table);
    }

    public Plan onlyDatabases(Plan rows) {
        Stream<String> names = snapshot.schema().listedDatabases();
        return only(
                rows,
                List.of("name"),
                names.filter(name -> showsDatabase(authority, name)).map(name -> Rows.row(name)));
    }

    /** Hides the errors and the counts that tell of rows under a view. */
    Plan withoutSecretsOfSources(Plan rows) {
        Plan withoutErrors = masked(
                rows,
                this::showsErrors,
                MAY_QUOTE_ERRORS,
                column -> Expressions.call(
                        "replaceRegexpOne",
                        column,
                        Expressions.literal(ViewErrors.TEXT),
                        Expressions.literal(ViewErrors.HIDDEN + ". (\\1)")));
        return masked(
                withoutErrors, this::showsCounts, COUNT_SOURCE_ROWS, column -> Expressions.defaultOf(column.type()));
    }

    /** A view's row can also quote the error of a view that it waits for. */
    private boolean showsErrors(ViewDefinition view) {
        Schema schema = snapshot.schema();
        return ViewErrors.areShownTo(authority, schema, view)
                && view.dependencies().stream()
                        .allMatch(other -> !(schema.find(other).orElse(null) instanceof ViewDefinition parent)
                                || ViewErrors.areShownTo(authority, schema, parent));
    }

    /** They are for whoever may learn the size of each source, such as a user for monitoring who may read none. */
    private boolean showsCounts(ViewDefinition view) {
        ViewRights rights = new ViewRights(snapshot.schema());
        return authority.hasAll()
                || snapshot.schema().underQuery(view).stream()
                        .allMatch(each -> each.hasKnownSources()
                                && !rights.hidesRows(authority, each.name())
                                && (each.name().table().startsWith(ViewDefinition.INNER_PREFIX)
                                        || authority.has(
                                                Privilege.SHOW_TABLES,
                                                each.name().place())));
    }

    /** Replaces the values of the named columns, except in the rows of open views. */
    private Plan masked(
            Plan rows, Predicate<ViewDefinition> isOpen, Set<String> names, Function<Column, Expression> mask) {
        if (rows.columns().stream().noneMatch(column -> names.contains(column.name()))) {
            return rows;
        }
        List<List<@Nullable Object>> open = snapshot.schema().all(ViewDefinition.class).stream()
                .filter(isOpen)
                .map(each -> Rows.row(each.name().database(), each.name().table()))
                .toList();
        Plan keys =
                Plans.constants(List.of(new Field("database", Types.STRING), new Field("view", Types.STRING)), open);
        List<Column> own = List.of(column(rows, "database"), column(rows, "view"));
        Map<Column, Expression> outputs = Plans.identity(rows.columns());
        outputs.replaceAll((column, value) -> names.contains(column.name()) ? mask.apply(column) : value);
        return Plans.union(
                rows.columns(),
                List.of(
                        Plans.matching(Plan.Join.Kind.SEMI, rows, own, keys, keys.columns()),
                        Plans.project(Plans.matching(Plan.Join.Kind.ANTI, rows, own, keys, keys.columns()), outputs)));
    }

    private static Column column(Plan rows, String name) {
        return rows.columns().stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    Plan onlyObjects(Plan rows, String column, Privilege privilege) {
        return onlyObjects(rows, column, name -> authority.has(privilege, name.place()));
    }

    /** For rows that may hold values, which no grant shows to a reader whom a row policy limits. */
    Plan onlyUnfiltered(Plan rows, String column, Privilege privilege) {
        ViewRights rights = new ViewRights(snapshot.schema());
        return onlyObjects(
                rows, column, name -> authority.has(privilege, name.place()) && !rights.hidesRows(authority, name));
    }

    private Plan onlyObjects(Plan rows, String column, Predicate<QualifiedName> isShown) {
        Stream<List<@Nullable Object>> own = systemTables.stream().map(name -> Rows.row(Schema.SYSTEM, name));
        return only(
                rows,
                List.of("database", column),
                Stream.concat(
                        own,
                        snapshot.schema().definitions().stream()
                                .map(Definition::name)
                                .filter(isShown)
                                .map(name -> Rows.row(name.shownDatabase(), name.table()))));
    }

    /** Evaluated at once, or the engine might run the reader's conditions first, and quote a hidden row in an error. */
    private Plan only(Plan rows, List<String> columns, Stream<List<@Nullable Object>> shown) {
        Plan keys = Plans.constants(
                columns.stream().map(name -> new Field(name, Types.STRING)).toList(), shown.toList());
        List<Column> own = columns.stream().map(name -> column(rows, name)).toList();
        return snapshot.transaction().materialize(Plans.matching(Plan.Join.Kind.SEMI, rows, own, keys, keys.columns()));
    }
}
