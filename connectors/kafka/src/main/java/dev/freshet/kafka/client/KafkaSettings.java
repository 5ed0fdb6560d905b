package dev.freshet.kafka.client;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Setting;
import dev.freshet.context.SettingGroup;
import dev.freshet.context.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The settings of a Kafka table. */
public final class KafkaSettings {
    public enum ErrorMode {
        DEFAULT,
        STREAM,
        DEAD_LETTER_QUEUE
    }

    public enum Protocol {
        PLAINTEXT,
        SSL,
        SASL_PLAINTEXT,
        SASL_SSL
    }

    public enum Codec {
        NONE,
        GZIP,
        SNAPPY,
        LZ4,
        ZSTD
    }

    public static final SettingGroup GROUP = new SettingGroup("Kafka table");
    public static final Setting<String> BROKERS =
            GROUP.add(Setting.text("kafka_broker_list", "", "Brokers as host:port, with commas between them."));
    public static final Setting<String> TOPICS =
            GROUP.add(Setting.text("kafka_topic_list", "", "Topics, with commas between them."));
    public static final Setting<String> GROUP_NAME =
            GROUP.add(Setting.text("kafka_group_name", "", "The consumer group."));
    public static final Setting<String> FORMAT = GROUP.add(Setting.text("kafka_format", "", "The messages' format."));
    public static final Setting<String> CLIENT_ID =
            GROUP.add(Setting.text("kafka_client_id", "", "What the brokers know this client as."));
    public static final Setting<Long> CONSUMERS =
            GROUP.add(Setting.count("kafka_num_consumers", 1, "Threads that share the partitions."));
    public static final Setting<Long> BLOCK_SIZE =
            GROUP.add(Setting.count("kafka_max_block_size", 1 << 20, "Messages after which a block is written."));
    static final Setting<Long> BATCH_SIZE =
            GROUP.add(Setting.count("kafka_poll_max_batch_size", 4096, "Messages that one poll may bring."));
    public static final Setting<Long> FLUSH_INTERVAL = GROUP.add(
            Setting.count("kafka_flush_interval_ms", 250, "How long after its first message a block is written."));
    public static final Setting<ErrorMode> ERROR_MODE = GROUP.add(
            Setting.choice("kafka_handle_error_mode", ErrorMode.DEFAULT, "What becomes of a broken message."));
    public static final Setting<Long> SKIP_BROKEN = GROUP.add(
            Setting.count("kafka_skip_broken_messages", 0, "Broken messages that a block may have and not fail."));
    public static final Setting<Long> SKIP_BYTES = GROUP.add(
            Setting.count("kafka_schema_registry_skip_bytes", 0, "Bytes to pass over at the start of each message."));
    public static final Setting<Boolean> COMMIT_ON_SELECT =
            GROUP.add(Setting.flag("kafka_commit_on_select", false, "Must be 0: a SELECT consumes nothing."));
    public static final Setting<String> ROW_DELIMITER =
            GROUP.add(Setting.text("kafka_row_delimiter", "", "Must be a line break or empty."));
    public static final Setting<Long> ROWS_PER_MESSAGE =
            GROUP.add(Setting.count("kafka_max_rows_per_message", 1, "Rows that INSERT puts into one message."));
    static final Setting<Codec> CODEC =
            GROUP.add(Setting.choice("kafka_compression_codec", Codec.NONE, "How INSERT compresses messages."));
    public static final Setting<Protocol> PROTOCOL =
            GROUP.add(Setting.choice("kafka_security_protocol", Protocol.PLAINTEXT, "How the brokers are spoken to."));
    public static final Setting<String> MECHANISM =
            GROUP.add(Setting.text("kafka_sasl_mechanism", "PLAIN", "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."));
    public static final Setting<String> USER = GROUP.add(Setting.text("kafka_sasl_username", "", "The SASL user."));
    public static final Setting<String> PASSWORD = GROUP.add(Setting.text("kafka_sasl_password", "", "Its password."));

    /** The engine's arguments, in their order. */
    public static final List<Setting<String>> REQUIRED = List.of(BROKERS, TOPICS, GROUP_NAME, FORMAT);

    private static final Pattern OF_FORMATS = Pattern.compile("(input_format|output_format|format|date_time)_.*");

    /** What helps with a spreadsheet would, message by message, take a row for a header or for nothing. */
    private static final Map<String, String> NO_GUESSING = Map.of(
            FormatSettings.CSV_DETECT_HEADER.name(), "0",
            FormatSettings.TSV_DETECT_HEADER.name(), "0",
            FormatSettings.SKIP_BLANK_ROWS.name(), "0");

    static {
        QuerySettings.GROUP.declared().stream()
                .filter(setting -> OF_FORMATS.matcher(setting.name()).matches())
                .forEach(setting -> GROUP.add(setting));
        GROUP.addHints("""
                kafka_poll_timeout_ms kafka_consumer_reschedule_ms kafka_thread_per_consumer kafka_commit_every_batch
                kafka_consumers_pool_ttl_ms kafka_compression_level
                """);
    }

    private KafkaSettings() {}

    /** Returns the value of a size or an interval, for which 0 stands for the default. */
    public static long positive(Settings table, Setting<Long> setting) {
        return table.get(setting) == 0 ? setting.defaultValue() : table.get(setting);
    }

    /** The query settings with which a table's messages are read and written. They are the same for every session. */
    public static Settings ofFormat(Settings table) {
        Map<String, String> own = new HashMap<>(NO_GUESSING);
        own.put(FormatSettings.CSV_DELIMITER.name(), FormatSettings.CSV_DELIMITER.defaultValue());
        own.putAll(table.changed());
        own.keySet().removeIf(name -> !OF_FORMATS.matcher(name).matches());
        return QuerySettings.GROUP.of(own);
    }
}
