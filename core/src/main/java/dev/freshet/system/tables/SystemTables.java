package dev.freshet.system.tables;

import static java.util.stream.Collectors.joining;

import dev.freshet.access.Accounts;
import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Settings;
import dev.freshet.external.iceberg.HistoryTable;
import dev.freshet.external.kafka.DeadLetters;
import dev.freshet.external.kafka.KafkaConsumersTable;
import dev.freshet.function.Environment;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.schedule.Background;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.stream.Streams;
import dev.freshet.system.Activities;
import dev.freshet.system.SystemRights;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.RefreshLog;
import dev.freshet.view.managed.VersionedSources;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.managed.ViewReader;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables, as of one snapshot. */
public final class SystemTables {
    public static final List<String> NAMES = List.of(
            "columns",
            "data_type_families",
            "databases",
            "dead_letter_queue",
            "events",
            "formats",
            "functions",
            "grants",
            "iceberg_history",
            "kafka_consumers",
            "materialized_views",
            "numbers",
            "one",
            "parts",
            "processes",
            "query_log",
            "role_grants",
            "roles",
            "settings",
            "streams",
            "table_engines",
            "tables",
            "time_zones",
            "tokens",
            "users",
            "view_alert_log",
            "view_alerts",
            "view_dependencies",
            "view_events",
            "view_lag_history",
            "view_refresh_log",
            "view_refreshes",
            "view_watermarks",
            "warnings",
            "workloads");

    /** They never change, and learning them takes building each table once. */
    private static final Map<String, List<Field>> COLUMNS = new ConcurrentHashMap<>();

    private final Snapshot snapshot;
    private final Function<Definition, List<Field>> columnsOf;
    private final ViewCompiler compiler;
    private final Background background;
    private final Activities activities;
    private final Settings settings;

    /** @param columnsOf gives a view's columns */
    public SystemTables(
            Snapshot snapshot,
            ViewCompiler compiler,
            Background background,
            Activities activities,
            Settings settings,
            Function<Definition, List<Field>> columnsOf) {
        this.snapshot = snapshot;
        this.columnsOf = columnsOf;
        this.activities = activities;
        this.settings = settings;
        this.compiler = compiler;
        this.background = background;
    }

    /** As much of the table as the reader may see. */
    public Optional<Plan> find(String name, Authority reader) {
        return whole(name, reader).map(rows -> new SystemRights(snapshot, reader).restrict(name, rows));
    }

    private List<Field> columns(String table) {
        return COLUMNS.computeIfAbsent(
                table, name -> Plans.fields(whole(name, Authority.UNCHECKED).orElseThrow()));
    }

    private Optional<Plan> whole(String name, Authority reader) {
        Accounts accounts = snapshot.state().accounts();
        return Optional.ofNullable(
                switch (name) {
                    case "databases" -> databases();
                    case "tables" -> tables();
                    case "columns" -> ColumnsTable.plan(snapshot.schema(), columnsOf, this::columns);
                    case "functions" -> FeatureTables.functions();
                    case "data_type_families" -> FeatureTables.typeFamilies();
                    case "formats" -> FeatureTables.formats();
                    case "table_engines" -> FeatureTables.tableEngines();
                    case "time_zones" -> FeatureTables.timeZones();
                    case "settings" -> FeatureTables.settings(settings);
                    case "one" -> table("dummy UInt8", Stream.of(row(0L)));
                    case "numbers" -> new Plan.Numbers(new Column("number", Types.UINT64), 0, Long.MAX_VALUE, 1);
                    case "materialized_views" -> new ViewStatusTable(snapshot, compiler, background).plan();
                    case "streams" ->
                        StreamsTable.plan(
                                new Streams(snapshot, compiler, new ViewReader(snapshot, Instant.EPOCH)),
                                snapshot.schema().streams());
                    case "view_refreshes" ->
                        ViewRefreshesTable.plan(
                                snapshot.state(), background.schedules().statuses());
                    case "view_watermarks" ->
                        MonitorTables.watermarks(background.monitor().look());
                    case "view_alerts" ->
                        MonitorTables.alerts(background.monitor().look());
                    case "view_alert_log" ->
                        MonitorTables.alertLog(background.monitor().look());
                    case "kafka_consumers" ->
                        KafkaConsumersTable.plan(
                                background.consumers().overview(snapshot.schema()),
                                snapshot.clock().instant());
                    case "dead_letter_queue" -> DeadLetters.rows(snapshot);
                    case "workloads" -> MonitorTables.workloads(snapshot.state());
                    case "users" -> AccessTables.users(accounts);
                    case "roles" -> AccessTables.roles(accounts);
                    case "grants" -> AccessTables.grants(accounts);
                    case "role_grants" -> AccessTables.roleGrants(accounts);
                    case "tokens" ->
                        AccessTables.tokens(
                                accounts.all(Accounts.Kind.USER),
                                snapshot.clock().instant());
                    case "processes" ->
                        Activities.processes(activities.running(
                                reader, reader.has(Privilege.SELECT, new Place(Schema.SYSTEM, name))));
                    case "query_log" -> activities.queryLog();
                    case "events" -> ActivityTables.events(snapshot.counters());
                    case "view_events" -> ActivityTables.viewEvents(snapshot.counters());
                    case "view_lag_history" ->
                        MonitorTables.lagHistory(background.monitor().look());
                    case "view_dependencies" -> ActivityTables.dependencies(snapshot.schema());
                    case "iceberg_history" -> HistoryTable.plan(snapshot);
                    case "warnings" -> Warnings.visible();
                    case "parts" ->
                        PartsTable.plan(
                                snapshot,
                                new Analyzer(snapshot.schema(), Environment.INTERNAL, new VersionedSources(snapshot)));
                    case "view_refresh_log" -> RefreshLog.rows(snapshot.state());
                    default -> null;
                });
    }

    /** Rows of Java values under a structure such as {@code name String, rows UInt64}. */
    public static Plan table(String structure, Stream<List<@Nullable Object>> rows) {
        Type.Tuple tuple = (Type.Tuple) Parser.type("Tuple(" + structure + ")");
        return Plans.constants(tuple.namedFields(), rows.toList());
    }

    public static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    public static long flag(boolean value) {
        return value ? 1 : 0;
    }

    private Plan databases() {
        return table(
                "name String, engine String",
                Stream.concat(snapshot.schema().databases().stream(), Stream.of(Schema.SYSTEM))
                        .sorted()
                        .map(name -> row(name, "Atomic")));
    }

    private Plan tables() {
        Stream<List<@Nullable Object>> own =
                NAMES.stream().map(name -> row(Schema.SYSTEM, name, "System", "", "", "", null, "", "", flag(false)));
        return table(
                "database String, name String, engine String, create_table_query String, sorting_key String, partition_key String, total_rows Nullable(UInt64), comment String, primary_key String, is_temporary UInt8",
                Stream.concat(snapshot.schema().definitions().stream().map(this::tableRow), own));
    }

    private List<@Nullable Object> tableRow(Definition definition) {
        TableDefinition table = definition instanceof TableDefinition stored ? stored : null;
        Expr partition = table == null ? null : table.layout().partitionBy();
        return row(
                definition.name().database(),
                definition.name().table(),
                definition.engine(),
                SqlText.of(definition.syntax()),
                table == null ? "" : keyText(table.sortingKey()),
                partition == null ? "" : SqlText.of(partition),
                table == null || table.isExternal()
                        ? null
                        : BigInteger.valueOf(
                                snapshot.state().version(table.id()).rows()),
                Objects.requireNonNullElse(definition.comment(), ""),
                table == null ? "" : keyText(table.primaryKey()),
                flag(false));
    }

    private static String keyText(List<Expr> key) {
        return key.stream().map(SqlText::of).collect(joining(", "));
    }

    /** The seven fields of DESCRIBE: name, type, kind of default, default, comment, codec and TTL. */
    public static List<String> describe(ColumnDefinition column) {
        ColumnDeclaration declared = column.declaration();
        return List.of(
                column.name(),
                column.type().toString(),
                declared.expression() == null ? "" : declared.kind().name(),
                declared.expression() == null ? "" : SqlText.of(declared.expression()),
                Objects.requireNonNullElse(declared.comment(), ""),
                "",
                declared.ttl() == null ? "" : SqlText.of(declared.ttl()));
    }

    public static List<String> describe(Field field) {
        return List.of(field.name(), field.type().toString(), "", "", "", "", "");
    }
}
