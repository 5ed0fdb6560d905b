package dev.freshet.kafka.client;

import dev.freshet.access.AllowedHosts;
import dev.freshet.connector.loader.Connectors;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.storage.commit.Store;

/** Makes Kafka clients from a table's settings. Each is for one thread, and fails with a QueryException. */
public interface KafkaConnector {
    static KafkaConnector get(Store store) {
        return Connectors.within(KafkaConnector.class, new ApacheKafka(store.part(AllowedHosts.class)));
    }

    KafkaReader reader(Settings table, String clientId, Cancellation cancellation);

    /** Begins a Kafka transaction. */
    KafkaWriter writer(Settings table, String topic, Cancellation cancellation);
}
