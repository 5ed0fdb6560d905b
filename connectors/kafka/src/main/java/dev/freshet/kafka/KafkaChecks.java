package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.read.message.MessageRows;
import dev.freshet.kafka.client.KafkaSettings;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.regex.Pattern;

/** Checks the definition of a Kafka table. No broker is asked, so that a table can be created while they are down. */
final class KafkaChecks {
    private static final int MAX_CONSUMERS = 64;
    private static final Pattern BROKER = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?");
    private static final Pattern TOPIC = Pattern.compile("[\\w.-]{1,249}");
    private static final List<String> MECHANISMS = List.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512");

    private KafkaChecks() {}

    static void check(TableDefinition definition) {
        KafkaTable table = new KafkaTable(definition);
        Settings settings = table.settings();
        int arguments = definition.tableEngine().arguments().size();
        for (int i = 0; i < KafkaSettings.REQUIRED.size(); i++) {
            Setting<String> setting = KafkaSettings.REQUIRED.get(i);
            require(!settings.get(setting).isBlank(), setting, "is needed, as a setting or as argument " + (i + 1));
            require(
                    i >= arguments || !definition.layout().settings().containsKey(setting.name()),
                    setting,
                    "is given both as a setting and as an argument");
        }
        require(
                table.brokers().stream().allMatch(BROKER.asMatchPredicate()),
                KafkaSettings.BROKERS,
                "must list brokers as host:port, with commas between them");
        require(
                table.topics().stream().allMatch(TOPIC.asMatchPredicate()),
                KafkaSettings.TOPICS,
                "must list the names of topics, with commas between them. Patterns are not supported");
        require(
                settings.get(KafkaSettings.CONSUMERS) <= MAX_CONSUMERS,
                KafkaSettings.CONSUMERS,
                "can be at most " + MAX_CONSUMERS);
        require(
                !settings.get(KafkaSettings.COMMIT_ON_SELECT),
                KafkaSettings.COMMIT_ON_SELECT,
                "must be 0, as rows that a client failed to receive would be lost");
        require(
                List.of("", "\n", "\0").contains(settings.get(KafkaSettings.ROW_DELIMITER)),
                KafkaSettings.ROW_DELIMITER,
                "can only be a line break: the format decides where a row ends");
        checkSecurity(settings);
        MessageRows.check(settings.get(KafkaSettings.FORMAT), KafkaSettings.ofFormat(settings), table.fields());
        definition.columns().forEach(KafkaChecks::checkColumn);
        if (!definition.constraints().isEmpty()) {
            definition.refuseIfQueue("takes no CONSTRAINT. Filter in its views");
        }
    }

    private static void checkSecurity(Settings settings) {
        require(
                MECHANISMS.stream().anyMatch(settings.get(KafkaSettings.MECHANISM)::equalsIgnoreCase),
                KafkaSettings.MECHANISM,
                "must be one of " + String.join(", ", MECHANISMS));
        boolean sasl = settings.get(KafkaSettings.PROTOCOL).name().startsWith("SASL");
        for (Setting<String> setting : List.of(KafkaSettings.USER, KafkaSettings.PASSWORD)) {
            require(
                    settings.get(setting).isEmpty() != sasl,
                    setting,
                    sasl ? "is needed for SASL" : "needs kafka_security_protocol = 'sasl_ssl' or 'sasl_plaintext'");
        }
    }

    private static void checkColumn(ColumnDefinition column) {
        if (column.isStored() && column.declaration().expression() != null) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    column.declaration().position(),
                    "Column %s of a Kafka table cannot be %s. Compute it in the view, or in the view's target"
                            .formatted(Quoting.backQuoted(column.name()), column.kind()));
        }
    }

    private static void require(boolean holds, Setting<?> setting, String otherwise) {
        if (!holds) {
            throw new QueryException(BAD_ARGUMENTS, "Setting " + setting.name() + " " + otherwise);
        }
    }
}
