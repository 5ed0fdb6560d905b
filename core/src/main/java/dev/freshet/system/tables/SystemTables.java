package dev.freshet.system.tables;

import dev.freshet.access.Accounts;
import dev.freshet.advice.Advisor;
import dev.freshet.advice.UnreadViews;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.context.Cluster;
import dev.freshet.monitor.Monitor;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.query.Queries;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.memory.MemoryBudget;
import dev.freshet.stream.Streams;
import dev.freshet.system.Activities;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.system.SystemRights;
import dev.freshet.system.Visibility;
import dev.freshet.type.Types;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.RefreshLog;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.managed.ViewReader;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Declares the built-in system tables: for each its name, who may see which of its rows, and what makes them. */
public final class SystemTables {
    private static final Visibility OF_VIEWS = Visibility.ofStates("view");

    private SystemTables() {}

    public static void addTo(
            SystemCatalog catalog,
            Queries queries,
            Background background,
            Monitor monitor,
            Activities activities,
            Advisor advisor,
            UnreadViews unread) {
        AdviceTable.addTo(catalog, advisor, unread);
        addFeatures(catalog);
        addDefinitions(catalog, queries.compiler());
        addAccounts(catalog);
        PolicyTables.addTo(catalog);
        ElementTables.addTo(catalog);
        MachineTables.addTo(catalog, queries.store().disk(), activities);
        ClusterTables.addTo(catalog, queries.store().part(Cluster.class));
        catalog.add(
                "materialized_views",
                OF_VIEWS,
                read -> new ViewStatusTable(read.snapshot(), queries.compiler(), background).plan());
        catalog.add(
                "view_refreshes",
                OF_VIEWS,
                read -> ViewRefreshesTable.plan(
                        read.state(), background.refreshable().statuses()));
        catalog.add(
                "arrangements",
                Visibility.ofStates("table"),
                read -> ArrangementsTable.plan(
                        queries.store().part(MemoryBudget.class), read.state().schema(), read.reader()));
        catalog.add("view_refresh_log", OF_VIEWS, read -> RefreshLog.rows(read.state()));
        catalog.add("view_watermarks", OF_VIEWS, read -> MonitorTables.watermarks(monitor.look()));
        catalog.add("mirrors", Visibility.ofStates("table"), MirrorsTable::of);
        catalog.add("view_alerts", OF_VIEWS, read -> MonitorTables.alerts(monitor.look()));
        catalog.add("view_alert_log", OF_VIEWS, read -> MonitorTables.alertLog(monitor.look()));
        catalog.add("view_lag_history", shown("view"), read -> MonitorTables.lagHistory(monitor.look()));
        catalog.add("view_events", shown("view"), read -> ActivityTables.viewEvents(queries.counters()));
        catalog.add("warnings", OF_VIEWS, read -> Warnings.visible());
        catalog.add("events", Visibility.GRANTED, read -> ActivityTables.events(queries.counters()));
        catalog.add("query_log", Visibility.GRANTED, read -> activities.queryLog());
        Place processes = new Place(Schema.SYSTEM, "processes");
        catalog.add(
                "processes",
                Visibility.OPEN,
                read -> Activities.processes(
                        activities.running(read.reader(), read.reader().has(Privilege.SELECT, processes))));
    }

    private static void addFeatures(SystemCatalog catalog) {
        catalog.add(
                "functions",
                Visibility.OPEN,
                read -> FeatureTables.functions(read.state().functions().values()));
        catalog.add("data_type_families", Visibility.OPEN, read -> FeatureTables.typeFamilies());
        catalog.add("formats", Visibility.OPEN, read -> FeatureTables.formats());
        catalog.add("table_engines", Visibility.OPEN, read -> FeatureTables.tableEngines());
        catalog.add("time_zones", Visibility.OPEN, read -> FeatureTables.timeZones());
        catalog.add("settings", Visibility.OPEN, read -> FeatureTables.settings(read.settings()));
        catalog.add("one", Visibility.OPEN, read -> Rows.table("dummy UInt8", Stream.of(Rows.row(0L))));
        for (String name : List.of("numbers", "numbers_mt")) {
            catalog.add(
                    name,
                    Visibility.OPEN,
                    read -> new Plan.Numbers(new Column("number", Types.UINT64), 0, Long.MAX_VALUE, 1));
        }
    }

    private static void addDefinitions(SystemCatalog catalog, ViewCompiler compiler) {
        TableSizes sizes = new TableSizes();
        catalog.add("databases", SystemRights::onlyDatabases, read -> databases(read.state()));
        catalog.add("tables", shown("name"), read -> TablesTable.plan(read, catalog, sizes.measure(read.snapshot())));
        catalog.add(
                "columns",
                Visibility.ofDefinitions("table", Privilege.SHOW_COLUMNS),
                read -> ColumnsTable.plan(read, catalog, sizes.measure(read.snapshot())));
        catalog.add(
                "parts",
                Visibility.ofStates("table"),
                read -> PartsTable.plan(read.snapshot(), sizes.measure(read.snapshot())));
        catalog.add(
                "streams",
                shown("name"),
                read -> StreamsTable.plan(
                        new Streams(read.snapshot(), compiler, new ViewReader(read.snapshot(), Instant.EPOCH)),
                        read.schema().streams()));
        catalog.add("view_dependencies", shown("view"), read -> ActivityTables.dependencies(read.schema()));
        catalog.add("workloads", Visibility.GRANTED, read -> MonitorTables.workloads(read.state()));
    }

    private static void addAccounts(SystemCatalog catalog) {
        Visibility ofUsers = Visibility.needing(Privilege.SHOW_USERS);
        Visibility ofGrants = Visibility.needing(Privilege.SHOW_USERS, Privilege.SHOW_ROLES);
        catalog.add("users", ofUsers, read -> AccessTables.users(read.state().accounts()));
        catalog.add(
                "tokens",
                ofUsers,
                read -> AccessTables.tokens(
                        read.state().accounts().all(Accounts.Kind.USER),
                        read.snapshot().clock().instant()));
        catalog.add(
                "roles",
                Visibility.needing(Privilege.SHOW_ROLES),
                read -> AccessTables.roles(read.state().accounts()));
        catalog.add("grants", ofGrants, read -> AccessTables.grants(read.state().accounts()));
        catalog.add(
                "role_grants",
                ofGrants,
                read -> AccessTables.roleGrants(read.state().accounts()));
    }

    private static Visibility shown(String column) {
        return Visibility.ofDefinitions(column, Privilege.SHOW_TABLES);
    }

    private static Plan databases(State state) {
        return Rows.table(
                "name String, engine String, comment String",
                state.schema()
                        .listedDatabases()
                        .map(name -> Rows.row(
                                name, state.mirror(name).map(Mirror::engine).orElse("Atomic"), "")));
    }
}
