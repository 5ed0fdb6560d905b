package dev.freshet.context;

import java.time.Duration;
import java.util.stream.Stream;

/** The settings of a table, of a managed view and of the whole database. */
public final class ObjectSettings {
    public static final SettingGroup TABLE = new SettingGroup("table", "table-settings.tsv");
    public static final Setting<Duration> CHANGE_RETENTION = TABLE.add(
            Setting.seconds("change_retention", 86_400, "Seconds for which removed rows are kept for a lagging view."));
    public static final Setting<Boolean> ALLOW_NULLABLE_KEY =
            TABLE.add(Setting.flag("allow_nullable_key", false, "The sorting and partition keys may be Nullable."));

    public static final Setting<Long> DEDUPLICATION_WINDOW = TABLE.add(Setting.count(
            "non_replicated_deduplication_window",
            0,
            "How many inserted blocks are remembered, so that a retry is dropped."));
    public static final Setting<Long> REPLICATED_WINDOW =
            TABLE.add(Setting.count("replicated_deduplication_window", 10_000, "The same for a Replicated table."));
    public static final Setting<Duration> REPLICATED_WINDOW_TIME = TABLE.add(Setting.seconds(
            "replicated_deduplication_window_seconds",
            3600,
            "Seconds by which a remembered block may be older than a Replicated table's newest."));
    public static final Setting<Duration> TTL_PAUSE = TABLE.add(
            Setting.seconds("merge_with_ttl_timeout", 14_400, "Seconds between background removals of expired rows."));
    public static final Setting<Boolean> ALLOW_DIMENSIONS = TABLE.add(Setting.flag(
            "allow_dimensions_outside_sorting_key",
            false,
            "An AggregatingMergeTree may have plain columns outside its keys."));
    public static final Setting<Boolean> ALLOW_CLEANUP = TABLE.add(Setting.flag(
            "allow_experimental_replacing_merge_with_cleanup",
            false,
            "OPTIMIZE .. CLEANUP may remove rows that mark a deletion."));

    public static final SettingGroup VIEW = new SettingGroup("view");
    public static final Setting<Duration> TARGET_LAG = VIEW.add(
            Setting.seconds("target_lag", 5, "Seconds by which a managed view's storage may trail its tables."));

    public enum Executor {
        LOCAL,
        SPARK
    }

    public static final Setting<Executor> EXECUTOR =
            VIEW.add(Setting.choice("executor", Executor.LOCAL, "What refreshes a managed view."));

    static {
        Stream.of(
                        CHANGE_RETENTION,
                        QuerySettings.SPARK_REMOTE,
                        ScheduleSettings.WORKLOAD_NAME,
                        ScheduleSettings.WATERMARK_COLUMN,
                        ScheduleSettings.MAX_STALENESS,
                        ScheduleSettings.MAX_STALL)
                .forEach(setting -> VIEW.add(setting));
    }

    public static final SettingGroup DATABASE = new SettingGroup("database");
    public static final Setting<Long> MAX_MEMORY = DATABASE.add(Setting.count(
            "max_server_memory_usage",
            0,
            "Bytes that queries, caches and Java's heap share; 0 is 80% of the memory of the machine or container."));
    public static final Setting<Long> MAX_VIEW_MEMORY = DATABASE.add(
            Setting.count(
                    "max_view_memory_usage",
                    0,
                    "Bytes that views and their indexes may hold in memory; 0 turns the memory engine off. Unset, it is a quarter of the server's limit."));
    public static final Setting<String> USER_FILES = DATABASE.add(
            Setting.text("user_files_path", "", "The folder to which file() is confined; empty allows any path."));

    public static final Setting<String> ALLOWED_HOSTS = DATABASE.add(
            Setting.text(
                    "allowed_hosts",
                    "*",
                    "The hosts that statements may make the server reach, with commas between them. * is any but link-local addresses."));
    public static final Setting<Long> ACCEPT_LOST_COMMITS = DATABASE.add(Setting.count(
            "accept_lost_commits",
            0,
            "Opens a database whose files lack its last commits. The value is the number that the refusal gives."));

    public static final Setting<Duration> UNDROP_TIME = DATABASE.add(Setting.seconds(
        "database_atomic_delay_before_drop_table_sec", 480, "Seconds for which UNDROP TABLE can bring a table back."));
    public static final Setting<Long> MAX_CONCURRENT_QUERIES =
            DATABASE.add(Setting.count("max_concurrent_queries", 0, "Statements that may run at once; 0 is no limit."));
    public static final Setting<Long> MAX_SUBSCRIPTIONS = DATABASE.add(
            Setting.count("max_subscriptions", 2000, "Subscriptions that may be open at once, up to 10,000."));
    public static final Setting<Long> MAX_SUBSCRIPTION_MEMORY = DATABASE.add(Setting.count(
            "max_subscription_memory_usage",
            100_000_000,
            "Bytes that the results of all subscribed queries may hold."));
    public static final Setting<Duration> MAX_STATEMENT_TIME = DATABASE.add(Setting.seconds(
            "max_statement_time",
            0,
            "Seconds after which any statement fails, whatever its max_execution_time; 0 is no limit."));
    public static final Setting<Long> MAX_FAILED_LOGINS = DATABASE.add(Setting.count(
            "max_failed_logins",
            100,
            "Different wrong passwords that one address may try in a minute; 0 is no limit."));

    public static final Setting<String> CLUSTERS = DATABASE.add(Setting.text(
            "clusters",
            "default",
            "The names, with commas between them, of the clusters that consist of this server."));
    public static final Setting<String> MACROS = DATABASE.add(Setting.text(
            "macros",
            "cluster=default,shard=1,replica=1",
            "What stands for {name} in a cluster's name and in a Replicated table's path."));

    public static final Setting<Boolean> ALLOW_DIMENSIONS_BY_DEFAULT = DATABASE.add(
            Setting.flag(
                    ALLOW_DIMENSIONS.name(),
                    false,
                    "Gives each new AggregatingMergeTree this setting, for schemas that were written before ClickHouse had it."));

    private ObjectSettings() {}
}
