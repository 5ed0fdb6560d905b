package dev.freshet.context;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The settings of a session or a statement that shape its input and output. They belong to {@link QuerySettings#GROUP}. */
public final class FormatSettings {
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

    public enum ArrowCompression {
        NONE,
        LZ4_FRAME,
        ZSTD
    }

    static final List<Setting<?>> DECLARED = new ArrayList<>();

    public static final Setting<String> CSV_DELIMITER =
            add(Setting.text("format_csv_delimiter", ",", "The character between CSV fields."));
    public static final Setting<Boolean> CSV_DOUBLE_QUOTES = add(Setting.flag(
            "format_csv_allow_double_quotes",
            true,
            "Double quotes enclose a CSV field. Without it, reading CSV is refused, and all else works."));
    public static final Setting<Long> CSV_SKIP_LINES =
            add(Setting.count("input_format_csv_skip_first_lines", 0, "Lines to skip at the start of CSV."));
    public static final Setting<Long> TSV_SKIP_LINES =
            add(Setting.count("input_format_tsv_skip_first_lines", 0, "Lines to skip at the start of TSV."));
    public static final Setting<Boolean> CSV_DETECT_HEADER =
            add(Setting.flag("input_format_csv_detect_header", true, "Plain CSV may start with a header."));
    public static final Setting<Boolean> TSV_DETECT_HEADER =
            add(Setting.flag("input_format_tsv_detect_header", true, "Plain TSV may start with a header."));
    public static final Setting<Boolean> USE_HEADER = add(Setting.flag(
            "input_format_with_names_use_header",
            true,
            "Fields are matched to columns by the header, not by position."));
    public static final Setting<Boolean> SKIP_UNKNOWN_FIELDS = add(
            Setting.flag(
                    "input_format_skip_unknown_fields",
                    true,
                    "A field that matches no column is skipped. In CSV and TSV, unless this is set, only if no column is missing."));
    public static final Setting<Boolean> SKIP_BLANK_ROWS = add(
            Setting.flag(
                    "input_format_skip_blank_rows",
                    true,
                    "CSV, TSV and TSKV rows of nothing but delimiters are skipped. Unless this is set, TSV keeps those that are rows of empty strings."));
    public static final Setting<String> INPUT_ENCODING = add(Setting.text(
            "input_format_encoding",
            "UTF-8",
            name -> name.equalsIgnoreCase("binary")
                    || (name.matches("[A-Za-z0-9][-\\w.:+]*") && Charset.isSupported(name)),
            "an encoding such as 'windows-1252', or 'binary'",
            "The encoding of text input, or binary to take its bytes as they are."));
    public static final Setting<String> DECIMAL_SEPARATOR = add(Setting.text(
            "input_format_decimal_separator",
            "auto",
            List.of("auto", ".", ",")::contains,
            "'.', ',' or 'auto'",
            "What stands before a number's fraction in text input. With auto, the file's values must settle it."));
    public static final Setting<DateOrder> DATE_ORDER = add(Setting.choice(
            "input_format_date_order",
            DateOrder.AUTO,
            "The order in dates that end in their year. With auto, the file's values must settle it."));
    public static final Setting<TsvQuotes> TSV_QUOTES = add(Setting.choice(
            "input_format_tsv_quotes", TsvQuotes.AUTO, "Whether double quotes in TSV enclose fields or are text."));
    public static final Setting<Boolean> QUOTE_64_BIT_INTEGERS = add(Setting.flag(
            "output_format_json_quote_64bit_integers", false, "JSON output writes 64-bit integers as strings."));
    public static final Setting<Boolean> JSON_QUOTE_64_BIT_FLOATS =
            add(Setting.flag("output_format_json_quote_64bit_floats", false, "JSON output writes Float64 as strings."));
    public static final Setting<Boolean> JSON_QUOTE_DECIMALS =
            add(Setting.flag("output_format_json_quote_decimals", false, "JSON output writes decimals as strings."));
    public static final Setting<Boolean> JSON_QUOTE_DENORMALS = add(Setting.flag(
            "output_format_json_quote_denormals", false, "JSON output writes nan and inf as strings, not as null."));
    public static final Setting<Boolean> JSON_TUPLES_AS_OBJECTS = add(Setting.flag(
            "output_format_json_named_tuples_as_objects", true, "JSON output writes named tuples as objects."));
    public static final Setting<Boolean> JSON_ESCAPE_SLASHES =
            add(Setting.flag("output_format_json_escape_forward_slashes", true, "JSON output escapes slashes."));
    public static final Setting<Boolean> JSON_VALIDATE_UTF8 = add(Setting.flag(
            "output_format_json_validate_utf8", false, "JSON output replaces bytes that are not UTF-8 with U+FFFD."));
    public static final Setting<Boolean> JSON_PRETTY_PRINT =
            add(Setting.flag("output_format_json_pretty_print", true, "The format JSON indents nested values."));
    public static final Setting<Boolean> WRITE_STATISTICS = add(
            Setting.flag("output_format_write_statistics", true, "A JSON document ends with the time that it took."));
    public static final Setting<Boolean> JSON_VALIDATE_TYPES = add(Setting.flag(
            "input_format_json_validate_types_from_metadata",
            true,
            "The types in a JSON document must be the columns'."));
    public static final Setting<Boolean> USE_HEADER_TYPES = add(Setting.flag(
            "input_format_with_types_use_header", true, "The types in a RowBinary header must be the columns'."));
    public static final Setting<TimeInput> TIME_INPUT = add(
            Setting.choice("date_time_input_format", TimeInput.BASIC, "Which layouts of a time text input may have."));
    public static final Setting<TimeOutput> TIME_OUTPUT =
            add(Setting.choice("date_time_output_format", TimeOutput.SIMPLE, "How text output writes times."));
    public static final Setting<Long> CLIENT_PROTOCOL_VERSION =
            add(Setting.count("client_protocol_version", 0, "The revision of Native output that the client reads."));

    public static final Setting<String> CSV_NULL =
            add(Setting.text("format_csv_null_representation", "\\N", "How CSV spells NULL, without quotes."));
    public static final Setting<String> TSV_NULL =
            add(Setting.text("format_tsv_null_representation", "\\N", "How TSV and TSKV spell NULL."));
    public static final Setting<Boolean> CSV_CRLF =
            add(Setting.flag("output_format_csv_crlf_end_of_line", false, "CSV output ends its lines with CRLF."));
    public static final Setting<Boolean> TSV_CRLF =
            add(Setting.flag("output_format_tsv_crlf_end_of_line", false, "TSV output ends its lines with CRLF."));
    public static final Setting<Boolean> CSV_ANY_WIDTH = add(Setting.flag(
            "input_format_csv_allow_variable_number_of_columns",
            false,
            "In CSV, extra fields are dropped, and missing ones take their defaults."));
    public static final Setting<Boolean> TSV_ANY_WIDTH =
            add(Setting.flag("input_format_tsv_allow_variable_number_of_columns", false, "The same for TSV."));
    public static final Setting<Boolean> JSON_ANY_WIDTH = add(Setting.flag(
            "input_format_json_compact_allow_variable_number_of_columns", false, "The same for JSONCompactEachRow."));
    public static final Setting<Long> ALLOW_ERRORS = add(Setting.count(
            "input_format_allow_errors_num", 0, "How many bad rows of a text file are left out before it fails."));
    public static final Setting<String> ALLOW_ERRORS_RATIO = add(Setting.text(
            "input_format_allow_errors_ratio",
            "0",
            text -> text.matches("(\\d++\\.?\\d*+|\\.\\d+)([eE]-?\\d{1,2})?"),
            "a number from 0 to 1",
            "The share of the rows so far that may be bad. A file fails once it is beyond both limits."));
    public static final Setting<Boolean> ARROW_STRING_AS_STRING = add(Setting.flag(
            "output_format_arrow_string_as_string", true, "Arrow output has String as utf8, not as binary."));
    public static final Setting<ArrowCompression> ARROW_COMPRESSION = add(Setting.choice(
            "output_format_arrow_compression_method",
            ArrowCompression.NONE,
            "How Arrow output compresses its buffers."));
    public static final Setting<String> AVRO_CODEC = add(Setting.text(
            "output_format_avro_codec",
            "",
            List.of("", "null", "deflate", "snappy", "zstd")::contains,
            "'null', 'deflate', 'snappy' or 'zstd'",
            "How Avro output is compressed. Empty means snappy."));
    public static final Setting<Long> MAX_REDIRECTS =
            add(Setting.count("max_http_get_redirects", 0, "How many redirects url() and s3() follow, up to 20."));
    public static final Setting<Duration> HTTP_RECEIVE_TIMEOUT = add(
            Setting.seconds("http_receive_timeout", 30, "Seconds for which url() and s3() wait for a silent server."));
    public static final Setting<Boolean> S3_NEEDS_MATCH = add(
            Setting.flag("s3_throw_on_zero_files_match", false, "A pattern in s3() that matches nothing is an error."));

    static {
        addAlwaysOn("input_format_null_as_default", "NULL gives the default of a column that is not Nullable.");
        addAlwaysOn("input_format_defaults_for_omitted_fields", "An omitted field gives the column's default.");
        addAlwaysOn("input_format_native_allow_types_conversion", "Native input is converted to the columns' types.");
        add(Setting.flag(
                "enable_http_compression", false, "As a URL parameter, lets Accept-Encoding compress the reply."));
    }

    public static final Setting<Boolean> TRUNCATE_FILE = add(Setting.flag(
            "engine_file_truncate_on_insert",
            false,
            "INSERT INTO FUNCTION file() replaces the file, and does not add to it."));

    private FormatSettings() {}

    public static boolean allowsErrors(Settings settings) {
        return settings.get(ALLOW_ERRORS) > 0 || Double.parseDouble(settings.get(ALLOW_ERRORS_RATIO)) > 0;
    }

    private static <T> Setting<T> add(Setting<T> setting) {
        DECLARED.add(setting);
        return setting;
    }

    /** A flag that clients set to what is the only behavior here. */
    private static void addAlwaysOn(String name, String description) {
        Function<String, Boolean> flag = Setting.flag(name, true, description).parser();
        Function<String, Boolean> parser = text -> {
            if (!flag.apply(text)) {
                throw new QueryException(NOT_IMPLEMENTED, "Setting " + name + " = 0 is not supported");
            }
            return true;
        };
        add(new Setting<>(name, Boolean.class, true, parser, description));
    }
}
