package dev.freshet.external.kafka;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.external.kafka.client.KafkaSettings;
import dev.freshet.external.kafka.client.KafkaSettings.ErrorMode;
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
public final class KafkaTable {
    /** The virtual columns. The last two exist only where broken messages go to the views. */
    public static final List<Field> VIRTUAL = ((Type.Tuple) Parser.type("""
                    Tuple(_topic LowCardinality(String), _key String, _offset UInt64, _partition UInt64,
                    _timestamp Nullable(DateTime), _timestamp_ms Nullable(DateTime64(3)),
                    `_headers.name` Array(String), `_headers.value` Array(String), _error String, _raw_message String)""")).namedFields();

    private final TableDefinition definition;
    private final Settings settings;

    public KafkaTable(TableDefinition definition) {
        this.definition = definition;
        List<String> arguments = definition.tableEngine().arguments();
        Map<String, String> positional = new HashMap<>();
        for (int i = 0; i < arguments.size(); i++) {
            positional.put(KafkaSettings.REQUIRED.get(i).name(), arguments.get(i));
        }
        settings = definition.settings().with(positional);
    }

    /** Oldest first. */
    public static List<KafkaTable> among(Collection<Definition> definitions) {
        return definitions.stream()
                .filter(each -> each instanceof TableDefinition table && table.isKafka())
                .sorted(Comparator.comparing(Definition::id))
                .map(each -> new KafkaTable((TableDefinition) each))
                .toList();
    }

    /** Fails if the table is a Kafka table. */
    public static void refuse(TableDefinition table, String what) {
        if (table.isKafka()) {
            throw new QueryException(NOT_IMPLEMENTED, "The Kafka table %s %s".formatted(table.name(), what));
        }
    }

    public TableDefinition definition() {
        return definition;
    }

    public long id() {
        return definition.id();
    }

    /** With the engine's arguments among them. */
    public Settings settings() {
        return settings;
    }

    public List<String> brokers() {
        return list(KafkaSettings.BROKERS);
    }

    public List<String> topics() {
        return list(KafkaSettings.TOPICS);
    }

    private List<String> list(Setting<String> setting) {
        return Stream.of(settings.get(setting).split(",", -1))
                .map(String::strip)
                .distinct()
                .sorted()
                .toList();
    }

    public String group() {
        return settings.get(KafkaSettings.GROUP_NAME);
    }

    public ErrorMode errorMode() {
        return settings.get(KafkaSettings.ERROR_MODE);
    }

    /** The columns that messages give. */
    public List<Field> fields() {
        return definition.storedColumns().stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
    }

    public List<Field> virtualFields() {
        return errorMode() == ErrorMode.STREAM ? VIRTUAL : VIRTUAL.subList(0, VIRTUAL.size() - 2);
    }
}
