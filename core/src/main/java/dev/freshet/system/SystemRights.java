package dev.freshet.system;

import dev.freshet.access.Authority;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.tables.SystemTables;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who sees what of the system tables. A table that is not listed here needs SELECT on it. */
public record SystemRights(Snapshot snapshot, Authority authority) {
    /** They hold nothing of users', or have only the reader's own rows to begin with. */
    private static final Set<String> OPEN = Set.of(
            "data_type_families",
            "formats",
            "functions",
            "numbers",
            "one",
            "processes",
            "settings",
            "table_engines",
            "time_zones");

    private static final Map<String, Privilege> OF_ACCOUNTS = Map.of(
            "users",
            Privilege.SHOW_USERS,
            "tokens",
            Privilege.SHOW_USERS,
            "roles",
            Privilege.SHOW_ROLES,
            "grants",
            Privilege.SHOW_ACCESS,
            "role_grants",
            Privilege.SHOW_ACCESS);

    /** They describe the objects that their column of this name names. */
    private static final Map<String, String> DEFINITIONS = Map.of(
            "tables",
            "name",
            "streams",
            "name",
            "columns",
            "table",
            "iceberg_history",
            "table",
            "view_dependencies",
            "view",
            "view_events",
            "view",
            "view_lag_history",
            "view");

    /** The same, but they may show values too: in a partition's name, a watermark or an error. */
    private static final Map<String, String> STATES = Map.of(
            "kafka_consumers",
            "table",
            "dead_letter_queue",
            "table",
            "parts",
            "table",
            "materialized_views",
            "view",
            "view_refreshes",
            "view",
            "view_refresh_log",
            "view",
            "view_watermarks",
            "view",
            "view_alerts",
            "view",
            "view_alert_log",
            "view",
            "warnings",
            "view");

    private static final Set<String> MAY_QUOTE_ERRORS = Set.of("exception", "last_error", "reason", "message");

    public static boolean showsDatabase(Authority authority, String database) {
        return database.equals(Schema.SYSTEM) || authority.has(Privilege.SHOW_DATABASES, new Place(database, null));
    }

    public Plan restrict(String table, Plan rows) {
        Place place = new Place(Schema.SYSTEM, table);
        if (authority.hasAll() || OPEN.contains(table)) {
            return rows;
        }
        if (table.equals("databases")) {
            Stream<String> names = Stream.concat(snapshot.schema().databases().stream(), Stream.of(Schema.SYSTEM));
            return only(
                    rows,
                    List.of("name"),
                    names.filter(name -> showsDatabase(authority, name)).map(name -> SystemTables.row(name)));
        }
        Privilege show = table.equals("columns") ? Privilege.SHOW_COLUMNS : Privilege.SHOW_TABLES;
        if (DEFINITIONS.containsKey(table)) {
            return onlyObjects(rows, DEFINITIONS.get(table), object -> authority.has(show, object));
        }
        if (STATES.containsKey(table)) {
            boolean monitors = authority.has(Privilege.SELECT, place);
            return onlyObjects(
                    STATES.get(table).equals("view") ? withoutErrorTexts(rows) : rows,
                    STATES.get(table),
                    object -> authority.has(monitors ? show : Privilege.SELECT, object));
        }
        if (OF_ACCOUNTS.containsKey(table)) {
            authority.require(OF_ACCOUNTS.get(table), Place.EVERYWHERE);
        } else {
            authority.require(Privilege.SELECT, place);
        }
        return rows;
    }

    /** A view's row can also quote the error of a view that it waits for. */
    private Plan withoutErrorTexts(Plan rows) {
        Schema schema = snapshot.schema();
        List<List<@Nullable Object>> open = schema.definitions().stream()
                .filter(each -> each instanceof ViewDefinition view
                        && ViewErrors.areShownTo(authority, schema, view)
                        && (view.refresh() == null
                                || view.dependencies().stream()
                                        .allMatch(other ->
                                                !(schema.find(other).orElse(null) instanceof ViewDefinition parent)
                                                        || ViewErrors.areShownTo(authority, schema, parent))))
                .map(each ->
                        SystemTables.row(each.name().database(), each.name().table()))
                .toList();
        Plan keys =
                Plans.constants(List.of(new Field("database", Types.STRING), new Field("view", Types.STRING)), open);
        List<Column> own = List.of(column(rows, "database"), column(rows, "view"));
        Map<Column, Expression> outputs = Plans.identity(rows.columns());
        outputs.replaceAll((column, value) -> MAY_QUOTE_ERRORS.contains(column.name())
                ? Expressions.call(
                        "replaceRegexpOne",
                        value,
                        Expressions.literal(ViewErrors.TEXT),
                        Expressions.literal(ViewErrors.HIDDEN + ". (\\1)"))
                : value);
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

    private Plan onlyObjects(Plan rows, String column, Predicate<Place> isShown) {
        Stream<List<@Nullable Object>> own =
                SystemTables.NAMES.stream().map(name -> SystemTables.row(Schema.SYSTEM, name));
        return only(
                rows,
                List.of("database", column),
                Stream.concat(
                        own,
                        snapshot.schema().definitions().stream()
                                .map(Definition::name)
                                .filter(name -> isShown.test(name.place()))
                                .map(name -> SystemTables.row(name.database(), name.table()))));
    }

    /** Evaluated at once, or the engine might run the reader's conditions first, and quote a hidden row in an error. */
    private Plan only(Plan rows, List<String> columns, Stream<List<@Nullable Object>> shown) {
        Plan keys = Plans.constants(
                columns.stream().map(name -> new Field(name, Types.STRING)).toList(), shown.toList());
        List<Column> own = columns.stream().map(name -> column(rows, name)).toList();
        return snapshot.transaction().materialize(Plans.matching(Plan.Join.Kind.SEMI, rows, own, keys, keys.columns()));
    }
}
