package dev.freshet.context;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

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

    public enum TimeInput {
        BASIC,
        BEST_EFFORT,
        BEST_EFFORT_US
    }

    public enum DateOrder {
        AUTO,
        DMY,
        MDY
    }

    public enum TsvQuotes {
        AUTO,
        ENCLOSE,
        TEXT
    }

    public enum TimeOutput {
        SIMPLE,
        ISO,
        UNIX_TIMESTAMP
    }

    public static final SettingGroup GROUP = new SettingGroup("query", "query-settings.tsv");

    public static final Setting<ReadMode> VIEW_READ_MODE =
            GROUP.add(Setting.choice("view_read_mode", ReadMode.AUTO, "How a lagging managed view is read."));
    public static final Setting<RefreshMode> VIEW_REFRESH_MODE =
            GROUP.add(Setting.choice("view_refresh_mode", RefreshMode.AUTO, "How a managed view is refreshed."));
    public static final Setting<Boolean> VIEW_REWRITE = GROUP.add(Setting.flag(
            "enable_materialized_view_rewrite", true, "A query on tables may be answered from a managed view."));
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
    public static final Setting<String> CSV_DELIMITER =
            GROUP.add(Setting.text("format_csv_delimiter", ",", "The character between CSV fields."));
    public static final Setting<Long> CSV_SKIP_LINES =
            GROUP.add(Setting.count("input_format_csv_skip_first_lines", 0, "Lines to skip at the start of CSV."));
    public static final Setting<Long> TSV_SKIP_LINES =
            GROUP.add(Setting.count("input_format_tsv_skip_first_lines", 0, "Lines to skip at the start of TSV."));
    public static final Setting<Boolean> CSV_DETECT_HEADER =
            GROUP.add(Setting.flag("input_format_csv_detect_header", true, "Plain CSV may start with a header."));
    public static final Setting<Boolean> TSV_DETECT_HEADER =
            GROUP.add(Setting.flag("input_format_tsv_detect_header", true, "Plain TSV may start with a header."));
    public static final Setting<Boolean> USE_HEADER = GROUP.add(Setting.flag(
            "input_format_with_names_use_header",
            true,
            "Fields are matched to columns by the header, not by position."));
    public static final Setting<Boolean> SKIP_UNKNOWN_FIELDS = GROUP.add(
            Setting.flag(
                    "input_format_skip_unknown_fields",
                    true,
                    "A field that matches no column is skipped. In CSV and TSV, unless this is set, only if no column is missing."));
    public static final Setting<Boolean> SKIP_BLANK_ROWS = GROUP.add(
            Setting.flag(
                    "input_format_skip_blank_rows",
                    true,
                    "CSV, TSV and TSKV rows of nothing but delimiters are skipped. Unless this is set, TSV keeps those that are rows of empty strings."));
    public static final Setting<String> INPUT_ENCODING = GROUP.add(Setting.text(
            "input_format_encoding",
            "UTF-8",
            name -> name.equalsIgnoreCase("binary")
                    || (name.matches("[A-Za-z0-9][-\\w.:+]*") && Charset.isSupported(name)),
            "an encoding such as 'windows-1252', or 'binary'",
            "The encoding of text input, or binary to take its bytes as they are."));
    public static final Setting<String> DECIMAL_SEPARATOR = GROUP.add(Setting.text(
            "input_format_decimal_separator",
            "auto",
            List.of("auto", ".", ",")::contains,
            "'.', ',' or 'auto'",
            "What stands before a number's fraction in text input. With auto, the file's values must settle it."));
    public static final Setting<DateOrder> DATE_ORDER = GROUP.add(Setting.choice(
            "input_format_date_order",
            DateOrder.AUTO,
            "The order in dates that end in their year. With auto, the file's values must settle it."));
    public static final Setting<TsvQuotes> TSV_QUOTES = GROUP.add(Setting.choice(
            "input_format_tsv_quotes", TsvQuotes.AUTO, "Whether double quotes in TSV enclose fields or are text."));
    public static final Setting<Boolean> QUOTE_64_BIT_INTEGERS = GROUP.add(Setting.flag(
            "output_format_json_quote_64bit_integers", false, "JSON output writes 64-bit integers as strings."));
    public static final Setting<Boolean> JSON_QUOTE_64_BIT_FLOATS = GROUP.add(
            Setting.flag("output_format_json_quote_64bit_floats", false, "JSON output writes Float64 as strings."));
    public static final Setting<Boolean> JSON_QUOTE_DECIMALS = GROUP.add(
            Setting.flag("output_format_json_quote_decimals", false, "JSON output writes decimals as strings."));
    public static final Setting<Boolean> JSON_QUOTE_DENORMALS = GROUP.add(Setting.flag(
            "output_format_json_quote_denormals", false, "JSON output writes nan and inf as strings, not as null."));
    public static final Setting<Boolean> JSON_TUPLES_AS_OBJECTS = GROUP.add(Setting.flag(
            "output_format_json_named_tuples_as_objects", true, "JSON output writes named tuples as objects."));
    public static final Setting<Boolean> JSON_ESCAPE_SLASHES =
            GROUP.add(Setting.flag("output_format_json_escape_forward_slashes", true, "JSON output escapes slashes."));
    public static final Setting<Boolean> JSON_VALIDATE_UTF8 = GROUP.add(Setting.flag(
            "output_format_json_validate_utf8", false, "JSON output replaces bytes that are not UTF-8 with U+FFFD."));
    public static final Setting<Boolean> JSON_PRETTY_PRINT =
            GROUP.add(Setting.flag("output_format_json_pretty_print", true, "The format JSON indents nested values."));
    public static final Setting<Boolean> WRITE_STATISTICS = GROUP.add(
            Setting.flag("output_format_write_statistics", true, "A JSON document ends with the time that it took."));
    public static final Setting<Boolean> JSON_VALIDATE_TYPES = GROUP.add(Setting.flag(
            "input_format_json_validate_types_from_metadata",
            true,
            "The types in a JSON document must be the columns'."));
    public static final Setting<Boolean> USE_HEADER_TYPES = GROUP.add(Setting.flag(
            "input_format_with_types_use_header", true, "The types in a RowBinary header must be the columns'."));
    public static final Setting<TimeInput> TIME_INPUT = GROUP.add(
            Setting.choice("date_time_input_format", TimeInput.BASIC, "Which layouts of a time text input may have."));
    public static final Setting<TimeOutput> TIME_OUTPUT =
            GROUP.add(Setting.choice("date_time_output_format", TimeOutput.SIMPLE, "How text output writes times."));
    public static final Setting<Long> CLIENT_PROTOCOL_VERSION = GROUP.add(
            Setting.count("client_protocol_version", 0, "The revision of Native output that the client reads."));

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
    public static final Setting<Duration> TOKEN_LIFE = GROUP.add(Setting.seconds(
            "create_token_default_ttl_seconds", 1800, "Seconds for which a new token is valid; 0 is for ever."));
    public static final Setting<Long> MAX_QUERY_SIZE = GROUP.add(Setting.count(
            "max_query_size", 64 << 20, "Bytes that a statement's text may have. A request can only lower it."));
    public static final Setting<Long> MAX_PARSER_DEPTH = GROUP.add(Setting.count(
            "max_parser_depth",
            500,
            "The longest chain of operators, and four times the deepest nesting. It can only be lowered."));

    /** A setting whose name starts with this is the value of a query parameter. */
    public static final String PARAMETER = "param_";

    /** The settings that change what a query means, which a view therefore keeps from its CREATE. */
    public static final List<String> SEMANTIC = Stream.of(
                    JOIN_USE_NULLS, GROUP_BY_USE_NULLS, FINAL, FINAL_WITHIN_PARTITIONS)
            .map(Setting::name)
            .toList();

    static {
        addAlwaysOn("input_format_null_as_default", "NULL gives the default of a column that is not Nullable.");
        addAlwaysOn("input_format_defaults_for_omitted_fields", "An omitted field gives the column's default.");
        addAlwaysOn("input_format_native_allow_types_conversion", "Native input is converted to the columns' types.");
        GROUP.add(Setting.flag(
                "enable_http_compression", false, "As a URL parameter, lets Accept-Encoding compress the reply."));
    }

    public static final Settings DEFAULTS = GROUP.of(Map.of());

    private QuerySettings() {}

    /** A flag that clients set to what is the only behavior here. */
    private static void addAlwaysOn(String name, String description) {
        Function<String, Boolean> flag = Setting.flag(name, true, description).parser();
        Function<String, Boolean> parser = text -> {
            if (!flag.apply(text)) {
                throw new QueryException(NOT_IMPLEMENTED, "Setting " + name + " = 0 is not supported");
            }
            return true;
        };
        GROUP.add(new Setting<>(name, Boolean.class, true, parser, description));
    }
}
