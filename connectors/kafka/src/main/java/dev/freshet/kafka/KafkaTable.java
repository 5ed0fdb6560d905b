package dev.freshet.kafka;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.kafka.client.KafkaSettings;
import dev.freshet.kafka.client.KafkaSettings.ErrorMode;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the definition of a table with the engine Kafka says. */
final class KafkaTable {
    /** The virtual columns. The last two exist only where broken messages go to the views. */
    static final List<Field> VIRTUAL = ((Type.Tuple) Parser.type("""
                    Tuple(_topic LowCardinality(String), _key String, _offset UInt64, _partition UInt64,
                    _timestamp Nullable(DateTime), _timestamp_ms Nullable(DateTime64(3)),
                    `_headers.name` Array(String), `_headers.value` Array(String), _error String, _raw_message String)""")).namedFields();

    private final TableDefinition definition;
    private final Settings settings;

    KafkaTable(TableDefinition definition) {
        this.definition = definition;
        List<String> arguments = definition.tableEngine().arguments();
        Map<String, String> positional = new HashMap<>();
        for (int i = 0; i < arguments.size(); i++) {
            positional.put(KafkaSettings.REQUIRED.get(i).name(), arguments.get(i));
        }
        settings = definition.settings().with(positional);
    }

    /** Returns the Kafka tables among the definitions, oldest first. */
    static List<KafkaTable> among(Collection<Definition> definitions) {
        return definitions.stream()
                .filter(each -> each instanceof TableDefinition table && table.kind() instanceof KafkaKind)
                .sorted(Comparator.comparing(Definition::id))
                .map(each -> new KafkaTable((TableDefinition) each))
                .toList();
    }

    TableDefinition definition() {
        return definition;
    }

    long id() {
        return definition.id();
    }

    /** Returns the table's settings, with the engine's arguments among them. */
    Settings settings() {
        return settings;
    }

    List<String> brokers() {
        return list(KafkaSettings.BROKERS);
    }

    List<String> topics() {
        return list(KafkaSettings.TOPICS);
    }

    private List<String> list(Setting<String> setting) {
        return Stream.of(settings.get(setting).split(",", -1))
                .map(String::strip)
                .distinct()
                .sorted()
                .toList();
    }

    String group() {
        return settings.get(KafkaSettings.GROUP_NAME);
    }

    ErrorMode errorMode() {
        return settings.get(KafkaSettings.ERROR_MODE);
    }

    /** The columns that messages give. */
    List<Field> fields() {
        return definition.storedColumns().stream().map(ColumnDefinition::field).toList();
    }

    List<Field> virtualFields() {
        return errorMode() == ErrorMode.STREAM ? VIRTUAL : VIRTUAL.subList(0, VIRTUAL.size() - 2);
    }
}
