package dev.freshet.context;

import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of a session or a statement. */
public final class QuerySettings {
    public enum ReadMode {
        AUTO,
        HYBRID,
        LIVE,
        STORED
    }

    public enum RefreshMode {
        AUTO,
        INCREMENTAL,
        FULL
    }

    public enum Deduplication {
        ENABLE,
        DISABLE
    }

    public enum Overflow {
        THROW,
        BREAK
    }

    public static final SettingGroup GROUP = new SettingGroup("query", "query-settings.tsv", "format-settings.tsv");

    public static final Setting<ReadMode> VIEW_READ_MODE =
            GROUP.add(Setting.choice("view_read_mode", ReadMode.AUTO, "How a lagging managed view is read."));
    public static final Setting<RefreshMode> VIEW_REFRESH_MODE =
            GROUP.add(Setting.choice("view_refresh_mode", RefreshMode.AUTO, "How a managed view is refreshed."));
    public static final Setting<Boolean> VIEW_REWRITE = GROUP.add(Setting.flag(
            "enable_materialized_view_rewrite", true, "A query on tables may be answered from a managed view."));
    public static final Setting<Boolean> LEAVE_SOURCE = GROUP.add(Setting.flag(
            "drop_mirror_only_locally", false, "DROP DATABASE leaves what a mirror has created on its source."));
    public static final Setting<Long> SUBSCRIBE_AFTER = GROUP.add(Setting.count(
            "subscribe_after_version",
            0,
            "The version whose rows a subscriber has, and from which it wants to resume."));
    public static final Setting<Duration> SUBSCRIBE_HEARTBEAT = GROUP.add(Setting.seconds(
            "subscribe_heartbeat",
            10,
            "Seconds without a change after which a subscriber gets a heartbeat; 0 is never."));
    public static final Setting<Boolean> INSERT_INTO_ICEBERG = GROUP.add(Setting.flag(
            "allow_insert_into_iceberg",
            false,
            "INSERT may write to an Iceberg table, and a view may be created that does."));
    public static final Setting<Boolean> INSERT_INTO_ICEBERG_FORMERLY = GROUP.add(
            Setting.flag("allow_experimental_insert_into_iceberg", false, "ClickHouse's earlier name for it."));
    public static final Setting<String> SPARK_REMOTE = GROUP.add(Setting.text(
            "spark_remote",
            "",
            "The Spark Connect server, as sc://host:port, for a new view with executor = 'spark'."));
    public static final Setting<Boolean> JOIN_USE_NULLS = GROUP.add(
            Setting.flag("join_use_nulls", false, "Outer joins pad with NULL in place of the type's default."));
    public static final Setting<Duration> MAX_EXECUTION_TIME = GROUP.add(
            Setting.seconds("max_execution_time", 0, "Seconds after which a statement fails; 0 is no limit."));
    public static final Setting<Long> MAX_RESULT_ROWS =
            GROUP.add(Setting.count("max_result_rows", 0, "Rows that a SELECT may return; 0 is no limit."));
    public static final Setting<Long> LIMIT =
            GROUP.add(Setting.count("limit", 0, "A further LIMIT on the statement's whole query; 0 is none."));
    public static final Setting<Long> OFFSET =
            GROUP.add(Setting.count("offset", 0, "A further OFFSET on the statement's whole query."));
    public static final Setting<Boolean> APPLY_NEW_TTL =
            GROUP.add(Setting.flag("materialize_ttl_after_modify", true, "MODIFY TTL applies the TTL at once."));
    public static final Setting<Overflow> RESULT_OVERFLOW = GROUP.add(
            Setting.choice("result_overflow_mode", Overflow.THROW, "Whether a longer result fails or is cut off."));

    public static final Setting<Boolean> STAR_HAS_ALIASES = GROUP.add(Setting.flag(
            "asterisk_include_alias_columns", false, "A table's ALIAS columns are part of *, after the others."));
    public static final Setting<Boolean> STAR_HAS_MATERIALIZED = GROUP.add(Setting.flag(
            "asterisk_include_materialized_columns", false, "A table's MATERIALIZED columns are part of *."));

    public static final Setting<Boolean> GROUP_BY_USE_NULLS = GROUP.add(Setting.flag(
            "group_by_use_nulls",
            false,
            "A subtotal's row has NULL for a key that is left out, in place of the type's default."));
    public static final Setting<Boolean> FINAL =
            GROUP.add(Setting.flag("final", false, "Every table with a merging engine is read as with FINAL."));
    public static final Setting<Boolean> FINAL_WITHIN_PARTITIONS = GROUP.add(Setting.flag(
            "do_not_merge_across_partitions_select_final", false, "FINAL merges each partition on its own."));
    public static final Setting<Boolean> OPTIMIZE_ON_INSERT =
            GROUP.add(Setting.flag("optimize_on_insert", true, "An inserted block is merged before it is stored."));
    public static final Setting<Boolean> REPLACE_FROM_EMPTY = GROUP.add(Setting.flag(
            "allow_replace_partition_from_empty_source",
            false,
            "REPLACE PARTITION may take a partition that has no rows."));
    public static final Setting<String> DEDUPLICATION_TOKEN =
            GROUP.add(Setting.text("insert_deduplication_token", "", "Identifies an INSERT in place of its rows."));
    public static final Setting<Boolean> INSERT_AS_EXPIRED = GROUP.add(Setting.flag(
            "insert_as_expired", false, "An INSERT's rows go only to the views that keep the table's expired rows."));
    public static final Setting<String> INSERT_AS_EXPIRED_VIEW = GROUP.add(
            Setting.text("insert_as_expired_view", "", "As insert_as_expired, but for the one view of this name."));
    public static final Setting<Boolean> INSERT_DEDUPLICATE =
            GROUP.add(Setting.flag("insert_deduplicate", true, "A table's deduplication window applies."));
    public static final Setting<Deduplication> DEDUPLICATE_INSERT = GROUP.add(
            Setting.choice("deduplicate_insert", Deduplication.ENABLE, "The newer name of insert_deduplicate."));
    public static final Setting<Boolean> DEDUPLICATE_IN_VIEWS = GROUP.add(Setting.flag(
            "deduplicate_blocks_in_dependent_materialized_views",
            true,
            "The windows of triggered views' targets apply too."));

    public static final Setting<Boolean> DIRECT_SELECT = GROUP.add(Setting.flag(
            "stream_like_engine_allow_direct_select", false, "A query may read a Kafka table's pending messages."));
    public static final Setting<Long> READONLY = GROUP.add(
            Setting.count("readonly", 0, "Above 0, nothing stored can be changed, and neither can this setting."));
    public static final Setting<Boolean> LOG_QUERIES = GROUP.add(Setting.flag(
            "log_queries", true, "A read that succeeds goes to system.query_log. Changes and failures always do."));
    public static final Setting<String> LOG_COMMENT =
            GROUP.add(Setting.text("log_comment", "", "A text that goes to system.query_log with the statement."));
    public static final Setting<Duration> TOKEN_LIFE = GROUP.add(Setting.seconds(
            "create_token_default_ttl_seconds", 1800, "Seconds for which a new token is valid; 0 is for ever."));
    public static final Setting<Long> MAX_QUERY_SIZE = GROUP.add(Setting.count(
            "max_query_size", 64 << 20, "Bytes that a statement's text may have. A request can only lower it."));
    public static final Setting<Long> MAX_PARSER_DEPTH = GROUP.add(Setting.count(
            "max_parser_depth",
            500,
            "The longest chain of operators, and four times the deepest nesting. It can only be lowered."));

    public static final Setting<String> SESSION_TIMEZONE = GROUP.add(Setting.text(
            "session_timezone",
            "",
            name -> name.isEmpty() || ZoneId.getAvailableZoneIds().contains(name),
            "the name of a time zone",
            "The zone of times whose types name none, in place of UTC."));

    public static final Setting<String> TABLE_FILTERS = GROUP.add(
            Setting.text("additional_table_filters", "{}", "A map from names of tables to conditions on their rows."));
    public static final Setting<Boolean> NULL_IN =
            GROUP.add(Setting.flag("transform_null_in", false, "In IN, NULL equals NULL."));
    public static final Setting<Boolean> COLUMN_BEFORE_ALIAS =
            GROUP.add(Setting.flag("prefer_column_name_to_alias", false, "A column wins over an alias of its name."));
    public static final Setting<Boolean> PREFER_LEFT_TABLE = GROUP.add(Setting.flag(
            "single_join_prefer_left_table",
            true,
            "In a join of two tables, a result names a shared column of the left one without its table."));
    public static final Setting<Boolean> NULL_FOR_EMPTY = GROUP.add(Setting.flag(
            "aggregate_functions_null_for_empty", false, "An aggregate of no rows is NULL, unless it counts."));
    public static final Setting<Boolean> NO_ROW_FOR_EMPTY = GROUP.add(Setting.flag(
            "empty_result_for_aggregation_by_empty_set", false, "Aggregating no rows without GROUP BY gives no row."));
    public static final Setting<Boolean> OLD_ANY_JOIN = GROUP.add(Setting.flag(
            "any_join_distinct_right_table_keys",
            false,
            "Every ANY JOIN keeps one right row for each key, and all left rows."));
    public static final Setting<Boolean> UNALIGNED_ARRAY_JOIN = GROUP.add(Setting.flag(
            "enable_unaligned_array_join", false, "ARRAY JOIN pads arrays of different sizes with defaults."));
    public static final Setting<Boolean> POSITIONAL_KEYS = GROUP.add(Setting.flag(
            "enable_positional_arguments",
            true,
            "A number in GROUP BY, ORDER BY or LIMIT BY is a position in the result."));
    public static final Setting<Boolean> NAMED_TUPLES = GROUP.add(Setting.flag(
            "enable_named_columns_in_function_tuple", false, "tuple() names its fields after its arguments."));
    public static final Setting<Boolean> CAST_KEEPS_NULLABLE =
            GROUP.add(Setting.flag("cast_keep_nullable", false, "CAST of a Nullable value gives a Nullable."));
    public static final Setting<Long> MAX_RECURSION_DEPTH = GROUP.add(
            Setting.count("max_recursive_cte_evaluation_depth", 1000, "Steps that a recursive query may take."));
    public static final Setting<Long> MAX_ROWS_TO_READ =
            GROUP.add(Setting.count("max_rows_to_read", 0, "Rows that a query may read; 0 is no limit."));
    public static final Setting<Long> MAX_BYTES_TO_READ = GROUP.add(
            Setting.count("max_bytes_to_read", 0, "Uncompressed bytes that a query may read; 0 is no limit."));
    public static final Setting<Long> MAX_RESULT_BYTES = GROUP.add(
            Setting.count("max_result_bytes", 0, "Uncompressed bytes that a SELECT may return; 0 is no limit."));
    public static final Setting<Long> MAX_MEMORY_USAGE = GROUP.add(Setting.count(
            "max_memory_usage",
            0,
            "Bytes by which the working memory may grow while a statement runs; 0 is no limit."));

    /** A setting whose name starts with this is the value of a query parameter. */
    public static final String PARAMETER = "param_";

    /** The settings that change what a query means, which a view therefore keeps from its CREATE. */
    public static final List<String> SEMANTIC = Stream.of(
                    JOIN_USE_NULLS,
                    GROUP_BY_USE_NULLS,
                    STAR_HAS_ALIASES,
                    STAR_HAS_MATERIALIZED,
                    FINAL,
                    FINAL_WITHIN_PARTITIONS,
                    SESSION_TIMEZONE,
                    TABLE_FILTERS,
                    NULL_IN,
                    COLUMN_BEFORE_ALIAS,
                    NULL_FOR_EMPTY,
                    NO_ROW_FOR_EMPTY,
                    OLD_ANY_JOIN,
                    UNALIGNED_ARRAY_JOIN,
                    POSITIONAL_KEYS,
                    NAMED_TUPLES,
                    CAST_KEEPS_NULLABLE)
            .map(Setting::name)
            .toList();

    static {
        FormatSettings.DECLARED.forEach(GROUP::add);
    }

    public static final Settings DEFAULTS = GROUP.of(Map.of());

    private QuerySettings() {}

    /** The zone that session_timezone names, or null if that is UTC. */
    public static @Nullable ZoneId sessionZone(Settings settings) {
        String name = settings.get(SESSION_TIMEZONE);
        return name.isEmpty() || name.equals("UTC") || name.equals("Etc/UTC") ? null : ZoneId.of(name);
    }
}
