package dev.freshet.statement.query;

import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.connector.RemoteKind;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemRights;
import dev.freshet.system.tables.ColumnsTable;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW, DESCRIBE and EXISTS. */
public record ShowHandler(Caller caller, QueryPlanner planner, Reply reply) {

    public void list(Statement.Show show) {
        try (Snapshot snapshot = caller.read()) {
            Schema schema = snapshot.schema();
            String database = Objects.requireNonNullElse(show.database(), caller.database());
            schema.requireDatabase(database);
            List<Definition> inDatabase = schema.listed(caller.authority()).stream()
                    .filter(each -> each.name().database().equals(database) && caller.shows(each.name()))
                    .toList();
            Stream<List<@Nullable Object>> tables = database.equals(Schema.SYSTEM)
                    ? planner.queries().systemTables().names().stream().map(name -> Rows.row(name, "System"))
                    : inDatabase.stream().map(each -> Rows.row(each.name().table(), each.engine()));
            Plan plan = switch (show.listing()) {
                case DATABASES ->
                    Rows.lines(
                            "name",
                            schema.listedDatabases()
                                    .filter(name -> SystemRights.showsDatabase(caller.authority(), name)));
                case TABLES -> Rows.table("name String", tables.map(row -> row.subList(0, 1)));
                case FULL_TABLES -> Rows.table("name String, engine String", tables);
                case DICTIONARIES ->
                    Rows.lines(
                            "name",
                            inDatabase.stream()
                                    .filter(DictionaryView.class::isInstance)
                                    .map(each -> each.name().table()));
                case MATERIALIZED_VIEWS ->
                    Rows.lines(
                            "name",
                            inDatabase.stream()
                                    .filter(each -> each instanceof RefreshingView || each instanceof TargetView)
                                    .map(each -> each.name().table()));
            };
            plan = passingPolicies(snapshot, plan, show.listing(), database);
            if (show.filter() != null) {
                plan = Plans.filter(
                        plan, planner.analyzer(snapshot).condition(show.filter(), Scope.of(plan.columns())));
            }
            reply.emit(snapshot, Plans.sort(plan, plan.columns()));
        }
    }

    /** As in ClickHouse, a policy on the system table that lists these names narrows the list too. */
    private Plan passingPolicies(Snapshot snapshot, Plan names, Statement.Listing listing, String database) {
        String table = switch (listing) {
            case DATABASES -> "databases";
            case DICTIONARIES -> "dictionaries";
            case TABLES, FULL_TABLES, MATERIALIZED_VIEWS -> "tables";
        };
        if (caller.authority().filters(new Place(Schema.SYSTEM, table)).isEmpty()) {
            return names;
        }
        String where = listing == Statement.Listing.DATABASES ? "" : " WHERE database = " + Quoting.string(database);
        Plan shown = planner.analyzer(snapshot).query(Parser.query("SELECT name FROM system." + table + where));
        return Plans.matching(Plan.Join.Kind.SEMI, names, names.columns().subList(0, 1), shown, shown.columns());
    }

    public void create(Statement.ShowCreate show) {
        single(
                "statement String",
                schema -> SqlText.of(caller.get(schema, show.name()).syntax()));
    }

    public void createDatabase(Statement.ShowCreateDatabase show) {
        single("statement String", schema -> {
            schema.requireDatabase(show.name());
            return SqlText.of(planner.queries()
                    .store()
                    .state()
                    .mirror(show.name())
                    .<Statement>map(Mirror::syntax)
                    .orElseGet(() -> new Statement.CreateDatabase(show.name(), false)));
        });
    }

    public void exists(Statement.Exists exists) {
        QualifiedName name = caller.qualify(exists.name());
        boolean system = planner.queries().systemTables().has(name);
        single("result UInt8", schema -> Rows.flag(system || schema.find(name).isPresent()));
    }

    public void existsDatabase(Statement.ExistsDatabase exists) {
        single("result UInt8", schema -> Rows.flag(schema.hasDatabase(exists.name())));
    }

    private void single(String structure, Function<Schema, Object> value) {
        try (Snapshot snapshot = caller.read()) {
            reply.emit(snapshot, Rows.table(structure, Stream.of(Rows.row(value.apply(snapshot.schema())))));
        }
    }

    public void describe(Statement.Describe describe) {
        try (Snapshot snapshot = caller.read()) {
            Optional<Definition> named = describe.subject() instanceof From.Table table
                    ? snapshot.schema().find(caller.qualify(table.name()))
                    : Optional.empty();
            Stream<List<String>> rows = named.orElse(null) instanceof TableDefinition table
                    ? RemoteKind.current(snapshot, table).columns().stream().map(ColumnsTable::describe)
                    : Plans.fields(
                                    named.isPresent()
                                            ? planner.describeView(snapshot, describe.subject())
                                            : planner.describer(snapshot).relation(describe.subject()))
                            .stream()
                            .map(ColumnsTable::describe);
            reply.emit(
                    snapshot,
                    Rows.table(
                            "name String, type String, default_type String, default_expression String, comment String, codec_expression String, ttl_expression String",
                            rows.map(row -> Rows.row(row.toArray()))));
        }
    }
}
