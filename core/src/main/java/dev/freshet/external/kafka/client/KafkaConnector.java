package dev.freshet.external.kafka.client;

import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.external.Connectors;

/** Makes Kafka clients from a table's settings. Each is for one thread, and fails with a QueryException. */
public interface KafkaConnector {
    static KafkaConnector get() {
        return Connectors.get("kafka", KafkaConnector.class);
    }

    KafkaReader reader(Settings table, String clientId, Cancellation cancellation);

    /** Begins a Kafka transaction. */
    KafkaWriter writer(Settings table, String topic, Cancellation cancellation);
}
